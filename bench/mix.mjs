// Times a mix of 50 clips, plain and with effects, ducking and a loudness, and checks that its memory stays flat. Exits with 1 on a miss.
// Usage: node bench/mix.mjs
// MOTIONBOX_BIN names the program to measure. It reads Linux's /proc. The report goes to stdout.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { MOTIONBOX, machineLine, printTable, timeProcess, withTempDir } from "./measure.mjs";
import { memoryBelow } from "./memory.mjs";

const CLIPS = 50;
const MIN_SPEED = 30;
const MAX_GROWTH = 1.25;

/**
 * @param {number} seconds
 * @param {boolean} isFinished Whether the voice has a chain, the music ducks, and the whole has a loudness.
 * @returns {string} A voice in many clips, over music. The picture is 16 pixels.
 */
function pageOf(seconds, isFinished) {
  const slot = seconds / (CLIPS - 1);
  const lines = Array.from({ length: CLIPS - 1 }, (_, at) => {
    return `<audio src="voice.wav" data-start="${at * slot}" data-duration="${0.8 * slot}" data-audio-group="voice"></audio>`;
  });
  const nodes = isFinished ? [{ type: "highpass", params: { frequency: 80 } }, { type: "compressor" }] : [];
  return `<!doctype html>
<div data-composition-id="main" data-no-timeline data-width="16" data-height="16" data-fps="1" data-duration="${seconds}" ${isFinished ? 'data-loudness="-14"' : ""}>
<hf-audio-group id="voice" data-fx-chain='${JSON.stringify({ version: 1, nodes })}'></hf-audio-group>
<audio src="music.mp3" loop data-start="0" data-duration="${seconds}" ${isFinished ? 'data-duck="12"' : ""}></audio>
${lines.join("\n")}</div>`;
}

/** @param {string} dir @param {number} seconds @param {string} format @param {boolean} isFinished @returns {Promise<{ speed: number, memory: number }>} */
async function measure(dir, seconds, format, isFinished = true) {
  writeFileSync(join(dir, "index.html"), pageOf(seconds, isFinished));
  let memory = 0;
  const sampler = setInterval(() => (memory = Math.max(memory, memoryBelow(process.pid))), 250);
  const flags = ["--out", join(dir, `out.${format}`), "--workers", "1", "--no-cache"];
  const timed = await timeProcess(MOTIONBOX, ["render", dir, ...flags]).finally(() => clearInterval(sampler));
  return { speed: seconds / timed.seconds, memory };
}

await withTempDir(async (dir) => {
  for (const [name, source] of [
    ["voice.wav", "anoisesrc=d=12:c=pink:a=0.6:seed=1,tremolo=f=4:d=1"],
    ["music.mp3", "aevalsrc=0.1*sin(2*PI*220*t)*(1.5+sin(2*PI*2*t))|0.1*sin(2*PI*330*t):d=60"],
  ])
    execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", source, join(dir, name)]);
  const [short, long] = [await measure(dir, 60, "mp4"), await measure(dir, 600, "mp4")];
  const rows = Object.entries({
    "1 min, finished, MP4": short,
    "10 min, finished, MP4": long,
    "10 min, finished, MOV": await measure(dir, 600, "mov"),
    "10 min, plain, MP4": await measure(dir, 600, "mp4", false),
    "10 min, plain, MOV": await measure(dir, 600, "mov", false),
  });
  console.log(`${machineLine()}\n`);
  printTable(
    ["Whole export", "Times real time", "Peak memory"],
    rows.map(([name, { speed, memory }]) => [name, speed.toFixed(1), `${(memory / 1e6).toFixed(0)} MB`]),
  );
  if (long.speed < MIN_SPEED || long.memory > MAX_GROWTH * short.memory) process.exitCode = 1;
});
