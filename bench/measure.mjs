// What every benchmark needs: timing a process, a scratch folder, and printing the results.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const MOTIONBOX =
  process.env.MOTIONBOX_BIN || fileURLToPath(new URL("../target/release/motionbox", import.meta.url));

/** How many lines of a failed process's output go into the error. */
const ERROR_LINES = 20;

const interruption = new AbortController();

/**
 * Runs a process and measures the wall time from its start to its exit. Rejects unless it exits with 0.
 * @param {string} command
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string }} [options]
 * @returns {Promise<{ seconds: number, stdout: string, stderr: string }>}
 */
export function timeProcess(command, args, options = {}) {
  return new Promise((resolve, reject) => {
    const { signal } = interruption;
    const result = { seconds: 0, stdout: "", stderr: "" };
    const start = performance.now();
    const child = spawn(command, args, { ...options, signal, stdio: ["ignore", "pipe", "pipe"] });
    child.stdout.setEncoding("utf8").on("data", (text) => (result.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (result.stderr += text));
    child.on("error", (error) => {
      if (!signal.aborted) reject(new Error(`Cannot run ${command}: ${error.message}`));
    });
    // The clock stops at "exit": "close" also waits for any descendant that holds the pipes.
    child.on("exit", () => (result.seconds = (performance.now() - start) / 1000));
    child.on("close", (code, killedBy) => {
      if (signal.aborted) return reject(new Error("Interrupted."));
      if (code === 0) return resolve(result);
      const tail = (result.stdout + result.stderr).trimEnd().split("\n").slice(-ERROR_LINES).join("\n");
      reject(new Error(`${[command, ...args].join(" ")} failed (${killedBy ?? `exit code ${code}`}):\n${tail}`));
    });
  });
}

/**
 * Calls `work` with a new temporary folder and removes the folder afterwards.
 * SIGINT and SIGTERM stop the process being timed, so the folder is removed then too.
 * @template T
 * @param {(dir: string) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withTempDir(work) {
  const dir = mkdtempSync(join(tmpdir(), "motionbox-bench-"));
  /** @returns {void} */
  const interrupt = () => interruption.abort();
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await work(dir);
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/**
 * @param {number[]} values At least one.
 * @returns {number}
 */
export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** @returns {string} The CPU model, the number of usable cores and the platform. */
export function machineLine() {
  const model = cpus()[0]?.model.trim() || "unknown CPU";
  return `Machine: ${model}, ${availableParallelism()} cores, ${process.platform} ${process.arch}`;
}

/**
 * Prints a Markdown table whose columns also line up as plain text.
 * @param {string[]} header
 * @param {string[][]} rows
 * @returns {void}
 */
export function printTable(header, rows) {
  const widths = header.map((title, column) => Math.max(3, title.length, ...rows.map((row) => row[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  for (const row of [header, rule, ...rows]) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
  }
}

/**
 * @param {number} runs
 * @param {() => Promise<{ seconds: number }>} work
 * @returns {Promise<number>}
 */
export async function medianSeconds(runs, work) {
  return (await mediansInTurn(runs, [work]))[0];
}

/**
 * Rivals take turns, so that a slow spell of the machine falls on all of them.
 * @param {number} runs
 * @param {(() => Promise<{ seconds: number }>)[]} rivals
 * @returns {Promise<number[]>} The median seconds of each.
 */
export async function mediansInTurn(runs, rivals) {
  /** @type {number[][]} */
  const times = rivals.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [index, rival] of rivals.entries()) times[index].push((await rival()).seconds);
  return times.map(median);
}
