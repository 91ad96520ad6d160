// The Export menu: its choices, the jobs that wait or run, and the finished videos.
import { downloadLink, takeAskedDownload } from "./download.js";
import { sayContents, sayKind, sayPercent, sayState } from "./job-words.js";
import { cancelExport, hasOlderVideos, isRunning, runningExport, showOlderVideos, startExport } from "./jobs.js";
import { button, control, fill, make, part, showList } from "../dom.js";
import { once } from "../double-click.js";
import { setting } from "../kept.js";
import { copy, dismiss, reasonOf, tell } from "../messages.js";
import { withoutKeys } from "../reasons.js";
import { ENTRY, SIZE, state, watch } from "../state.js";
import { say } from "../words.js";

export { loadProject } from "./jobs.js";

const HAS_ALPHA = ["mov", "webm"];
const [menu, quality, transparent] = [part("export-menu"), control("quality"), control("transparent")];
const formats = [...part("formats").querySelectorAll("button")];
let isStarting = false;
/** @type {Set<string>} The jobs that were seen to run, and whose end is still to be told. */
const watched = new Set();

const isOpen = () => menu.matches(":popover-open");

/** An open menu would cover a message, so it says it itself. @param {string} title @param {unknown} error */
function complain(title, error) {
  if (!isOpen()) return tell("export", { title, text: reasonOf(error) });
  fill(part("export-error"), make("strong", "", title), make("p", "", reasonOf(error)));
  part("export-error").scrollIntoView({ block: "nearest" });
}

function forgetComplaints() {
  dismiss("export");
  fill(part("export-error"));
}

/** @param {string} id A job's. */
function download(id) {
  menu.showPopover();
  part(`download-${id}`)?.click();
}

/** @param {ExportJob} job One that has just ended. */
function announce({ id, state, error, downloadUrl }) {
  if (isOpen()) return part(`job-${id}`).scrollIntoView({ block: "nearest" });
  if (state === "failed") complain(say("The export failed"), error);
  if (downloadUrl) tell("export", { title: say("The export is ready"), action: [say("Download"), () => download(id)] });
}

/** @param {string} format */
async function start(format) {
  if (isStarting) return;
  isStarting = true;
  forgetComplaints();
  drawChoices();
  const alpha = HAS_ALPHA.includes(format) && { transparent: transparent.checked };
  const sharper = control("scale").checked && { scale: 2 };
  await startExport({ format, entry: ENTRY, size: SIZE, quality: quality.value, ...alpha, ...sharper }).catch((error) =>
    complain(say("The export did not start"), error),
  );
  isStarting = false;
  drawChoices();
}

/** @param {ExportJob} job @returns {HTMLElement | undefined} */
function actionFor(job) {
  const { id, error, downloadUrl, folder } = job;
  if (folder) return button(say("Copy folder path"), () => copy(folder), "small");
  if (downloadUrl) return downloadLink(job);
  // The server's own words are what an agent needs.
  if (error) return button(say("Copy details"), () => copy(withoutKeys(`${error.code}: ${error.message}`)), "small");
  if (!isRunning(job)) return undefined;
  const cancel = () => cancelExport(id).catch((error) => complain(say("The export was not cancelled"), error));
  return Object.assign(button(say("Cancel"), once(cancel), "small"), { id: `cancel-${id}` });
}

/** @param {ExportJob} job @returns {HTMLElement} Without what changes as it runs. */
function row(job) {
  const { id, state, copyError } = job;
  return make(
    "li",
    { id: `job-${id}`, className: `job ${state}` },
    make("div", "", make("strong", "", sayKind(job)), make("p", state === "failed" ? "bad" : "dim")),
    actionFor(job),
    make("div", "holds", ...sayContents(job).map((text) => make("span", { className: "chip", title: text }, text))),
    copyError && make("p", "bad", say("No copy was put in the folder. {reason}", { reason: reasonOf(copyError) })),
    isRunning(job) && make("progress", { ariaLabel: say("Export") }),
  );
}

function drawChoices() {
  const isBlocked = isStarting || Boolean(state.failure) || state.link !== "online";
  for (const one of formats) one.disabled = isBlocked || (transparent.checked && !HAS_ALPHA.includes(one.value));
}

function drawJobs() {
  showList(part("jobs"), state.exports, row, (job) => [job.id, job.state, job.downloadUrl, job.expected]);
  part("older-exports").hidden = !hasOlderVideos();
  for (const job of state.exports) {
    const element = part(`job-${job.id}`);
    element.querySelector("p")?.replaceChildren(sayState(job));
    element.querySelector("progress")?.setAttribute("value", String(job.progress));
    if (isRunning(job)) watched.add(job.id);
    else if (watched.delete(job.id)) announce(job);
  }
  const asked = state.exports.length > 0 && takeAskedDownload();
  if (asked) download(asked);
}

function drawButtons() {
  const job = runningExport();
  for (const opener of [part("export"), part("export-below")]) {
    opener.classList.toggle("busy", job !== undefined);
    opener.style.setProperty("--done", job ? sayPercent(job) : null);
    opener.querySelector("span")?.replaceChildren(job ? sayPercent(job) : say("Export"));
  }
}

function readQuality() {
  const chosen = setting("quality");
  if ([...quality.querySelectorAll("option")].some(({ value }) => value === chosen)) quality.value = chosen;
}

for (const one of formats) one.onclick = once(() => start(one.value));
readQuality();
quality.addEventListener("change", () => setting("quality", quality.value));
transparent.addEventListener("change", drawChoices);
part("older-exports").addEventListener("click", showOlderVideos);
menu.addEventListener("beforetoggle", forgetComplaints);
watch(["failure", "link"], drawChoices);
watch(["exports", "lang"], () => (drawJobs(), drawButtons()));
