#!/usr/bin/env node
// Starts this system's binary. Streams, signals and the exit code pass through.
"use strict";
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const onWindows = process.platform === "win32";
const target = `${onWindows ? "windows" : process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const binary = join(__dirname, "bin", target, onWindows ? "undofs.exe" : "undofs");

function fail(reason) {
  console.error(`undofs: ${reason}`);
  process.exit(1);
}

if (!existsSync(binary)) fail(`this package has no binary for ${target}; build one from the source`);

// A Windows console signals every process on it, and relaying there would kill the binary outright.
const signals = onWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"];
for (const signal of signals) {
  process.on(signal, () => {
    if (!onWindows) child.kill(signal);
  });
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  // Node survives some signals. Then the code is the one that a shell would give.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
