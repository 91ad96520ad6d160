// Checks that a render's memory and scratch space stay flat as a film gets longer, and as it gets more cuts, and that
// its time grows no faster than the film.
// Usage: node bench/flatness.mjs
// MOTIONBOX_BIN names the program to measure. It reads Linux's /proc. The report goes to stdout and progress to stderr.
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryBelow, sum, unlessGone } from "./memory.mjs";
import { MOTIONBOX, machineLine, printTable, timeProcess, withTempDir } from "./measure.mjs";

/** @typedef {{ name: string, seconds: number, cuts: number }} Film */
/** @typedef {{ memory: number, scratch: number, video: number, seconds: number }} Usage Peaks and sizes in bytes. */

const [WIDTH, HEIGHT, FPS] = [480, 270, 10];
const SHOT_SECONDS = 12;
const SAMPLE_MS = 500;

/** Flat means that the larger film of a pair takes at most this many times what the smaller does. */
const MAX_GROWTH = 1.25;
/** The same for the time that each second of a longer film takes. */
const MAX_SLOWING = 1.05;

/** @type {[Film, Film][]} */
const PAIRS = [
  [
    { name: "30 s", seconds: 30, cuts: 1 },
    { name: "5 min", seconds: 300, cuts: 1 },
  ],
  [
    { name: "3 cuts", seconds: 30, cuts: 3 },
    { name: "60 cuts", seconds: 30, cuts: 60 },
  ],
];

/**
 * @param {Film} film
 * @returns {string} Footage with its sound, looped to fill each cut, under a bar that moves on every frame.
 */
function pageOf({ seconds, cuts }) {
  const length = seconds / cuts;
  const videos = Array.from({ length: cuts }, (_, index) => {
    const timing = `data-start="${index * length}" data-duration="${length}" data-media-start="${index % 3}"`;
    return `<video src="shot.mp4" loop ${timing}></video>`;
  });
  return `<!doctype html>
<style>
  video { position: absolute; inset: 0; width: 100%; height: 100% }
  p { position: absolute; width: 40px; height: 40px; background: #fff; animation: slide 7s linear infinite }
  @keyframes slide { to { translate: ${WIDTH}px } }
</style>
<div data-composition-id="main" data-no-timeline data-width="${WIDTH}" data-height="${HEIGHT}" data-duration="${seconds}">
${videos.join("\n")}<p></p>
</div>`;
}

/**
 * @param {string} path
 * @returns {number} The bytes that it and all under it take on disk.
 */
function spaceOf(path) {
  const stats = unlessGone(() => lstatSync(path));
  const names = stats?.isDirectory() ? unlessGone(() => readdirSync(path)) : [];
  return (stats?.blocks ?? 0) * 512 + sum((names ?? []).map((name) => spaceOf(join(path, name))));
}

/**
 * @param {Film} film
 * @param {string} dir It holds the footage.
 * @returns {Promise<Usage>}
 */
async function measure(film, dir) {
  const [scratch, out] = [join(dir, "t"), join(dir, "out.mp4")];
  mkdirSync(scratch, { recursive: true });
  writeFileSync(join(dir, "index.html"), pageOf(film));
  const peak = { memory: 0, scratch: 0 };
  const sampler = setInterval(() => {
    peak.memory = Math.max(peak.memory, memoryBelow(process.pid));
    peak.scratch = Math.max(peak.scratch, spaceOf(scratch));
  }, SAMPLE_MS);
  const flags = ["--out", out, "--fps", String(FPS), "--workers", "2", "--network", "none", "--no-cache"];
  const { seconds } = await timeProcess(MOTIONBOX, ["render", dir, ...flags], {
    env: { ...process.env, TMPDIR: scratch },
  }).finally(() => clearInterval(sampler));
  console.error(`  ${film.name}: ${seconds.toFixed(1)} s`);
  return { ...peak, seconds, video: statSync(out).size };
}

/**
 * The video itself must grow, and is in scratch twice while its segments are joined.
 * @param {Usage} small
 * @param {Usage} large
 * @returns {Record<string, number>} How many times as much the larger film takes, that growth apart.
 */
function growthOf(small, large) {
  const allowed = 2 * Math.max(0, large.video - small.video);
  return { memory: large.memory / small.memory, "scratch space": (large.scratch - allowed) / small.scratch };
}

/**
 * @param {string} dir A scratch folder.
 * @returns {Promise<void>}
 */
async function main(dir) {
  const shot = `testsrc=s=${WIDTH}x${HEIGHT}:r=${FPS}:d=${SHOT_SECONDS}[out0];sine=d=${SHOT_SECONDS}[out1]`;
  const encoder = ["-preset", "veryfast", "-pix_fmt", "yuv420p", "-g", "20"];
  execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", shot, ...encoder, join(dir, "shot.mp4")]);

  const rows = [];
  for (const pair of PAIRS) {
    const usages = [await measure(pair[0], dir), await measure(pair[1], dir)];
    for (const [index, { memory, scratch, video, seconds }] of usages.entries()) {
      const sizes = [memory, scratch, video].map((bytes) => `${(bytes / 1e6).toFixed(1)} MB`);
      rows.push([pair[index].name, ...sizes, `${seconds.toFixed(1)} s`]);
    }
    for (const [what, growth] of Object.entries(growthOf(usages[0], usages[1]))) {
      if (growth <= MAX_GROWTH) continue;
      console.error(`Not flat: ${pair[1].name} takes ${growth.toFixed(2)} times the ${what} of ${pair[0].name}.`);
      process.exitCode = 1;
    }
    const [longer, slower] = [pair[1].seconds / pair[0].seconds, usages[1].seconds / usages[0].seconds];
    if (longer > 1 && slower > MAX_SLOWING * longer) {
      console.error(`Not linear: ${pair[1].name} takes ${slower.toFixed(1)} times as long as ${pair[0].name}.`);
      process.exitCode = 1;
    }
  }
  console.log(machineLine());
  console.log(
    `Films: ${WIDTH}x${HEIGHT} at ${FPS} fps, footage with sound, 2 workers. Memory: all processes, as PSS.\n`,
  );
  printTable(["Film", "Peak memory", "Peak scratch", "Video", "Time"], rows);
}

try {
  await withTempDir(main);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
