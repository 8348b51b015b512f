// Search as you type, and the keyboard. Stored Markdown can choose ids, so the
// portal's scripts find their elements by data attributes, which it cannot set.
import "./forms.js";
import "./map.js";
import "./reader.js";
import "./selection.js";
import "./upload.js";
import { all, isTyping, on, poll, swap, toast, unreachable } from "./page.js";
import { copy } from "./prose.js";

/** The least time between two searches, in milliseconds. */
const searchGap = 90;
let wanted = "";
let searching = false;

/**
 * Shows results while the typing goes on: one search runs at a time, and the next
 * takes whatever the form holds by then.
 * @param {HTMLFormElement} form
 */
async function search(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]).filter(([, value]) => value);
  wanted = `${form.getAttribute("action")}?${new URLSearchParams(fields)}`;
  if (searching) return;
  searching = true;
  for (let shown = ""; shown !== wanted;) {
    history.replaceState(null, "", (shown = wanted));
    await Promise.all([
      swap("[data-region=results]", shown).catch(() => toast(unreachable)),
      new Promise((resolve) => setTimeout(resolve, searchGap)),
    ]);
  }
  searching = false;
}

on("input", "[data-live]", search);
on("submit", "[data-live]", (form, event) => {
  event.preventDefault();
  search(form);
});

on("keydown", "body", (_, event) => {
  if (event.key !== "/" || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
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

on("click", "[data-copy]", (button) => copy(button.dataset.copy, button.previousElementSibling));

// On a phone the menu is a row that scrolls.
for (const current of all(".rail [aria-current]")) {
  const menu = /** @type {HTMLElement} */ (current.parentElement);
  new ResizeObserver(() => menu.scrollTo({ left: current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2 })).observe(menu);
}

poll();
