// The project's comments. A new one is kept in the browser until the server has it.
import { Refusal, ask, coalesced } from "../api.js";
import { keep, keptUnder } from "../kept.js";
import { isOffline, reasonOf, tell, tellUnread, copy } from "../messages.js";
import { goToTime } from "../playhead.js";
import { ENTRY, hasProject, state, update, watch } from "../state.js";
import { say } from "../words.js";

/** @typedef {CommentRecord & { number: number }} Numbered */

/** @returns {Numbered[]} Oldest first. */
export function allComments() {
  const unsent = state.unsent.filter(({ id }) => !state.comments.some((one) => one.id === id));
  return [...state.comments, ...unsent].map((comment, at) => ({ ...comment, number: at + 1 }));
}

/** @returns {(Numbered & { t: number })[]} Those that have a place in this entry's time. */
export const timedComments = () =>
  allComments().flatMap(({ t, ...rest }) =>
    typeof t === "number" && rest.status !== "cancelled" && (rest.entry ?? ENTRY) === ENTRY ? [{ ...rest, t }] : [],
  );

/** @param {CommentRecord} comment */
export function goToComment({ id, t, entry }) {
  if (typeof t === "number" && (entry ?? ENTRY) === ENTRY) goToTime(t);
  update({ activeComment: id, tab: "comments" });
}

export const loadComments = coalesced(async () => {
  if (hasProject()) await ask("comments").then((comments) => update({ comments }), tellUnread);
});

/** @returns {CommentRecord[]} */
function readUnsent() {
  update({ unsent: keptUnder("unsent/").sort((a, b) => a.created.localeCompare(b.created)) });
  return state.unsent;
}

/** @param {string} id */
export function discardUnsent(id) {
  keep(`unsent/${id}`, null);
  readUnsent();
}

/** The id makes a second delivery harmless, so a comment whose answer was lost is simply sent again. */
const deliver = coalesced(async () => {
  for (const comment of readUnsent()) {
    try {
      const record = await ask("comments", { ...comment, created: undefined, status: undefined, thread: undefined });
      if (!state.comments.some(({ id }) => id === record.id)) update({ comments: [...state.comments, record] });
      discardUnsent(comment.id);
    } catch (error) {
      if (isOffline(error) || state.link !== "online") return;
      const action = /** @type {[string, () => unknown]} */ ([say("Try again"), deliver]);
      tell(comment.id, { title: say("The comment was not sent"), text: reasonOf(error), action });
    }
  }
});

/** @param {Omit<Remark, "id">} remark */
export function sendComment(remark) {
  const id = `c${crypto.randomUUID().slice(0, 6)}`;
  keep(`unsent/${id}`, { id, ...remark, created: new Date().toISOString(), status: "unsent", thread: [] });
  readUnsent();
  update({ activeComment: id, tab: "comments" });
  deliver();
}

/** @param {string} id @param {"cancel" | "reopen"} verb @param {object} body @returns {Promise<boolean>} */
export async function changeComment(id, verb, body) {
  try {
    await ask(`comments/${encodeURIComponent(id)}/${verb}`, body);
    return true;
  } catch (error) {
    if (error instanceof Refusal) tell(id, { title: say("The comment was not changed"), text: error.message });
    return false;
  } finally {
    loadComments();
  }
}

/** Copies all that the person has written and the server does not have. */
export function copyUnsent() {
  const lines = [...readUnsent(), ...keptUnder("draft/")].map(({ id, t, source, text, value }) => {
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
  if (ready && !was) (loadComments(), deliver());
});
