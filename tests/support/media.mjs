// Small films, generated media, and videos decoded to pixels and samples.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";

const BIG = { maxBuffer: 2 ** 31 };

/** A page whose root is `#film`, 320x180 and 1 s unless `root` has other attributes. */
export function film(body, { root = {}, head = "", after = "" } = {}) {
  const all = { "composition-id": "main", width: 320, height: 180, duration: 1, "no-timeline": "", ...root };
  const attributes = Object.entries(all)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `data-${name}="${value}"`);
  return `<!doctype html>\n<html><head><meta charset="utf-8">${head}</head><body>\n<div id="film" ${attributes.join(" ")}>\n${body}\n</div>\n${after}</body></html>\n`;
}

/** A clip that fills the frame with one colour. */
export const fill = (colour, start = 0, duration = 1) =>
  `<div data-start="${start}" data-duration="${duration}" style="position:absolute;inset:0;background:${colour}"></div>`;

/** Makes `path` from a lavfi source and FFmpeg's output options, and returns the path. */
export function synthesize(path, source, ...options) {
  execFileSync("ffmpeg", ["-v", "error", "-y", "-f", "lavfi", "-i", source, ...options, `file:${path}`]);
  return path;
}

export function probe(path) {
  const { streams, format } = JSON.parse(
    execFileSync("ffprobe", ["-v", "error", "-of", "json", "-show_streams", "-show_format", `file:${path}`]),
  );
  return {
    format,
    video: streams.find((one) => one.codec_type === "video"),
    audio: streams.find((one) => one.codec_type === "audio"),
  };
}

/** Every frame of a video or picture: `{ width, height, bytes, at(x, y) }`, in RGB. */
export function frames(path, filter = "null") {
  const { width, height } = probe(path).video;
  const convert = `${filter},scale=flags=accurate_rnd+full_chroma_int,format=rgb24`;
  const all = execFileSync(
    "ffmpeg",
    ["-v", "error", "-i", `file:${path}`, "-vf", convert, "-fps_mode", "passthrough", "-f", "rawvideo", "-"],
    BIG,
  );
  const size = width * height * 3;
  return Array.from({ length: all.length / size }, (_, index) => {
    const bytes = all.subarray(index * size, (index + 1) * size);
    return { width, height, bytes, at: (x, y) => [...bytes.subarray((y * width + x) * 3, (y * width + x) * 3 + 3)] };
  });
}

/** Whether a frame is all of about one colour. */
export const isFlat = ({ bytes }) => bytes.every((value, index) => Math.abs(value - bytes[index % 3]) < 30);

/** The left channel at 48 kHz. */
export function samples(path) {
  const bytes = execFileSync(
    "ffmpeg",
    ["-v", "error", "-i", `file:${path}`, "-vn", "-af", "pan=mono|c0=c0", "-ar", "48000", "-f", "f32le", "-"],
    BIG,
  );
  return new Float32Array(Uint8Array.from(bytes).buffer);
}

/** The level between two times, in dB against a full-scale sine. */
export function level(sound, from, to) {
  const part = sound.subarray(Math.round(from * 48000), Math.round(to * 48000));
  return 10 * Math.log10((2 * part.reduce((sum, value) => sum + value * value, 0)) / part.length + 1e-12);
}

export function assertNear(actual, expected, tolerance, what = "value") {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  assert.ok(
    wanted.every((value, index) => Math.abs(got[index] - value) <= tolerance),
    `${what} is ${got}, not within ${tolerance} of ${wanted}`,
  );
}

/** Encoding in 8-bit 4:2:0 moves a flat colour by a few levels. */
export const assertColour = (actual, expected, what = "the colour") => assertNear(actual, expected, 4, what);

export const [RED, GREEN, BLUE, WHITE, BLACK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 255],
  [0, 0, 0],
];

/** The level of one frequency between two times, in dB against a full-scale sine. */
export function toneLevel(sound, hertz, from, to) {
  const part = sound.subarray(Math.round(from * 48000), Math.round(to * 48000));
  const sum = (wave) =>
    part.reduce((total, value, at) => {
      const window = 1 - Math.cos((2 * Math.PI * at) / part.length);
      return total + value * window * wave((2 * Math.PI * hertz * at) / 48000);
    }, 0);
  return 20 * Math.log10((2 * Math.hypot(sum(Math.sin), sum(Math.cos))) / part.length + 1e-9);
}

/** A mono WAV of 48 kHz whose sample at each time is `wave(time)`. */
export function wav(seconds, wave) {
  const data = Int16Array.from({ length: seconds * 48000 }, (_, at) => Math.round(32767 * wave(at / 48000)));
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const format = words(16, 1 | (1 << 16), 48000, 96000, 2 | (16 << 16));
  const parts = ["RIFF", words(36 + data.byteLength), "WAVEfmt ", format, "data", words(data.byteLength), data.buffer];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

/** Footage whose brightness counts its frames, to 72. */
export const numbered = (path, rate, seconds, ...options) =>
  synthesize(
    path,
    `color=black:s=64x36:r=${rate}:d=${seconds},geq=lum=16+N*3:cb=128:cr=128`,
    ...["-g", "12", "-crf", "4", ...options],
  );

/** Which of those frames a colour is, or null for white. */
export const numberOf = ([, green]) => (green > 250 ? null : Math.round((green * 219) / 255 / 3));

/** Integrated loudness and true peak, by FFmpeg's own meter. */
export function loudnessOf(path) {
  const meter = [
    "-nostats",
    "-i",
    `file:${path}`,
    "-vn",
    "-af",
    "ebur128=peak=true:framelog=verbose",
    "-f",
    "null",
    "-",
  ];
  const summary = String(spawnSync("ffmpeg", meter).stderr).split("Summary:").at(-1);
  return { lufs: Number(/I: +(\S+)/.exec(summary)[1]), truePeak: Number(/Peak: +(\S+)/.exec(summary)[1]) };
}

/** The times at which sound rises above a level after a pause. */
export function onsets(sound, threshold = 0.01, pause = 0.15) {
  const found = [];
  let last = -Infinity;
  for (const [at, value] of sound.entries()) {
    if (Math.abs(value) < threshold) continue;
    if (at - last > pause * 48000) found.push(at / 48000);
    last = at;
  }
  return found;
}
