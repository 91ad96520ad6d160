// Numbered pins on the frame, near each comment's time.
import { goToComment, timedComments } from "./comments.js";
import { make, part, percent, showList } from "../dom.js";
import { SIZE, state, update, watch } from "../state.js";
import { say } from "../words.js";

const NEAR_SECONDS = 0.6;

/** @param {import("./comments.js").Numbered} comment @returns {HTMLElement} A pin, or a mark on the timeline. */
export function pinFor(comment) {
  const { id, number, status, text } = comment;
  const properties = {
    className: `pin ${status} ${id === state.activeComment ? "active" : ""}`,
    title: text.slice(0, 300),
    ariaLabel: say("Comment {number}", { number }),
    onclick: () => (goToComment(comment), update({ isPanelOpen: true })),
  };
  return make("button", properties, String(number));
}

watch(["frame", "player", "comments", "unsent", "activeComment", "lang"], () => {
  if (!state.player) return;
  const { fps, film } = state.player;
  const near = timedComments().filter(
    ({ t, x, y, size }) =>
      size === SIZE &&
      Math.abs(t - state.frame / fps) <= NEAR_SECONDS &&
      typeof x === "number" &&
      typeof y === "number",
  );
  /** @param {import("./comments.js").Numbered} comment */
  const build = (comment) => {
    const pin = pinFor(comment);
    Object.assign(pin.style, { left: percent(comment.x ?? 0, film.width), top: percent(comment.y ?? 0, film.height) });
    return pin;
  };
  showList(part("pins"), near, build, ({ id, number, status }) => {
    return [id, number, status, id === state.activeComment, film.width, film.height];
  });
});
