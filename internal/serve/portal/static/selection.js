// Ticking several items, to change them together.
import { all, on, onContent } from "./page.js";

const boxes = () => /** @type {HTMLInputElement[]} */ (all("[name='items[]']"));

function showCount() {
  const [bar] = all("[data-selection]"), count = all("[name='items[]']:checked").length;
  bar.hidden = count === 0;
  all("[data-count]", bar)[0].textContent = `${count.toLocaleString("en")} selected`;
}

/** @type {HTMLInputElement | undefined} */
let lastTicked;

// Shift extends the choice from the box that was ticked before.
on("click", "[name='items[]']", (/** @type {HTMLInputElement} */ box, event) => {
  if (event.shiftKey && lastTicked?.isConnected) {
    const list = boxes(), ends = [list.indexOf(lastTicked), list.indexOf(box)];
    for (const other of list.slice(Math.min(...ends), Math.max(...ends) + 1)) other.checked = box.checked;
  }
  lastTicked = box;
  showCount();
});

on("click", "[data-select]", ({ dataset }) => {
  for (const box of boxes()) box.checked = dataset.select === "all";
  if (dataset.select === "none") lastTicked?.focus({ preventScroll: true });
  showCount();
});

// The bar comes last on the page, so a key leads to it.
on("keydown", "[name='items[]']", (_, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // or it would press the bar's first button
  all("[data-selection] button")[0].focus();
});

let counting = false;
onContent(() => {
  if (counting) return;
  counting = true;
  queueMicrotask(() => {
    counting = false;
    showCount();
  });
});
