// Times motionbox against HyperFrames at its best worker count, and exits with 1 on a missed target.
// Usage: node bench/render.mjs [--runs N] [--films launch,particles,footage,object,talk] [--peer-workers N] [--cold]
// With --peer-workers that count is not looked for, and with --cold only the default export is compared.
// MOTIONBOX_BIN names the program to time. The report goes to stdout and progress to stderr.
import { rmSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { assertSameShape, measurePsnr } from "./compare.mjs";
import { FILM_NAMES, GSAP, prepareFilm, sampleOf } from "./films.mjs";
import { setUpHyperFrames, timeHyperFrames } from "./hyperframes.mjs";
import { timeEdits, timeLooks } from "./iteration.mjs";
import { MOTIONBOX, machineLine, mediansInTurn, printTable, timeProcess, withTempDir } from "./measure.mjs";
import { peakMemory } from "./memory.mjs";
import { LOSSLESS, settingsOf, timeX264, withX264 } from "./x264.mjs";

/** @typedef {import("./films.mjs").FilmName} FilmName */
/** @typedef {import("./hyperframes.mjs").HyperFrames} HyperFrames */
/** @typedef {[what: string, theirs: string, ours: string, ratio: number, target: string, isMet: boolean]} Row */

/** @typedef {{ runs: number, names: FilmName[], peerWorkers?: string, isCold: boolean }} Options */

/** @returns {Options} */
function readOptions() {
  const text = /** @type {const} */ ({ type: "string" });
  const { values } = parseArgs({
    options: { runs: text, films: text, "peer-workers": text, cold: { type: "boolean" } },
  });
  const runs = Number(values.runs ?? 3);
  if (!Number.isInteger(runs) || runs < 1) throw new Error(`--runs takes a positive integer, not "${values.runs}".`);
  const names = (values.films?.split(",") ?? FILM_NAMES).map((wanted) => {
    const name = FILM_NAMES.find((known) => known === wanted);
    if (!name) throw new Error(`Unknown film "${wanted}". The films are ${FILM_NAMES.join(", ")}.`);
    return name;
  });
  return { runs, names, peerWorkers: values["peer-workers"], isCold: values.cold ?? false };
}

/**
 * @param {string} command
 * @param {string} flag
 * @returns {Promise<string>} The first word with a digit in it that the command prints.
 */
async function versionOf(command, flag) {
  const { stdout } = await timeProcess(command, [flag]);
  return /\S*\d\S*/.exec(stdout)?.[0] ?? "unknown";
}

/**
 * Renders to a file that does not exist yet, so that an earlier output cannot pass for this one, and logs the time.
 * @param {string} label
 * @param {string} out
 * @param {() => Promise<{ seconds: number }>} render
 * @returns {Promise<{ seconds: number }>}
 */
async function renderAfresh(label, out, render) {
  rmSync(out, { force: true });
  const run = await render();
  if (!statSync(out, { throwIfNoEntry: false })) throw new Error(`${label} wrote no file.`);
  console.error(`  ${label}: ${run.seconds.toFixed(1)} s`);
  return run;
}

/**
 * Tries each worker count from 1 to one more than the cores, once.
 * @param {(workers: string) => Promise<{ seconds: number }>} render
 * @returns {Promise<string>} The fastest.
 */
async function findBestWorkers(render) {
  let best = { workers: "", seconds: Infinity };
  for (let count = 1; count <= availableParallelism() + 1; count++) {
    const { seconds } = await render(String(count));
    if (seconds < best.seconds) best = { workers: String(count), seconds };
  }
  return best.workers;
}

/**
 * @param {string} what
 * @param {number} theirs Seconds.
 * @param {number} ours
 * @param {number} [least] How many times as fast it must be.
 * @returns {Row}
 */
function speed(what, theirs, ours, least = 0) {
  const [ratio, target] = [theirs / ours, least ? `${Number(least.toFixed(1))} or more` : ""];
  return [what, `${theirs.toFixed(2)} s`, `${ours.toFixed(2)} s`, ratio, target, ratio >= least];
}

/**
 * @param {string} what
 * @param {number} theirs Bytes.
 * @param {number} ours
 * @param {number} most How many times as large it may be.
 * @returns {Row}
 */
function size(what, theirs, ours, most) {
  const [first, second] = [theirs, ours].map((bytes) => `${(bytes / 1e6).toFixed(1)} MB`);
  return [what, first, second, ours / theirs, `${most} or less`, ours / theirs <= most];
}

/**
 * @param {string} what
 * @param {number} theirs PSNR in dB.
 * @param {number} ours
 * @returns {Row}
 */
function fidelity(what, theirs, ours) {
  const isMet = ours > 50 || ours >= theirs - 1;
  return [what, `${theirs.toFixed(1)} dB`, `${ours.toFixed(1)} dB`, NaN, "over 50, or within 1", isMet];
}

/**
 * @param {FilmName} name
 * @param {string} film The film's folder. The videos are written next to it.
 * @param {HyperFrames} hyperframes
 * @param {Options} options
 * @returns {Promise<Row[]>} The cold export's first.
 */
async function benchmarkFilm(name, film, hyperframes, { runs, peerWorkers, isCold }) {
  const [theirs, ours, screenshot, same, lossless] = [0, 1, 2, 3, 4].map((index) => `${film}-${index}.mp4`);
  const env = { ...process.env, XDG_CACHE_HOME: `${film}-cache` };
  /** @param {string} source @param {string} workers */
  const runHyperFrames = (source, workers) =>
    renderAfresh(`HyperFrames --workers ${workers}`, theirs, () =>
      timeHyperFrames(hyperframes, source, theirs, workers),
    );
  /** With an empty cache. @type {(source: string, out: string, ...flags: string[]) => Promise<{ seconds: number }>} */
  const runCold = (source, out, ...flags) => {
    rmSync(env.XDG_CACHE_HOME, { recursive: true, force: true });
    const args = ["render", source, "--out", out, ...flags];
    return renderAfresh(["motionbox", ...flags].join(" "), out, () => timeProcess(MOTIONBOX, args, { env }));
  };
  const runPortable = (/** @type {string} */ source) => runCold(source, screenshot, "--capture", "screenshot");

  // HyperFrames keeps its compiled code and extracted footage from run to run.
  console.error(name);
  const { sample, parts } = sampleOf(name, film);
  const workers = peerWorkers ?? (await findBestWorkers((count) => runHyperFrames(sample, count)));
  const rivals = [
    () => runHyperFrames(film, workers),
    () => runCold(film, ours),
    () => runPortable(film),
    () => runCold(film, same, ...withX264(`${film}-same.sh`, settingsOf(theirs))),
  ];
  const [again, cold, portable, alike] = await mediansInTurn(runs, isCold ? rivals.slice(0, 2) : rivals);
  const hasFootage = ["footage", "talk"].includes(name);
  const first = speed(`${name}: cold export (HyperFrames' workers: ${workers})`, again, cold, hasFootage ? 5 : 3);
  const file = size(`${name}: file`, statSync(theirs).size, statSync(ours).size, 3);
  await assertSameShape({ theirs, ours });
  if (isCold) return [first, file];
  const iteration = await timeEdits(name, film, again, runs);
  if (name === "launch") iteration.push(...(await timeLooks(film, hyperframes, runs)));

  const memory = [
    await peakMemory(() => runHyperFrames(sample, workers)),
    await peakMemory(() => runCold(sample, ours)),
  ];
  if (sample !== film) await runPortable(sample);
  // A browser blurs footage's colours, so each is held to the lossless frames of its own way with footage.
  const losslessFlags = withX264(`${film}-lossless.sh`, LOSSLESS);
  await runCold(sample, lossless, "--browser-footage", ...losslessFlags);
  const theirDb = (await measurePsnr(theirs, lossless)).mean;
  if (hasFootage) await runCold(sample, lossless, ...losslessFlags);
  await assertSameShape({ ours, screenshot, lossless });
  const encoding = parts * (await timeX264(lossless, settingsOf(theirs)));
  const sameSettings = speed(`${name}: with HyperFrames' x264 settings`, again, alike, 1.6);
  sameSettings[5] ||= alike <= 1.15 * encoding;
  return [
    first,
    sameSettings,
    speed(`${name}: the same against x264 alone`, encoding, alike),
    speed(`${name}: by screenshots`, again, portable, 2),
    fidelity(`${name}: PSNR`, theirDb, (await measurePsnr(ours, lossless)).mean),
    fidelity(`${name}: PSNR by screenshots`, theirDb, (await measurePsnr(screenshot, lossless)).mean),
    file,
    size(`${name}: peak memory`, memory[0], memory[1], 1),
    ...iteration.map(([what, ...figures]) => speed(`${name}: ${what}`, ...figures)),
  ];
}

/** @param {Row[]} rows */
function printRows(rows) {
  printTable(
    ["What", "Against", "motionbox", "Ratio", "Target", "Met"],
    rows.map(([what, theirs, ours, ratio, target, isMet]) => {
      return [what, theirs, ours, ratio ? ratio.toFixed(2) : "", target, target && (isMet ? "yes" : "no")];
    }),
  );
  console.log();
  if (rows.some((row) => !row[5])) process.exitCode = 1;
}

/**
 * @param {string} dir A scratch folder.
 * @returns {Promise<void>}
 */
async function main(dir) {
  const options = readOptions();
  const hyperframes = setUpHyperFrames(join(dir, "home"));
  const chromium = await versionOf(hyperframes.browser, "--version");
  const ffmpeg = await versionOf("ffmpeg", "-version");

  console.log(machineLine());
  console.log(`Versions: Chromium ${chromium}, FFmpeg ${ffmpeg}, HyperFrames ${hyperframes.version}`);
  console.log(
    `Times: whole process, median of ${options.runs}. A ratio of times is how many times as fast motionbox is.\n`,
  );
  let product = 1;
  for (const name of options.names) {
    const rows = await benchmarkFilm(name, prepareFilm(name, dir, GSAP), hyperframes, options);
    printRows(rows);
    product *= rows[0][3];
  }
  const mean = product ** (1 / options.names.length);
  printRows([["Cold export, geometric mean", "", "", mean, "4 or more", mean >= 4]]);
}

try {
  await withTempDir(main);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
