// Where the person was when the server restarted. The new server's page is another document, in the same tab.
import { part } from "./dom.js";
import { select } from "./picking.js";
import { goTo } from "./playhead.js";
import { ENTRY, state, update, watch } from "./state.js";

const KEY = "motionbox/place";

/** @param {unknown} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
const hasCaret = (element) =>
  (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && element.selectionStart !== null;

export function keepPlace() {
  const { film, frame, selection, tab, isPanelOpen, activeComment, loops, isMuted } = state;
  const field = document.activeElement;
  const place = {
    ...{ projectId: film?.project?.projectId, entry: ENTRY, frame, selection },
    fields: { tab, isPanelOpen, activeComment, loops, isMuted },
    focus: { id: field?.id, caret: hasCaret(field) && [field.selectionStart, field.selectionEnd] },
  };
  try {
    sessionStorage.setItem(KEY, JSON.stringify(place));
  } catch {
    // Without storage the page opens at its start.
  }
}

/** @returns {any} */
function takePlace() {
  try {
    const place = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
    sessionStorage.removeItem(KEY);
    return place;
  } catch {
    return null;
  }
}

/**
 * Its control may be drawn later, so it is waited for until the person acts.
 * @param {{ id: string, caret: [number, number] | false }} focus
 */
function restoreFocus({ id, caret }) {
  const observer = new MutationObserver(attempt);
  function attempt() {
    const field = part(id);
    field?.focus();
    if (!field || document.activeElement !== field) return;
    observer.disconnect();
    if (caret && hasCaret(field)) field.setSelectionRange(...caret);
  }
  observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "class"] });
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => observer.disconnect(), { once: true });
  attempt();
}

let isResumed = false;
watch(["player"], () => {
  if (isResumed || !state.player) return;
  isResumed = true;
  const place = takePlace();
  if (!place || place.projectId !== state.film?.project?.projectId || place.entry !== ENTRY) return;
  update(place.fields);
  // After a draft comment has gone to its own frame.
  queueMicrotask(() => goTo(place.frame));
  if (place.selection) select(place.selection);
  if (place.focus.id) restoreFocus(place.focus);
});
