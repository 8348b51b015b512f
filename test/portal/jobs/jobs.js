// Each export is a whole job. It makes its own items, and checks the vault at the end.
/* global document, window */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const say = (me, conversation, texts) => me.call("importMessages", {
  messages: texts.map((content, i) => ({
    id: `${conversation}-${i}`, conversationId: conversation, source: me.name, content,
    role: i % 2 ? "assistant" : "user", timestamp: new Date(Date.UTC(2021, 0, 1, 12, 0, i)).toISOString(),
  })),
});

const found = (me, query) => me.call("searchMindscape", { query: `"${query}"` });

export async function reading(me) {
  const texts = Array.from({ length: 130 }, (_, i) => `Turn number ${i}.`);
  texts[75] = `${"A long answer.\n\n".repeat(60)}The ${me.name} quince sets at \\(x^2\\).\n\n` +
    "```js\nconst wide = '" + "<b>".repeat(90) + "';\n```";
  await say(me, me.name, texts);
  await me.open("/search");
  await me.write("[type=search]", `${me.name} quin`);
  await me.sees("mark", "quince");
  await me.follow(`.item a[href*="${me.name}-75"]`);
  await me.until(() => {
    const { top } = document.querySelector("#here mark").getBoundingClientRect();
    return top > 0 && top < window.innerHeight;
  });
  await me.sees("#here math msup", "2");
  await me.sees("#here .hljs-keyword", "const");
  await me.until(() => ((pre) => pre.scrollWidth > pre.clientWidth && !pre.querySelector("b"))(document.querySelector("#here pre")));
  await me.inspect();

  await me.press("#here [name=sensitive]");
  await me.sees("#here .badge", "Sensitive");
  await me.until(() => document.activeElement.ariaPressed === "true");
  await me.press("#here .forget");
  await me.agree("Forget this message");
  await me.misses("[data-turn]", "quince");
  // The rest arrives by scrolling alone, in order.
  await me.until(() => (window.scrollTo(0, 0), !document.querySelector("[data-part=before]")));
  await me.until(() => (window.scrollTo(0, 1e6), !document.querySelector("[data-part=after]")));
  const shown = await me.until(() => [...document.querySelectorAll(".said .prose")].map((e) => e.textContent.trim()));
  assert.deepEqual(shown, texts.toSpliced(75, 1));
}

export async function notes(me) {
  const path = `${me.name}/${me.name} pears`, text = () => me.call("getDocument", { path });
  await me.call("saveDocument", { path: `${me.name}/index`, content: `---\ntags: [fruit]\n---\nSee [[${me.name} pears]].` });
  await me.open(`/document?id=${me.name}/index`);
  await me.follow("article .missing");
  await me.write("textarea", "Pick.");
  await me.follow("main .primary");
  await me.sees(".backlinks", "index");

  // A draft outlives the page, in no storage of the browser's, and covers nothing unseen.
  await me.follow(".side .primary");
  await me.write("textarea", "Mine.");
  await me.until(async () => (await (await fetch(window.location.href)).text()).includes("Mine."));
  await me.call("saveDocument", { path, content: "Theirs." });
  await me.open(`/edit?id=${path}`);
  await me.sees(".draft");
  assert.equal(await me.page.evaluate(() => JSON.stringify([window.localStorage, window.sessionStorage])), "[{},{}]");
  await me.press("main .primary");
  await me.sees(".problem pre", "Theirs.");
  await me.inspect();
  assert.match(await text(), /Theirs/);
  await me.follow(".problem button");
  await me.sees("article", "Mine.");

  await me.follow(".revisions a", "Revision 1");
  await me.follow(".notice button", "Restore");
  assert.match(await text(), /Pick/);
  await me.press("summary", "Share it");
  await me.press("[value=link]");
  await me.agree("by link");
  await me.sees(".badge", "Shared by link");
  await me.press(".share .danger");
  await me.misses(".badge", "Shared by link");
}

export async function tasks(me) {
  const [first, second] = [`Oil ${me.name}`, `Mend ${me.name}`], open = () => me.call("listTasks");
  await me.call("createTask", { content: first, deadline: "2001-01-01" });
  await me.call("createTask", { content: second, deadline: "2001-01-02" });
  await me.open("/tasks");
  await me.write("input[name=content]", `Sow ${me.name}`);
  await me.press(`[aria-label="Complete: ${first}"]`, "", 2);
  await me.told("Done.");
  assert.deepEqual([(await open()).includes(first), (await open()).includes(second)], [false, true]);
  await (me.way.by === "keyboard" ? me.chord("Control", "z") : me.press("[data-toast] button"));
  await me.told("Undone.");
  await me.press("main .primary"); // the new task has waited in its field
  await me.told("Added.");
  for (const content of [first, `Sow ${me.name}`]) assert.ok((await open()).includes(content), content);
}

