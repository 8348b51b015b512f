// What both TypeScript clients do. Their scripts take the server's URL or command line.
import assert from "node:assert/strict";

const [command, ...args] = process.argv.slice(2);

/** The server's address, if it is reached over HTTP. */
export const url = command.startsWith("http://") ? new URL(command) : undefined;

/** How to start the server. By default a client hides most of the environment from it. */
export const server = { command, args, env: /** @type {Record<string, string>} */ (process.env) };

/**
 * @typedef {object} Client
 * @property {() => Promise<{tools: {name: string, title?: string, annotations?: object}[]}>} listTools
 * @property {(call: {name: string, arguments: Record<string, unknown>}) => Promise<Record<string, unknown>>} callTool
 * @property {() => Promise<{prompts: {name: string}[]}>} listPrompts
 * @property {(call: {name: string, arguments?: Record<string, string>}) => Promise<object>} getPrompt
 * @property {() => string | undefined} getInstructions
 * @property {() => Promise<void>} close
 */

/**
 * Lists the tools, stores and finds a message, gets each prompt, and makes two calls that must fail.
 * @param {Client} client a connected client, which is closed afterwards
 */
export async function exercise(client) {
  /** @type {(name: string, args: Record<string, unknown>, isError: boolean) => Promise<string>} */
  const call = async (name, args, isError) => {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(result.isError ?? false, isError, JSON.stringify(result));
    assert.equal(result.structuredContent, undefined);
    assert.ok(Array.isArray(result.content) && result.content.length === 1);
    return result.content[0].text;
  };

  assert.match(client.getInstructions() ?? "", /getContext/);
  const { tools } = await client.listTools();
  assert.ok(tools.some((tool) => tool.name === "captureMessage"));
  for (const tool of tools) {
    assert.ok(tool.title, `${tool.name} has no title`);
    assert.equal(Object.keys(tool.annotations ?? {}).filter((key) => key.endsWith("Hint")).length, 4, tool.name);
  }

  const content = "The heron nests by the mill in Åre, 川の近く.";
  assert.match(await call("captureMessage", { id: "m1", content }, false), /Captured message m1/);
  const found = await call("searchMindscape", { query: "heron", limit: "3" }, false);
  assert.ok(found.includes("[message:m1]") && found.includes(content), found);
  const { prompts } = await client.listPrompts();
  assert.equal(prompts.length, 3);
  for (const { name } of prompts) {
    const prompt = JSON.stringify(await client.getPrompt({ name, arguments: { subject: "heron" } }));
    assert.ok(prompt.includes(content), prompt);
  }
  assert.match(await call("captureMessage", {}, true), /content/);
  assert.match(await call("noSuchTool", {}, true), /noSuchTool/);
  await client.close();
}

/** Makes anything that a client only reports, such as a stray line on stdout, fatal. */
export function fail(/** @type {Error} */ error) {
  console.error(error);
  process.exit(1);
}
