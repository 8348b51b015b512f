// The 2.x TypeScript client, which negotiates the protocol without a handshake.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { signIn } from "./oauth.js";
import { exercise, fail, server, url } from "./scenario.js";

const client = new Client({ name: "sdk2", version: "1" }, { versionNegotiation: { mode: "auto" } });
if (url) {
  const address = url;
  await signIn(
    (options) => new StreamableHTTPClientTransport(address, options),
    (transport) => client.connect(transport),
    (transport, answer) => transport.finishAuth(answer),
  );
  client.onerror = fail;
} else {
  client.onerror = fail;
  await client.connect(new StdioClientTransport(server));
}
assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
await exercise(client);
console.log("passed");
