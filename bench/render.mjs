// Times `motionbox render` against HyperFrames at its best worker count.
// Usage: node bench/render.mjs [--runs N] [--films launch,particles,footage]
// MOTIONBOX_BIN names the program to time. The report goes to stdout and progress to stderr.
import { rmSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { assertSameShape, countDifferingFrames, measurePsnr } from "./compare.mjs";
import { FILM_NAMES, prepareFilms } from "./films.mjs";
import { setUpHyperFrames, timeHyperFrames } from "./hyperframes.mjs";
import { machineLine, median, printTable, timeProcess, withTempDir } from "./measure.mjs";

/** @typedef {import("./films.mjs").FilmName} FilmName */
/** @typedef {import("./hyperframes.mjs").HyperFrames} HyperFrames */

/**
 * @typedef {object} Result
 * @property {FilmName} name
 * @property {{ seconds: number, bytes: number, workers: string, capture: string }} hyperframes
 * @property {{ seconds: number, bytes: number }} motionbox
 * @property {number} screenshotSeconds Of one run.
 * @property {number} differing How many frames differ between the two capture paths.
 * @property {{ lowest: number, mean: number }} psnr
 */

const MOTIONBOX = process.env.MOTIONBOX_BIN || fileURLToPath(new URL("../target/release/motionbox", import.meta.url));
const GSAP = fileURLToPath(new URL("node_modules/gsap/dist/gsap.min.js", import.meta.url));

/** On the gated films, motionbox may take at most this share of HyperFrames' time. */
const MAX_RATIO = 0.5;
/** @type {FilmName[]} */
const GATED_FILMS = ["launch", "particles"];

/** @returns {{ runs: number, names: FilmName[] }} */
function readOptions() {
  const { values } = parseArgs({ options: { runs: { type: "string" }, films: { type: "string" } } });
  const runs = Number(values.runs ?? 3);
  if (!Number.isInteger(runs) || runs < 1) throw new Error(`--runs takes a positive integer, not "${values.runs}".`);
  const names = (values.films?.split(",") ?? FILM_NAMES).map((wanted) => {
    const name = FILM_NAMES.find((known) => known === wanted);
    if (!name) throw new Error(`Unknown film "${wanted}". The films are ${FILM_NAMES.join(", ")}.`);
    return name;
  });
  return { runs, names };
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
 * @template {{ seconds: number }} T
 * @param {string} label
 * @param {string} out
 * @param {() => Promise<T>} render
 * @returns {Promise<T>}
 */
async function renderAfresh(label, out, render) {
  rmSync(out, { force: true });
  const run = await render();
  if (!statSync(out, { throwIfNoEntry: false })) throw new Error(`${label} wrote no file.`);
  console.error(`  ${label}: ${formatSeconds(run.seconds)}`);
  return run;
}

/**
 * Tries each worker count from 1 to one more than the cores, and HyperFrames' own choice, once.
 * @param {(workers: string) => Promise<{ seconds: number }>} render
 * @returns {Promise<string>} The fastest setting.
 */
async function findBestWorkers(render) {
  const counts = Array.from({ length: availableParallelism() + 1 }, (_, index) => String(index + 1));
  let best = { workers: "auto", seconds: Infinity };
  for (const workers of [...counts, "auto"]) {
    const { seconds } = await render(workers);
    if (seconds < best.seconds) best = { workers, seconds };
  }
  return best.workers;
}

/**
 * @param {FilmName} name
 * @param {string} film The film's folder. The videos are written next to it.
 * @param {HyperFrames} hyperframes
 * @param {number} runs
 * @returns {Promise<Result>}
 */
async function benchmarkFilm(name, film, hyperframes, runs) {
  const videos = {
    hyperframes: `${film}-hyperframes.mp4`,
    motionbox: `${film}-motionbox.mp4`,
    screenshot: `${film}-screenshot.mp4`,
  };
  /** @type {(workers: string) => ReturnType<typeof timeHyperFrames>} */
  const runHyperFrames = (workers) =>
    renderAfresh(`HyperFrames --workers ${workers}`, videos.hyperframes, () =>
      timeHyperFrames(hyperframes, film, videos.hyperframes, workers),
    );
  /** @type {(out: string, ...flags: string[]) => Promise<{ seconds: number }>} */
  const runMotionbox = (out, ...flags) =>
    renderAfresh(["motionbox", ...flags].join(" "), out, () =>
      timeProcess(MOTIONBOX, ["render", film, "--out", out, ...flags]),
    );

  // HyperFrames caches compiled code and extracted footage. Cold caches would count against the sweep's first setting.
  console.error(`${name}: warm-up`);
  await runMotionbox(videos.motionbox);
  await runHyperFrames("auto");

  console.error(`${name}: worker sweep`);
  const workers = await findBestWorkers(runHyperFrames);

  const rounds = [];
  for (let round = 1; round <= runs; round++) {
    console.error(`${name}: run ${round} of ${runs}`);
    rounds.push({
      hyperframes: await runHyperFrames(workers),
      motionbox: await runMotionbox(videos.motionbox),
    });
  }
  const screenshot = await runMotionbox(videos.screenshot, "--capture", "screenshot");

  await assertSameShape(videos);
  return {
    name,
    hyperframes: {
      seconds: median(rounds.map((round) => round.hyperframes.seconds)),
      bytes: statSync(videos.hyperframes).size,
      workers,
      capture: [...new Set(rounds.map((round) => round.hyperframes.capture))].join("/"),
    },
    motionbox: {
      seconds: median(rounds.map((round) => round.motionbox.seconds)),
      bytes: statSync(videos.motionbox).size,
    },
    screenshotSeconds: screenshot.seconds,
    differing: await countDifferingFrames(videos.screenshot, videos.motionbox),
    psnr: await measurePsnr(videos.hyperframes, videos.motionbox),
  };
}

/**
 * @param {Result} result
 * @returns {number} motionbox's time as a share of HyperFrames' time.
 */
function ratioOf({ motionbox, hyperframes }) {
  return motionbox.seconds / hyperframes.seconds;
}

/**
 * @param {number} seconds
 * @returns {string}
 */
function formatSeconds(seconds) {
  return `${seconds.toFixed(1)} s`;
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatMegabytes(bytes) {
  return `${(bytes / 1e6).toFixed(2)} MB`;
}

/**
 * @param {Result[]} results
 * @returns {void}
 */
function printResults(results) {
  /** @type {Record<string, (result: Result) => string>} */
  const columns = {
    Film: ({ name }) => name,
    HyperFrames: ({ hyperframes }) => formatSeconds(hyperframes.seconds),
    Workers: ({ hyperframes }) => `${hyperframes.workers} (${hyperframes.capture})`,
    motionbox: ({ motionbox }) => formatSeconds(motionbox.seconds),
    Ratio: (result) => ratioOf(result).toFixed(2),
    "Screenshot path": ({ screenshotSeconds }) => formatSeconds(screenshotSeconds),
    "Frames that differ": ({ differing }) => String(differing),
    "HyperFrames size": ({ hyperframes }) => formatMegabytes(hyperframes.bytes),
    "motionbox size": ({ motionbox }) => formatMegabytes(motionbox.bytes),
    "PSNR lowest / mean": ({ psnr }) => `${psnr.lowest.toFixed(1)} / ${psnr.mean.toFixed(1)} dB`,
  };
  const rows = results.map((result) => Object.values(columns).map((cell) => cell(result)));
  printTable(Object.keys(columns), rows);
}

/**
 * @param {string} dir A scratch folder.
 * @returns {Promise<void>}
 */
async function main(dir) {
  const { runs, names } = readOptions();
  const hyperframes = setUpHyperFrames(join(dir, "home"));
  const chromium = await versionOf(hyperframes.browser, "--version");
  const ffmpeg = await versionOf("ffmpeg", "-version");
  const films = prepareFilms(dir, GSAP);

  const results = [];
  for (const name of names) results.push(await benchmarkFilm(name, films[name], hyperframes, runs));

  console.log(machineLine());
  console.log(`Versions: Chromium ${chromium}, FFmpeg ${ffmpeg}, HyperFrames ${hyperframes.version}`);
  console.log(`Times: whole process, median of ${runs}. Ratio: motionbox / HyperFrames.\n`);
  printResults(results);

  for (const result of results) {
    if (!GATED_FILMS.includes(result.name) || ratioOf(result) <= MAX_RATIO) continue;
    console.error(`Too slow on ${result.name}: the ratio is ${ratioOf(result).toFixed(3)}, above ${MAX_RATIO}.`);
    process.exitCode = 1;
  }
}

try {
  await withTempDir(main);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
