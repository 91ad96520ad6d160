// Mutates SRT and WebVTT files at random, with no feedback from coverage. It fails on a crash, a bad cue or a slow input.
// Usage: node fuzz/captions.mjs SECONDS [SEED]
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { readCues } from "../host/page/runtime/captions/subtitles.js";
import { captionsOf, wordsOf } from "../host/page/runtime/captions/words.js";
import { seeded } from "../tests/support/place.mjs";

const SEEDS = [
  "1\r\n00:00:01,000 --> 00:00:02,500\r\n<i>One</i> {\\an8}two\r\n\r\n2\r\n0:0:3,0 -> 0:0:4,0\r\n你好\r\n世界\r\n",
  "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:03.000 line:0\n<v A>One <00:01.500>two<00:02.000> <ruby>漢<rt>kan</rt></ruby>\n",
];
const PIECES = [
  "\r",
  "\n",
  " ",
  "\t",
  "<",
  ">",
  "<b ",
  "<rt ",
  "{\\",
  "}",
  "-->",
  "0",
  "9",
  ":",
  ".",
  "\\N",
  "<00:02.000>",
  "字",
  "\ue000",
  "\u0301",
  "\ud800",
  "a ",
];
const LONG = 200_000;
/** Of processor time, for an input of up to about that length. */
const MAX_SECONDS = 2;

const [seconds, seed = 1] = process.argv.slice(2).map(Number);
const below = seeded(seed);

/** @param {string} text @returns {string} */
function mutated(text) {
  const [at, length] = [below(text.length + 1), below(12)];
  const piece = below(2) ? PIECES[below(PIECES.length)] : text.slice(below(text.length + 1)).slice(0, 1 + below(40));
  const times = below(2000) || text.length > LONG ? 1 : Math.floor(LONG / (piece.length + 1));
  return text.slice(0, at) + piece.repeat(times) + text.slice(at + (below(3) ? 0 : length));
}

/** @param {string} text */
function check(text) {
  let cues;
  try {
    cues = readCues(text);
  } catch (error) {
    if (error?.constructor === Error) return;
    throw error;
  }
  for (const { start, end, text, marks } of cues) {
    assert.ok(Number.isFinite(end) && start >= 0 && start <= end && text && !/[\r\n]/.test(text));
    assert.ok(marks.every(([, time]) => time >= start && time <= end));
  }
  for (const { start, end } of captionsOf(wordsOf(cues), 40).flat()) assert.ok(start <= end + 1e-6 * (1 + end));
}

let count = 0;
for (const end = Date.now() + 1000 * seconds; Date.now() < end; count++) {
  const text = Array.from({ length: 1 + below(8) }).reduce(mutated, SEEDS[below(SEEDS.length)]);
  const before = process.cpuUsage();
  try {
    check(text);
    assert.ok(process.cpuUsage(before).user < MAX_SECONDS * 1e6, "it is slow");
  } catch (error) {
    writeFileSync("fuzz/target/crash-captions", text);
    throw error;
  }
}
console.log(`captions: ${count} inputs`);
