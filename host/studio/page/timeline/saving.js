// Saving a retime, and telling the person what could not follow it.
import { ask } from "../api.js";
import { sendComment } from "../comments/comments.js";
import { save, shownVersion } from "../editing/edits.js";
import { dismiss, mention, tell } from "../messages.js";
import { ENTRY, state, update } from "../state.js";
import { say } from "../words.js";
import { laidOut, planned, withScenes, withSpan } from "./layout.js";
import { itemFor } from "./retime.js";

/** @typedef {{ subject: Subject, grip: Grip, span: Interval, ripples: boolean }} Change */
/** @typedef {LintFinding & { code: string }} Line */

const LINES_SHOWN = 6;
const LINES_SENT = 30;

/** @param {Change} change @returns {object[]} */
function itemsFor({ subject, grip, span, ripples }) {
  const { root, length } = laidOut();
  // Without a ripple nothing else moves, but the film still makes room.
  const isPast = !ripples && subject.clip !== null && subject.end <= length + 0.002 && span.end > length + 0.002;
  const isTop = state.outline.clips[subject.clip ?? -1]?.host === null;
  const longer =
    root && isPast && isTop ? [{ path: root.file, id: `@${root.index}`, duration: span.end, ripple: false }] : [];
  return [itemFor(subject, grip, span, ripples), ...longer];
}

/** @param {Change} change @returns {Promise<RetimePlan | null>} Null if it would be refused, which saving will say. */
export const planOf = (change) => ask("retime/plan", { retime: itemsFor(change) }).catch(() => null);

/** @param {Line} line @returns {string} */
function wording({ code, file, line }) {
  const why = {
    clip_cut_off: say("no room is left for it, so it is hidden"),
    media_runs_out: say("its file ends too soon"),
    media_plays_on: say("its sound may now be out of step"),
  }[code];
  return `${file}:${line} · ${why ?? say("its animation did not follow")}`;
}

/** @param {string} name @param {string} summary @param {Line[]} lines */
function tellLines(name, summary, lines) {
  const more = lines.length > LINES_SHOWN ? [say("and {count} more", { count: lines.length - LINES_SHOWN })] : [];
  function askAgent() {
    const places = lines.slice(0, LINES_SENT).map(({ file, line, message }) => `${file}:${line}: ${message}`);
    const text = [say("I changed the timing. Please make these lines follow it."), summary, ...places].join("\n");
    const [{ file, line }] = lines;
    sendComment({ text, source: { file, line }, entry: ENTRY, versionId: state.head?.versionId });
  }
  tell("retime", {
    title: say("“{name}” was retimed, but not everything could follow", { name }),
    paths: [...lines.slice(0, LINES_SHOWN).map(wording), ...more],
    action: [say("Ask the agent to mend it"), askAgent],
  });
}

/** @param {import("../api.js").Refusal} error @returns {string | undefined} */
const explain = ({ details: { reason } }) =>
  ({
    overlap: say("A scene cannot be shorter than its overlap with the next one."),
    too_long: say("A film can last one hour at most."),
    invalid: say("That time is out of range."),
    no_clip: say("A script sets its timing, so it cannot be dragged."),
    unknown_time: say("Some times in this film are only known while it plays. Ask the agent to make this change."),
  })[/** @type {string} */ (reason)];

/**
 * Draws the change at once, and until the saved film shows.
 * @param {Change} change
 * @param {Head | null} [base] The version that the person was looking at.
 * @param {RetimePlan | null} [plan]
 */
export async function retime(change, base = shownVersion(), plan = null) {
  const { subject, grip, span, ripples } = change;
  const before = state.outline;
  if (Math.abs(span.start - subject.start) + Math.abs(span.end - subject.end) < 0.002)
    return update({ outline: { ...before } });
  const items = itemsFor(change).map((item) => ({ ...item, closesGap: ripples && grip === "front" }));
  const isShown = base?.versionId === shownVersion()?.versionId;
  const followed = plan ? planned(laidOut(), subject, plan) : laidOut();
  const after = isShown ? withScenes({ ...withSpan(followed, subject, grip, span), dropped: [] }) : { ...before };
  update({ outline: after });
  /** @param {Interval} one */
  const times = ({ start, end }) => `${Number(start.toFixed(3))}–${Number(end.toFixed(3))} s`;
  const summary = `Retime ${subject.name}: ${times(subject)} to ${times(span)}`;
  function again() {
    const twin = subject.find();
    return twin ? retime({ ...change, subject: twin }) : mention(say("That clip is no longer in the film."));
  }
  const edit = { topic: `clip/${subject.path}/${subject.id}`, label: subject.name, summary, base, again, explain };
  const answer = await save({ ...edit, route: "retime", body: { retime: items } });
  if (!answer?.changed && state.outline === after) update({ outline: before });
  if (answer?.toCheck.length > 0) tellLines(subject.name, summary, answer.toCheck);
  else if (answer) dismiss("retime");
}
