// Keeps what is typed into a form until it is saved. The server holds the drafts,
// in memory, so that no private text is left in the browser's storage.
import { all, button, make, on, onContent } from "./page.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

const typingPause = 400;

/** @type {(form: HTMLElement) => Field[]} */
const fieldsIn = (form) => /** @type {Field[]} */ (all("input[name], textarea[name], select[name]", form));

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement}
 */
const isBox = (field) => field.type === "checkbox";

/** @param {Field} field which may be one of several boxes with one name */
const keyOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);

/** @param {HTMLElement} form */
export const contentsOf = (form) =>
  JSON.stringify(fieldsIn(form).map((field) => [keyOf(field), isBox(field) ? field.checked : field.value]));

/**
 * What each form held when it was shown or last saved, and what the server has of it.
 * @type {WeakMap<HTMLElement, {clean: string, kept: string}>}
 */
const states = new WeakMap();

/** @param {HTMLElement} form */
const draftOf = (form) => (states.has(form) && contentsOf(form) !== states.get(form)?.clean ? contentsOf(form) : "");

/** The forms whose words would be lost with the page. */
const unkept = () => all("[data-draft]").filter((form) => draftOf(form) !== states.get(form)?.kept);

let sending = Promise.resolve();
let timer = 0;

/** Brings the server up to date. Requests go in turn, so that a late one cannot revive a draft. */
export function keepDrafts() {
  clearTimeout(timer);
  return (sending = sending.then(async () => {
    for (const form of unkept()) {
      const fields = draftOf(form), state = states.get(form);
      const body = JSON.stringify({ key: form.dataset.draft, fields });
      const response = await fetch("/draft", { method: "POST", body }).catch(() => null);
      if (response?.ok && state) state.kept = fields;
    }
  }));
}

/**
 * @param {HTMLElement} form
 * @param {string} contents what it held when it was sent
 */
export function markSaved(form, contents) {
  const state = states.get(form);
  if (state) state.clean = contents;
  return keepDrafts();
}

/**
 * @param {HTMLElement} form
 * @param {string} contents
 */
function fill(form, contents) {
  const values = new Map(JSON.parse(contents));
  for (const field of fieldsIn(form).filter((field) => values.has(keyOf(field)))) {
    if (isBox(field)) field.checked = values.get(keyOf(field));
    else field.value = values.get(keyOf(field));
  }
}

// A draft brings back the version that it was typed over, so it covers nothing newer.
onContent((root) => {
  for (const form of all("[data-draft]", root).filter((form) => !states.has(form))) {
    const clean = contentsOf(form), kept = form.dataset.kept ?? "";
    states.set(form, { clean, kept });
    if (!kept) continue;
    fill(form, kept);
    form.closest("details")?.setAttribute("open", "");
    const notice = make("p", { className: "notice draft" }, "You typed this earlier, and have not saved it. ");
    notice.append(button("Discard it", () => {
      fill(form, clean);
      notice.remove();
      fieldsIn(form).find(({ type }) => type !== "hidden")?.focus();
      keepDrafts();
    }));
    form.prepend(notice);
  }
});

// A form that is being filled in stays as it is when the page around it is renewed.
document.addEventListener("swapping", (event) => {
  const fresh = all("[data-draft]", /** @type {CustomEvent} */ (event).detail);
  for (const form of all("[data-draft]", /** @type {HTMLElement} */ (event.target)).filter(draftOf)) {
    fresh.find(({ dataset }) => dataset.draft === form.dataset.draft)?.replaceWith(form);
  }
});

on("input", "[data-draft]", () => {
  clearTimeout(timer);
  timer = window.setTimeout(keepDrafts, typingPause);
});
on("focusout", "[data-draft]", keepDrafts);

addEventListener("beforeunload", (event) => {
  if (unkept().some(draftOf) || all("[data-upload][aria-busy]").length > 0) event.preventDefault();
});
