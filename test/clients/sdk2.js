// The 2.x TypeScript client, which negotiates the protocol without a handshake.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { exercise, fail, server } from "./scenario.js";

const client = new Client({ name: "sdk2", version: "1" }, { versionNegotiation: { mode: "auto" } });
client.onerror = fail;
await client.connect(new StdioClientTransport(server));
assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
await exercise(client);
console.log("passed");
