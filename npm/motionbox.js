#!/usr/bin/env node
// Runs the binary of the platform package that npm installed beside this one.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";

const platform = `${process.platform}-${process.arch}`;

/** @returns {string} */
function binary() {
  try {
    return createRequire(import.meta.url).resolve(`motionbox-${platform}/motionbox`);
  } catch {
    console.error(
      `motionbox: the package motionbox-${platform} is not installed. There is one for Linux (glibc) and macOS, on x64 and arm64. If that is your system, install again without --omit=optional.`,
    );
    process.exit(1);
  }
}

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
child.on("error", (error) => {
  console.error(`motionbox: ${error.message}`);
  process.exit(1);
});
child.on("exit", (status, signal) => {
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  else process.exit(status);
});
