// Editing bound text where it stands on the frame.
import { clamp, make, onLeave, part } from "../dom.js";
import { announce, draftOf, variablesOf } from "./drafts.js";
import { wireText } from "./fields.js";
import { mention } from "../messages.js";
import { play } from "../playhead.js";
import { scale } from "../screen.js";
import { dropDraft, saveDraft, setDraft } from "./variables.js";
import { say } from "../words.js";

const MIN_WIDTH = 180;

/** @param {Binding | null} binding */
export function editText(binding) {
  if (!binding) return mention(say("This is not bound to a variable. Press C to ask the agent to change it."));
  if (binding.isOverridden)
    return mention(say("This scene sets its own value. Press C to ask the agent to change it."));
  play(0);
  const [picture, known] = [part("picture"), variablesOf(binding.file)];
  const value = String(draftOf(binding)?.value ?? binding.value);
  const input = make("textarea", { id: "inline-text", rows: 1, value, ariaLabel: binding.id, spellcheck: false });
  const [left, top, width, height] = binding.box.map((length) => length * scale());
  const wide = Math.min(Math.max(width + 24, MIN_WIDTH), picture.clientWidth);
  const shift = binding.textAlign === "center" ? (wide - width) / 2 : 8;
  Object.assign(input.style, {
    left: `${clamp(left - shift, 0, picture.clientWidth - wide)}px`,
    top: `${clamp(top - 4, 0, picture.clientHeight - 32)}px`,
    width: `${wide}px`,
    minHeight: `${Math.min(height + 8, picture.clientHeight / 2)}px`,
    fontSize: `${clamp(binding.fontSize * scale(), 13, 72)}px`,
    fontWeight: binding.fontWeight,
    textAlign: binding.textAlign,
  });
  function read() {
    const isNumber = input.value.trim() !== "" && Number.isFinite(Number(input.value));
    return isNumber && typeof binding?.value === "number" ? Number(input.value) : input.value;
  }
  function close() {
    input.remove();
    announce();
  }
  wireText(input, read, {
    type: (typed) => setDraft(binding, typed, known),
    commit: () => (close(), saveDraft(binding)),
    drop: () => (dropDraft(binding), close()),
  });
  onLeave(input, close);
  picture.append(input);
  input.focus();
  input.select();
}
