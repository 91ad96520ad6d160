// Versions: the History tab, restoring, and undo, which restores the version before.
import { Refusal, ask, coalesced, read, write } from "../api.js";
import { button, control, make, part, showList } from "../dom.js";
import { forgetEdits, inTurn, noteSaved } from "./edits.js";
import { keep, kept } from "../kept.js";
import { dismiss, mention, reasonOf, tell, tellUnread } from "../messages.js";
import { hasProject, state, watch } from "../state.js";
import { say, sayDate } from "../words.js";

/** How many versions the tab lists. The server hashes each one's files to list it, so it starts with few. */
let wanted = 10;
/** @type {HistoryEntry[]} */
let listed = [];
/** @type {{ head: string, versions: Head[] }} What undo has left, for as long as `head` is the newest version. */
let redoable = { head: "", versions: [] };

/** @returns {AsyncGenerator<HistoryEntry>} Newest first. */
async function* versions() {
  for (let cursor; cursor !== null;) {
    /** @type {{ versions: HistoryEntry[], nextCursor: string | null }} */
    const page = await read("motion_list_versions", { cursor });
    yield* page.versions;
    cursor = page.nextCursor;
  }
}

/** A version that undo made stands for the one it brought back. @param {number} number @returns {number} */
const originOf = (number) => (kept("undone")?.[number] < number ? originOf(kept("undone")[number]) : number);

/** @param {Head} target @param {Head} head @param {boolean} isStep Whether it is an undo or a redo. @returns {Promise<Head>} */
async function restore({ versionId, versionNumber }, head, isStep) {
  const expected = { expectedVersionId: head.versionId, expectedRevision: head.revision };
  forgetEdits();
  const { version, changed } = await write("motion_restore_version", { versionId, ...expected });
  if (changed && isStep) keep("undone", { ...kept("undone"), [version.versionNumber]: versionNumber });
  noteSaved(version);
  dismiss("restore");
  mention(changed ? say("Back to v{number}", { number: versionNumber }) : say("The film is already like that."));
  return version;
}

/** @param {(head: Head) => Promise<unknown>} work */
const restoring = (work) =>
  inTurn(async () => {
    try {
      if (state.head) await work(state.head);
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

export const undo = () =>
  restoring(async (head) => {
    const before = originOf(head.versionNumber);
    for await (const version of before > 1 ? versions() : []) {
      if (version.versionNumber >= before || version.revision === head.revision) continue;
      const earlier = redoable.head === head.versionId ? redoable.versions : [];
      redoable = { head: (await restore(version, head, true)).versionId, versions: [...earlier, head] };
      return;
    }
    mention(say("There is nothing to undo."));
  });

export const redo = () =>
  restoring(async (head) => {
    const target = redoable.head === head.versionId && redoable.versions.at(-1);
    if (target)
      redoable = { head: (await restore(target, head, true)).versionId, versions: redoable.versions.slice(0, -1) };
  });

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
  const { versionNumber, summary, source, createdAt, restorable, unavailableFiles, isCurrent } = version;
  const action = button(say("Restore"), () => restoring((head) => restore(version, head, false)), "small");
  action.ariaLabel = say("Restore v{number}", { number: versionNumber });
  return make(
    "li",
    `version ${isCurrent ? "current" : ""}`,
    make("span", "number mono", `v${versionNumber}`),
    make(
      "div",
      "",
      make("p", "text", summary || saySource(source)),
      make("p", "dim", summary && summary !== saySource(source) && `${saySource(source)} · `, sayDate(createdAt)),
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

/** Shows a restore that was refused, whoever asked for it. */
export const loadNotice = coalesced(async () => {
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

part("older").addEventListener("click", () => ((wanted += 10), load()));
watch(["head", "tab", "isPanelOpen"], load);
watch(["lang"], draw);
watch(["head", "saving"], () => {
  control("undo").disabled = originOf(state.head?.versionNumber ?? 1) <= 1;
  control("redo").disabled = redoable.head !== state.head?.versionId || redoable.versions.length === 0;
});
