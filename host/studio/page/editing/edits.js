// The person's edits. Each quotes the version that they saw, so it can never overwrite what they did not see.
import { Refusal, ask } from "../api.js";
import { dismiss, reasonOf, tell } from "../messages.js";
import { noteHead, state, update, watch } from "../state.js";
import { say } from "../words.js";

/**
 * @typedef {object} Edit
 * @property {string} topic What it changes. Edits of one thing share it.
 * @property {string} label That thing's name for the person.
 * @property {string} summary
 * @property {string} file
 * @property {object} change
 * @property {Head | null} base The version that the person was looking at.
 * @property {() => unknown} read The thing's value in the film that shows.
 * @property {unknown} before Its value when they began.
 * @property {unknown} after
 * @property {() => unknown} again Makes the same edit to the film that shows by then.
 */

const SAVED_MS = 2500;

/** @type {Map<string, Head>} For a version, the one that this page's own edit made of it. */
const successors = new Map();
/** @type {Map<string, Edit & { versionNumber: number }>} By topic, the edits that nobody has changed since. */
const standing = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {unknown} a @param {unknown} b @returns {boolean} */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @returns {Head | null} The version that the film that shows was loaded from. */
export const shownVersion = () => state.player?.film.project ?? null;

/** Runs the page's writes one after another. @template T @param {() => Promise<T>} work @returns {Promise<T>} */
export function inTurn(work) {
  update({ saving: state.saving + 1 });
  const result = queue.then(work).finally(() => update({ saving: state.saving - 1 }));
  queue = result.catch(() => {});
  return result;
}

/** @param {Head} version */
export function noteSaved(version) {
  noteHead(version);
  update({ saved: version.versionNumber });
  setTimeout(() => state.saved === version.versionNumber && update({ saved: null }), SAVED_MS);
}

/** After the person has gone back themselves, an old value is no surprise. */
export const forgetEdits = () => standing.clear();

/** @param {string} topic @returns {{ after: unknown } | undefined} An edit that is saved and does not show yet. */
export function unshownEdit(topic) {
  const edit = standing.get(topic);
  return edit && edit.versionNumber > (shownVersion()?.versionNumber ?? 0) ? edit : undefined;
}

/** @param {Edit} edit @param {string} text @param {string[]} [paths] */
function tellUnsaved({ topic, label, again }, text, paths) {
  tell(topic, { title: say("“{label}” was not saved", { label }), text, paths, action: [say("Apply again"), again] });
}

/** @param {Edit} edit @param {string[]} [paths] */
export const tellConflict = (edit, paths) =>
  tellUnsaved(edit, say("Someone else changed the film first. Their change stands, and yours is kept here."), paths);

/** @param {Edit} edit @param {Head} base @returns {Promise<any>} */
async function send(edit, { versionId, revision }) {
  const { summary, file, change } = edit;
  const fields = { summary: summary.slice(0, 300).toWellFormed(), file, change };
  /** @param {object} pair */
  const post = (pair) => ask("edit", { requestId: crypto.randomUUID(), ...pair, ...fields });
  try {
    return await post({ versionId, revision });
  } catch (error) {
    // A version that changed no file, as one of new requirements, does not reload the film and hides nothing.
    const details = error instanceof Refusal && error.code === "VERSION_CONFLICT" ? error.details : null;
    if (details?.changedPaths?.length !== 0) throw error;
    return post({ versionId: details.currentVersionId, revision: details.currentRevision });
  }
}

/** @param {Edit} edit @returns {Promise<boolean>} Whether it was saved. If not, the person has been told. */
export const save = (edit) =>
  inTurn(async () => {
    let { base } = edit;
    if (!base || state.failure) {
      tellUnsaved(edit, say("Nothing is saved while the film fails to load. Your change is kept here."));
      return false;
    }
    for (let next; (next = successors.get(base.versionId));) base = next;
    try {
      const { version, changed } = await send(edit, base);
      if (version.versionId !== base.versionId) successors.set(base.versionId, version);
      if (changed) standing.set(edit.topic, { ...edit, versionNumber: version.versionNumber });
      noteSaved(version);
      dismiss(edit.topic);
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.code === "VERSION_CONFLICT") tellConflict(edit, error.details.changedPaths);
      else tellUnsaved(edit, reasonOf(error));
      return false;
    }
  });

// An agent that writes a whole file from an old copy undoes the person's edit without any conflict.
watch(["player"], () => {
  for (const [topic, { versionNumber, read, before, after, label, again }] of standing) {
    if ((shownVersion()?.versionNumber ?? 0) <= versionNumber || isSame(read(), after)) continue;
    standing.delete(topic);
    if (!isSame(read(), before)) continue;
    tell(topic, {
      title: say("Your change to “{label}” was undone", { label }),
      text: say("A later edit put the earlier value back."),
      action: [say("Apply again"), again],
    });
  }
});
