// The page that a render shows: the film in a frame, and under it a stamp whose colour counts the frames shown.
// The stamp changes last, so a picture that has it also has the whole frame.
const frame = document.createElement("iframe");
const stamp = document.createElement("div");

/** @type {import("./film.js").Film} */
let film;
/** @type {Prelude | undefined} */
let prelude;
/** The first frame that has not been passed. */
let next = 0;

/**
 * Does a step, and reports what went wrong in the film by then.
 * @template T
 * @param {() => Promise<T>} step
 * @returns {Promise<{ value?: T, problems: string[] }>}
 */
async function attempt(step) {
  const failures = [];
  let value;
  try {
    value = await step();
    if (frame.contentWindow?.__motionbox !== prelude) throw new Error("the film left its page");
  } catch (error) {
    failures.push(String(/** @type {Error} */ (error)?.stack ?? error).replaceAll(`${location.origin}/`, ""));
  }
  // A stack's lines in the runtime mean nothing to the film's author.
  const own = failures.map((text) => text.split("\n").filter((line) => !line.includes(".motionbox/")).slice(0, 4).join("\n"));
  return { value, problems: [...new Set([...(prelude?.problems ?? []), ...own])] };
}

/**
 * @param {string} url
 * @param {number} width
 * @param {number} height
 * @returns {Promise<{ value?: number, problems: string[] }>} The film's length.
 */
export function open(url, width, height) {
  return attempt(async () => {
    if (document.readyState !== "complete") await new Promise((resolve) => window.addEventListener("load", resolve));
    Object.assign(frame, { src: url, width, height });
    stamp.style.top = `${height}px`;
    document.body.append(frame, stamp);
    await new Promise((resolve) => frame.addEventListener("load", resolve));
    prelude = frame.contentWindow?.__motionbox;
    if (!prelude?.film) throw new Error("the film left its page, or kept the runtime from loading");
    film = await prelude.film;
    return film.length;
  });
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
    stamp.style.background = `#${count.toString(16).padStart(6, "0")}`;
  });
}

export function sound() {
  return attempt(async () => film.sound());
}
