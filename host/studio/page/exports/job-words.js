// What an export holds, and how it stands.
import { reasonOf } from "../messages.js";
import { say, sayBytes, sayDate } from "../words.js";

/** @type {Record<string, string>} */
const FORMATS = { mp4: "MP4", mov: "MOV", gif: "GIF", webm: "WebM", png: "PNG" };

/** @param {number} value @returns {number} */
const short = (value) => Number(value.toFixed(2));

/** @param {ExportJob} job @returns {string} */
export const sayKind = ({ order, expected, versionNumber }) =>
  [FORMATS[order.format], expected && `${expected.width}×${expected.height}`, `v${versionNumber}`]
    .filter(Boolean)
    .join(" · ");

/** @param {ExportJob} job @returns {string} */
function sayRange({ order: { range }, expected }) {
  const [start, end] = [short(range?.start ?? 0), range?.end];
  if (typeof end === "number") return `${start}–${short(end)} s`;
  if (start > 0) return say("From {start} s", { start });
  return expected?.duration ? `${say("Whole film")} · ${short(expected.duration)} s` : say("Whole film");
}

/** @param {ExportJob} job @returns {string[]} */
export function sayContents(job) {
  const { entry, format, quality, transparent, fps, audio, variables = {} } = job.order;
  return [
    entry !== "index.html" && entry,
    job.order.batch && say("Videos: {count}", { count: job.order.batch.total }),
    sayRange(job),
    { draft: say("Draft"), standard: say("Standard"), high: say("High") }[quality],
    transparent && say("Transparent"),
    fps && job.expected && `${short(job.expected.fps)} fps`,
    audio === "silent" && format !== "gif" && say("No sound"),
    ...Object.entries(variables).map(([id, one]) => `${id} = ${typeof one === "string" ? one : JSON.stringify(one)}`),
  ].flatMap((text) => text || []);
}

/** @param {ExportJob} job @returns {string} */
const sayStage = ({ stage, order }) =>
  ({
    rendering: say("Drawing the frames…"),
    mixing: order.format === "gif" ? say("Drawing the frames…") : say("Mixing the sound…"),
    joining: order.format === "gif" ? say("Making the GIF…") : say("Writing the video…"),
    verifying: say("Checking every frame…"),
    saving: say("Saving…"),
    done: say("Saving…"),
  })[stage] ?? say("Preparing…");

/** @param {ExportJob} job @returns {string} */
export const sayPercent = ({ progress }) => `${Math.min(99, Math.floor(progress * 100))}%`;

/** @param {ExportJob} job @returns {string} */
function sayLeft({ secondsLeft }) {
  if (!secondsLeft) return "";
  if (secondsLeft > 90) return say("about {count} min left", { count: Math.round(secondsLeft / 60) });
  return say("about {count} s left", { count: secondsLeft });
}

/** @param {ExportJob} job @returns {string} */
export function sayState(job) {
  const { state, bytes, createdAt, error, downloadUrl } = job;
  if (job.folder) return `${say("{count} made", { count: job.videosDone ?? 0 })} · ${sayDate(createdAt)}`;
  if (job.queuePlace) return say("Waiting, number {place} in line", { place: job.queuePlace });
  if (state === "completed")
    return downloadUrl ? `${sayBytes(bytes ?? 0)} · ${sayDate(createdAt)}` : say("The file was deleted");
  if (state === "failed") return reasonOf(error);
  if (state === "cancelled") return say("Cancelled");
  if (state === "cancelling") return say("Cancelling…");
  return [`${sayStage(job)} ${sayPercent(job)}`, sayLeft(job)].filter(Boolean).join(" · ");
}
