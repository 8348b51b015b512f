// Reading a conversation of any length: its parts are fetched as the reader nears them.
import { added, all, fetchPage, onContent } from "./page.js";

/** @param {HTMLElement} edge the link at either end of what is shown */
async function extend(edge) {
  const url = new URL(/** @type {HTMLAnchorElement} */ (all("a", edge)[0]).href), part = edge.dataset.part ?? "";
  url.searchParams.set("part", part);
  const fresh = all("[data-turns] > li", (await fetchPage(url.href)).page);
  if (fresh.length === 0 || !edge.isConnected) return; // the link is still there to follow
  const held = part === "before" ? edge.nextElementSibling : null, top = held?.getBoundingClientRect().top ?? 0;
  edge.replaceWith(...fresh);
  for (const element of fresh) added(element);
  if (held) scrollBy(0, held.getBoundingClientRect().top - top);
}

const edges = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    edges.unobserve(target);
    extend(/** @type {HTMLElement} */ (target)).catch(() => setTimeout(() => edges.observe(target), 3000));
  }
}, { rootMargin: "300% 0px" });

// A message that is far away keeps its height, and costs nothing to scroll past.
const turns = new IntersectionObserver((entries) => {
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
  for (const element of [root, ...all("[data-part], [data-turn]", root)]) {
    if (element.dataset.part) edges.observe(element);
    if (element.dataset.turn) turns.observe(element);
  }
});
