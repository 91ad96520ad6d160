// New comments, replies and cancellations. Each is kept in the browser until the server has it.
import { Refusal, ask, coalesced } from "../api.js";
import { keep, kept, keptUnder } from "../kept.js";
import { dismiss, isOffline, reasonOf, tell } from "../messages.js";
import { state, update } from "../state.js";
import { say } from "../words.js";

const RETRY_MS = 1000;

/** @returns {CommentRecord[]} Oldest first. */
export function readUnsent() {
  update({ unsent: keptUnder("unsent/").sort((a, b) => a.created.localeCompare(b.created)) });
  return state.unsent;
}

/** A comment has at most one thing unsent. @param {Remark & Pick<CommentRecord, "change">} item */
export function post(item) {
  keep(`unsent/${item.id}`, { ...item, created: new Date().toISOString(), status: "unsent", thread: [] });
  readUnsent();
  deliver();
}

/** @param {string} id */
export function discardUnsent(id) {
  keep(`unsent/${id}`, null);
  dismiss(id);
  readUnsent();
}

/** A comment's id and a change's request make a second delivery harmless. @param {CommentRecord} item */
const send = ({ change, ...item }) =>
  change
    ? ask(`comments/${encodeURIComponent(item.id)}/${change.verb}`, { note: item.text, request: change.request })
    : ask("comments", { ...item, created: undefined, status: undefined, thread: undefined });

/** @param {CommentRecord} item @param {unknown} error */
function tellRefused({ id, text, change }, error) {
  const titles = { reopen: say("The reply was not sent"), cancel: say("The comment was not cancelled") };
  const title = change ? titles[change.verb] : say("The comment was not sent");
  if (error instanceof Refusal && error.code === "COMMENT_NOT_FOUND") {
    discardUnsent(id);
    return tell(id, { title, text: `${reasonOf(error)}\n${text}` });
  }
  tell(id, { title, text: reasonOf(error), action: [say("Try again"), deliver] });
}

/** Whatever has had no answer is simply sent again. */
export const deliver = coalesced(async () => {
  for (const item of readUnsent()) {
    const isStillWanted = () => kept(`unsent/${item.id}`)?.created === item.created;
    try {
      if (!isStillWanted()) continue;
      const record = await send(item);
      if (!state.comments.some(({ id }) => id === record.id)) update({ comments: [...state.comments, record] });
      if (item.change) update({ comments: await ask("comments") });
      if (isStillWanted()) discardUnsent(item.id);
    } catch (error) {
      if (state.link !== "online") return;
      if (isOffline(error)) return void setTimeout(deliver, RETRY_MS);
      tellRefused(item, error);
    }
  }
});

// Another tab of this project has written or delivered something.
window.addEventListener("storage", ({ key }) => key?.includes("/unsent/") && readUnsent());
