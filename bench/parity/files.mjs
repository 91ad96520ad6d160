// Where the suite keeps things, and how it reads a film's folder.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

export const SUITE = fileURLToPath(new URL(".", import.meta.url));

/** Everything that a run makes or downloads. It can be deleted at any time between runs. */
export const WORK = fileURLToPath(new URL("../../target/parity", import.meta.url));

/**
 * @param {string} name A JSON file of the suite.
 * @returns {any}
 */
export function readTable(name) {
  return JSON.parse(readFileSync(join(SUITE, name), "utf8"));
}

/**
 * @param {string} dir
 * @returns {string[]} The paths of the files in `dir` at any depth, sorted.
 */
function listFiles(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/**
 * @param {string} dir
 * @returns {string[]} The paths of the files that can name another file.
 */
export function listSources(dir) {
  return listFiles(dir).filter((path) => /\.(html|css|js)$/.test(path));
}

/**
 * @param {string} dir
 * @returns {string} A hash of the names and bytes of all files in `dir`.
 */
export function hashFolder(dir) {
  return hash(
    listFiles(dir)
      .map((path) => `${hash(readFileSync(path))} ${relative(dir, path)}`)
      .join("\n"),
  );
}

/**
 * @param {string | Buffer} content
 * @returns {string}
 */
export function hash(content) {
  return createHash("sha256").update(content).digest("hex");
}
