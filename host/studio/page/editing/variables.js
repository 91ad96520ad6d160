// Saving a variable's default, from its field or from the frame.
import { isSame, save, shownVersion, tellConflict, unshownEdit } from "./edits.js";
import { keep, kept } from "../kept.js";
import { ENTRY, state } from "../state.js";

/** @typedef {{ file: string, id: string }} Address The page that declares a variable, and its id. */
/** @typedef {Address & { value: unknown, before: unknown }} Draft A value that is typed and not saved. */

/** Says `change` when a draft has been saved. */
export const drafts = new EventTarget();

/** @param {Address} address @returns {string} */
const topicOf = ({ file, id }) => `variable/${file}/${id}`;

/** @param {Address} address @returns {Variable | undefined} */
const declared = ({ file, id }) =>
  file === ENTRY ? state.player?.film.variables.find((one) => one.id === id) : undefined;

/** @param {Address} address @returns {unknown} Its value in the film that shows. */
function shownValue(address) {
  const { file, id } = address;
  return (
    declared(address) ?? { default: state.outline.values.find((one) => one.file === file && one.id === id)?.value }
  ).default;
}

/** @type {Map<string, { after: unknown }>} By topic, the newest value that is on its way to the server. */
const sending = new Map();

/** @param {Address} address @returns {unknown} With this page's own edits, even those that do not show yet. */
export function valueOf(address) {
  const own = sending.get(topicOf(address)) ?? unshownEdit(topicOf(address));
  return own ? own.after : shownValue(address);
}

/** @param {Address} address @returns {Draft | null} */
export const draftOf = (address) => kept(`draft/${topicOf(address)}`);

/** @param {Address} address */
export const dropDraft = (address) => keep(`draft/${topicOf(address)}`, null);

/** @param {Address} address @param {unknown} value */
export function setDraft(address, value) {
  const before = draftOf(address)?.before ?? valueOf(address);
  if (isSame(value, valueOf(address)) && !sending.has(topicOf(address))) return dropDraft(address);
  keep(`draft/${topicOf(address)}`, { file: address.file, id: address.id, value, before });
}

/** @param {Address} address @param {unknown} value */
function applyAgain(address, value) {
  dropDraft(address);
  setDraft(address, value);
  return saveDraft(address);
}

/** The draft stays unless it is saved. @param {Address} address */
export async function saveDraft(address) {
  const draft = draftOf(address);
  if (!draft) return;
  const { file, id, value, before } = draft;
  const [topic, label] = [topicOf(address), String(declared(address)?.label ?? id)];
  const edit = {
    ...{ topic, label, file, before, after: value, base: shownVersion(), change: { variable: id, value } },
    summary: `Set ${label} to ${JSON.stringify(value)}`,
    read: () => shownValue(address),
    again: () => applyAgain(address, draftOf(address)?.value ?? value),
  };
  if (sending.has(topic) && isSame(value, valueOf(address))) return;
  if (!isSame(value, valueOf(address))) {
    if (!isSame(before, valueOf(address))) return tellConflict(edit, [file]);
    sending.set(topic, edit);
    keep(`draft/${topic}`, { ...draft, before: value });
    const isSaved = await save(edit);
    if (sending.get(topic) === edit) sending.delete(topic);
    const latest = draftOf(address);
    if (!isSaved) return latest && keep(`draft/${topic}`, { ...latest, before });
    if (!isSame(latest?.value, value)) return;
  }
  dropDraft(address);
  drafts.dispatchEvent(new Event("change"));
}
