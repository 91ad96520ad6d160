// Errors in the person's words. The server's messages are for agents, so only a name or a limit is taken from them.
import { say, sayBytes } from "./words.js";

/** @typedef {{ code: string, message?: string } & Record<string, any>} Failure An error as the server gives it. */

const MAX_NAMES = 3;
const MAX_CAUSE_CHARACTERS = 200;

/** @type {Record<string, () => string>} By the codes of `shared/model`, and the page's own `OFFLINE`. */
const REASONS = {
  BROWSER_UNAVAILABLE: () =>
    say("Chromium, which draws the video, is missing or did not start. Run “motionbox doctor” to see why."),
  CANCELLED: () => say("It was cancelled."),
  CAPABILITY_DENIED: () => say("That cannot be done from this page."),
  CATALOG_UNAVAILABLE: () =>
    say("The online templates cannot be reached. Check your connection, or choose a built-in one."),
  CLUSTER_FAILED: () => say("The cluster could not finish the export. Try again, or ask whoever runs it."),
  COMMENT_ID_CONFLICT: () => say("It was mistaken for another comment. Send it again."),
  COMMENT_NOT_FOUND: () => say("That comment is no longer there."),
  DISK_FULL: () => say("The disk is full. Free some space, then try again."),
  ENCODER_FAILED: () => say("FFmpeg could not write the video. Try again, or choose another format."),
  EXPORT_BUSY: () => say("Too many exports are waiting. Try again when some have ended."),
  FFMPEG_UNAVAILABLE: () => say("FFmpeg is missing, or cannot handle this format. Run “motionbox doctor” to see why."),
  FILE_NOT_FOUND: () => say("A file is missing. It may have been moved or deleted."),
  FILE_NOT_UTF8: () => say("A file is not saved as UTF-8 text, so it cannot be changed here."),
  FILM_EXISTS: () => say("That folder already holds a film."),
  HTTP_FAILED: () => say("A download failed. Check your connection, then try again."),
  INVALID_ARGUMENT: () => say("That value cannot be used here."),
  IO_FAILED: () =>
    say("A file could not be read or written. Check that the folder is there and that you may change it."),
  ITEM_ID_CONFLICT: () => say("It was mistaken for another file. Add it again."),
  JOB_NOT_FOUND: () => say("That export is no longer there."),
  LIMIT_EXCEEDED: () => say("It is too large."),
  MCP_TOOL_NOT_EXPOSED: () => say("That cannot be done from this page."),
  MEDIA_UNREADABLE: () => say("A picture, video or sound is missing or cannot be played."),
  NARRATION_PENDING: () => say("The narration is still being spoken. Try again in a moment."),
  NO_RENDER: () => say("The film has not been exported yet."),
  NODE_MISMATCH: () => say("A machine of the cluster has another browser, FFmpeg or fonts. Ask whoever runs it."),
  NOT_FOUND: () => say("It is no longer there. Ask your agent for a new link if the page stays like this."),
  OFFLINE: () => say("The server cannot be reached."),
  OM_FAILED: () => say("A program that this needs has failed. Try again."),
  PATH_NOT_ALLOWED: () => say("A file of that name cannot be used there. Give it another name."),
  PROGRAM_UNAVAILABLE: () => say("A program that this needs is missing. Run “motionbox doctor” to see which."),
  PROJECT_BUSY: () => say("Something else is working on this project. Try again in a moment."),
  PROJECT_NOT_BOUND: () => say("No project is open."),
  PROJECT_NOT_FOUND: () => say("The project is gone."),
  PROJECT_VALIDATION_FAILED: () => say("The film has errors. Ask your agent to fix them."),
  RECOVERY_CONFLICT: () =>
    say("Another program changed files during a save. Restore a version in History to go on; nothing is lost."),
  RENDER_FAILED: () => say("The film failed while it was being drawn. Ask your agent to fix it."),
  RENDER_STALLED: () =>
    say("The film stopped responding, perhaps in a script that never ends. Ask your agent to fix it."),
  REQUEST_ID_CONFLICT: () => say("It was mistaken for an earlier request. Try again."),
  REQUEST_STATE_UNKNOWN: () => say("It was interrupted. See in History whether it was saved."),
  SESSION_NOT_FOUND: () => say("That group of projects is no longer there."),
  STORE_DAMAGED: () => say("A record of this project is damaged. Ask your agent to look at it."),
  TEMPLATE_HASH_MISMATCH: () => say("The template did not arrive intact, so it was not used."),
  TEMPLATE_NOT_FOUND: () => say("That template is no longer there."),
  TOOL_FAILED: () => say("Something went wrong inside motionbox. Try again."),
  UNSUPPORTED_MEDIA: () => say("The file is damaged, or of a kind that a film cannot use."),
  VERIFICATION_FAILED: () =>
    say("The video did not match the film, so it was not kept. Try again, or ask your agent to look at it."),
  VERSION_CONFLICT: () => say("The film has just changed. Look at it, then try again."),
  VERSION_NOT_FOUND: () => say("That version is no longer there."),
  VERSION_NOT_RESTORABLE: () => say("Some files of that version are missing or damaged."),
  WORKER_LOST: () => say("The export was stopped before it finished. Export again."),
  WORKER_STALLED: () => say("The export stopped responding. Export again."),
};

/** The places where a message names one of the film's files. */
const NAMED_FILE = [
  /\b(?:film plays|film loads|has no file|decoding the sound of|decoding|reading|measuring|converting) (.+?\.\w{2,5})(?=[,:]|\.? |$)/,
  /^(\S+\.[a-z]\w{1,4})[: ]/im,
];

/** A key gives access to the film, and messages are copied and shown to others. @param {string} text @returns {string} */
export const withoutKeys = (text) =>
  text.replace(/(?:https?:\/\/[\w.]+:\d+)?\/(?:preview\/|download\/)?[\da-f]{32}(?![\da-z])\/?/g, "");

/** @param {Failure} failure @returns {string | undefined} The limit, the files, or the film's own error. */
function detailOf({ code, message = "", path, paths, unavailableFiles }) {
  const [, count, unit] = /at most (\d+) (bytes|characters)/.exec(message) ?? [];
  if (unit === "bytes") return say("at most {size}", { size: sayBytes(Number(count)) });
  if (unit) return say("at most {count} characters", { count });
  const thrown = code === "RENDER_FAILED" && /^the page failed while .*?: (.+)/.exec(message)?.[1];
  if (thrown) return thrown.replaceAll("https://film.invalid/", "").slice(0, MAX_CAUSE_CHARACTERS);
  // Which file met a full disk is of no use.
  if (code === "DISK_FULL") return undefined;
  const named = path ?? NAMED_FILE.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
  /** @type {string[]} */
  const all = unavailableFiles ?? paths ?? (named ? [named] : []);
  const names = all.map((name) => (name.startsWith("/") ? name.split("/").at(-1) : name));
  return names.slice(0, MAX_NAMES).join(", ") + (names.length > MAX_NAMES ? ", …" : "");
}

/**
 * @param {unknown} error A `Refusal`, the `error` of a job or an item, or an `Error` that the page has worded itself.
 * @returns {string}
 */
export function reasonOf(error) {
  if (error instanceof Error && error.constructor === Error) return withoutKeys(error.message);
  /** @type {Failure} */
  const failure = Object(error).details ?? Object(error);
  if (!Object.hasOwn(REASONS, failure.code)) return say("Something went wrong. Try again.");
  const [reason, detail] = [REASONS[failure.code](), detailOf(failure)];
  return detail ? say("{reason} ({detail})", { reason, detail: withoutKeys(detail) }) : reason;
}