export async function people(me) {
  const sam = `Sam ${me.name}`;
  await me.call("remember", { kind: "entity", name: sam, summary: "A cousin." });
  await me.call("remember", { kind: "entity", name: `S${me.name}`, summary: "Keeps bees." });
  await me.open("/facts?show=people");
  await me.press("summary", "Add a person");
  await me.write("[name=name]", sam);
  await me.press("main .primary");
  await me.sees(".problem", "That name is taken");
  await me.write("[name=name]", ""); // or it would stay as a draft
  await me.follow(".problem a");
  await me.sees("h1", sam);
  await me.write("[name=name]", `Sal ${me.name}`);
  await me.press("main .primary");
  await me.sees("h1", `Sal ${me.name}`);
  await me.press("summary", "Merge");
  await me.write("[name=into]", `S${me.name}`);
  await me.press("form button", "Merge");
  await me.agree("Merge the two?");
  await me.told("Merged.");
  assert.match(await me.call("getItem", { type: "entity", id: sam }), /Keeps bees[^]*A cousin|A cousin[^]*Keeps bees/);
}

export async function takingBack(me) {
  const folder = mkdtempSync(join(tmpdir(), "export-")), file = join(folder, `${me.name}.json`);
  const created_at = "2024-03-01T10:00:00Z", names = ["medlar", "sloe", "damson"].map((fruit) => `${me.name}x ${fruit}`);
  writeFileSync(file, JSON.stringify(names.map((name) =>
    ({ uuid: name, name, created_at, chat_messages: [{ uuid: `m ${name}`, sender: "human", text: name, created_at }] }))));
  await me.open("/import");
  await me.choose(file);
  await me.sees(".report", `${me.name}.json`).finally(() => rmSync(folder, { recursive: true }));

  await me.open(`/conversations?q=${me.name}x`);
  for (const name of names.slice(0, 2)) await me.press(`.pick[value*="${name}"]`);
  await me.sees("[data-count]", "2 selected");
  await me.inspect();
  await me.press("[data-selection] .danger");
  await me.agree("2 messages and 2 conversations");
  await me.told("Forgotten.");
  assert.doesNotMatch(await found(me, names[0]), /\[message:/);
  assert.match(await found(me, names[2]), /\[message:/);

  await me.open(`/takeback?matching=${names[2]}`);
  await me.press("[data-preview-of] [name=sensitive]", "Mark sensitive");
  await me.agree("1 message");
  await me.sees("[data-preview-of] .badge", "Sensitive");
  await me.press("[data-preview-of] [name=sensitive]", "Not sensitive");
  await me.agree("1 message");
  await me.told("No longer sensitive.");

  await me.open("/import");
  await me.press(".grant .danger", `${me.name}.json`);
  await me.agree("This removes 1 message");
  await me.told("undone");
  assert.doesNotMatch(await found(me, names[2]), /\[message:/);
}

export async function correcting(me) {
  const folder = mkdtempSync(join(tmpdir(), "export-")), file = join(folder, `WhatsApp Chat with ${me.name}.txt`);
  writeFileSync(file, `13/02/2025, 10:00 - Ada${me.name}: Gages, ${me.name}?\n13/02/2025, 10:01 - ${me.name}: Yes.\n`);
  await me.open("/import");
  await me.choose(file);
  await me.sees(".report", `with ${me.name}.txt`);
  await me.follow(".grant a.button", `with ${me.name}.txt`);
  await me.write("[name=me]", `Ada${me.name}`);
  await me.write("[name=zone]", "Asia/Tokyo");
  await me.inspect();
  await me.choose(file);
  await me.sees(".report", "2 updated").finally(() => rmSync(folder, { recursive: true }));
  assert.match(await me.call("searchMindscape", { query: `gages ${me.name}`, role: "user" }), /2025-02-13 01:00/);
}

export async function clients(me) {
  await me.open("/access");
  await me.follow(".grant a.button", me.name);
  await me.press("[name=writes]");
  await me.press("summary", "Hide a part");
  await me.press("[name='exceptKinds[]'][value=health]");
  await me.inspect();
  await me.press("main .primary");
  await me.sees(".lede", "Reads. Sees everything, except health data.");
  await me.press("header .danger");
  await me.agree(`Revoke ${me.name}?`);
  await me.told("Revoked.");
  await me.misses(".grant", me.name);
}

export async function bridge(me) {
  await me.open("/bridge");
  await me.press(".question [formaction]");
  await me.agree("Decline this question?");
  await me.told("Declined.");
  await me.press(`[aria-label="Delete ${me.name}.txt"]`);
  await me.agree("There is no undo");
  await me.told("Deleted.");
  await me.misses(".gallery", me.name);
}
