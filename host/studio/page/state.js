// What the parts of the page share. Each part watches the fields that it draws.

export const query = new URLSearchParams(location.search);
export const ENTRY = query.get("entry") ?? "index.html";
/** Such as `1080x1920`, if the film is laid out at another size than its own. */
export const SIZE = /^\d{1,4}x\d{1,4}$/.exec(query.get("size") ?? "")?.[0];
/** How a request names the film that the page shows. */
export const FILM_QUERY = { entry: ENTRY, ...(SIZE && { size: SIZE }) };

export const state = {
  lang: "en",
  /** @type {"connecting" | "online" | "offline"} */
  link: "connecting",
  /** @type {Description | null} The newest save, whether or not it loads. */
  film: null,
  /** @type {import("./player.js").Player | null} The newest save that loaded. */
  player: null,
  /** @type {string[] | null} Why the newest save is not the film that shows. */
  failure: null,
  /** @type {string[]} What went wrong in the film that shows. */
  problems: [],
  /** @type {Outline} */
  outline: { clips: [], scenes: [], values: [] },
  /** @type {Head | null} The newest version that the page has heard of. */
  head: null,
  /** The frame that shows. */
  frame: 0,
  /** 0 while paused, and negative in reverse. */
  speed: 0,
  loops: true,
  isMuted: false,
  /** @type {"select" | "comment"} */
  tool: "select",
  /** @type {Picked | null} */
  selection: null,
  /** @type {CommentRecord[]} Oldest first. */
  comments: [],
  /** @type {CommentRecord[]} */
  unsent: [],
  /** @type {string | null} The id of the comment that was last gone to. */
  activeComment: null,
  /** @type {ExportJob[]} Newest first. */
  exports: [],
  /** How many writes are under way. */
  saving: 0,
  /** @type {number | null} The number of the version that was just saved here. */
  saved: null,
  tab: "comments",
  isPanelOpen: !query.has("embedded") && window.innerWidth > 800,
  isHomeOpen: false,
};

/** @typedef {typeof state} State */

/** @type {{ names: (keyof State)[], draw: () => unknown }[]} */
const watchers = [];
/** @type {Set<string>} */
const changed = new Set();

function tellWatchers() {
  const due = watchers.filter(({ names }) => names.some((name) => changed.has(name)));
  changed.clear();
  for (const { draw } of due) queueMicrotask(draw);
}

/** @param {Partial<State>} fields */
export function update(fields) {
  for (const [name, value] of Object.entries(fields)) {
    if (Reflect.get(state, name) === value) continue;
    if (changed.size === 0) queueMicrotask(tellWatchers);
    changed.add(name);
  }
  Object.assign(state, fields);
}

/** Calls `draw` at the start, and once after each batch of changes. @param {(keyof State)[]} names @param {() => unknown} draw */
export function watch(names, draw) {
  watchers.push({ names, draw });
  queueMicrotask(draw);
}

/** Answers may arrive out of order. @param {Head | null | undefined} head */
export function noteHead(head) {
  if (!head || head.versionNumber <= (state.head?.versionNumber ?? 0)) return;
  update({ head: { versionId: head.versionId, versionNumber: head.versionNumber, revision: head.revision } });
}

/** @returns {boolean} Whether there is a project to edit and comment on. */
export const hasProject = () => Boolean(state.film?.project);
