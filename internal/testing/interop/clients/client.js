// Drives undofs with the official client of 2026-07-28, which gives its Roots in answer to input requests.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { drive, httpOptions, identity, server, url } from "./drive.js";

const version = "2026-07-28";
let roots = [];
const client = new Client(identity, { capabilities: { roots: {} }, versionNegotiation: { mode: { pin: version } } });
client.setRequestHandler("roots/list", () => ({ roots }));

await drive({
  client,
  async connect(offered) {
    roots = offered;
    await client.connect(url ? new StreamableHTTPClientTransport(url, httpOptions) : new StdioClientTransport(server));
    assert.equal(client.getNegotiatedProtocolVersion(), version);
  },
  changeRoots(offered) {
    roots = offered;
  },
  callTool: (params, options) => client.callTool(params, options),
});
