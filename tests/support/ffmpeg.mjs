// The FFmpeg that motionbox is tested with. It need not be the one on PATH, which makes and judges the tests' files.
import { execFileSync } from "node:child_process";

export const FFMPEG = process.env.MOTIONBOX_FFMPEG ?? "ffmpeg";

/** Whether it has one of these `encoders` or `demuxers`. */
export const lists = (kind, name) =>
  execFileSync(FFMPEG, ["-hide_banner", `-${kind}`], { encoding: "utf8" }).includes(` ${name} `);

/** What every export of an MP4 says with it, if anything. */
export const encoderNote = lists("encoders", "libx264")
  ? undefined
  : "This FFmpeg has no libx264, so OpenH264 encoded the picture.";
