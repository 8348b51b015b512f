// Zooming and moving the mindscape, by pointer, wheel, buttons and keys.
import { all, on, swap } from "./page.js";

const mostZoom = 12;
const smallestLabel = 10; // pixels
const realmName = 15; // pixels
const dragStart = 5; // pixels; less is a click

/** How far in the view is, and its centre's distance from the map's, in the map's units. */
const view = { zoom: 1, x: 0, y: 0 };

const findMap = () => /** @type {SVGSVGElement | null} */ (document.querySelector("[data-map]"));

/** @param {SVGSVGElement} map */
const pixelsPerUnit = (map) => map.getScreenCTM()?.a ?? 1;

/** @type {(value: number, limit: number) => number} */
const within = (value, limit) => Math.max(-limit, Math.min(limit, value));

function draw() {
  const map = findMap();
  if (!map) return;
  const [left, top, width, height] = (map.dataset.map ?? "").split(" ").map(Number);
  const slack = (1 - 1 / view.zoom) / 2;
  view.x = within(view.x, width * slack);
  view.y = within(view.y, height * slack);
  const corner = [left + width * slack + view.x, top + height * slack + view.y];
  map.setAttribute("viewBox", [...corner, width / view.zoom, height / view.zoom].join(" "));
  map.classList.toggle("zoomed", view.zoom > 1);
  placeLabels(map);
}

/**
 * Makes every label large enough to read, and hides those that would then cover a
 * more important one. Zooming in makes room for them.
 * @param {SVGSVGElement} map
 */
function placeLabels(map) {
  const scale = pixelsPerUnit(map);
  /** @param {HTMLElement} label */
  const radius = (label) => Number(label.previousElementSibling?.getAttribute("r"));
  const largestFirst = all("a text", map).sort((a, b) => radius(b) - radius(a));
  const labels = [...new Set([
    ...all("[data-realm]", map),
    ...largestFirst.filter((label) => label.closest(".chosen")),
    ...largestFirst.filter((label) => label.closest(".partner")),
    ...largestFirst,
  ])];
  for (const label of labels) {
    const size = "realm" in label.dataset ? realmName : Math.max(smallestLabel, Number(label.dataset.fits) * scale);
    label.setAttribute("font-size", String(size / scale));
  }
  // All are measured before any is changed, so that the page is laid out once.
  const boxes = labels.map((label) => label.getBoundingClientRect());
  /** @type {DOMRect[]} */
  const placed = [];
  boxes.forEach((box, i) => {
    const covers = placed.some((other) =>
      box.left < other.right + 2 && other.left < box.right + 2 && box.top < other.bottom && other.top < box.bottom);
    labels[i].classList.toggle("crowded", covers);
    if (!covers) placed.push(box);
  });
}

/**
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} [about] a point of the screen that stays put
 */
function zoom(factor, about) {
  const map = findMap();
  if (!map) return;
  const next = Math.max(1, Math.min(mostZoom, view.zoom * factor));
  if (about) {
    const box = map.getBoundingClientRect();
    const pull = (1 - view.zoom / next) / pixelsPerUnit(map);
    view.x += (about.clientX - box.left - box.width / 2) * pull;
    view.y += (about.clientY - box.top - box.height / 2) * pull;
  }
  view.zoom = next;
  draw();
}

/** @type {(map: SVGSVGElement, right: number, down: number) => void} */
function pan(map, right, down) {
  view.x += right / pixelsPerUnit(map);
  view.y += down / pixelsPerUnit(map);
  draw();
}

on("click", "[data-zoom]", (button) => zoom(Number(button.dataset.zoom)));
on("dblclick", "[data-map]", (_, event) => zoom(2, event));

// The wheel scrolls the page until the map has been zoomed; a pinch always zooms.
if (findMap()) {
  on("wheel", "[data-map]", (_, event) => {
    if (view.zoom === 1 && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(within(-event.deltaY, 30) / 120), event);
  });
}

on("keydown", "[data-map]", (map, event) => {
  const step = 60;
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => pan(map, -step, 0), ArrowRight: () => pan(map, step, 0),
    ArrowUp: () => pan(map, 0, -step), ArrowDown: () => pan(map, 0, step),
    "+": () => zoom(1.6), "=": () => zoom(1.6), "-": () => zoom(1 / 1.6), 0: () => zoom(0),
  };
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});

/** @type {Map<number, PointerEvent>} */
const pointers = new Map();
let travelled = 0;

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

on("dragstart", "[data-map]", (_, event) => event.preventDefault());
on("pointerdown", "[data-map]", (_, event) => {
  pointers.set(event.pointerId, event);
  travelled = 0;
});
on("pointerup", "html", (_, event) => pointers.delete(event.pointerId));
on("pointercancel", "html", (_, event) => pointers.delete(event.pointerId));
on("pointermove", "[data-map]", (map, event) => {
  const before = pointers.get(event.pointerId);
  if (!before || !event.buttons) return;
  pointers.set(event.pointerId, event);
  travelled += distance(before, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  if (other) zoom(distance(event, other) / (distance(before, other) || 1), other);
  else pan(map, before.clientX - event.clientX, before.clientY - event.clientY);
});

let shown = location.search;
let loading = new AbortController();

/** Shows the topic that the address names, and keeps the view where it is. */
async function showTopic() {
  shown = location.search;
  loading.abort();
  loading = new AbortController();
  await swap("main", location.pathname + shown, loading.signal).catch(() => location.reload());
  all("[data-legend]")[0]?.focus({ preventScroll: true });
}

on("click", "[data-topic]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.closest("[data-map]") && travelled > dragStart) return;
  const url = new URL(link.getAttribute("href"), location.href);
  if (url.search !== shown) history.pushState(null, "", url);
  showTopic();
});

// A jump within the page is a step in the history too, and needs no new page.
addEventListener("popstate", () => findMap() && location.search !== shown && showTopic());
addEventListener("resize", draw);
document.addEventListener("swapped", draw);
draw();
