// Colours code and sets formulas. Each library is fetched when a page first needs it.
import { all, button, make, onContent, toast } from "./page.js";

/** Longer code stays plain, since colouring it would hold the page up. */
const longestCode = 50_000;

/** @type {Map<string, Promise<any>>} */
const libraries = new Map();

/**
 * @param {string} file
 * @param {string} name the global that it defines
 */
function library(file, name) {
  if (!libraries.has(file)) {
    libraries.set(file, new Promise((resolve) => {
      const onload = () => resolve(Reflect.get(window, name));
      document.head.append(make("script", { src: `/static/lib/${file}`, onload }));
    }));
  }
  return /** @type {Promise<any>} */ (libraries.get(file));
}

/** @param {HTMLElement} block */
async function colour(block) {
  const [code] = all("code", block), language = block.dataset.code?.split(" ")[0], text = code.textContent ?? "";
  if (!language || text.length > longestCode || code.querySelector("mark")) return;
  const hljs = await library("highlight.min.js", "hljs");
  // The library escapes the text, and adds only spans.
  if (hljs.getLanguage(language)) code.innerHTML = hljs.highlight(text, { language, ignoreIllegals: true }).value;
}

const nearby = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearby.unobserve(target);
    colour(/** @type {HTMLElement} */ (target));
  }
}, { rootMargin: "100% 0px" });

/** @param {HTMLElement[]} formulas */
async function setFormulas(formulas) {
  if (!libraries.has("temml.min.js")) {
    document.head.append(make("link", { rel: "stylesheet", href: "/static/lib/Temml-Local.css" }));
  }
  const temml = await library("temml.min.js", "temml");
  for (const formula of formulas) {
    const set = make("span", {}), displayMode = formula.classList.contains("display");
    try {
      // Untrusted, TeX can make no link, picture or attribute.
      temml.render(formula.dataset.math, set, { displayMode, trust: false, throwOnError: true, maxSize: [20, 200] });
      formula.replaceChildren(...set.childNodes);
    } catch {
      // What is not TeX stays as it was written.
    }
  }
}

/**
 * @param {string} text
 * @param {Element} shown where it is on the page
 */
export async function copy(text, shown) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    getSelection()?.selectAllChildren(shown);
    toast("It is selected; copy it from there.");
  }
}

onContent((root) => {
  for (const block of all("[data-code]", root)) {
    const [code] = all("code", block);
    block.prepend(button("Copy", () => copy(code.textContent ?? "", code)));
    nearby.observe(block);
  }
  const formulas = all("[data-math]", root);
  if (formulas.length > 0) setFormulas(formulas);
});
