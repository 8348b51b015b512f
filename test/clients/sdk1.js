// The 1.x TypeScript SDK, which opens with the initialize handshake.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { signIn } from "./oauth.js";
import { exercise, fail, server, url } from "./scenario.js";

const client = new Client({ name: "sdk1", version: "1" });
if (url) {
  const address = url;
  await signIn(
    (options) => new StreamableHTTPClientTransport(address, options),
    (transport) => client.connect(transport),
    (transport, answer) => transport.finishAuth(answer.get("code") ?? ""),
  );
  // Closing aborts the client's own request for an event stream, if that is still open.
  client.onerror = (error) => error.name === "AbortError" || fail(error);
} else {
  client.onerror = fail;
  await client.connect(new StdioClientTransport(server));
}
await client.ping();
await exercise(client);
console.log("passed");
