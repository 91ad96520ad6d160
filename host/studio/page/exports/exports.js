// The Export menu: starting a job, its progress, cancelling it, and the finished files.
import { Refusal, coalesced, read, write } from "../api.js";
import { button, control, make, part, showList } from "../dom.js";
import { inTurn } from "../editing/edits.js";
import { icon } from "../icons.js";
import { dismiss, reasonOf, tell, tellUnread } from "../messages.js";
import { ENTRY, hasProject, noteHead, state, update, watch } from "../state.js";
import { say, sayBytes, sayDate } from "../words.js";

const POLL_MS = 400;
const SHOWN_JOBS = 5;
const menu = part("export-menu");
/** @type {number | undefined} */
let poll;

/** @returns {ExportJob | undefined} */
export const runningExport = () =>
  state.exports.find((job) => ["pending", "running", "cancelling"].includes(job.state));

/** @param {ExportJob} job */
function announce({ id, state, error, downloadUrl }) {
  if (menu.matches(":popover-open")) return;
  if (state === "failed") tell("export", { title: say("The export failed"), text: error?.message });
  if (state !== "completed" || !downloadUrl) return;
  tell("export", {
    title: say("The export is ready"),
    action: [say("Download"), () => part(`download-${id}`)?.click()],
  });
}

/** Reads the exports, and with them the newest version. */
export const loadProject = coalesced(async () => {
  if (!hasProject()) return;
  window.clearTimeout(poll);
  try {
    const { exports, currentVersionId, currentVersionNumber, revision } = await read("motion_get_project", {
      include: ["exports"],
    });
    const watched = runningExport()?.id;
    update({ exports });
    noteHead({ versionId: currentVersionId, versionNumber: currentVersionNumber, revision });
    const ended = state.exports.find(({ id }) => id === watched && id !== runningExport()?.id);
    if (ended) announce(ended);
    if (runningExport()) poll = window.setTimeout(loadProject, POLL_MS);
  } catch (error) {
    tellUnread(error);
  }
});

/** @param {string} tool @param {() => object} inputOf @param {string} title Of the message if it is refused. */
async function request(tool, inputOf, title) {
  dismiss("export");
  try {
    const { job } = await inTurn(() => write(tool, inputOf()));
    update({ exports: [job, ...state.exports.filter(({ id }) => id !== job.id)] });
  } catch (error) {
    const isBusy = error instanceof Refusal && error.code === "EXPORT_BUSY";
    tell("export", { title, text: isBusy ? say("Another export is running. One runs at a time.") : reasonOf(error) });
  }
  loadProject();
}

/** @param {ExportJob} job @returns {string} */
function sayState({ state, stage, bytes, createdAt, error, downloadUrl }) {
  if (state === "completed")
    return downloadUrl ? `${sayBytes(bytes ?? 0)} · ${sayDate(createdAt)}` : say("The file was deleted");
  if (state === "failed") return error?.message ?? say("The export failed");
  if (state === "cancelled") return say("Cancelled");
  if (state === "cancelling") return say("Cancelling…");
  if (["queued", "checking", "loading"].includes(stage)) return say("Preparing…");
  return stage === "rendering" ? say("Rendering…") : say("Finishing…");
}

/** @param {ExportJob} job @returns {HTMLElement} */
function row(job) {
  const { id, versionNumber, format = "mp4", downloadUrl } = job;
  const isRunning = id === runningExport()?.id;
  const cancel = button(
    say("Cancel"),
    () => request("motion_export_cancel", () => ({ jobId: id }), say("The export was not cancelled")),
    "small",
  );
  cancel.id = `cancel-${id}`;
  // The server may know itself by its other loopback name, and only a link to this origin is a plain download.
  const href = downloadUrl && new URL(downloadUrl, location.href).pathname;
  return make(
    "li",
    `job ${job.state}`,
    make(
      "div",
      "",
      make("p", "", `${format.toUpperCase()} · v${versionNumber}`),
      make("p", job.state === "failed" ? "bad" : "dim", sayState(job)),
    ),
    isRunning && cancel,
    href &&
      make(
        "a",
        { id: `download-${id}`, className: "button small", href, download: "" },
        icon("download"),
        say("Download"),
      ),
    isRunning && make("progress", { ariaLabel: say("Export") }),
  );
}

for (const choice of menu.querySelectorAll("button")) {
  const chosen = { format: choice.value, entry: ENTRY };
  const inputOf = () => ({
    ...chosen,
    quality: control("quality").value,
    versionId: state.head?.versionId,
    expectedRevision: state.head?.revision,
  });
  choice.addEventListener("click", () => request("motion_export_request", inputOf, say("The export did not start")));
}

watch(["exports", "failure", "link", "saving", "lang"], () => {
  const running = runningExport();
  showList(part("jobs"), state.exports.slice(0, SHOWN_JOBS), row, (job) => [
    job.id,
    job.state,
    sayState(job),
    job.downloadUrl,
  ]);
  menu.querySelector("progress")?.setAttribute("value", String(running?.progress ?? 0));
  const isBlocked = Boolean(running || state.failure) || state.link !== "online";
  for (const choice of part("formats").querySelectorAll("button")) choice.disabled = isBlocked;
});

let isLoaded = false;
watch(["film"], () => !isLoaded && (isLoaded = hasProject()) && loadProject());
