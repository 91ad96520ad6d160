// Values that are typed and not saved. A draft follows its variable when that is renamed, and outlives it.
import { isSame } from "./edits.js";
import { keep, kept, keptUnder } from "../kept.js";
import { ENTRY, state, watch } from "../state.js";

/** @typedef {{ file: string, id: string }} Address The page that declares a variable, and its id. */
/**
 * @typedef {object} Typed
 * @property {unknown} value
 * @property {unknown} before The variable's value when the person began.
 * @property {string} entry The film in which they typed.
 * @property {Variable[]} siblings What its page declared then.
 * @property {boolean} [isRefused] Whether it was entered, and does not fit.
 */
/** @typedef {Address & Typed} Draft */

/** Says `change` when a draft has changed other than by typing. */
export const drafts = new EventTarget();
export const announce = () => drafts.dispatchEvent(new Event("change"));

/** @type {Map<string, Address>} By topic, what a variable is called since it was renamed. */
const renamed = new Map();

/** @param {Address} address @returns {string} */
export const topicOf = ({ file, id }) => `variable/${file}/${id}`;

/** @param {string} file @returns {Variable[]} In the film that shows. Of a sub-composition only values are known. */
export const variablesOf = (file) =>
  file === ENTRY
    ? (state.player?.film.variables ?? [])
    : state.outline.values.filter((one) => one.file === file).map(({ id, value }) => ({ id, default: value }));

/** @param {Address} address @returns {Variable | undefined} */
export const declared = ({ file, id }) => variablesOf(file).findLast((one) => one.id === id);

/** @param {Address} address @returns {Address} Under the name that it has now. */
export function followed(address) {
  const next = declared(address) ? undefined : renamed.get(topicOf(address));
  return next ? followed(next) : { file: address.file, id: address.id };
}

/** @param {Address} address @returns {Draft | null} */
export const draftOf = (address) => kept(`draft/${topicOf(followed(address))}`);

/** @param {Address} address @param {Typed | null} draft Null drops it. */
export const keepDraft = (address, draft) =>
  keep(`draft/${topicOf(followed(address))}`, draft && { ...draft, ...followed(address) });

/** @returns {Draft[]} Those whose variable is gone. */
export const orphans = () => keptUnder("draft/variable/").filter((draft) => draft.entry === ENTRY && !declared(draft));

/**
 * The new variable that is most like one that has gone, if one stands out.
 * @param {string} id @param {Variable[]} before @param {Variable[]} after @returns {Variable | undefined}
 */
function heirOf(id, before, after) {
  /** @param {Variable[]} some @param {Variable[]} others */
  const without = (some, others) => some.filter((one) => !others.some((other) => other.id === one.id));
  /** @param {Variable} old @param {Variable} one */
  const likeness = (old, one) =>
    old.type === one.type
      ? 4 * Number(old.label !== undefined && old.label === one.label) +
        2 * Number(isSame(old.default, one.default)) +
        Number(before.indexOf(old) === after.indexOf(one))
      : 0;
  const [gone, added] = [without(before, after), without(after, before)];
  const old = gone.find((one) => one.id === id);
  const heir = old && added.toSorted((a, b) => likeness(old, b) - likeness(old, a))[0];
  if (!old || !heir) return undefined;
  const rivals = [
    ...added.filter((one) => one !== heir).map((one) => likeness(old, one)),
    ...gone.filter((one) => one !== old).map((one) => likeness(one, heir)),
  ];
  return likeness(old, heir) > Math.max(0, ...rivals) ? heir : undefined;
}

/** @param {Address} address @param {Variable[]} before */
function follow(address, before) {
  const siblings = variablesOf(address.file);
  const heir = heirOf(address.id, before, siblings);
  if (!heir) return;
  const [key, next] = [`draft/${topicOf(address)}`, { file: address.file, id: heir.id }];
  renamed.delete(topicOf(next));
  renamed.set(topicOf(address), next);
  if (!kept(key) || draftOf(next)) return;
  keepDraft(next, { ...kept(key), siblings });
  keep(key, null);
}

/** @type {Map<string, Variable[]>} By file, as last shown. */
let shown = new Map();

watch(["player"], () => {
  if (!state.player) return;
  for (const [file, before] of shown) for (const { id } of before) follow({ file, id }, before);
  // These may have been typed before a reload.
  for (const draft of orphans()) follow(draft, draft.siblings);
  const files = new Set([ENTRY, ...state.outline.values.map(({ file }) => file)]);
  shown = new Map([...files].map((file) => [file, variablesOf(file)]));
});
