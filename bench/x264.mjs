// x264 on its own, and motionbox with other settings for it.
import { readFileSync, writeFileSync } from "node:fs";
import { timeProcess } from "./measure.mjs";

export const LOSSLESS = "-preset ultrafast -qp 0";

/**
 * @param {string} video x264 writes its settings into the stream.
 * @returns {string} FFmpeg's options for the same.
 */
export function settingsOf(video) {
  const stated = /cabac=1 ref=3 .* subme=7 .* bframes=0 .* crf=([\d.]+) .* aq=(\d):([\d.]+)/;
  const [, crf, mode, strength] = stated.exec(readFileSync(video, "latin1")) ?? [];
  if (!crf) throw new Error(`${video} was not encoded by x264's medium preset without B-frames.`);
  return `-preset medium -coder 1 -weightp 2 -i_qfactor 0.714 -crf ${crf} -aq-mode ${mode} -aq-strength ${strength}`;
}

/**
 * Writes an FFmpeg that adds `options` before a segment's file, where they override motionbox's own.
 * @param {string} path
 * @param {string} options
 * @returns {string[]} The flags that have motionbox use it.
 */
export function withX264(path, options) {
  const script = `#!/bin/bash
[[ $* == *libx264* ]] || exec ffmpeg "$@"
exec ffmpeg "\${@:1:$#-1}" ${options} "\${@: -1}"
`;
  writeFileSync(path, script, { mode: 0o755 });
  return ["--unconfined-ffmpeg", "--ffmpeg", path];
}

/**
 * @param {string} video Lossless, and quick to decode.
 * @param {string} options
 * @returns {Promise<number>} The seconds that x264 takes for its frames, less those of decoding them.
 */
export async function timeX264(video, options) {
  /** @param {string[]} encoder */
  const time = (encoder) => timeProcess("ffmpeg", ["-v", "error", "-i", video, "-an", ...encoder, "-f", "null", "-"]);
  return (await time(["-c:v", "libx264", "-bf", "0", ...options.split(" ")])).seconds - (await time([])).seconds;
}
