// Renders each film in films/ and each HyperFrames template with both engines, and compares the videos.
// Usage: node bench/parity/run.mjs [--reference-only] [FILM...]
// MOTIONBOX_BIN names the program to check. The report goes to stdout, progress to stderr and files to target/parity/.
// It exits with 1 on a miss that differences.json does not explain, and on a film listed there that matches.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { MOTIONBOX, printTable, timeProcess } from "../measure.mjs";
import { readTable, SUITE, WORK } from "./files.mjs";
import { judge, probe } from "./judge.mjs";
import { addMedia } from "./media.mjs";
import { renderReference, setUpReference } from "./reference.mjs";
import { fillTemplate, findTemplates } from "./templates.mjs";

/** @typedef {import("./judge.mjs").Verdict} Verdict */
/** @typedef {import("./reference.mjs").Reference} Reference */

/**
 * The reason why a film does not match, by its name.
 * @type {Record<string, string>}
 */
const DIFFERENCES = readTable("differences.json");

/**
 * Throws unless features.json and differences.json agree with the films.
 * @param {string[]} films The names in films/.
 * @param {string[]} templates
 * @returns {void}
 */
function checkTables(films, templates) {
  /** @type {Record<string, Record<string, string[]>>} */
  const sections = readTable("features.json");
  const features = Object.values(sections).flatMap((section) => Object.entries(section));
  const used = features.flatMap(([, names]) => names);
  const problems = [
    ...features
      .filter(([, names]) => names.length === 0)
      .map(([feature]) => `features.json: "${feature}" has no film.`),
    ...used.filter((name) => !films.includes(name)).map((name) => `features.json: there is no film "${name}".`),
    ...films.filter((name) => !used.includes(name)).map((name) => `features.json: no feature lists "${name}".`),
  ];
  for (const [name, reason] of Object.entries(DIFFERENCES)) {
    if (![...films, ...templates].includes(name)) problems.push(`differences.json: there is no film "${name}".`);
    if (typeof reason !== "string" || !reason.trim()) problems.push(`differences.json: "${name}" needs a reason.`);
  }
  if (problems.length > 0) throw new Error(problems.join("\n"));
}

/**
 * Makes a folder with everything that a film needs except its CDN files.
 * @param {string} name
 * @param {string} film
 * @returns {Promise<void>}
 */
async function prepareFilm(name, film) {
  rmSync(film, { recursive: true, force: true });
  const template = findTemplates().get(name);
  if (template) fillTemplate(template, film);
  else cpSync(join(SUITE, "films", name), film, { recursive: true });
  await addMedia(film);
}

/**
 * A failure of motionbox is a miss. Any other failure throws, so that differences.json cannot excuse it.
 * @param {Reference} reference
 * @param {string} name
 * @param {boolean} referenceOnly
 * @returns {Promise<Verdict>}
 */
async function checkFilm(reference, name, referenceOnly) {
  const dir = join(WORK, "films", name);
  const film = join(dir, "film");
  mkdirSync(dir, { recursive: true });
  await prepareFilm(name, film);
  const expected = await renderReference(reference, film, dir);
  if (referenceOnly) return { misses: [], frames: String((await probe(expected)).frames) };

  const actual = join(dir, "motionbox.mp4");
  const log = join(dir, "motionbox.log");
  rmSync(actual, { force: true });
  try {
    const { stdout, stderr } = await timeProcess(MOTIONBOX, ["render", film, "--out", actual, "--no-cache"]);
    writeFileSync(log, stdout + stderr);
  } catch (error) {
    writeFileSync(log, `${messageOf(error)}\n`);
    console.error(messageOf(error));
    return { misses: ["motionbox failed"] };
  }
  return existsSync(actual) ? judge(expected, actual) : { misses: ["motionbox wrote no file"] };
}

/**
 * @param {string} name
 * @param {string[]} misses
 * @returns {{ passed: boolean, text: string }}
 */
function outcomeOf(name, misses) {
  const listed = Object.hasOwn(DIFFERENCES, name);
  if (misses.length > 0) return { passed: listed, text: `${listed ? "known" : "MISS"}: ${misses.join("; ")}` };
  return { passed: !listed, text: listed ? "STALE: it matches, so remove it from differences.json" : "ok" };
}

/**
 * @param {unknown} error
 * @returns {string}
 */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @returns {Promise<boolean>} Whether every film passed. */
async function main() {
  const { values, positionals } = parseArgs({
    options: { "reference-only": { type: "boolean" } },
    allowPositionals: true,
  });
  const referenceOnly = values["reference-only"] ?? false;
  const reference = await setUpReference();
  const films = readdirSync(join(SUITE, "films")).filter((name) => !name.startsWith("."));
  const templates = [...findTemplates().keys()];
  checkTables(films, templates);
  const known = [...films.sort(), ...templates];
  const unknown = positionals.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`Unknown film "${unknown}". The films are ${known.join(", ")}.`);
  if (!referenceOnly) await timeProcess(MOTIONBOX, ["--version"]);

  const names = positionals.length > 0 ? positionals : known;
  const rows = [];
  let passes = 0;
  for (const [index, name] of names.entries()) {
    try {
      const { misses, frames = "", psnr = "", sound = "" } = await checkFilm(reference, name, referenceOnly);
      const { passed, text } = referenceOnly ? { passed: true, text: "rendered" } : outcomeOf(name, misses);
      if (passed) passes++;
      rows.push([name, frames, psnr, sound, text]);
    } catch (error) {
      console.error(messageOf(error));
      rows.push([name, "", "", "", "ERROR: not compared"]);
    }
    console.error(`${index + 1}/${names.length} ${rows[index].filter(Boolean).join(" | ")}`);
  }
  console.log(`HyperFrames ${reference.version}, ${reference.browserVersion}\n`);
  printTable(["Film", "Frames", "Lowest PSNR", "Largest level gap", "Result"], rows);
  console.log(`\n${passes} of ${names.length} passed.`);
  return passes === names.length;
}

try {
  if (!(await main())) process.exitCode = 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
