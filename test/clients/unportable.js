// A server whose schema earns a warning from the Inspector, and no error.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "unportable", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: "unportable", inputSchema: { type: "object", properties: { either: { type: ["string", "null"] } } } }],
}));
await server.connect(new StdioServerTransport());
