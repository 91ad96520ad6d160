// The project's comments, as they will be once the server has all that the person wrote.
import { deliver, post, readUnsent } from "./outbox.js";
import { ask, coalesced } from "../api.js";
import { keptUnder } from "../kept.js";
import { tell, tellUnread, copy } from "../messages.js";
import { goTo } from "../playhead.js";
import { ENTRY, hasProject, state, update, watch } from "../state.js";
import { say } from "../words.js";

/** @typedef {CommentRecord & { number: number }} Numbered */

/** A time that was rounded to four places still means its frame, as it does for `look`. */
const ROUNDING = 0.000051;

/** @param {CommentRecord} comment @returns {CommentRecord} */
function withUnsentChange(comment) {
  const { change, text = "", created = "" } = state.unsent.find(({ id }) => id === comment.id) ?? {};
  if (!change) return comment;
  return { ...comment, change, status: "unsent", thread: [...comment.thread, { who: "user", text, at: created }] };
}

/** @returns {Numbered[]} Oldest first. */
export function allComments() {
  const unsent = state.unsent.filter(({ id, change }) => !change && !state.comments.some((one) => one.id === id));
  return [...state.comments.map(withUnsentChange), ...unsent].map((comment, at) => ({ ...comment, number: at + 1 }));
}

/** @param {CommentRecord} comment @returns {boolean} */
export const isOpen = ({ status }) => !["done", "cancelled"].includes(status);

/** @returns {(Numbered & { t: number })[]} Those that have a place in this entry's time. */
export const timedComments = () =>
  allComments().flatMap(({ t, ...rest }) =>
    typeof t === "number" && rest.status !== "cancelled" && (rest.entry ?? ENTRY) === ENTRY ? [{ ...rest, t }] : [],
  );

/** Goes to the frame that shows at a comment's moment, at the rate that the film has now. @param {Partial<Remark>} remark */
export function goToMoment({ t, frame, fps }) {
  const time = typeof frame === "number" && fps ? frame / fps : t;
  if (typeof time === "number" && state.player) goTo(Math.floor((time + ROUNDING) * state.player.fps));
}

/** @param {CommentRecord} comment */
export function goToComment(comment) {
  const { id, entry } = comment;
  if ((entry ?? ENTRY) === ENTRY) goToMoment(comment);
  update({ activeComment: id, tab: "comments" });
}

export const loadComments = coalesced(async () => {
  if (hasProject()) await ask("comments").then((comments) => update({ comments }), tellUnread);
});

/** @param {Omit<Remark, "id">} remark @returns {string} */
const gistOf = ({ text, t, x, y, entry }) => JSON.stringify([text, t, x, y, entry]);

/** The same words at the same place, while they are still open, are one comment. @param {Omit<Remark, "id">} remark */
export function sendComment(remark) {
  const same = allComments().find((one) => isOpen(one) && !one.change && gistOf(one) === gistOf(remark));
  const id = same?.id ?? `c${crypto.randomUUID().slice(0, 6)}`;
  if (!same) post({ id, ...remark });
  update({ activeComment: id, tab: "comments" });
}

/** @param {string} id @param {"cancel" | "reopen"} verb @param {string} [text] A reply. */
export function changeComment(id, verb, text = "") {
  if (!readUnsent().some((one) => one.id === id && one.change))
    post({ id, text, change: { verb, request: crypto.randomUUID() } });
}

/** Copies all that the person has written and the server does not have. */
export function copyUnsent() {
  const written = [...readUnsent(), ...keptUnder("draft/")].filter(({ text }) => text !== "");
  const lines = written.map(({ id, t, source, text, value }) => {
    if (text === undefined) return `${id} = ${JSON.stringify(value)}`;
    const where = [typeof t === "number" && `${t.toFixed(2)} s`, source && `${source.file}:${source.line}`].filter(
      Boolean,
    );
    return where.length > 0 ? `[${where.join(", ")}] ${text}` : text;
  });
  return lines.length > 0 ? copy(lines.join("\n")) : tell("brief", { title: say("Nothing is unsent."), isBrief: true });
}

let ready = false;
watch(["film", "link"], () => {
  const was = ready;
  ready = hasProject() && state.link === "online";
  // Each save may move the lines that comments point at.
  if (ready) loadComments();
  if (ready && !was) deliver();
});
