// Reading a conversation of any length: its parts are fetched as the reader nears them.
import { added, all, fetchPage, make, onContent } from "./page.js";

/** So many fetched turns are added in each frame, so that no frame is late. */
const turnsAFrame = 2;

/**
 * Changes the page without moving what is being read.
 * @param {Element | null} held an element below the change, if the change is above the reader
 * @param {() => void} change
 */
function holding(held, change) {
  const top = held?.getBoundingClientRect().top ?? 0;
  change();
  if (held) scrollBy(0, held.getBoundingClientRect().top - top);
}

/** @param {HTMLElement} edge the link at either end of what is shown */
async function extend(edge) {
  const url = new URL(/** @type {HTMLAnchorElement} */ (all("a", edge)[0]).href), part = edge.dataset.part ?? "";
  url.searchParams.set("part", part);
  const fresh = all("[data-turns] > li", (await fetchPage(url.href)).page);
  if (fresh.length === 0 || !edge.isConnected) return; // the link is still there to follow
  const next = fresh.filter((element) => element.dataset.part), turns = fresh.filter((element) => !element.dataset.part);
  const upwards = part === "before", held = upwards ? edge.nextElementSibling : null;
  const list = make("ol", {}), group = make("li", {}, list);
  edge.insertAdjacentElement(upwards ? "afterend" : "beforebegin", group);
  while (turns.length > 0 && edge.isConnected) {
    const some = turns.splice(upwards ? -turnsAFrame : 0, turnsAFrame);
    holding(held, () => (upwards ? list.prepend(...some) : list.append(...some)));
    some.forEach(added);
    await new Promise(requestAnimationFrame);
  }
  holding(held, () => edge.replaceWith(...next));
  next.forEach(added);
  groups.observe(group);
}

const edges = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    edges.unobserve(target);
    extend(/** @type {HTMLElement} */ (target)).catch(() => setTimeout(() => edges.observe(target), 3000));
  }
}, { rootMargin: "300% 0px" });

// A fetched part that is far away keeps its height, and costs nothing to scroll past.
// Doing this for each turn would make every frame slower as the page grows.
const groups = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting, boundingClientRect } of entries) {
    const { style } = /** @type {HTMLElement} */ (target);
    if (!isIntersecting) style.containIntrinsicHeight = `auto ${boundingClientRect.height}px`;
    style.contentVisibility = isIntersecting ? "" : "auto";
  }
}, { rootMargin: "300% 0px" });

// A hit opens at its first marked word, however far into a long text that is.
if (location.hash === "#here" && performance.getEntriesByType("navigation").some((e) => Reflect.get(e, "type") === "navigate")) {
  const [word] = all("[data-turn][aria-current] mark, [data-marked] mark");
  const reveal = () => word && word.getBoundingClientRect().bottom > innerHeight * 0.8 && word.scrollIntoView({ block: "center" });
  all("[data-turn][aria-current]")[0]?.scrollIntoView();
  reveal();
  addEventListener("load", () => requestAnimationFrame(reveal));
}

onContent((root) => {
  for (const element of [root, ...all("[data-part]", root)]) {
    if (element.dataset.part) edges.observe(element);
  }
});
