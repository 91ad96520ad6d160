// Compares the sound of two videos by its level in each channel over short windows.
import { timeProcess } from "../measure.mjs";

const WINDOW_SECONDS = 0.1;
const SAMPLE_RATE = 48000;

/** Quieter windows count as this level in dBFS, because AAC smears a little of a sound into the silence beside it. */
const FLOOR = -40;

/**
 * A missing track, and the time after the end of a track, count as silence.
 * @param {string} first
 * @param {string} second
 * @returns {Promise<{ decibels: number, seconds: number } | undefined>} The largest gap, unless both are silent.
 */
export async function measureLevelGap(first, second) {
  const [ours, theirs] = [await measureLevels(first), await measureLevels(second)];
  if ([...ours, ...theirs].every((level) => level === FLOOR)) return undefined;
  const length = Math.max(ours.length, theirs.length);
  const gaps = Array.from({ length }, (_, index) => Math.abs((ours[index] ?? FLOOR) - (theirs[index] ?? FLOOR)));
  const decibels = Math.max(...gaps);
  return { decibels, seconds: Math.floor(gaps.indexOf(decibels) / 2) * WINDOW_SECONDS };
}

/**
 * @param {string} video
 * @returns {Promise<number[]>} The RMS level in dBFS of each window, left and right in turn.
 */
export async function measureLevels(video) {
  const probe = ["-v", "error", "-select_streams", "a", "-show_entries", "stream=index", "-of", "csv", video];
  if ((await timeProcess("ffprobe", probe)).stdout.trim() === "") return [];
  const filters = [
    `aformat=sample_fmts=flt:sample_rates=${SAMPLE_RATE}:channel_layouts=stereo`,
    `asetnsamples=${SAMPLE_RATE * WINDOW_SECONDS}`,
    "astats=metadata=1:reset=1:measure_overall=none:measure_perchannel=RMS_level",
    "ametadata=print:file=-",
  ];
  const args = ["-v", "error", "-i", video, "-vn", "-af", filters.join(","), "-f", "null", "-"];
  const { stdout } = await timeProcess("ffmpeg", args);
  return [...stdout.matchAll(/RMS_level=(\S+)/g)].map(([, db]) => (Number(db) > FLOOR ? Number(db) : FLOOR));
}
