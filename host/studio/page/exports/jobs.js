// The project's exports: reading them, following the one that runs, and starting and cancelling one.
import { ask, coalesced, write } from "../api.js";
import { inTurn } from "../editing/edits.js";
import { isOffline, tellUnread } from "../messages.js";
import { hasProject, noteHead, state, update, watch } from "../state.js";

const POLL_MS = 400;
const PAGE = 5;

let videos = PAGE;
let hasMore = false;
/** @type {number | undefined} */
let poll;

/** @param {ExportJob} job @returns {boolean} */
export const isRunning = (job) => ["pending", "running", "cancelling"].includes(job.state);

/** @returns {ExportJob | undefined} The oldest that has not ended. */
export const runningExport = () => state.exports.findLast(isRunning);

export const hasOlderVideos = () => hasMore;

/** Reads the exports, and with them the newest version. */
export const loadProject = coalesced(async () => {
  if (!hasProject()) return;
  window.clearTimeout(poll);
  try {
    const listed = await ask(`exports?videos=${videos}`);
    hasMore = listed.hasMore;
    update({ exports: listed.jobs });
    noteHead(listed.head);
  } catch (error) {
    tellUnread(error);
    if (isOffline(error) && state.link !== "online") return;
  }
  if (runningExport()) poll = window.setTimeout(loadProject, POLL_MS);
});

export function showOlderVideos() {
  videos += 2 * PAGE;
  loadProject();
}

/** Exports the newest version, once the edits that are under way are in it. @param {ExportOrder} order */
export async function startExport(order) {
  await inTurn(async () => {});
  const version = { versionId: state.head?.versionId, expectedRevision: state.head?.revision };
  try {
    const { job } = await write("motion_export_request", { ...order, ...version });
    if (!state.exports.some(({ id }) => id === job.id)) update({ exports: [{ ...job, order }, ...state.exports] });
  } finally {
    loadProject();
  }
}

/** @param {string} jobId */
export const cancelExport = (jobId) => write("motion_export_cancel", { jobId }).finally(loadProject);

let isLoaded = false;
watch(["film"], () => !isLoaded && (isLoaded = hasProject()) && loadProject());
