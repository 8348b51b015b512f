// A person at a browser, who works by pointer or by keyboard alone.
/* global document, window, Node */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

const patience = 30_000;
const mostTabs = 300;
const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Runs in the page: takes one step towards the first element that matches and holds the text. */
function approach(selector, text, by) {
  const element = [...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text));
  if (!element || document.querySelector("form[aria-busy]") && !element.closest("dialog")) return null;
  if (by === "keyboard") {
    const { activeElement: focused, body } = document;
    if (element === focused) return { box: element.type === "checkbox" };
    return { tab: true, back: focused !== body && !!(focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING) };
  }
  element.scrollIntoView({ block: "center" });
  const box = element.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
  return element.contains(document.elementFromPoint(x, y)) && { x, y };
}

export class Person {
  /** name is a word that no other person's items hold. */
  constructor(page, site, way, name) {
    Object.assign(this, { page, site, way, name });
  }

  /** Calls a tool as an assistant does, and returns its reply. */
  async call(tool, args = {}) {
    const response = await fetch(`${this.site}/api/v1/${tool}`, { method: "POST", body: JSON.stringify(args) });
    const { result, error } = await response.json();
    return result ?? error;
  }

  async open(path) {
    await this.page.goto(this.site + path);
    if (this.way.by === "keyboard" && path !== "/search") await this.press(".skip");
  }

  /** Waits for a function's first truthy value in a page that has loaded, across changes of page. */
  async until(condition, ...args) {
    const script = `document.readyState === "complete" && (${condition})(...${JSON.stringify(args)})`;
    let failure;
    for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(15)) {
      const value = await this.page.evaluate(script).catch((error) => void (failure = error));
      if (value) return value;
    }
    const text = await this.page.evaluate(() => `${window.location.href}\n${document.querySelector("main")?.innerText.replace(/\s+/g, " ").slice(0, 1500)}`);
    throw new Error(`never true: ${condition.name || condition} ${JSON.stringify(args)} (${failure})\n${text}`);
  }

  sees(selector, text = "") {
    return this.until((s, t) => [...document.querySelectorAll(s)].some((e) => e.textContent.includes(t)), selector, text);
  }

  misses(selector, text = "") {
    return this.until((s, t) => ![...document.querySelectorAll(s)].some((e) => e.textContent.includes(t)), selector, text);
  }

  told(text) {
    return this.sees("[data-toast]", text);
  }

  async chord(modifier, key) {
    await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    await this.page.keyboard.up(modifier);
  }

  /** Moves the focus to an element with the Tab key. */
  async tabTo(selector, text = "") {
    for (let tabs = 0; tabs < mostTabs; tabs++) {
      const step = await this.until(approach, selector, text, "keyboard");
      if (!step.tab) return step;
      await (step.back ? this.chord("Shift", "Tab") : this.page.keyboard.press("Tab"));
    }
    throw new Error(`the Tab key does not reach ${selector} ${text}`);
  }

  async press(selector, text = "", count = 1) {
    if (this.way.by === "keyboard") return this.page.keyboard.press((await this.tabTo(selector, text)).box ? " " : "Enter");
    const { x, y } = await this.until(approach, selector, text, "pointer");
    await this.page.mouse.click(x, y, { count, delay: count > 1 ? 80 : 0 });
  }

  /** Presses something that leads to another page, and waits for that. */
  async follow(selector, text = "") {
    await this.until(() => (window.left = true));
    await this.press(selector, text);
    await this.arrives();
  }

  async arrives() {
    await this.until(() => !window.left);
    if (this.way.by === "keyboard" && await this.page.evaluate(() => !window.location.hash)) await this.press(".skip");
  }

  /** Types in place of what a field holds. */
  async write(selector, text) {
    await (this.way.by === "keyboard" ? this.tabTo(selector) : this.press(selector));
    await this.chord("Control", "a");
    await (text ? this.page.keyboard.type(text) : this.page.keyboard.press("Backspace"));
  }

  /** Chooses a file to upload. */
  async choose(file) {
    if (this.way.by === "keyboard") await this.tabTo("[type=file]");
    await (await this.page.$("[type=file]")).uploadFile(file);
  }

  /** Agrees to the open question, which must hold some text. */
  async agree(text) {
    await this.sees("dialog[open]", text);
    await this.press("dialog[open] [data-yes]");
  }

  /** Fails if the page is wider than the window, or if axe has a serious finding. */
  async inspect() {
    await this.until(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth);
    if (!this.way.audits) return;
    await this.page.evaluate(`if (!window.axe) { ${axe} }; true`);
    const findings = await this.page.evaluate(async () => {
      // Preloading would fetch style sheets in a way that the policy forbids.
      const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
      return violations.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => `${v.id}: ${v.nodes[0].html}`);
    });
    if (findings.length > 0) throw new Error(findings.join("\n"));
  }
}
