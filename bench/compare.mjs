// Checks with FFmpeg that two renders show the same film.
import { timeProcess } from "./measure.mjs";

/** Identical frames have an infinite PSNR. They count as this many dB, so that the mean stays finite. */
const MAX_PSNR = 100;

/**
 * Throws unless the videos all have the same frame count and frame size.
 * @param {Record<string, string>} videos Paths, by the name to use in the error.
 * @returns {Promise<void>}
 */
export async function assertSameShape(videos) {
  const shapes = await Promise.all(Object.values(videos).map(describeShape));
  if (new Set(shapes).size === 1) return;
  const lines = Object.keys(videos).map((name, index) => `  ${name}: ${shapes[index]}`);
  throw new Error(`The outputs differ in frame count or size:\n${lines.join("\n")}`);
}

/**
 * @param {string} video
 * @returns {Promise<string>} For example "300 frames of 1920x1080".
 */
async function describeShape(video) {
  const entries = ["-select_streams", "v:0", "-count_frames", "-show_entries", "stream=width,height,nb_read_frames"];
  const { stdout } = await timeProcess("ffprobe", ["-v", "error", ...entries, "-of", "json", video]);
  const [stream] = JSON.parse(stdout).streams;
  if (!stream) throw new Error(`${video} has no video stream.`);
  return `${stream.nb_read_frames} frames of ${stream.width}x${stream.height}`;
}

/**
 * Compares two videos of the same shape frame by frame.
 * @param {string} first
 * @param {string} second
 * @returns {Promise<{ lowest: number, mean: number, frames: number[] }>} The per-frame PSNR in dB.
 */
export async function measurePsnr(first, second) {
  // Pair the frames by number: the two files may round their timestamps differently.
  const graph = "[0:v]settb=1,setpts=N[a];[1:v]settb=1,setpts=N[b];[a][b]psnr=stats_file=-";
  const args = ["-v", "error", "-i", first, "-i", second, "-lavfi", graph, "-an", "-f", "null", "-"];
  const { stdout } = await timeProcess("ffmpeg", args);
  const frames = [...stdout.matchAll(/psnr_avg:(\S+)/g)].map(([, db]) => (db === "inf" ? MAX_PSNR : Number(db)));
  if (frames.length === 0) throw new Error(`FFmpeg compared no frames of ${first} and ${second}.`);
  return { lowest: Math.min(...frames), mean: frames.reduce((sum, db) => sum + db) / frames.length, frames };
}
