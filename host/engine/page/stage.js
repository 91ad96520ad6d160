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

/** Goes to the next frame without painting it, but with its fonts loaded. */
export function settleNext() {
  return attempt(() => film.settle(next++));
}

/** Replays the frames before `end`, unpainted. @param {number} end */
export function passTo(end) {
  return attempt(async () => {
    for (; next < end; next++) await film.pass(next);
  });
}

/** Shows the next frame. @param {number} count The stamp's colour. */
export function showNext(count) {
  return attempt(async () => {
    await film.show(next++);
    paint(count);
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
