// The film's length: a handle at its end, and a field.
import { control, part } from "../dom.js";
import { state, watch } from "../state.js";
import { say } from "../words.js";
import { drag } from "./drag.js";
import { drawn, laidOut } from "./layout.js";
import { isOn } from "./modes.js";
import { retime } from "./saving.js";

const [handle, field] = [part("film-end"), control("film-length")];
let isTyped = false;

/** @returns {Subject | null} */
function film() {
  const { root, length } = laidOut();
  const fixed = { name: say("Film length"), start: 0, origin: 0, inPoint: null, rate: 1, clip: null, find: film };
  return root ? { ...fixed, path: root.file, id: `@${root.index}`, end: length } : null;
}

function drawField() {
  if (!isTyped) field.value = state.player ? String(Number(drawn.length.toFixed(3))) : "";
}

handle.addEventListener("pointerdown", (event) => {
  const subject = film();
  if (subject) drag(handle, subject, "back", event);
});
field.addEventListener("input", () => (isTyped = true));
field.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") isTyped = false;
  if (key === "Enter") field.blur();
});
field.addEventListener("blur", () => {
  const subject = isTyped && field.reportValidity() ? film() : null;
  const span = { start: 0, end: field.valueAsNumber };
  isTyped = false;
  if (subject) retime({ subject, grip: "back", span, ripples: isOn("ripple") });
  else drawField();
});
part("tracks").addEventListener("laid-out", drawField);
watch(["outline"], () => (handle.hidden = field.disabled = !state.outline.root));
