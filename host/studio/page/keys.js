// The keyboard. No key does anything here while the person is typing.
import { clear, commands } from "./commands.js";
import { isComposing } from "./dom.js";
import { commentOnSelection } from "./picking.js";
import { goTo, goToTime, now, play, shuttle, step } from "./playhead.js";
import { hasProject, state } from "./state.js";
import { toggle } from "./timeline/modes.js";

const FIELDS = "textarea, select, input:not(#scrub, [type=checkbox], [type=color], [type=range])";

/** Whether the focus was last moved by the pointer. A button that was clicked leaves Space and Enter to the film. */
let isPointing = false;
window.addEventListener("pointerdown", () => (isPointing = true), true);

/** @param {1 | -1} direction */
function goToScene(direction) {
  const starts = [0, ...state.outline.scenes.map(({ start }) => start)].sort((a, b) => (a - b) * direction);
  const frame = 1 / (state.player?.fps ?? 30);
  const next = starts.find((start) => (direction > 0 ? start > now() + 1e-3 : start <= now() - frame + 1e-3));
  if (next !== undefined) goToTime(next);
}

/** @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function commandFor({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  if (altKey) return undefined;
  if (ctrlKey || metaKey) return name === "z" && hasProject() ? commands[shiftKey ? "redo" : "undo"] : undefined;
  const frames = shiftKey ? Math.round(state.player?.fps ?? 1) : 1;
  return {
    " ": commands.play,
    ArrowLeft: () => step(-frames),
    ArrowRight: () => step(frames),
    ArrowUp: () => goToScene(-1),
    ArrowDown: () => goToScene(1),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    j: () => shuttle(-1),
    k: () => play(0),
    l: () => shuttle(1),
    r: commands.loop,
    m: commands.mute,
    b: () => toggle("ripple"),
    n: () => toggle("snap"),
    v: commands["select-tool"],
    c: commands["comment-tool"],
    t: commands["show-clips"],
    p: commands["show-panel"],
    "=": commands["zoom-in"],
    "+": commands["zoom-in"],
    "-": commands["zoom-out"],
    "?": commands["show-keys"],
    Enter: state.tool === "comment" ? commentOnSelection : undefined,
    Escape: clear,
  }[name];
}

window.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Tab") isPointing = false;
  if (!(target instanceof HTMLElement) || event.defaultPrevented || isComposing(event)) return;
  if (document.querySelector(key === "Escape" ? ":modal, :popover-open" : ":modal")) return;
  if (target.matches(FIELDS)) return void (key === "Escape" && target.blur());
  if (document.body.classList.contains("at-home") && key !== "Escape") return;
  const isPressable = target.matches("button, a, summary, [type=checkbox], [type=color]");
  if (isPressable && !isPointing && [" ", "Enter"].includes(key)) return;
  if (target.matches("[type=range]:not(#scrub)") && /^(Arrow|Home|End)/.test(key)) return;
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  // The browser would now ring a clicked button, and press it when Space comes up.
  if (isPressable && isPointing && !target.matches(".clip, .scene")) target.blur();
  command();
});
