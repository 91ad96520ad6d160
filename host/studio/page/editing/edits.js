// The person's edits. Each quotes the version that they saw, so it can never overwrite what they did not see.
import { Refusal, ask } from "../api.js";
import { dismiss, reasonOf, tell } from "../messages.js";
import { noteHead, state, update } from "../state.js";
import { say } from "../words.js";

/**
 * @typedef {object} Edit
 * @property {string} topic What it changes. Edits of one thing share it.
 * @property {string} label That thing's name for the person.
 * @property {string} summary
 * @property {Head | null} base The version that the person was looking at.
 * @property {string} [route]
 * @property {object} body What the route needs besides the version and the summary.
 * @property {() => unknown} again Makes the same edit to the film that shows by then.
 * @property {(error: Refusal) => string | undefined} [explain] Words a refusal that trying again would not mend.
 */

const SAVED_MS = 2500;

/**
 * For a version, the one that this page's own edit made of it. If that one also has someone else's change, which the
 * person has not seen, it only serves further edits of the same topic.
 * @type {Map<string, Head>}
 */
const successors = new Map();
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

/** Posts a change to a version. @param {string} route @param {Head} version @param {object} body @returns {Promise<any>} */
export const post = (route, { versionId, revision }, body) =>
  ask(route, { requestId: crypto.randomUUID(), versionId, revision, ...body });

/** @param {Pick<Edit, "topic" | "label"> & Partial<Edit>} edit @param {string} text */
export function tellUnsaved({ topic, label, again }, text) {
  tell(topic, { title: say("“{label}” was not saved", { label }), text, action: again && [say("Apply again"), again] });
}

/** @param {Edit} edit */
export const tellConflict = (edit) =>
  tellUnsaved(edit, say("Someone else changed the same thing first. Their change stands, and yours is kept here."));

/** @param {Edit} edit @returns {Promise<any>} The server's answer, or null once the person has been told why not. */
export const save = (edit) =>
  inTurn(async () => {
    const { topic, label, route = "edit", body } = edit;
    let { base } = edit;
    if (!base || state.failure) {
      tellUnsaved(edit, say("Nothing is saved while the film fails to load. Your change is kept here."));
      return null;
    }
    for (let next; (next = successors.get(`${base.versionId} ${topic}`) ?? successors.get(base.versionId));)
      base = next;
    try {
      const answer = await post(route, base, { summary: edit.summary.slice(0, 300).toWellFormed(), ...body });
      const isNext = answer.version.versionNumber === base.versionNumber + 1;
      if (answer.changed) successors.set(isNext ? base.versionId : `${base.versionId} ${topic}`, answer.version);
      noteSaved(answer.version);
      dismiss(topic);
      return answer;
    } catch (error) {
      const explained = error instanceof Refusal && edit.explain?.(error);
      if (explained) tellUnsaved({ topic, label }, explained);
      else if (error instanceof Refusal && error.code === "VERSION_CONFLICT") tellConflict(edit);
      else tellUnsaved(edit, reasonOf(error));
      return null;
    }
  });
