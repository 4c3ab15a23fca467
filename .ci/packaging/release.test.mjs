// Installs what .ci/release wrote into dist/, outside the checkout and without the network, and runs it.
// MCPB_PACKAGE is the folder of the npm package @anthropic-ai/mcpb.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const dist = fileURLToPath(new URL("../../dist", import.meta.url));
const mcpb = resolve(process.env.MCPB_PACKAGE);
const host = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const scratch = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "undofs release ")));
after(() => fs.rmSync(scratch, { recursive: true }));

const released = (ending) => fs.readdirSync(dist).filter((name) => name.endsWith(ending)).map((name) => join(dist, name));
const folder = () => fs.mkdtempSync(join(scratch, "folder-"));

// user returns the options for a process of someone whose home is empty.
function user() {
  const env = { PATH: process.env.PATH, HOME: folder(), npm_config_offline: "true", npm_config_yes: "true", npm_config_update_notifier: "false" };
  return { env, cwd: folder(), encoding: "utf8" };
}

// npmUser has installed the package in the current folder.
function npmUser() {
  const options = user();
  execFileSync("npm", ["install", "--prefix", ".", "--no-audit", ...released(".tgz")], options);
  return options;
}

// expectServer has a server write a file in dir, and checks that it ends well once its input does.
async function expectServer(command, args, options, dir) {
  const server = spawn(command, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(server, "exit");
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  const clientInfo = { name: "test", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  assert.equal(JSON.parse((await replies.next()).value).id, 1);
  send({ method: "notifications/initialized" });
  const path = join(dir, "new.txt");
  send({ id: 2, method: "tools/call", params: { name: "write_file", arguments: { path, content: "é\r\n" } } });
  await replies.next();
  server.stdin.end();
  assert.deepEqual(await exited, [0, null]);
  assert.equal(fs.readFileSync(path, "utf8"), "é\r\n");
}

test("the checksums are right", () => {
  const checked = execFileSync("shasum", ["-a", "256", "-c", "checksums.txt"], { cwd: dist, encoding: "utf8" });
  assert.equal(checked.match(/: OK$/gm).length, fs.readdirSync(dist).length - 1);
});

test("the archive runs the demo", () => {
  const options = user();
  execFileSync("tar", ["-xzf", ...released(`${host}.tar.gz`), "--strip-components=1"], options);
  assert.match(execFileSync("./undofs", ["demo"], options), /The only copy of a good idea/);
});

test("npx runs the demo", () => {
  assert.match(execFileSync("npx", ["undofs", "demo"], npmUser()), /The only copy of a good idea/);
});

test("npx serves a folder, straight from the tarball", async () => {
  const dir = folder();
  await expectServer("npx", ["--package", ...released(".tgz"), "undofs", dir], user(), dir);
});

test("streams and exit codes pass through npx", () => {
  const script = "cat; echo aside >&2; exit 7";
  const { status, stdout, stderr } = spawnSync("npx", ["undofs", "run", "--", "sh", "-c", script], { ...npmUser(), input: "text" });
  assert.deepEqual([status, stdout, stderr], [7, "text", "aside\n"]);
});

test("signals pass through the launcher", async () => {
  const options = npmUser();
  const launcher = join(options.cwd, "node_modules/.bin/undofs");
  for (const [signal, script, ending] of [
    ["SIGTERM", "trap 'exit 9' TERM; echo $PPID; while kill -0 $PPID; do sleep 0.1; done", [9, null]],
    ["SIGHUP", "trap 'kill -KILL $PPID; exit' HUP; echo $PPID; while kill -0 $PPID; do sleep 0.1; done", [null, "SIGKILL"]],
  ]) {
    const running = spawn(launcher, ["run", "--", "sh", "-c", script], options);
    await once(running.stdout, "data");
    running.kill(signal);
    assert.deepEqual(await once(running, "exit"), ending);
  }
});

test("after install, hooks need neither Node nor the package", () => {
  const options = npmUser();
  execFileSync("npx", ["undofs", "install", "claude-code", "--yes"], options);
  fs.rmSync(join(options.cwd, "node_modules"), { recursive: true });
  const { hooks } = JSON.parse(fs.readFileSync(join(options.env.HOME, ".claude/settings.json")));
  const binary = join(options.env.HOME, ".local/share/undofs/bin/undofs");
  assert.notEqual(fs.readFileSync(binary, "latin1").slice(0, 2), "#!");

  const withoutNode = { ...options, env: { HOME: options.env.HOME, PATH: folder() } };
  const call = { session_id: "s", cwd: options.cwd, tool_name: "Bash", tool_use_id: "1", tool_input: { command: "touch made" } };
  const send = (name) => {
    const { command } = hooks[name][0].hooks[0];
    assert.ok(command.includes(binary), command);
    execFileSync("/bin/sh", ["-c", command], { ...withoutNode, input: JSON.stringify({ ...call, hook_event_name: name }) });
  };
  send("PreToolUse");
  fs.writeFileSync(join(options.cwd, "made"), "");
  send("PostToolUse");
  execFileSync(binary, ["undo"], { ...withoutNode, stdio: "pipe" });
  assert.ok(!fs.existsSync(join(options.cwd, "made")));
});

for (const bundle of released(".mcpb")) {
  test(`${bundle.slice(dist.length + 1)} is valid, and starts its binary`, async () => {
    const options = user();
    const extensionPath = folder();
    const cli = join(mcpb, "dist/cli/cli.js");
    execFileSync(process.execPath, [cli, "unpack", bundle, extensionPath], options);
    execFileSync(process.execPath, [cli, "validate", join(extensionPath, "manifest.json")], options);
    const manifest = JSON.parse(fs.readFileSync(join(extensionPath, "manifest.json")));
    fs.chmodSync(join(extensionPath, manifest.server.entry_point), 0o600); // as Claude Desktop leaves it
    if (!bundle.endsWith(`${host}.mcpb`)) return;

    const { getMcpConfigForManifest } = await import(join(mcpb, "dist/shared/config.js"));
    const folders = [folder(), folder()];
    const { command, args } = await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, userConfig: { folders }, pathSeparator: "/" });
    await expectServer(command, args, options, folders[1]);
  });
}
