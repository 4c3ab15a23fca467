// Drives undofs with the official client of the initialize era.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { drive, httpOptions, identity, server, url } from "./drive.js";

let roots = [];
const client = new Client(identity, { capabilities: { roots: { listChanged: true } } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));

await drive({
  client,
  async connect(offered) {
    roots = offered;
    await client.connect(url ? new StreamableHTTPClientTransport(url, httpOptions) : new StdioClientTransport(server));
  },
  async changeRoots(offered) {
    roots = offered;
    await client.sendRootsListChanged();
  },
  callTool: (params, options) => client.callTool(params, undefined, options),
});
