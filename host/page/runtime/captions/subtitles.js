// Reading SRT and WebVTT, as people and programs really write them.

/**
 * @typedef {object} Cue
 * @property {number} start
 * @property {number} end
 * @property {string} text On one line, and without markup.
 * @property {[number, number][]} marks Places in the text, each with the time at which it is reached.
 */

/** Markup that never closes costs the square of a cue's length. */
const MAX_CUE = 10_000;
const TIME = String.raw`(?:(\d+):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?`;
const TIMING = new RegExp(String.raw`^\s*${TIME}\s*-{1,2}>\s*${TIME}`);
const STAMP = new RegExp(`<${TIME}>`, "g");
const MARKUP = /<rt\b.*?<\/rt>|<\/?(?:[ibucv]|font|ruby|lang|span)(?:[ .][^>]*)?>|\{\\[^}]*\}/gi;
/** A line break is no space between two such characters. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uffef]`;
const JOINED = new RegExp(String.raw`(?<=${UNSPACED})\n(?=${UNSPACED})`, "gu");
/** Stands for a time in the text, for as long as that is being cleaned. */
const MARK = "\ue000";

/** @param {string[]} parts @returns {number} */
const secondsOf = ([hours = "0", minutes, seconds, fraction = "0"]) =>
  3600 * Number(hours) + 60 * Number(minutes) + Number(`${seconds}.${fraction}`);

/** @param {string} text @returns {string} */
const decoded = (text) =>
  text.includes("&")
    ? new DOMParser().parseFromString(text.replaceAll("<", "&lt;"), "text/html").body.textContent
    : text;

/** @param {string[]} timing @param {string[]} lines @returns {Cue} */
function cueOf(timing, lines) {
  const [start, end] = [secondsOf(timing.slice(1, 5)), secondsOf(timing.slice(5))];
  const raw = lines
    .join("\n")
    .replaceAll(MARK, "")
    .replace(/<br ?\/?>|\\N/g, "\n");
  const times = [...raw.matchAll(STAMP)].map((match) => secondsOf(match.slice(1)));
  const plain = decoded(raw.replace(STAMP, MARK).replace(MARKUP, "").replace(JOINED, ""));
  const [first, ...others] = plain.replace(/[ \t\n]+/g, " ").split(MARK);
  /** @type {Cue} */
  const cue = { start, end, text: first.trimStart(), marks: [[0, start]] };
  for (const [at, part] of others.entries()) {
    const [, gap, rest] = /^( ?)(.*)/s.exec(part) ?? [];
    if (gap && /\S$/.test(cue.text)) cue.text += gap;
    cue.marks.push([cue.text.length, Math.min(end, Math.max(times[at], cue.marks[at][1]))]);
    cue.text += rest;
  }
  return { ...cue, text: cue.text.trimEnd() };
}

/** @param {string} text @returns {Cue[]} In order of time. */
export function readCues(text) {
  const lines = text
    .normalize()
    .split(/(?<!\r)\r+\n|\r|\n/)
    .map((line) => line.trim());
  const timings = lines.flatMap((line, at) => (line.includes("->") && /^\d+:\d/.test(line) ? at : []));
  const cues = timings.map((at, index) => {
    const timing = TIMING.exec(lines[at]);
    if (!timing) throw new Error(`line ${at + 1} has no times such as 00:00:01,000 --> 00:00:02,500`);
    const body = lines.slice(at + 1, timings[index + 1]);
    // The next cue's number may follow with no empty line before it.
    if (index + 1 < timings.length && /^\d+$/.test(body.at(-1) ?? "") && body.length > 1) body.pop();
    const own = body.slice(Math.max(0, body.findIndex(Boolean)));
    const shown = own.includes("") ? own.slice(0, own.indexOf("")) : own;
    if (shown.join("\n").length > MAX_CUE) throw new Error(`the cue on line ${at + 1} has over ${MAX_CUE} characters`);
    const cue = cueOf(timing, shown);
    if (cue.end < cue.start) throw new Error(`the cue on line ${at + 1} ends before it begins`);
    return cue;
  });
  if (cues.length === 0 && !/^\s*WEBVTT/i.test(text)) throw new Error("it is neither SRT nor WebVTT");
  return cues.filter((cue) => cue.text).sort((a, b) => a.start - b.start);
}

/** @param {ArrayBuffer} bytes @returns {string} */
export function textOf(bytes) {
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[new Uint8Array(bytes)[0]] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8. Save it as UTF-8.");
  }
}
