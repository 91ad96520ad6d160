// The memory of a tree of processes. It reads Linux's /proc.
import { readFileSync, readdirSync } from "node:fs";

const SAMPLE_MS = 250;

/**
 * Processes and files come and go while they are being counted.
 * @template T
 * @param {() => T} read
 * @returns {T | undefined}
 */
export function unlessGone(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * @param {number[]} values
 * @returns {number}
 */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * Adds proportional set sizes, which count a page that several processes share once.
 * @param {number | string} pid
 * @returns {number} The bytes that all its descendants hold.
 */
export function memoryBelow(pid) {
  /** @type {(path: string) => string} */
  const read = (path) => unlessGone(() => readFileSync(`/proc/${path}`, "utf8")) ?? "";
  /** @type {Map<string, string[]>} */
  const children = new Map();
  for (const name of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    const parent = /^PPid:\s+(\d+)/m.exec(read(`${name}/status`))?.[1] ?? "";
    children.set(parent, [...(children.get(parent) ?? []), name]);
  }
  /** @type {(parent: string) => string[]} */
  const below = (parent) => (children.get(parent) ?? []).flatMap((child) => [child, ...below(child)]);
  return sum(
    below(String(pid)).map((one) => 1024 * Number(/^Pss:\s+(\d+)/m.exec(read(`${one}/smaps_rollup`))?.[1] ?? 0)),
  );
}

/**
 * Sampling costs time, so a run that is measured this way is not also timed.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<number>} The most bytes that the processes which it starts hold together.
 */
export async function peakMemory(work) {
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, memoryBelow(process.pid))), SAMPLE_MS);
  await work().finally(() => clearInterval(sampler));
  return peak;
}
