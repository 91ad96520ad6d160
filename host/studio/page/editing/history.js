// Versions: the History tab, restoring, undo and redo. The server works the last two out from the history.
import { Refusal, ask, coalesced, read } from "../api.js";
import { button, control, make, part, showList } from "../dom.js";
import { showDisputes } from "./disputes.js";
import { inTurn, noteSaved, post } from "./edits.js";
import { keep, kept } from "../kept.js";
import { dismiss, mention, reasonOf, tell, tellUnread } from "../messages.js";
import { hasProject, state, watch } from "../state.js";
import { say, sayDate } from "../words.js";

/** How many versions the tab lists. The server hashes each one's files to list it, so it starts with few. */
let wanted = 10;
/** @type {HistoryEntry[]} */
let listed = [];
/** @type {Standing | null} */
let standing = null;

/** @returns {AsyncGenerator<HistoryEntry>} Newest first. */
async function* versions() {
  for (let cursor; cursor !== null;) {
    /** @type {{ versions: HistoryEntry[], nextCursor: string | null }} */
    const page = await read("motion_list_versions", { cursor });
    yield* page.versions;
    cursor = page.nextCursor;
  }
}

/** @param {string} to `undo`, `redo`, or a version's id. */
const restore = (to) =>
  inTurn(async () => {
    if (!state.head) return;
    try {
      const answer = await post("restore", state.head, { to });
      if (!answer) return mention(to === "undo" ? say("There is nothing to undo.") : say("There is nothing to redo."));
      const number = answer.version.restoredVersionNumber;
      noteSaved(answer.version);
      dismiss("restore");
      mention(answer.changed ? say("Back to v{number}", { number }) : say("The film is already like that."));
    } catch (error) {
      const { code, details } = error instanceof Refusal ? error : { code: "", details: null };
      // The server tells every open page of this one.
      if (code === "VERSION_NOT_RESTORABLE") return loadNotice();
      const text =
        code === "VERSION_CONFLICT"
          ? say("Someone else changed the film first. Look at it, then try again.")
          : reasonOf(error);
      tell("restore", { title: say("Nothing was restored"), text, paths: details?.changedPaths });
    }
  });

export const undo = () => restore("undo");
export const redo = () => restore("redo");

/** @param {HistoryEntry} version @returns {string} The server's own summaries are for agents, and in English. */
function saySummary({ role, restoredVersionNumber: number, versionNumber, summary, source }) {
  if (role === "merge") return say("Kept your edits, which v{number} lacked", { number: versionNumber - 1 });
  if (role === "undo") return say("Undo, back to v{number}", { number });
  if (role === "redo") return say("Redo, back to v{number}", { number });
  if (number) return say("Restored v{number}", { number });
  return source === "create" || !summary ? saySource(source) : summary;
}

/** @param {string} source @returns {string} */
const saySource = (source) =>
  ({
    create: say("Created"),
    edit: say("Edited"),
    import: say("Imported"),
    restore: say("Restored"),
    direct_edit: say("Edited on disk"),
    recovery: say("Recovered"),
  })[source] ?? source;

/** @param {HistoryEntry & { isCurrent: boolean }} version @returns {HTMLElement} */
function row(version) {
  const { versionNumber, role, source, createdAt, restorable, unavailableFiles, isCurrent } = version;
  const summary = saySummary(version);
  const origin = role === "merge" ? say("Merged") : role ? say("You") : saySource(source);
  const action = button(say("Restore"), () => restore(version.versionId), "small");
  action.ariaLabel = say("Restore v{number}", { number: versionNumber });
  return make(
    "li",
    `version ${isCurrent ? "current" : ""}`,
    make("span", "number mono", `v${versionNumber}`),
    make(
      "div",
      "",
      make("p", "text", summary),
      make("p", "dim", summary !== origin && `${origin} · `, sayDate(createdAt)),
      !restorable && make("p", "bad", say("Missing or damaged: {paths}", { paths: unavailableFiles.join(", ") })),
    ),
    isCurrent ? make("span", "chip", say("Current")) : action,
  );
}

function draw() {
  showList(
    part("versions"),
    listed.map((one, at) => ({ ...one, isCurrent: at === 0 })),
    row,
  );
  part("older").hidden = (listed.at(-1)?.versionNumber ?? 1) === 1;
}

const load = coalesced(async () => {
  if (state.tab !== "history" || !state.isPanelOpen || !hasProject()) return;
  try {
    const found = [];
    for await (const version of versions()) if (found.push(version) >= wanted) break;
    listed = found;
    draw();
  } catch (error) {
    tellUnread(error);
  }
});

/** @type {Set<string>} */
const noticesShown = new Set();

/** Shows what the person must know of the history: a dispute, or a restore that was refused, whoever asked for it. */
export const loadNotice = coalesced(async () => {
  loadStanding();
  const notice = await ask("notice").catch(() => undefined);
  if (notice === null) dismiss("notice");
  if (!notice || noticesShown.has(notice.id)) return;
  noticesShown.add(notice.id);
  tell("notice", {
    title: say("That version cannot be restored"),
    text: say("The project is unchanged. The stored copies of these files are missing or damaged:"),
    paths: notice.unavailableFiles,
  });
  load();
});

/** Tells of a merge once, and until the film moves on. @param {Standing} standing */
function tellMerge({ head, unmergedVersionId, disputes }) {
  if (!unmergedVersionId) return dismiss("merge");
  if (kept("merge") === head.versionId) return;
  keep("merge", head.versionId);
  // Not all were kept, and the dispute says so.
  if (disputes.some(({ versionNumber }) => versionNumber === head.versionNumber - 1)) return dismiss("merge");
  tell("merge", {
    title: say("Your edits were kept"),
    text: say("The agent wrote from an older copy. The film now has its changes and yours."),
    action: [say("Use only the agent’s"), () => restore(unmergedVersionId)],
  });
}

/** Learns what can be undone and redone, and what the person must choose. */
const loadStanding = coalesced(async () => {
  if (!hasProject()) return;
  // Why a project cannot be read is shown elsewhere.
  standing = await ask("history").catch(() => standing);
  if (!standing) return;
  control("undo").disabled = !standing.canUndo;
  control("redo").disabled = !standing.canRedo;
  tellMerge(standing);
  showDisputes(standing, loadStanding);
});

part("older").addEventListener("click", () => ((wanted += 10), load()));
watch(["head", "tab", "isPanelOpen"], load);
watch(["lang"], draw);
watch(["head", "lang"], loadStanding);
