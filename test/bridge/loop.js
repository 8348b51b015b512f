// The question loop on the TypeScript clients. Usage: loop.js legacy|auto URL MYCELIUM
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [mode, url, command] = process.argv.slice(2);
const stale = { requestInit: { headers: { "Mcp-Session-Id": "cached-for-ever" } } };
const server = { command, args: ["stdio"], env: /** @type {Record<string, string>} */ (process.env) };

/** @param {"bridge" | "vault"} side */
async function connect(side) {
  if (mode === "legacy") {
    const client = new Client({ name: side, version: "1" });
    await client.connect(side === "vault" ? new Stdio1(server) : new StreamableHTTPClientTransport(new URL(url), stale));
    return client;
  }
  const client = new v2.Client({ name: side, version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(side === "vault" ? new Stdio2(server) : new v2.StreamableHTTPClientTransport(new URL(url), stale));
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
  return client;
}

/** @type {(client: import("../clients/scenario.js").Client, name: string, args: Record<string, unknown>) => Promise<string>} */
async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError && Array.isArray(result.content) && result.content.length === 1, JSON.stringify(result));
  return result.content[0].text;
}

const bridge = await connect("bridge");
assert.equal((await bridge.listTools()).tools.length, 8);
assert.match(JSON.stringify(await bridge.readResource({ uri: "muse://guide" })), /ask_muse/);
const { task_id } = JSON.parse(await call(bridge, "ask_muse", { message: "Where does the heron nest?" }));
console.log("asked");
await text(process.stdin);

assert.deepEqual(JSON.parse(await call(bridge, "muse_status", { task_id })), { status: "pending" });
const vault = await connect("vault");
assert.match(await call(vault, "listRequests", {}), new RegExp(`${task_id}[^]*Where does the heron nest`));
const polled = call(bridge, "muse_status", { task_id, wait_seconds: 25 });
await call(vault, "answerRequest", { id: task_id, answer: "By the mill in Åre." });
assert.deepEqual(JSON.parse(await polled), { status: "done", result: "By the mill in Åre." });
await Promise.all([vault.close(), bridge.close()]);
console.log("passed");
