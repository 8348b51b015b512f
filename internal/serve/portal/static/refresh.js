// Shows the page afresh after a change, and keeps the reader's and the keyboard's place.
import { all, fetchPage, replace } from "./page.js";

/** How many messages are renewed one by one, before the whole page is. */
const mostTurns = 20;

/**
 * Goes to another page, which shows the news. That never holds an item's words.
 * @param {string} url
 * @param {string} news
 */
export function leave(url, news) {
  sessionStorage.setItem("news", news);
  location.assign(url);
}

/** @param {Element} control what tells it from others that do another job */
const jobOf = (control) =>
  [control.tagName, control.getAttribute("name"), control.className, control.closest("form")?.getAttribute("action")].join();

/** @param {Element} control */
const itemOf = (control) => control.closest("form")?.querySelector("[name=id]")?.getAttribute("value");

/** Returns a function that puts the focus back, or on what has taken its place. */
function rememberFocus() {
  const control = /** @type {HTMLElement} */ (document.activeElement), job = jobOf(control), item = itemOf(control);
  const alike = () => all("main :is(button, input, textarea, select, summary)").filter((other) => jobOf(other) === job);
  const place = alike().indexOf(control);
  return () => {
    const now = alike(), same = [now[place], ...now].find((other) => other && itemOf(other) === item);
    const next = control.isConnected && !control.closest("[hidden]") ? control : (same ?? now[place] ?? now.at(-1));
    next?.focus({ preventScroll: true });
    if (document.activeElement !== next) all("main")[0].focus({ preventScroll: true });
  };
}

/** @param {HTMLElement[]} turns */
async function refreshTurns(turns) {
  for (const turn of turns) {
    const [fresh] = all("[data-turn]", (await fetchPage(turn.dataset.alone ?? "")).page);
    const refocus = rememberFocus();
    if (fresh) replace(turn, Object.assign(fresh, { id: turn.id, ariaCurrent: turn.ariaCurrent }));
    else turn.remove();
    const address = all("[data-address]")[0]?.dataset.address;
    if (!fresh && turn.id && address) history.replaceState(null, "", address);
    refocus();
  }
}

let refreshes = 0;

/**
 * Resolves to false if what the page showed is gone, and it is being left.
 * @param {Element[]} changed the controls of the items that have changed
 * @param {string} news
 */
export async function refresh(changed, news) {
  const turns = changed.flatMap((control) => /** @type {HTMLElement | null} */ (control.closest("[data-turn]")) ?? []);
  if (turns.length > 0 && turns.length <= mostTurns) {
    await refreshTurns(turns);
    if (all("[data-turn]").length > 0) return true;
  }
  const mine = ++refreshes, address = all("[data-address]")[0]?.dataset.address;
  let { page, missing } = await fetchPage(location.pathname + location.search);
  if (missing && address) {
    history.replaceState(null, "", address);
    ({ page, missing } = await fetchPage(address));
  }
  const away = all("[data-after-forget]")[0]?.dataset.afterForget;
  if (missing && away) {
    leave(away, news);
    return false;
  }
  if (mine === refreshes) {
    const refocus = rememberFocus();
    replace(all("main")[0], all("main", page)[0]);
    refocus();
  }
  return true;
}
