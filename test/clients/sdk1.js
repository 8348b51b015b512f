// The 1.x TypeScript SDK, which opens with the initialize handshake.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { exercise, fail, server } from "./scenario.js";

const client = new Client({ name: "sdk1", version: "1" });
client.onerror = fail;
await client.connect(new StdioClientTransport(server));
await client.ping();
await exercise(client);
console.log("passed");
