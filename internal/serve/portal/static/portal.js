// Search as you type, and the keyboard. Stored Markdown can choose ids, so the
// portal's scripts find their elements by data attributes, which it cannot set.
import "./forms.js";
import "./map.js";
import "./upload.js";
import { all, on, poll, swap, toast, unreachable } from "./page.js";

const typingPause = 140;
let searching = new AbortController();

/**
 * @param {HTMLFormElement} form
 * @param {number} delay
 */
function search(form, delay) {
  searching.abort();
  const { signal } = (searching = new AbortController());
  setTimeout(() => {
    if (signal.aborted) return;
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]).filter(([, value]) => value);
    const url = `/search?${new URLSearchParams(fields)}`;
    history.replaceState(null, "", url);
    swap("[data-region=results]", url, signal).catch(() => signal.aborted || toast(unreachable));
  }, delay);
}

on("input", "[data-live]", (form) => search(form, typingPause));
on("submit", "[data-live]", (form, event) => {
  event.preventDefault();
  search(form, 0);
});

on("keydown", "body", (_, event) => {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const [field] = all("[data-live] [type=search]");
  if (field) field.focus();
  else location.assign("/search");
});

/** @type {Record<string, number>} */
const daySteps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7, PageUp: -28, PageDown: 28 };

on("keydown", "[data-calendar] a", (day, event) => {
  const days = all("[data-calendar] a");
  const next = days[days.indexOf(day) + daySteps[event.key]];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  day.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
});

on("click", "[data-copy]", async (button) => {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast("Copied.");
  } catch {
    getSelection()?.selectAllChildren(button.previousElementSibling);
    toast("It is selected; copy it from there.");
  }
});

// On a phone the menu is a row that scrolls.
for (const current of all(".rail [aria-current]")) {
  const menu = /** @type {HTMLElement} */ (current.parentElement);
  new ResizeObserver(() => menu.scrollTo({ left: current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2 })).observe(menu);
}

poll();
