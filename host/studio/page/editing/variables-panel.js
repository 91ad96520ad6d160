// The Variables tab. A field is built once and then only given values, so a reload never disturbs typing.
import { button, emptyState, fill, make, part, showList } from "../dom.js";
import { declared, draftOf, drafts, followed, orphans, variablesOf } from "./drafts.js";
import { isSame } from "./edits.js";
import { fieldFor } from "./fields.js";
import { copy } from "../messages.js";
import { ENTRY, state, watch } from "../state.js";
import { sayRule, textOf } from "./values.js";
import { dropDraft, insist, saveDraft, setDraft, valueOf } from "./variables.js";
import { say } from "../words.js";

/** @typedef {import("./drafts.js").Address} Address */
/** @typedef {Variable & Address} Row */

const list = part("variables");
/** @type {WeakMap<Element, { address: Address, refresh: () => void }>} */
const rows = new WeakMap();

/** @param {Address} address @returns {string} The id of its main control. */
const idOf = ({ file, id }) => (file === ENTRY ? `variable-${id}` : `variable-${file}-${id}`);

/** @param {Row} variable @returns {[string, ...[string, () => unknown][]] | []} Why its draft is not saved, and what can be done. */
function noteOn(variable) {
  const draft = draftOf(variable);
  const [typed, drop] = [() => draftOf(variable)?.value, () => dropDraft(variable)];
  if (!draft) return [];
  if (!declared(variable)) {
    const text = say("The agent removed this variable. What you typed is kept here.");
    return [text, [say("Copy"), () => copy(textOf(typed()))], [say("Discard"), drop]];
  }
  if (draft.isRefused) return [sayRule(variable)];
  if ([draft.before, draft.value].some((value) => isSame(value, valueOf(variable)))) return [];
  const text = say("The agent changed this to “{value}” meanwhile.", { value: textOf(valueOf(variable)) });
  return [text, [say("Keep mine"), () => insist(variable, typed())], [say("Keep the agent’s"), drop]];
}

/** @param {Row} variable @returns {HTMLElement} */
function row(variable) {
  const [id, label] = [idOf(variable), String(variable.label ?? variable.id)];
  const field = fieldFor({ ...variable, label }, id, {
    type: (value) => (setDraft(variable, value), refresh()),
    commit: () => saveDraft(variable),
    drop: () => (dropDraft(variable), part(id)?.blur()),
  });
  const note = make("div", { id: `${id}-note`, className: "field-note", role: "status" });
  const element = make(
    "div",
    `variable ${variable.type === "boolean" ? "switch" : ""}`,
    make("label", { htmlFor: id, title: String(variable.description ?? variable.id) }, label),
    make("span", "unsaved", say("Not saved")),
    make("div", "controls", ...field.controls),
    note,
    field.drawer,
  );
  const main = field.controls.find((one) => one.id === id);
  main?.setAttribute("aria-describedby", note.id);
  function refresh() {
    const [draft, [text = "", ...actions]] = [draftOf(variable), noteOn(variable)];
    field.show(draft ? draft.value : valueOf(variable));
    element.classList.toggle("dirty", draft !== null && !isSame(draft.value, valueOf(variable)));
    element.classList.toggle("linked", Object.hasOwn(state.selection?.variables ?? {}, variable.id));
    if (main) main.ariaInvalid = String(Boolean(draft?.isRefused));
    note.classList.toggle("bad", Boolean(draft?.isRefused));
    if ((note.firstChild?.textContent ?? "") === text) return;
    fill(note, text && make("p", "", text), ...actions.map(([name, act]) => button(name, act, "small")));
  }
  rows.set(element, { address: variable, refresh });
  return element;
}

/** Keeps the caret in a variable's field, even if that is built again under another name. @param {() => void} redraw */
function keepingCaret(redraw) {
  const field = /** @type {HTMLInputElement} */ (document.activeElement);
  const [{ selectionStart, selectionEnd }, own] = [field, rows.get(field.closest(".variable") ?? list)];
  redraw();
  const heir = own && !field.isConnected && /** @type {HTMLInputElement} */ (part(idOf(followed(own.address))));
  if (!heir) return;
  heir.focus({ preventScroll: true });
  if (typeof selectionStart === "number" && heir.selectionStart !== null)
    heir.setSelectionRange?.(selectionStart, selectionEnd);
}

function draw() {
  const variables = variablesOf(ENTRY).map((one) => ({ ...one, file: ENTRY }));
  const groups = [...Map.groupBy(variables, ({ group }) => String(group ?? ""))];
  groups.sort(([a], [b]) => Number(Boolean(a)) - Number(Boolean(b)));
  const gone = state.player ? orphans() : [];
  /** @type {(string | Row | null)[]} */
  const items = [
    ...gone.map(({ file, id, siblings }) => ({ ...siblings.find((one) => one.id === id), id, file })),
    ...groups.flatMap(([name, members]) => [...(name ? [name] : []), ...members]),
  ];
  const help = say("Ask the agent to turn a text, colour or number into a variable. You can then change it here.");
  /** @param {string | Row | null} item */
  const build = (item) =>
    typeof item === "string"
      ? make("h3", "", item)
      : item
        ? row(item)
        : emptyState("sliders", say("No variables"), help);
  /** @param {string | Row | null} item */
  const dataOf = (item) => (item && typeof item === "object" ? { ...item, default: null } : item);
  keepingCaret(() => {
    showList(list, items.length > 0 ? items : [null], build, dataOf);
    for (const child of list.children) rows.get(child)?.refresh();
  });
}

watch(["player", "lang", "saving"], draw);
drafts.addEventListener("change", draw);

let linked = "";
watch(["selection", "tab"], () => {
  const next = JSON.stringify([state.tab, Object.keys(state.selection?.variables ?? {})]);
  if (linked === next) return;
  linked = next;
  draw();
  list.querySelector(".linked")?.scrollIntoView({ block: "nearest" });
});
