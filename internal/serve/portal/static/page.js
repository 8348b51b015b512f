// What the other modules share: finding elements, telling the owner, and
// replacing part of the page with a fresh copy from the server.

/**
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {HTMLElement[]}
 */
export const all = (selector, root = document) => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))];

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

export const unreachable = "Mycelium does not answer. Check that it is still running, then try again.";

let toastTimer = 0;

/**
 * @param {string} text
 * @param {boolean} quietly for screen readers only
 */
export function toast(text, quietly = false) {
  const [element] = all("[data-toast]");
  element.textContent = text;
  element.classList.toggle("quiet", quietly);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => element.replaceChildren(), 2500 + 60 * text.length);
}

/**
 * Replaces the element that matches with the one on the page at url.
 * @param {string} selector
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
export async function swap(selector, url, signal) {
  const response = await fetch(url, { signal });
  const [fresh] = all(selector, new DOMParser().parseFromString(await response.text(), "text/html"));
  if (!fresh) return location.assign(url); // an error page
  // A parsed copy does not know that scripts run.
  for (const element of all("noscript", fresh)) element.remove();
  all(selector)[0].replaceWith(fresh);
  if (fresh.dataset.announce) toast(fresh.dataset.announce, true);
  document.dispatchEvent(new Event("swapped"));
  poll();
}

let pollTimer = 0;

/** Keeps a region fresh for as long as the server asks for it. */
export function poll() {
  clearTimeout(pollTimer);
  const { region, poll: url, every } = all("[data-poll]")[0]?.dataset ?? {};
  if (!url) return;
  pollTimer = window.setTimeout(() => {
    if (document.hidden) poll();
    else swap(`[data-region="${region}"]`, url).catch(() => toast(unreachable));
  }, Number(every));
}
