// What both clients do. Arguments: the undofs binary, an empty folder, and the URL of
// an HTTP server if one is to be used. That has the first root as its directory, and takes no Roots.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [binary, folder, address] = process.argv.slice(2);
const [first, second, state] = ["first root é", "second", "state"].map((name) => join(folder, name));
const uriOf = (path) => pathToFileURL(path).href;
const rootsAt = (...paths) => paths.map((path) => ({ uri: uriOf(path) }));
const onDisk = (name) => readFileSync(join(first, name), "utf8");

export const identity = { name: "interop", version: "1" };
// With no directories, the Roots are the boundary.
export const server = { command: binary, args: ["--state-dir", state] };
export const url = address && new URL(address);
export const httpOptions = { requestInit: { headers: { Authorization: `Bearer ${process.env.UNDOFS_TOKEN}` } } };

export async function drive({ client, connect, changeRoots, callTool }) {
  mkdirSync(first, { recursive: true });
  mkdirSync(second);
  const problems = [];
  client.onerror = (error) => problems.push(error);
  await connect(rootsAt(first));
  try {
    // Once it has listed the tools, a client checks each result against its tool's output schema.
    const { tools } = await client.listTools();
    assert.deepEqual(tools.filter((tool) => !tool.outputSchema).map((tool) => tool.name), ["read_media_file"]);
    const unused = new Set(tools.map((tool) => tool.name));
    const call = async (name, args, expected, options) => {
      const result = await callTool({ name, arguments: args }, options);
      assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
      assert.match(result.content[0].text ?? JSON.stringify(result.content[0]), expected, name);
      unused.delete(name);
      return result.structuredContent;
    };
    const refused = async (name, args, expected) => {
      const result = await callTool({ name, arguments: args });
      assert.ok(result.isError, name);
      assert.match(result.content[0].text, expected);
    };

    await change(call);
    await read(call, client);
    await takeBack(call, refused);
    assert.deepEqual([...unused], [], "tools that were not called");
    await awaitProgress(call);

    await refused("list_directory", { path: second }, /^Access denied/);
    assert.deepEqual(problems, []);
    if (url) return;
    await changeRoots(rootsAt(second));
    await call("write_file", { path: "b.txt", content: "" }, /^Successfully/);
    assert.ok(existsSync(join(second, "b.txt")));
    await refused("list_directory", { path: first }, /^Access denied/);
    await assert.rejects(client.readResource({ uri: uriOf(join(first, "a.png")) }), /Access denied/);
    await changeRoots([]);
    await refused("list_directory", { path: second }, /^Access denied - no allowed directories/);
    assert.deepEqual(problems, []);
  } finally {
    await client.close();
  }
}

async function change(call) {
  await call("checkpoint", { name: "start" }, /start/);
  await call("create_directory", { path: "src" }, /^Successfully/);
  const written = await call("write_file", { path: "src/a.txt", content: "one\n" }, /^Successfully/);
  assert.equal(written.change, 2);
  await call("append_file", { path: "src/a.txt", content: "two\n" }, /^Successfully/);
  await call("edit_file", { path: "src/a.txt", edits: [{ oldText: "one", newText: "1" }] }, /^-one\n\+1$/m);
  await call("copy_file", { source: "src/a.txt", destination: "copy.txt" }, /^Successfully/);
  await call("move_file", { source: "copy.txt", destination: "moved.txt" }, /^Successfully/);
  const changes = [
    { tool: "write_file", path: "batch.txt", content: "three\n" },
    { tool: "edit_file", path: "batch.txt", edits: [{ oldText: "three", newText: "3" }] },
  ];
  await call("apply_changes", { changes, dryRun: true }, /^Dry run/);
  await call("apply_changes", { changes }, /^\+3$/m);
  assert.equal(onDisk("moved.txt") + onDisk("batch.txt"), "1\ntwo\n3\n");
}

async function read(call, client) {
  writeFileSync(join(first, "a.png"), Buffer.from([0x89, 0x50]));
  writeFileSync(join(first, "a.mp3"), "ID3");
  await call("list_allowed_directories", {}, /first root é$/);
  await call("read_text_file", { path: "src/a.txt", offset: 2, limit: 1 }, /^two$/);
  assert.match((await call("read_file", { path: "a.png" }, /P/)).notice, /encoding/);
  await call("read_multiple_files", { paths: ["batch.txt", "missing.txt"] }, /^batch.txt:\n3\n.*ENOENT/s);
  await call("read_media_file", { path: "a.png" }, /"type":"image"/);
  await call("read_media_file", { path: "a.mp3" }, /"type":"audio"/);
  await call("read_media_file", { path: "batch.txt" }, /"blob":"Mwo="/);
  await call("list_directory", { path: first }, /^\[DIR\] src$/m);
  await call("list_directory_with_sizes", { path: "src" }, /a\.txt +6 B/);
  await call("directory_tree", { path: first }, /"name": "a\.txt"/);
  await call("get_file_info", { path: "src/a.txt" }, /^size: 6$/m);
  await call("search_files", { path: first, pattern: "**/a.txt" }, /src\/a\.txt$/);
  await call("search_content", { path: "src", pattern: "t.o" }, /a\.txt:2:two$/);

  assert.equal((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate, "file://{+path}");
  assert.deepEqual((await client.listResources()).resources, []);
  const contentsOf = async (name) => (await client.readResource({ uri: uriOf(join(first, name)) })).contents[0];
  writeFileSync(join(first, "empty.txt"), "");
  assert.equal((await contentsOf("empty.txt")).text, "");
  assert.equal((await contentsOf("batch.txt")).text, "3\n");
  assert.equal((await contentsOf("a.png")).blob, "iVA=");
}

async function takeBack(call, refused) {
  const deleted = await call("delete_file", { path: "src", recursive: true }, /^Successfully/);
  await call("undo", {}, /^\+two$/m);
  assert.equal(onDisk("src/a.txt"), "1\ntwo\n");
  const { changes } = await call("history", { diff: true }, /delete_file/);
  assert.equal(changes.find((change) => change.id === deleted.change).undoneBy, changes[0].id);
  assert.equal(changes[0].client, identity.name);
  assert.deepEqual((await call("history", { path: "never.txt" }, /./)).changes, []);
  await call("redo", {}, /^-two$/m);
  assert.ok(!existsSync(join(first, "src")));
  await refused("redo", {}, /nothing to redo/);
  await call("create_directory", { path: "empty" }, /^Successfully/);
  await call("delete_directory", { path: "empty" }, /^Successfully/);
  await call("undo", { to: "start" }, /^-3$/m);
  assert.ok(!existsSync(join(first, "batch.txt")));
}

// A write waits for the journal's lock, which is let go only when the server has reported progress.
async function awaitProgress(call) {
  const holder = spawn("flock", [join(state, "journal.lock"), "cat"]);
  holder.stdin.write("locked");
  await once(holder.stdout, "data");
  // The newer client reports its own rounds of input requests as progress too, and those have a message.
  const onprogress = ({ message }) => message === undefined && holder.stdin.end();
  try {
    await call("write_file", { path: "slow.txt", content: "" }, /^Successfully/, { onprogress });
    assert.ok(holder.stdin.writableEnded);
  } finally {
    holder.stdin.end();
  }
}
