// Saving a variable's default, from its field or from the frame.
import { announce, declared, draftOf, followed, keepDraft, topicOf, variablesOf } from "./drafts.js";
import { isSame, save, shownVersion, tellConflict, tellUnsaved } from "./edits.js";
import { dismiss } from "../messages.js";
import { ENTRY, state, update } from "../state.js";
import { fits, sayRule, tidied } from "./values.js";
import { say } from "../words.js";

/** @typedef {import("./drafts.js").Address} Address */

/** @type {Map<string, { value: unknown, versionNumber: number }>} By topic. The number is Infinity until it is saved. */
const sent = new Map();

/** @param {Address} address @returns {unknown} With this page's own edits, even those that do not show yet. */
export function valueOf(address) {
  const own = sent.get(topicOf(followed(address)));
  const isUnshown = own && own.versionNumber > (shownVersion()?.versionNumber ?? 0);
  return isUnshown ? own.value : declared(followed(address))?.default;
}

/** @param {Address} address */
const isSending = (address) => sent.get(topicOf(followed(address)))?.versionNumber === Infinity;

/** @param {Address} address */
export function dropDraft(address) {
  keepDraft(address, null);
  dismiss(topicOf(followed(address)));
  announce();
}

/** @param {Address} address @param {unknown} value @param {Variable[]} [known] Its page's variables when its field opened. */
export function setDraft(address, value, known = []) {
  const draft = draftOf(address);
  if (isSame(value, valueOf(address)) && !isSending(address)) return keepDraft(address, null);
  const siblings = declared(followed(address)) ? variablesOf(address.file) : (draft?.siblings ?? known);
  keepDraft(address, { value, before: draft ? draft.before : valueOf(address), entry: ENTRY, siblings });
}

/** Saves a value over whatever the variable has now. @param {Address} address @param {unknown} value */
export function insist(address, value) {
  keepDraft(address, null);
  setDraft(address, value);
  return saveDraft(address);
}

/** @returns {boolean} Whether the person can see what a variable's field says. */
const isPanelShown = () => state.isPanelOpen && state.tab === "variables";

/** The draft stays unless it is saved. @param {Address} typedAt */
export async function saveDraft(typedAt) {
  const address = followed(typedAt);
  const [draft, variable, topic] = [draftOf(address), declared(address), topicOf(address)];
  if (!draft) return;
  // The tab shows what was typed for a variable that has gone.
  if (!variable) return (update({ tab: "variables", isPanelOpen: true }), announce());
  const [value, label] = [tidied(variable, draft.value), String(variable.label ?? address.id)];
  if (!fits(variable, value)) {
    keepDraft(address, { ...draft, isRefused: true });
    if (!isPanelShown()) tellUnsaved({ topic, label }, sayRule(variable));
    return announce();
  }
  let isRefused = false;
  /** @type {import("./edits.js").Edit} */
  const edit = {
    ...{ topic, label, base: shownVersion(), route: "edit" },
    body: { file: address.file, change: { variable: address.id, value } },
    summary: say("Set {label} to {value}", { label, value: JSON.stringify(value) }),
    again: () => insist(address, draftOf(address)?.value ?? value),
    explain({ details: { declaration } }) {
      isRefused = Boolean(declaration);
      return declaration && sayRule(declaration);
    },
  };
  if (isSame(value, valueOf(address))) return isSending(address) ? undefined : dropDraft(address);
  if (!isSame(draft.before, valueOf(address))) return tellConflict(edit);

  const [earlier, own] = [sent.get(topic), { value, versionNumber: Infinity }];
  sent.set(topic, own);
  keepDraft(address, { ...draft, value, before: value });
  const answer = await save(edit);
  own.versionNumber = answer?.version.versionNumber ?? 0;
  if (!answer && earlier && sent.get(topic) === own) sent.set(topic, earlier);
  const latest = draftOf(address);
  if (!answer) keepDraft(address, latest && { ...latest, before: draft.before, isRefused });
  else if (isSame(latest?.value, value)) keepDraft(address, null);
  announce();
}
