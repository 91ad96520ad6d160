// Runs the HyperFrames command line tool, set up to be as fast as it can be at its default quality.
import { accessSync, constants, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { timeProcess } from "./measure.mjs";

export const PACKAGE = fileURLToPath(new URL("node_modules/hyperframes", import.meta.url));

/** Debian's name for the program, then Chrome for Testing's. */
const HEADLESS_SHELL_NAMES = ["chromium-headless-shell", "chrome-headless-shell"];

/**
 * @typedef {object} HyperFrames
 * @property {string} version
 * @property {string} entry The script behind the `hyperframes` command.
 * @property {string} browser The path of the headless shell that it drives.
 * @property {string} home The folder that takes its settings, caches and temporary files.
 */

/**
 * Finds HyperFrames and its browser, and gives it a home folder.
 * @param {string} home
 * @returns {HyperFrames}
 */
export function setUpHyperFrames(home) {
  const { version, bin } = readManifest();
  mkdirSync(home, { recursive: true });
  return { version, entry: join(PACKAGE, bin.hyperframes), browser: findHeadlessShell(), home };
}

/**
 * Renders a film and times the whole process.
 * @param {HyperFrames} hyperframes
 * @param {string} film The film's folder.
 * @param {string} out The MP4 file to write.
 * @param {string} workers A number, or "auto".
 * @returns {Promise<{ seconds: number, capture: string }>} `capture` is the capture mode that its log names.
 */
export async function timeHyperFrames(hyperframes, film, out, workers) {
  // With 8 GB of memory or less it would otherwise drop to one worker and screenshots.
  const args = ["render", film, "--output", out, "--workers", workers, "--no-low-memory-mode"];
  const { seconds, stdout, stderr } = await runHyperFrames(hyperframes, args);
  return { seconds, capture: /^\s*(\w+) capture\b[^·\n]*·/m.exec(stdout + stderr)?.[1] ?? "unknown" };
}

/**
 * Runs the `hyperframes` command in its home folder.
 * @param {HyperFrames} hyperframes
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [extraEnv]
 * @returns {ReturnType<typeof timeProcess>}
 */
export function runHyperFrames({ entry, browser, home }, args, extraEnv = {}) {
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    NO_COLOR: "1",
    HYPERFRAMES_BROWSER_PATH: browser,
    // Report nothing and download nothing.
    DO_NOT_TRACK: "1",
    HYPERFRAMES_NO_TELEMETRY: "1",
    HYPERFRAMES_NO_UPDATE_CHECK: "1",
    HYPERFRAMES_NO_AUTO_INSTALL: "1",
    HYPERFRAMES_NO_OPTIONAL_INSTALL: "1",
    // Leave the machine's other browsers and servers alone.
    HYPERFRAMES_NO_ORPHAN_CLEANUP: "1",
    HYPERFRAMES_NO_PREVIEW_DISCOVERY: "1",
    ...extraEnv,
  };
  return timeProcess(process.execPath, [entry, ...args], { env, cwd: home });
}

/** @returns {{ version: string, bin: { hyperframes: string } }} */
function readManifest() {
  try {
    return JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  } catch (cause) {
    throw new Error("HyperFrames is not installed. Run `npm ci` in bench/.", { cause });
  }
}

/** @returns {string} The absolute path of the headless shell on PATH. */
function findHeadlessShell() {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  const found = HEADLESS_SHELL_NAMES.flatMap((name) => dirs.map((dir) => resolve(dir, name))).find(isExecutable);
  if (found) return found;
  throw new Error(
    `Neither ${HEADLESS_SHELL_NAMES.join(" nor ")} is on PATH. HyperFrames needs one for its fast beginFrame ` +
      "capture, so the comparison would be unfair without it (Debian: apt install chromium-headless-shell).",
  );
}

/**
 * @param {string} path
 * @returns {boolean}
 */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
