// What the other modules share: finding elements, telling the owner, and
// replacing part of the page with a fresh copy from the server.

/**
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {HTMLElement[]}
 */
export const all = (selector, root = document) =>
  [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))];

/**
 * Calls handle for events on or inside an element that matches, now or later.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: any, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(element, event);
  }, { passive: false });
}

/**
 * Calls finish with the page, and with each piece that is added to it later.
 * @param {(root: HTMLElement) => void} finish
 */
export function onContent(finish) {
  finish(document.body);
  document.addEventListener("swapped", ({ target }) => finish(target instanceof HTMLElement ? target : document.body));
}

/** @param {Element} element which has just been added to the page */
export const added = (element) => element.dispatchEvent(new Event("swapped", { bubbles: true }));

/**
 * Makes an element. Its children are text or nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(string | Node)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(label: string, onclick: () => unknown) => HTMLButtonElement} */
export const button = (label, onclick) => make("button", { type: "button", onclick }, label);

/** @param {KeyboardEvent} event */
export const isTyping = ({ target }) =>
  target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select, dialog") !== null;

export const unreachable = "Mycelium does not answer. Check that it is still running, then try again.";

let toastTimer = 0;

/**
 * @param {string} text
 * @param {boolean} quietly for screen readers only
 * @param {HTMLElement} [offer] a button to show with it
 */
export function toast(text, quietly = false, offer = undefined) {
  const [element] = all("[data-toast]");
  element.replaceChildren(...(offer ? [text, offer] : text ? [text] : []));
  element.classList.toggle("quiet", quietly);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => element.replaceChildren(), (offer ? 20_000 : 3000) + 60 * text.length);
}

/** @param {string} url */
export async function fetchPage(url) {
  const response = await fetch(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A parsed copy does not know that scripts run.
  for (const element of all("noscript", page)) element.remove();
  return { page, missing: response.status === 404 };
}

/**
 * Puts a fresh element in the place of one on the page. Whoever listens for
 * "swapping" may first carry things over to it.
 * @param {Element} old
 * @param {HTMLElement} fresh
 */
export function replace(old, fresh) {
  old.dispatchEvent(new CustomEvent("swapping", { bubbles: true, detail: fresh }));
  const open = all("details[data-key][open]", old).map((details) => details.dataset.key);
  for (const details of all("details[data-key]", fresh)) {
    if (open.includes(details.dataset.key)) details.setAttribute("open", "");
  }
  old.replaceWith(fresh);
  if (fresh.dataset.announce) toast(fresh.dataset.announce, true);
  added(fresh);
  poll();
}

/**
 * Replaces the element that matches with the one on the page at url.
 * @param {string} selector
 * @param {string} url
 * @param {AbortSignal} [signal] leaves the page as it is
 */
export async function swap(selector, url, signal) {
  const [fresh] = all(selector, (await fetchPage(url)).page);
  if (signal?.aborted) return;
  if (fresh) replace(all(selector)[0], fresh);
  else location.assign(url); // an error page
}

let pollTimer = 0;

/** Keeps a region fresh for as long as the server asks for it. */
export function poll() {
  clearTimeout(pollTimer);
  const { region, poll: url, every } = all("[data-poll]")[0]?.dataset ?? {};
  if (!url) return;
  pollTimer = window.setTimeout(() => {
    const selector = `[data-region="${region}"]`, focused = document.activeElement?.closest(selector);
    if (Number(every) > 0 && (document.hidden || document.querySelector(`${selector} :active`))) return poll();
    swap(selector, url).then(() => focused && all(`${selector} button`)[0]?.focus(), () => toast(unreachable));
  }, Number(every));
}
