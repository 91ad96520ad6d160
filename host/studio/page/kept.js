// What the browser keeps for a project: unsent comments and drafts. Each item has its own key, so tabs cannot clash.
import { state } from "./state.js";

/** @type {Map<string, string>} For what a browser refuses to store, as it may in a side panel. */
const memory = new Map();

/** @template T @param {(storage: Storage) => T} work @returns {T | undefined} */
function withStorage(work) {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} key @returns {any} */
const read = (key) =>
  memory.has(key) ? JSON.parse(memory.get(key) ?? "") : withStorage((all) => JSON.parse(all.getItem(key) ?? "null"));

/** @param {string} key @param {unknown} value Null removes it. */
function write(key, value) {
  memory.delete(key);
  if (value === null) return void withStorage((all) => all.removeItem(key));
  const json = JSON.stringify(value);
  if (!withStorage((all) => (all.setItem(key, json), true))) memory.set(key, json);
}

/** @param {string} name @returns {string} */
const keyOf = (name) => `motionbox/${state.film?.project?.projectId}/${name}`;

/** @param {string} name @returns {any} */
export const kept = (name) => read(keyOf(name)) ?? null;

/** @param {string} name @param {unknown} value Null removes it. */
export const keep = (name, value) => write(keyOf(name), value);

/** @param {string} prefix @returns {any[]} */
export function keptUnder(prefix) {
  const keys = new Set([...memory.keys(), ...(withStorage(Object.keys) ?? [])]);
  return [...keys].flatMap((key) => (key.startsWith(keyOf(prefix)) ? (read(key) ?? []) : []));
}

/** Reads, or sets, a choice that holds for every project. @param {string} name @param {unknown} [value] @returns {any} */
export const setting = (name, value) =>
  value === undefined ? read(`motionbox/${name}`) : write(`motionbox/${name}`, value);
