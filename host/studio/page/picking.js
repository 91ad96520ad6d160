// Pointing at the frame: the outline under the pointer, the selection, and the click that starts a comment.
import { coalesced } from "./api.js";
import { compose } from "./comments/composer.js";
import { button, clamp, fill, make, part, percent } from "./dom.js";
import { editText } from "./editing/inline-text.js";
import { play } from "./playhead.js";
import { hasProject, state, update, watch } from "./state.js";
import { say } from "./words.js";

const surface = part("surface");
/** @type {{ x: number, y: number } | null} In the film's pixels. */
let pointer = null;

/** @param {Picked} picked @returns {string} */
export const titleOf = ({ name, tag, className }) => (name ? `#${name}` : className ? `${tag}.${className}` : tag);

/** @param {MouseEvent} event @returns {{ x: number, y: number }} */
function pointOf({ clientX, clientY }) {
  const { width = 1, height = 1 } = state.player?.film ?? {};
  const box = surface.getBoundingClientRect();
  return {
    x: clamp(Math.round(((clientX - box.x) / box.width) * width), 0, width - 1),
    y: clamp(Math.round(((clientY - box.y) / box.height) * height), 0, height - 1),
  };
}

/** @param {HTMLElement} frame @param {Picked | null | undefined} picked */
function outline(frame, picked) {
  frame.hidden = !picked?.box;
  if (!picked?.box || !state.player) return;
  const { width, height } = state.player.film;
  const [x, y, across, down] = picked.box;
  const [left, top] = [clamp(x, 0, width), clamp(y, 0, height)];
  Object.assign(frame.style, {
    left: percent(left, width),
    top: percent(top, height),
    width: percent(clamp(x + across, 0, width) - left, width),
    height: percent(clamp(y + down, 0, height) - top, height),
  });
  frame.classList.toggle("at-top", (top / height) * surface.clientHeight < 22);
  fill(frame, make("span", "", titleOf(picked)));
}

const hover = coalesced(async () => {
  const picked = pointer && state.speed === 0 ? await state.player?.pick(pointer, true) : null;
  outline(part("hovered"), pointer && picked);
});

/** Keeps the selection's outline on it as the film moves. */
const track = coalesced(async () => {
  const { selection, player } = state;
  const found = selection && (await player?.find(selection, true));
  if (selection === state.selection && player === state.player) outline(part("selected"), found);
});

/** @param {{ selector: string, region?: string | null }} picked */
export async function select(picked) {
  const { player, selection } = state;
  const found = await player?.find(picked);
  if (player === state.player && selection === state.selection) update({ selection: found ?? null });
}

/** Opens the comment box on the middle of the selection, or else on the frame as a whole. */
export async function commentOnSelection() {
  play(0);
  const picked = (state.selection && (await state.player?.find(state.selection))) ?? null;
  const [x, y, width, height] = picked?.box ?? [0, 0, 0, 0];
  const film = state.player?.film;
  const middle = film && {
    x: clamp(Math.round(x + width / 2), 0, film.width - 1),
    y: clamp(Math.round(y + height / 2), 0, film.height - 1),
  };
  compose(picked?.box && middle ? middle : null, picked, picked && titleOf(picked));
}

surface.addEventListener("pointermove", (event) => ((pointer = pointOf(event)), hover()));
surface.addEventListener("pointerleave", () => ((pointer = null), hover()));
surface.addEventListener("click", async (event) => {
  const { tool, player } = state;
  if (!player) return;
  const point = pointOf(event);
  if (tool === "comment") play(0);
  // The box opens at once, so that no key is lost while the film answers.
  if (tool === "comment") compose(point, null, null);
  const selection = await player.pick(point);
  update({ selection });
  if (tool === "comment" && state.tool === "comment") compose(point, selection, selection && titleOf(selection));
});
surface.addEventListener("dblclick", async (event) => {
  if (state.tool !== "select" || !hasProject()) return;
  editText((await state.player?.pick(pointOf(event)))?.binding ?? null);
});
part("screen").addEventListener("click", ({ target }) => target === part("screen") && update({ selection: null }));

watch(["frame", "player", "speed"], hover);
watch(["frame", "player", "selection"], track);
watch(["player"], () => state.selection && select(state.selection));

watch(["selection", "tool", "film", "lang"], () => {
  const { selection, tool } = state;
  document.body.classList.toggle("commenting", tool === "comment");
  if (!selection) {
    const idle = hasProject() ? say("Press C and click what should change. Double-click bound text to edit it.") : "";
    const hint = tool === "comment" ? say("Click what should change, or press Enter for the whole frame.") : idle;
    return fill(part("selection"), make("span", "dim", hint));
  }
  const { name, tag, text, source, binding, variables } = selection;
  const showVariables = () => update({ tab: "variables", isPanelOpen: true });
  fill(
    part("selection"),
    make("strong", "mono", titleOf(selection)),
    name && make("span", "dim mono", `<${tag}>`),
    text && make("span", "excerpt", text),
    source && make("span", "dim mono", `${source.file}:${source.line}`),
    ...Object.keys(hasProject() ? variables : {})
      .slice(0, 3)
      .map((id) => button(id, showVariables, "chip mono")),
    make("span", "gap"),
    hasProject() && binding && button(say("Edit text"), () => editText(binding), "small"),
    hasProject() && button(say("Comment on this"), commentOnSelection, "small"),
  );
});
