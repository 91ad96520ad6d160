// The Variables tab. A field is built once and then only given values, so a reload never disturbs typing.
import { emptyState, make, part, showList } from "../dom.js";
import { isSame } from "./edits.js";
import { fieldFor } from "./fields.js";
import { ENTRY, state, watch } from "../state.js";
import { draftOf, drafts, dropDraft, saveDraft, setDraft, valueOf } from "./variables.js";
import { say } from "../words.js";

const list = part("variables");
/** @type {WeakMap<Element, () => void>} */
const refreshers = new WeakMap();

/** @param {Variable} variable @returns {HTMLElement} */
function row(variable) {
  const address = { file: ENTRY, id: variable.id };
  const [id, label] = [`variable-${variable.id}`, String(variable.label ?? variable.id)];
  const field = fieldFor({ ...variable, label }, id, {
    type: (value) => (setDraft(address, value), refresh()),
    commit: () => saveDraft(address),
    drop() {
      dropDraft(address);
      refresh();
      part(id).blur();
    },
  });
  const element = make(
    "div",
    `variable ${variable.type === "boolean" ? "switch" : ""}`,
    make("label", { htmlFor: id, title: String(variable.description ?? variable.id) }, label),
    make("span", "unsaved", say("Not saved")),
    make("div", "controls", ...field.controls),
  );
  function refresh() {
    const draft = draftOf(address);
    field.show(draft ? draft.value : valueOf(address));
    element.classList.toggle("dirty", draft !== null && !isSame(draft.value, valueOf(address)));
    element.classList.toggle("linked", Object.hasOwn(state.selection?.variables ?? {}, variable.id));
  }
  refreshers.set(element, refresh);
  return element;
}

function draw() {
  const variables = (state.player?.film.variables ?? []).filter((one) => typeof one?.id === "string");
  const groups = [...Map.groupBy(variables, ({ group }) => String(group ?? ""))];
  groups.sort(([a], [b]) => Number(Boolean(a)) - Number(Boolean(b)));
  /** @type {(string | Variable | null)[]} */
  const items =
    variables.length > 0 ? groups.flatMap(([name, members]) => [...(name ? [name] : []), ...members]) : [null];
  const help = say("Ask the agent to turn a text, colour or number into a variable. You can then change it here.");
  /** @param {string | Variable | null} item */
  const build = (item) =>
    typeof item === "string"
      ? make("h3", "", item)
      : item
        ? row(item)
        : emptyState("sliders", say("No variables"), help);
  showList(list, items, build, (item) => (item && typeof item === "object" ? { ...item, default: null } : item));
  for (const child of list.children) refreshers.get(child)?.();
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
