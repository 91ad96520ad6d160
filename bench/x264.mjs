// x264 on its own, and motionbox with other settings for it.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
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
 * @param {string} video
 * @returns {Promise<number>} The seconds that `veryfast` takes for its frames, already decoded.
 */
export async function timeX264(video) {
  const raw = `${video}.y4m`;
  await timeProcess("ffmpeg", ["-v", "error", "-i", video, raw]);
  const encoder = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "16", "-f", "null", "-"];
  const { seconds } = await timeProcess("ffmpeg", ["-v", "error", "-i", raw, ...encoder]);
  rmSync(raw);
  return seconds;
}
