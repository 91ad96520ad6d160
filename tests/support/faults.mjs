// Faults at chosen steps of `motionbox call`, injected by strace.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { start, until } from "./place.mjs";

const SYSCALLS = "openat2,write,mkdirat,renameat,renameat2,unlinkat,fsync";
/** Every traced process has /dev/full open here. */
const FULL = 9;
/** The store caches the hash only of a file older than 20 ms, and that decides which calls it makes. */
const SETTLE_MS = 25;

/** Starts a call under strace. `threads()` gives each thread's trace so far, as `{ id, lines }`. */
function trace(place, { tool, input }, injections) {
  const folder = mkdtempSync(join(place.root, "trace-"));
  const strace = ["strace", "-ff", "-y", "-s0", "-b", "execve", "-o", join(folder, "thread"), `--trace=${SYSCALLS}`];
  const through = ["sh", "-c", `exec "$@" ${FULL}>/dev/full`, "sh", ...strace];
  const { ended } = start(place, ["call", tool, JSON.stringify(input)], {
    through: [...through, ...injections.map((injection) => `--inject=${injection}`)],
  });
  const threads = () =>
    readdirSync(folder).map((name) => ({
      id: Number(name.split(".")[1]),
      lines: readFileSync(join(folder, name), "utf8").split("\n"),
    }));
  return { ended, threads };
}

/** The calls of the thread that runs the tool: `{ syscall, when, line, name }`. A name is the same on every run. */
function callsIn(place, threads) {
  const projects = join(place.data, "projects");
  const counts = {};
  const mentions = ({ lines }) => lines.filter((line) => line.includes(`<${projects}/`)).length;
  const [own] = threads.toSorted((a, b) => mentions(b) - mentions(a));
  return own.lines.flatMap((line) => {
    const syscall = /^(\w+)\(/.exec(line)?.[1];
    if (!syscall) return [];
    const paths = line.split(/\) += /)[0].match(/(?<=<)\/[^>]*|(?<=")[^", ]+(?=")/g) ?? [];
    const name = `${syscall} ${paths.join(" ")}`.replaceAll(projects, "").replace(/[0-9a-f-]{32,}/g, "*");
    counts[syscall] = (counts[syscall] ?? 0) + 1;
    // The order in which a folder's files are removed is the file system's.
    return [{ syscall, when: counts[syscall], line, name: syscall === "unlinkat" ? syscall : name }];
  });
}

/** Copies the projects, and gives a function that puts that copy back. A running server sees the change. */
export function checkpoint(place) {
  const [projects, copy] = [join(place.data, "projects"), mkdtempSync(join(place.root, "checkpoint-"))];
  cpSync(projects, copy, { recursive: true });
  return async () => {
    for (const name of readdirSync(projects)) rmSync(join(projects, name), { recursive: true });
    cpSync(copy, projects, { recursive: true });
    await sleep(SETTLE_MS);
  };
}

/**
 * Makes a call with no fault, and gives the steps at which it writes, up to the removal of its batch.
 * They hold for any call that starts from the same `rewind()`, with the tool's component already compiled.
 *
 * strace counts per thread, and the main thread also calls `write`. So the step of writing a file is the `openat2`
 * that creates it, marked `isWrite`.
 */
export async function stepsOf(place, call, rewind) {
  await rewind();
  const { ended, threads } = trace(place, call, []);
  const { status, stdout, stderr } = await ended;
  assert.equal(status, 0, stdout + stderr);
  const calls = callsIn(place, threads());
  return calls
    .slice(0, calls.findLastIndex(({ syscall }) => syscall === "unlinkat") + 1)
    .filter(({ syscall, line }) => (syscall === "openat2" ? /stage\/.*O_CREAT|O_EXCL/.test(line) : syscall !== "write"))
    .map((step) => ({ ...step, isWrite: step.line.includes("O_EXCL") }));
}

/** The call that a fault was aimed at, and those after it. */
function callsFrom(place, threads, step) {
  const calls = callsIn(place, threads);
  const index = calls.findIndex(({ syscall, when }) => syscall === step.syscall && when === step.when);
  assert.equal(calls[index]?.name, step.name, "the fault met the step that it was aimed at");
  return calls.slice(index);
}

/** SIGKILL stops a call from running. Any other fatal signal lets it run, which leaves a file made and not written. */
const killer = (step) => (step.isWrite ? "SIGUSR2" : "SIGKILL");
const killing = (step) => `${step.syscall}:signal=${killer(step)}:when=${step.when}`;

async function assertKilled(place, { ended, threads }, step) {
  const { signal, stdout } = await ended;
  assert.deepEqual([signal, stdout], [killer(step), ""]);
  assert.equal(callsFrom(place, threads(), step).length, 1, "nothing ran after the step");
}

/** Makes a call that dies at a step. */
export const killAt = (place, call, step) => assertKilled(place, trace(place, call, [killing(step)]), step);

/** Makes a call that finds the disk full at a step, and gives its result or `{ error }`. */
export async function fillDiskAt(place, call, step) {
  const fault = step.isWrite ? `retval=${FULL}` : "error=ENOSPC";
  const { ended, threads } = trace(place, call, [`${step.syscall}:${fault}:when=${step.when}`]);
  const { signal, stdout, stderr } = await ended;
  assert.equal(signal, null, stderr);
  const calls = callsFrom(place, threads(), step);
  assert.match((step.isWrite ? calls.find(({ syscall }) => syscall === "write") : calls[0]).line, /= -1 ENOSPC/);
  return JSON.parse(stdout);
}

/**
 * Makes a call that is stopped just after a step, for as long as `meanwhile` takes, and gives its result or
 * `{ error }`. With `fatal`, a later step of another syscall, it dies there instead.
 */
export async function pauseAfter(place, call, step, meanwhile, fatal) {
  const stopping = `${step.syscall}:signal=SIGSTOP:when=${step.when}`;
  const traced = trace(place, call, fatal ? [stopping, killing(fatal)] : [stopping]);
  const has = (text) => (thread) => thread.lines.some((line) => line.includes(text));
  const { id } = await until("the call stops", () =>
    traced.threads().filter(has("--- SIGSTOP")).find(has("stopped by SIGSTOP")),
  );
  try {
    assert.equal(callsFrom(place, traced.threads(), step).length, 1, "nothing ran after the step");
    await meanwhile();
  } finally {
    process.kill(id, "SIGCONT");
  }
  return fatal ? assertKilled(place, traced, fatal) : JSON.parse((await traced.ended).stdout);
}
