// The Comments tab: each comment with its status and the agent's notes, newest first.
import { allComments, changeComment, goToComment, isOpen } from "./comments.js";
import { deliver, discardUnsent } from "./outbox.js";
import { button, emptyState, fill, iconButton, isComposing, make, part, showList } from "../dom.js";
import { once } from "../double-click.js";
import { icon } from "../icons.js";
import { keep, kept } from "../kept.js";
import { copy } from "../messages.js";
import { ENTRY, state, watch } from "../state.js";
import { say, sayDate, sayTime } from "../words.js";

/** @typedef {import("./comments.js").Numbered} Numbered */

const UNCLAIMED_MS = 6000;
const list = part("comments");

/** @param {CommentRecord["status"]} status @returns {string} */
const sayStatus = (status) =>
  ({
    unsent: say("Not sent"),
    pending: say("Waiting"),
    working: say("Working"),
    done: say("Done"),
    cancelled: say("Cancelled"),
  })[status];

/** @param {Numbered} comment @returns {HTMLElement} */
function replyForm({ id }) {
  const name = `draft/reply/${id}`;
  const label = say("Not right yet? Reply to reopen");
  const value = kept(name)?.text ?? "";
  const input = make("textarea", {
    id: `reply-${id}`,
    rows: 1,
    maxLength: 8000,
    placeholder: label,
    ariaLabel: label,
    value,
  });
  function reopen() {
    const note = input.value.trim();
    if (!note) return input.focus();
    changeComment(id, "reopen", note);
    keep(name, null);
  }
  input.oninput = () => keep(name, input.value ? { text: input.value } : null);
  input.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) reopen();
  };
  return make("div", "reply", input, button(say("Reopen"), once(reopen), "small"));
}

/** An unsent reply goes back into its field. @param {Numbered} comment */
function withdraw({ id, status, change, thread }) {
  if (status !== "unsent") return changeComment(id, "cancel");
  if (change?.verb === "reopen") keep(`draft/reply/${id}`, { text: thread.at(-1)?.text });
  discardUnsent(id);
}

/** @param {Numbered} comment @returns {HTMLElement[]} */
function actions(comment) {
  const { status, change } = comment;
  const label = change?.verb === "cancel" ? say("Keep it") : say("Cancel");
  return [
    status === "unsent" && button(say("Send"), once(deliver), "quiet small resend"),
    ["unsent", "pending"].includes(status) &&
      button(
        label,
        once(() => withdraw(comment)),
        "quiet small",
      ),
  ].flatMap((one) => one || []);
}

/** @param {Numbered} comment @returns {HTMLElement} */
function card(comment) {
  const { id, number, status, text, t, scene, target, source, entry, thread, note, created, change, removedFrom } =
    comment;
  const notes = thread.filter((one) => one.text);
  if (note && !notes.some((one) => one.who === "agent" && one.text === note))
    notes.push({ who: "agent", text: note, at: "" });
  const where = [
    entry !== ENTRY && entry,
    comment.size?.replace("x", "×"),
    target && `#${target}`,
    source && `${source.file}:${source.line}`,
  ];
  const element = make(
    "article",
    { className: `comment ${status}`, id: `comment-${id}` },
    make(
      "button",
      { className: "heading", id: `heading-${id}`, title: sayDate(created) },
      make("span", `pin ${status}`, String(number)),
      make("strong", "", typeof t === "number" ? sayTime(t) : say("Whole film")),
      make("span", "dim excerpt", scene),
      make("span", `chip ${status}`, change?.verb === "cancel" ? say("Cancelling…") : sayStatus(status)),
    ),
    make("p", "text", text),
    ...notes.map(({ who, text }) =>
      make(
        "div",
        `note ${who === "agent" ? "agent" : ""}`,
        make("span", "who", who === "agent" && icon("spark"), who === "agent" ? say("Agent") : say("You")),
        make("p", "text", text),
      ),
    ),
    removedFrom && make("p", "dim removed", say("This element is no longer in {file}.", { file: removedFrom.file })),
    make("div", "foot", make("span", "dim mono excerpt", where.filter(Boolean).join(" · ")), ...actions(comment)),
    status === "done" && replyForm(comment),
  );
  element.onclick = ({ target }) => {
    if (!(target instanceof Element && target.closest(".reply, .foot button"))) goToComment(comment);
  };
  return element;
}

/** @returns {string} What gets an agent listening. */
function summons() {
  const { kind, project } = state.film ?? {};
  if (kind === "project") {
    return say("Wait for my comments with motion_get_project (projectId {id}, waitSeconds 45) and answer them.", {
      id: project?.projectId,
    });
  }
  const directory = project?.directory ?? ".";
  return `motionbox inbox ${/^[\w./-]+$/.test(directory) ? directory : `'${directory.replaceAll("'", "'\\''")}'`} --wait`;
}

/** @type {number | undefined} */
let hintTimer;
function drawHint() {
  window.clearTimeout(hintTimer);
  const waiting = state.comments.filter(({ status }) => status === "pending");
  const since = Math.min(...waiting.map(({ created, thread }) => Date.parse(thread.at(-1)?.at ?? created)));
  const left = since + UNCLAIMED_MS - Date.now();
  const isHeard = state.comments.some(({ status }) => status === "working");
  part("hint").hidden = isHeard || !(left <= 0);
  if (left > 0 && left < Infinity) hintTimer = window.setTimeout(drawHint, Math.min(left, UNCLAIMED_MS));
  if (part("hint").hidden) return;
  fill(
    part("hint"),
    make("p", "", say("No agent has picked this up yet. Give yours this:")),
    make(
      "div",
      "",
      make("code", "", summons()),
      iconButton("copy", say("Copy"), () => copy(summons())),
    ),
  );
}

watch(["comments", "unsent", "activeComment", "lang"], () => {
  const all = allComments().reverse();
  const help = say(
    "Press C, click what is wrong and write a line. The agent gets the time, the element and its source line.",
  );
  showList(list, all.length > 0 ? all : [null], (one) =>
    one ? card(one) : emptyState("comment", say("No comments yet"), help),
  );
  for (const child of list.children) child.classList.toggle("active", child.id === `comment-${state.activeComment}`);
  const open = all.filter(isOpen).length;
  part("open-count").textContent = open > 0 ? String(open) : "";
});
watch(["activeComment"], () => list.querySelector("article.active")?.scrollIntoView({ block: "nearest" }));
watch(["comments", "lang"], drawHint);
