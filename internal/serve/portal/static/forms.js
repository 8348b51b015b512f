// Sends the forms that change something, and shows what came of it.
//
// A form or its button says in data attributes what to ask first (confirm, detail,
// verb, danger, and preview for an action that says what it would reach), what to say
// afterwards (done), and where to go (then, or follow for the page of the result).
import { contentsOf, markSaved } from "./drafts.js";
import { all, button, fetchPage, isTyping, make, on, toast, unreachable } from "./page.js";
import { leave, refresh } from "./refresh.js";

/**
 * @typedef {{action: string, fields: object}} Undo
 * @typedef {{error?: string, stale?: boolean, note?: string, link?: string, undo?: Undo}} Outcome
 * @typedef {Record<string, string | undefined>} Options
 */

/** @type {(url: string, fields: object) => Promise<Outcome>} */
const post = async (url, fields) => (await fetch(url, { method: "POST", body: JSON.stringify(fields) })).json();

/**
 * @param {Options} options
 * @param {string} [reach] what the preview found
 * @returns {Promise<boolean>}
 */
function confirmed({ confirm, detail, verb, danger }, reach) {
  if (!confirm) return Promise.resolve(true);
  const dialog = /** @type {HTMLDialogElement} */ (all("[data-dialog]")[0]);
  all("[data-question]", dialog)[0].textContent = confirm;
  all("[data-detail]", dialog)[0].replaceChildren(make("strong", {}, reach ?? ""), " ", detail ?? "");
  const [yes] = all("[data-yes]", dialog);
  yes.textContent = verb ?? "Yes";
  yes.classList.toggle("danger", danger !== undefined);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/**
 * Shows a failure beside what was typed, which stays as it is.
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {(string | Node)[]} more
 */
export function complain(form, text, ...more) {
  if (!form.querySelector("label")) return toast(text);
  form.querySelector(".problem")?.remove();
  form.append(make("div", { className: "notice problem", role: "alert" }, text, " ", ...more));
  form.lastElementChild?.scrollIntoView({ block: "nearest" });
}

/**
 * Shows what someone else has saved meanwhile, and offers to save over it.
 * @param {HTMLFormElement} form
 * @param {string} error
 */
async function showTheirs(form, error) {
  const { page } = await fetchPage(location.pathname + location.search);
  const theirs = all("[data-draft]", page).find(({ dataset }) => dataset.draft === form.dataset.draft);
  if (!(theirs instanceof HTMLFormElement)) return complain(form, error);
  const mine = new FormData(form), now = new FormData(theirs);
  const differing = [...now].filter(([name, value]) => name !== "version" && value && value !== mine.get(name));
  const { reads } = theirs.dataset; // a form of tick boxes says in words what it holds
  const texts = (reads ? [reads] : differing.map(([, value]) => value)).map((value) => make("pre", { tabIndex: 0, dir: "auto" }, String(value)));
  complain(form, `${error} Your changes are still above.`, texts.length > 0 ? "It now reads:" : "", ...texts,
    button("Save mine over it", () => {
      /** @type {HTMLInputElement} */ (all("[name=version]", form)[0]).value = String(now.get("version"));
      form.requestSubmit();
    }));
}

/**
 * A name that ends in [] gives a list. A field with data-if-changed is sent only if it
 * has changed, and as that attribute's value if it was emptied.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function fieldsOf(form, submitter) {
  const data = new FormData(form, submitter);
  const fields = Object.fromEntries([...new Set(data.keys())].map((name) =>
    name.endsWith("[]") ? [name.slice(0, -2), data.getAll(name)] : [name, data.get(name)]));
  for (const input of /** @type {HTMLInputElement[]} */ (all("[data-if-changed]", form))) {
    if (input.value === input.defaultValue) delete fields[input.name];
    else fields[input.name] ||= input.dataset.ifChanged;
  }
  return fields;
}

/**
 * The buttons that every item has are worded here, which keeps long pages small.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} pressed
 * @returns {Options}
 */
function optionsOf(form, pressed) {
  const { noun } = form.dataset, setting = pressed?.value === "true";
  if (!noun) return { ...form.dataset, ...pressed?.dataset };
  if (pressed?.name === "pinned") return { done: setting ? "Pinned." : "Unpinned." };
  if (pressed?.name !== "sensitive") {
    const detail = "There is no undo, and no import brings it back.", preview = "/do/previewForget";
    return { confirm: `Forget this ${noun} for good?`, detail, preview, verb: "Forget", danger: "", done: "Forgotten." };
  }
  if (!setting) return { done: "Mark cleared." };
  const question = { confirm: "Mark this document sensitive?", detail: "If it is shared, its page and links end." };
  return { done: "Marked sensitive.", verb: "Mark sensitive", ...(noun === "document" && question) };
}

/** @param {Undo} undo */
async function takeBack({ action, fields }) {
  toast("");
  try {
    const { error } = await post(`/do/${action}`, fields);
    await refresh([], "");
    toast(error ?? "Undone.");
  } catch {
    toast(unreachable);
  }
}

/**
 * Resolves to false if the page is being left.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} pressed
 */
async function send(form, pressed) {
  const options = optionsOf(form, pressed), fields = fieldsOf(form, pressed), contents = contentsOf(form);
  let outcome = options.preview ? await post(options.preview, fields) : {};
  if (!outcome.error) {
    if (!(await confirmed(options, outcome.note))) return true;
    outcome = await post(pressed?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", fields);
  }
  const { error, stale, note, link, undo } = outcome;
  if (error && stale && form.dataset.draft) await showTheirs(form, error);
  else if (error && stale) await refresh([], error).then(() => toast(error));
  else if (error) complain(form, error, link ? make("a", { href: link }, "Open it") : "");
  if (error) return true;

  await markSaved(form, contents);
  const news = [options.done, note].join(" ").trim(), next = "follow" in options ? link : options.then;
  if (next) leave(next, news);
  const changed = "selection" in form.dataset ? all("[name='items[]']:checked") : [form];
  if (next || !(await refresh(changed, news))) return false;
  toast(news, false, undo && button("Undo", () => takeBack(undo)));
  return true;
}

on("submit", "form[action^='/do/']", async (/** @type {HTMLFormElement} */ form, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const staying = await send(form, /** @type {HTMLButtonElement | null} */ (event.submitter)).catch(() => {
    complain(form, unreachable);
    return true;
  });
  if (staying) form.ariaBusy = null;
});

// Back may bring a page from the browser's memory, with a form that has been sent.
addEventListener("pageshow", ({ persisted }) => persisted && all("form[aria-busy]").length > 0 && location.reload());

// The second click of a double click, or a key that is held down, would fall on
// whatever has moved into the place of what it was meant for.
on("click", "form button:not([type=button])", (_, event) => event.detail > 1 && event.preventDefault());
on("keydown", "form button", (_, event) => event.repeat && event.key === "Enter" && event.preventDefault());

on("keydown", "body", (_, event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  if (event.key === "Enter" && event.target instanceof HTMLTextAreaElement) event.target.form?.requestSubmit();
  if (event.key === "z" && !isTyping(event)) all("[data-toast] button")[0]?.click();
});

toast(sessionStorage.getItem("news") ?? "");
sessionStorage.removeItem("news");
