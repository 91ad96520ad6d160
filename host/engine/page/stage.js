// The page that a render shows: the film in a frame, and under it a stamp whose colour counts the frames shown.
// The stamp changes last, so a picture that has it also has the whole frame.
const frame = document.createElement("iframe");
// A download, even a refused one, would put the browser's notice over the film.
frame.setAttribute("sandbox", "allow-scripts allow-same-origin");
const stamp = document.createElement("div");

/** @type {import("./film.js").Film} */
let film;
/** @type {Prelude | undefined} */
let prelude;
/** The first frame that has not been passed. */
let next = 0;
/** @type {number | undefined} The frame after the one last shown. */
let following;
/** @type {(error: Error) => void} Fails the step under way. The promises of a page that has gone never settle. */
let abandon = () => {};

const LEFT = "the film left its page";
const hasLeft = () => frame.contentWindow?.__motionbox !== prelude;

/**
 * Does a step, and reports what went wrong in the film by then.
 * @template T
 * @param {() => Promise<T>} step
 * @returns {Promise<{ value?: T, problems: string[], failed: boolean }>}
 */
async function attempt(step) {
  const failures = [];
  let value;
  try {
    value = await new Promise((resolve, reject) => {
      abandon = reject;
      if (hasLeft()) reject(new Error(LEFT));
      else step().then(resolve, reject);
    });
    if (hasLeft()) throw new Error(LEFT);
  } catch (error) {
    failures.push(String(/** @type {Error} */ (error)?.stack ?? error).replaceAll(`${location.origin}/`, ""));
  }
  // A stack's lines in the runtime mean nothing to the film's author.
  const own = failures.map((text) =>
    text
      .split("\n")
      .filter((line) => !line.includes(".motionbox/"))
      .slice(0, 4)
      .join("\n"),
  );
  return { value, problems: [...new Set([...(prelude?.problems.splice(0) ?? []), ...own])], failed: own.length > 0 };
}

/** @param {number} colour */
function paint(colour) {
  stamp.style.background = `#${colour.toString(16).padStart(6, "0")}`;
}

/**
 * Places the stamp, before there is a film.
 * @param {number} top
 * @param {number} colour
 * @param {boolean} transparent
 */
export function prepare(top, colour, transparent) {
  return attempt(async () => {
    if (document.readyState !== "complete") await new Promise((resolve) => window.addEventListener("load", resolve));
    if (transparent) document.documentElement.style.background = "none";
    stamp.style.top = `${top}px`;
    document.body.append(stamp);
    paint(colour);
  });
}

/**
 * @param {string} url
 * @param {number} width
 * @param {number} height
 * @returns {Promise<{ value?: number, problems: string[] }>} The film's length.
 */
export function open(url, width, height) {
  return attempt(async () => {
    document.body.append(Object.assign(frame, { src: url, width, height }));
    await new Promise((resolve) => frame.addEventListener("load", resolve));
    frame.addEventListener("load", () => abandon(new Error(LEFT)));
    prelude = frame.contentWindow?.__motionbox;
    if (!prelude?.film) throw new Error(`${LEFT}, or kept the runtime from loading`);
    film = await prelude.film;
    return film.length;
  });
}

/** @type {Awaited<ReturnType<typeof film.fingerprint>>} That of the frame last noted. */
let last = null;
let stylesDigest = "";
/** @type {(string | number)[] | null} A digest of each frame since `beginNotes`, or its number if it is opaque. */
let notes = null;

/** @param {string} text @returns {Promise<string>} */
async function digest(text) {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(bytes)));
}

/**
 * Notes the frame last reached, if notes are being taken.
 * @param {() => void} [changed] Called before the browser can paint, unless the frame is the same as the one before.
 * @returns {Promise<boolean>} Whether it is the same.
 */
async function note(changed) {
  const before = last;
  last = notes && (await film.fingerprint(next - 1));
  const isRepeat = last !== null && last.page === before?.page && last.styles === before.styles;
  if (!isRepeat) changed?.();
  if (last && last.styles !== before?.styles) stylesDigest = await digest(last.styles);
  notes?.push(isRepeat ? notes[notes.length - 1] : last ? await digest(stylesDigest + last.page) : next - 1);
  return isRepeat;
}

/** Has each frame from the next on noted, until `endNotes`. */
export function beginNotes() {
  return attempt(async () => void ([notes, last] = [[], null]));
}

export function endNotes() {
  const taken = notes;
  notes = null;
  return attempt(async () => taken);
}

/** Goes to the next frame without painting it, but with its fonts loaded. */
export function settleNext() {
  return attempt(async () => {
    await film.settle(next++);
    await note();
  });
}

/** Replays the frames before `end`, unpainted. @param {number} end */
export function passTo(end) {
  return attempt(async () => {
    while (next < end) {
      await film.pass(next++);
      await note();
    }
  });
}

/**
 * Has the browser take the page as it is, so that what changes next comes in a later picture. When a replay is still
 * being drawn, Chromium may draw the next picture without the tiles that it uncovers. The one after waits for them.
 */
async function commit() {
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}

/** Shows the next frame, and says whether it repeats the one before. @param {number} count The stamp's colour. */
export function showNext(count) {
  return attempt(async () => {
    const isInTurn = next === following;
    following = next + 1;
    await film.show(next++);
    if (!isInTurn) await commit();
    return note(() => paint(count));
  });
}

/** Shows a later frame without the replay. @param {number} target */
export function jumpTo(target) {
  next = target;
  return showNext(target + 1);
}

export function sound() {
  return attempt(async () => film.sound());
}

export function landmarks() {
  return attempt(async () => film.landmarks());
}

export function notePoses() {
  return attempt(() => film.notePoses());
}

/** Looks at the frame last reached. @param {boolean} withLayout */
export function inspect(withLayout) {
  return attempt(async () => film.inspect(withLayout));
}
