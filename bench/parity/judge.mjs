// Decides whether motionbox's video of a film matches HyperFrames' video.
import { measurePsnr } from "../compare.mjs";
import { timeProcess } from "../measure.mjs";
import { measureLevelGap } from "./sound.mjs";

/** Every frame must reach this many dB. */
const MIN_PSNR = 35;

/** No window of sound may differ by more than this many dB. */
const MAX_LEVEL_GAP = 1;

/** What ffprobe must report alike for both videos, besides the frame count. */
const FORMAT_FIELDS = ["codec_name", "width", "height", "r_frame_rate", "pix_fmt", "color_space", "color_range"];

/**
 * @typedef {object} Verdict
 * @property {string[]} misses Empty if the videos match.
 * @property {string} [frames]
 * @property {string} [psnr]
 * @property {string} [sound]
 */

/**
 * @param {string} video
 * @returns {Promise<{ frames: number, format: Record<string, string | number> }>}
 */
export async function probe(video) {
  const entries = ["-show_entries", `stream=nb_read_frames,${FORMAT_FIELDS.join(",")}`];
  const args = ["-v", "error", "-select_streams", "v:0", "-count_frames", ...entries, "-of", "json", video];
  const [format] = JSON.parse((await timeProcess("ffprobe", args)).stdout).streams;
  if (!format) throw new Error(`${video} has no video stream.`);
  return { frames: Number(format.nb_read_frames), format };
}

/**
 * @param {string} expected HyperFrames' video.
 * @param {string} actual motionbox's video.
 * @returns {Promise<Verdict>}
 */
export async function judge(expected, actual) {
  const [theirs, ours] = [await probe(expected), await probe(actual)];
  const misses = FORMAT_FIELDS.filter((field) => ours.format[field] !== theirs.format[field]).map(
    (field) => `${field} is ${ours.format[field]}, not ${theirs.format[field]}`,
  );
  if (ours.frames !== theirs.frames) misses.push(`${ours.frames} frames, not ${theirs.frames}`);
  /** @type {Verdict} */
  const verdict = { misses, frames: String(theirs.frames) };

  if (ours.format.width === theirs.format.width && ours.format.height === theirs.format.height) {
    const shared = (await measurePsnr(expected, actual)).frames.slice(0, Math.min(ours.frames, theirs.frames));
    const lowest = Math.min(...shared);
    verdict.psnr = `${lowest.toFixed(1)} dB, frame ${shared.indexOf(lowest)}`;
    const low = shared.flatMap((db, frame) => (db < MIN_PSNR ? [frame] : []));
    if (low.length > 0) misses.push(`below ${MIN_PSNR} dB on frames ${formatRanges(low)}`);
  }

  const gap = await measureLevelGap(expected, actual);
  if (gap) {
    verdict.sound = `${gap.decibels.toFixed(1)} dB, ${gap.seconds.toFixed(1)} s`;
    if (gap.decibels > MAX_LEVEL_GAP) misses.push(`the sound level is off by more than ${MAX_LEVEL_GAP} dB`);
  }
  return verdict;
}

/**
 * @param {number[]} numbers Ascending integers.
 * @returns {string} For example "0, 4-9".
 */
function formatRanges(numbers) {
  const firsts = numbers.filter((number, index) => numbers[index - 1] !== number - 1);
  const lasts = numbers.filter((number, index) => numbers[index + 1] !== number + 1);
  return firsts.map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`)).join(", ");
}
