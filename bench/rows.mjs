// Times a batch against HyperFrames' own, and watches the memory of a long one. It exits with 1 on a missed target.
// Usage: node bench/rows.mjs [--only time|memory] [--rows 100] [--peer-rows 100] [--peer-workers 3] [--long 1000]
// HyperFrames renders each row in full, so a few of its rows tell the time of many.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { assertSameShape } from "./compare.mjs";
import { GSAP, prepareFilm } from "./films.mjs";
import { runHyperFrames, setUpHyperFrames } from "./hyperframes.mjs";
import { MOTIONBOX, machineLine, printTable, timeProcess, withTempDir } from "./measure.mjs";
import { memoryBelow } from "./memory.mjs";

const [LEAST_RATIO, MOST_GROWTH, SAMPLE_MS] = [15, 1.1, 1000];
const DECLARED = `data-composition-variables='[{"id": "name", "type": "string", "label": "Name", "default": "you"}]'`;
const SMALL = `<!doctype html><html ${DECLARED}><div data-composition-id="main" data-no-timeline data-fonts="local"
  data-width="320" data-height="180" data-fps="5" data-duration="1"><p data-var-text="name"></p></div>`;

/** @param {string} fallback */
const text = (fallback) => /** @type {const} */ ({ type: "string", default: fallback });
const { values } = parseArgs({
  options: {
    only: text(""),
    rows: text("100"),
    "peer-rows": text("100"),
    "peer-workers": text("3"),
    long: text("1000"),
  },
});

/** @param {string} dir @param {number} count @returns {string} The path of a file of so many rows. */
function writeRows(dir, count) {
  const path = join(dir, `rows-${count}.json`);
  writeFileSync(path, JSON.stringify(Array.from({ length: count }, (_, row) => ({ name: `Viewer ${row + 1}` }))));
  return path;
}

/** With an empty cache. @param {string} film @param {string} rows */
function runOurs(film, rows) {
  const args = ["render", film, "--rows", rows, "--out", `${film}-ours/{name}.mp4`];
  return timeProcess(MOTIONBOX, args, { env: { ...process.env, XDG_CACHE_HOME: `${film}-cache` } });
}

/** `launch`, with the name in its last scene, which is a quarter of it. @param {string} dir @returns {Promise<boolean>} */
async function compareTimes(dir) {
  const [film, count, peerCount] = [prepareFilm("launch", dir, GSAP), Number(values.rows), Number(values["peer-rows"])];
  const page = readFileSync(join(film, "index.html"), "utf8").replace("<html", `$& ${DECLARED}`);
  writeFileSync(
    join(film, "index.html"),
    page.replace("Start today", 'Start today, <span data-var-text="name"></span>'),
  );
  const flags = ["--output", `${film}-theirs/{name}.mp4`, "--workers", values["peer-workers"], "--no-low-memory-mode"];
  const hyperframes = setUpHyperFrames(join(dir, "home"));
  const theirs = await runHyperFrames(hyperframes, ["render", film, "--batch", writeRows(dir, peerCount), ...flags]);
  const ours = await runOurs(film, writeRows(dir, count));
  const last = `Viewer ${Math.min(count, peerCount)}.mp4`;
  await assertSameShape({ theirs: join(`${film}-theirs`, last), ours: join(`${film}-ours`, last) });
  const [theirRow, ourRow] = [theirs.seconds / peerCount, ours.seconds / count];
  printTable(
    ["Batch", "Rows", "Time", "A row", `Ratio (${LEAST_RATIO} or more)`],
    [
      ["HyperFrames", String(peerCount), `${theirs.seconds.toFixed(1)} s`, `${theirRow.toFixed(2)} s`, ""],
      [
        "motionbox",
        String(count),
        `${ours.seconds.toFixed(1)} s`,
        `${ourRow.toFixed(2)} s`,
        (theirRow / ourRow).toFixed(1),
      ],
    ],
  );
  return theirRow / ourRow >= LEAST_RATIO;
}

/** A tiny film, so that any growth is that of the batch. @param {string} dir @returns {Promise<boolean>} */
async function watchMemory(dir) {
  const [film, count] = [join(dir, "small"), Number(values.long)];
  for (const folder of [film, `${film}-ours`]) mkdirSync(folder);
  writeFileSync(join(film, "index.html"), SMALL);
  const peaks = Array(10).fill(0);
  const sampler = setInterval(() => {
    const tenth = Math.min(9, Math.floor((readdirSync(`${film}-ours`).length / count) * 10));
    peaks[tenth] = Math.max(peaks[tenth], memoryBelow(process.pid));
  }, SAMPLE_MS);
  const { seconds } = await runOurs(film, writeRows(dir, count)).finally(() => clearInterval(sampler));
  const megabytes = peaks.map((bytes) => Math.round(bytes / 1e6));
  console.log(`\n${count} rows in ${seconds.toFixed(0)} s. Peak memory in each tenth, MB: ${megabytes.join(", ")}`);
  return Math.max(...peaks.slice(-3)) <= MOST_GROWTH * Math.max(...peaks.slice(0, 3));
}

console.log(`${machineLine()}\n`);
await withTempDir(async (dir) => {
  const areMet = [
    values.only === "memory" || (await compareTimes(dir)),
    values.only === "time" || (await watchMemory(dir)),
  ];
  if (areMet.includes(false)) process.exitCode = 1;
});
