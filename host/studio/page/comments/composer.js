// The box in which a comment is written. Its text is kept until it is sent or cancelled.
import { goToMoment, sendComment } from "./comments.js";
import { clamp, control, fill, isComposing, make, part, percent } from "../dom.js";
import { once } from "../double-click.js";
import { shownVersion } from "../editing/edits.js";
import { keep, kept } from "../kept.js";
import { now } from "../playhead.js";
import { ENTRY, SIZE, hasProject, state, update, watch } from "../state.js";
import { say, sayTime } from "../words.js";

const [box, input, pin] = [part("composer"), control("comment-text"), part("new-pin")];
const DRAFT = `draft/comment/${[ENTRY, SIZE].filter(Boolean).join("/")}`;
const MARGIN = 8;

/** @type {(Omit<Remark, "id" | "text"> & { title: string | null }) | null} What the open box is about. */
let subject = null;

/** @param {number} time @returns {string | null} Of scenes that overlap, the one that began last. */
export const sceneAt = (time) =>
  state.outline.scenes
    .filter(({ start, end }) => start <= time + 1e-4 && time + 1e-4 < end)
    .toSorted((a, b) => a.start - b.start)
    .at(-1)?.name ?? null;

/** Puts the box beside its pin, on whichever side has room. */
function place() {
  const film = state.player?.film;
  if (!subject || !film) return;
  const { x, y } = subject;
  const hasPoint = typeof x === "number" && typeof y === "number";
  const [across, down] = hasPoint ? [x / film.width, y / film.height] : [0.5, 0.5];
  pin.hidden = !hasPoint;
  Object.assign(pin.style, { left: percent(across, 1), top: percent(down, 1) });
  const picture = part("picture").getBoundingClientRect();
  const [atX, atY] = [picture.x + across * picture.width, picture.y + down * picture.height];
  const { offsetWidth: width, offsetHeight: height } = box;
  // Clear of the element too, if that is near enough.
  const [from = 0, , wide = 0] = (state.selection?.box ?? []).map((length) => (length * picture.width) / film.width);
  const clear = [Math.max(atX + 36, picture.x + from + wide + 12), picture.x + from - width - 12];
  const near = clear.filter((left) => wide > 0 && Math.abs(left + width / 2 - atX) < width * 1.2);
  const side = [...near, atX + 36, atX - width - 12].find(
    (left) => left > MARGIN && left + width + MARGIN < window.innerWidth,
  );
  const [left, top] = hasPoint && side ? [side, atY - 28] : [atX - width / 2, atY + 12];
  box.style.left = `${clamp(left, MARGIN, window.innerWidth - width - MARGIN)}px`;
  box.style.top = `${clamp(top, MARGIN, window.innerHeight - height - MARGIN)}px`;
}

function keepDraft() {
  control("send").disabled = input.value.trim() === "";
  keep(DRAFT, subject && input.value ? { ...subject, text: input.value } : null);
}

function draw() {
  box.hidden = pin.hidden = subject === null;
  if (!subject) return;
  const { title, t, scene, source } = subject;
  fill(
    part("subject"),
    make("strong", "mono", title ?? say("This frame")),
    make("span", "", sayTime(t ?? 0)),
    scene && make("span", "", scene),
    source && make("span", "mono", `${source.file}:${source.line}`),
  );
  place();
}

/**
 * Opens the box, or points the open one at something else.
 * @param {{ x: number, y: number } | null} point
 * @param {Picked | null} picked
 * @param {string | null} title
 */
export function compose(point, picked, title) {
  const variables = Object.keys(picked?.variables ?? {}).length > 0 ? picked?.variables : null;
  const fps = state.player?.fps;
  subject = {
    ...(fps && { frame: Math.round(now() * fps), fps }),
    ...{ title, t: Number(now().toFixed(4)), scene: sceneAt(now()), ...point, variables },
    ...{ target: picked?.target, element: picked?.html, selector: picked?.selector, source: picked?.source },
    ...{ entry: ENTRY, size: SIZE, versionId: shownVersion()?.versionId },
  };
  update({ tool: "comment" });
  draw();
  keepDraft();
  input.focus();
}

export function closeComposer() {
  [subject, input.value] = [null, ""];
  input.blur();
  keepDraft();
  draw();
  update({ tool: "select", selection: null });
}

function send() {
  if (!subject || input.value.trim() === "") return;
  const remark = { ...subject, text: input.value.trim(), title: undefined };
  sendComment(remark);
  closeComposer();
}

input.addEventListener("input", () => (keepDraft(), place()));
box.addEventListener("keydown", (event) => {
  if (isComposing(event)) return;
  if (event.key === "Escape") closeComposer();
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send();
  else return;
  event.preventDefault();
  event.stopPropagation();
});
part("send").addEventListener("click", once(send));
part("discard").addEventListener("click", once(closeComposer));
new ResizeObserver(place).observe(part("screen"));
watch(["lang", "player"], draw);
watch(["tool"], () => state.tool === "select" && subject && !input.value && ((subject = null), draw()));

let isRestored = false;
watch(["player"], () => {
  if (isRestored || !state.player || !hasProject()) return;
  isRestored = true;
  const { text, ...about } = kept(DRAFT) ?? {};
  if (!text) return;
  [subject, input.value] = [about, text];
  goToMoment(about);
  update({ tool: "comment" });
  draw();
  keepDraft();
});
