// The page that a render shows: the film in a frame, and under it a stamp whose colour counts the frames shown.
// The stamp changes last, so a picture that has it also has the whole frame.
import * as description from "./fingerprint/segment.js";

let frame = document.createElement("iframe");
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
 * @returns {Promise<{ value?: T, problems: string[], failed: boolean, samples: number, isBrief: boolean }>}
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
  const problems = [...new Set([...(prelude?.problems.splice(0) ?? []), ...own])];
  const { samples = 1, isBrief = false } = film?.shutter ?? {};
  return { value, problems, failed: own.length > 0, samples, isBrief };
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

/** @type {unknown[] | undefined} What the inspection was told to watch. */
let watched;

/** Loads the film, and again for as long as a load learns what it should have known. */
async function load() {
  do {
    const { src, width, height } = frame;
    const name = prelude?.nextName() ?? "";
    frame.remove();
    frame = Object.assign(document.createElement("iframe"), { src, width, height, name });
    // A download, even a refused one, would put the browser's notice over the film.
    frame.setAttribute("sandbox", "allow-scripts allow-same-origin");
    stamp.before(frame);
    await new Promise((resolve) => frame.addEventListener("load", resolve));
    frame.addEventListener("load", () => abandon(new Error(LEFT)));
    prelude = frame.contentWindow?.__motionbox;
    if (!prelude?.film) throw new Error(`${LEFT}, or kept the runtime from loading`);
    film = await prelude.film;
    if (!prelude.mustReload && prelude.problems.length === 0) await film.rehearse();
  } while (prelude.mustReload);
}

/** Takes the film to its next frame. @param {() => Promise<void>} reach */
async function advance(reach) {
  await reach();
  while (prelude?.mustReload) {
    await load();
    if (watched) await film.inspect("watch", watched);
    await film.replay(next);
    await reach();
    following = undefined;
  }
  next++;
}

/**
 * @param {string} src
 * @param {number} width
 * @param {number} height
 * @returns {Promise<{ value?: number, problems: string[] }>} The film's length.
 */
export function open(src, width, height) {
  return attempt(async () => {
    Object.assign(frame, { src, width, height });
    await load();
    return film.length;
  });
}

/** Has each frame from the next on described, until `endDescription`. */
export function beginDescription() {
  return attempt(async () => description.begin());
}

export function endDescription() {
  return attempt(async () => description.end());
}

/** Goes to the next frame without painting it, but with its fonts loaded. */
export function settleNext() {
  return attempt(async () => {
    await advance(() => film.settle(next));
    await description.add(film, next - 1);
  });
}

/** Replays the frames before `end`, unpainted. @param {number} end */
export function passTo(end) {
  return attempt(async () => {
    while (next < end) {
      await advance(() => film.pass(next));
      await description.add(film, next - 1);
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

/** Goes to the next frame, to be painted. @param {boolean} lacksFootage */
async function reachNext(lacksFootage) {
  await advance(() => film.show(next, false, lacksFootage));
  const isJump = next - 1 !== following;
  if (isJump) await commit();
  following = next;
  const change = await description.add(film, next - 1);
  return isJump ? "page" : change;
}

/** Shows the next frame, and says whether it repeats the one before. @param {number} colour The stamp's. */
export function showNext(colour) {
  return attempt(async () => {
    const isRepeat = (await reachNext(false)) === "nothing";
    if (!isRepeat) paint(colour);
    return isRepeat;
  });
}

/** @type {import("./media/layers.js").Layer[]} Those of the frame last shown. */
let layers = [];
/** @type {number | null} The one that is white. */
let lit = null;

/** As `showNext`, but with black or white for footage that the engine can lay in. @param {number} colour */
export function showLayers(colour) {
  return attempt(async () => {
    // A frame is most often like the one before, and its stills are best loaded before anything else changes.
    const [before, lacksFootage] = [layers, layers.length > 0 || next !== following];
    const change = await reachNext(lacksFootage);
    layers = film.layers(change === "page");
    const isSame = layers.length === before.length && layers.every(({ clip }, index) => clip === before[index].clip);
    if (!isSame) lit = null;
    if (layers.length > 0) await film.cover(layers, lit);
    else if (lacksFootage) await film.repaint(false);
    const isRepeat = isSame && (change === "nothing" || (change === "footage" && layers.length > 0));
    if (!isRepeat) paint(colour);
    return { isRepeat, layers, lit };
  });
}

/** Shows the same frame with another layer white, or none. @param {number | null} layer @param {number} colour */
export function light(layer, colour) {
  return attempt(async () => {
    await film.cover(layers, (lit = layer));
    paint(colour);
  });
}

/** Shows a sample of the same frame's blur, or the frame again. @param {number | null} sample @param {number} colour */
export function expose(sample, colour) {
  return attempt(async () => {
    await film.shutter.expose(sample);
    paint(colour);
  });
}

/** Shows a later frame without the replay. @param {number} target @param {number} colour The stamp's. */
export function jumpTo(target, colour) {
  next = target;
  return showNext(colour);
}

/** @param {boolean} isLast */
export function sound(isLast) {
  return attempt(() => film.sound(isLast));
}

export function landmarks() {
  return attempt(async () => film.landmarks());
}

/** Calls a function of `inspect.js`. @param {string} name @param {...unknown} args */
export function inspect(name, ...args) {
  if (name === "watch") watched = args;
  return attempt(() => film.inspect(name, args));
}
