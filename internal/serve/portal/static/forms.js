// Sends the forms that change something, and shows what came of it.
import { all, on, swap, toast, unreachable } from "./page.js";

/** @typedef {{error?: string, caveat?: string}} Outcome */

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>}
 */
function confirmed({ dataset }) {
  if (!dataset.confirm) return Promise.resolve(true);
  const dialog = /** @type {HTMLDialogElement} */ (all("[data-dialog]")[0]);
  all("[data-question]", dialog)[0].textContent = dataset.confirm;
  all("[data-detail]", dialog)[0].textContent = dataset.detail ?? "";
  const [yes] = all("[data-yes]", dialog);
  yes.textContent = dataset.verb ?? "Yes";
  yes.classList.toggle("danger", "danger" in dataset);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/**
 * Shows a failure beside what was typed, which stays as it is.
 * @param {HTMLFormElement} form
 * @param {string} text
 */
export function complain(form, text) {
  if (!form.querySelector("label")) return toast(text);
  form.querySelector(".problem")?.remove();
  form.append(Object.assign(document.createElement("p"), { className: "notice problem", role: "alert", textContent: text }));
  form.lastElementChild?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function fieldsOf(form, submitter) {
  const fields = Object.fromEntries(new FormData(form, submitter));
  for (const input of /** @type {HTMLInputElement[]} */ (all("[data-if-changed]", form))) {
    if (input.value === input.defaultValue) delete fields[input.name];
    else fields[input.name] ||= input.dataset.blank ?? "";
  }
  return fields;
}

/** The text areas whose words would be lost with the page. */
const drafts = () => /** @type {HTMLTextAreaElement[]} */ (all("[data-guard] textarea")).filter((area) => area.value !== area.defaultValue);

/** @param {HTMLTextAreaElement} area */
const draftName = (area) => `${area.name} ${area.form && new FormData(area.form).get("id")}`;

/**
 * Shows the page afresh, keeping other forms' drafts and the keyboard's place.
 * @param {HTMLElement | null} pressed
 */
async function refresh(pressed) {
  const kept = new Map(drafts().map((area) => [draftName(area), area.value]));
  const alike = () => all("[data-focus]").filter((e) => e.dataset.focus === pressed?.dataset.focus);
  const place = pressed?.dataset.focus === "tick" ? alike().indexOf(pressed) : 0;
  await swap("main", location.pathname + location.search);
  for (const area of /** @type {HTMLTextAreaElement[]} */ (all("[data-guard] textarea"))) area.value = kept.get(draftName(area)) ?? area.value;
  (alike()[place] ?? alike().at(-1) ?? all("main")[0]).focus({ preventScroll: true });
}

on("submit", "form[action^='/do/']", async (/** @type {HTMLFormElement} */ form, event) => {
  event.preventDefault();
  if (form.ariaBusy || !(await confirmed(form))) return;
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.action, { method: "POST", body: JSON.stringify(fieldsOf(form, event.submitter)) });
    const outcome = /** @type {Outcome} */ (await response.json());
    if (outcome.error) return complain(form, outcome.error);
    for (const area of drafts()) if (area.form === form) area.defaultValue = area.value;
    const news = [form.dataset.done, outcome.caveat].join(" ").trim();
    const gone = form.action.endsWith("/forget") && form.closest("[data-after-forget]")?.getAttribute("data-after-forget");
    const next = gone || form.dataset.then;
    if (next) {
      sessionStorage.setItem("news", news);
      return location.assign(next);
    }
    await refresh(event.submitter);
    toast(news);
  } catch {
    complain(form, unreachable);
  } finally {
    form.ariaBusy = null;
  }
});

on("keydown", "textarea", (/** @type {HTMLTextAreaElement} */ area, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form?.requestSubmit();
});

addEventListener("beforeunload", (event) => {
  if (drafts().length > 0 || all("[data-upload][aria-busy]").length > 0) event.preventDefault();
});

toast(sessionStorage.getItem("news") ?? "");
sessionStorage.removeItem("news");
