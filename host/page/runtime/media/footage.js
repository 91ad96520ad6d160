// FFmpeg decodes the media, and each video shows the frame's still as its poster.
import { shareShown } from "./detail.js";
import { gradeKeys } from "../effects/graded-pictures.js";
import { handOver, hostUrl } from "../host.js";

/** @typedef {import("./media-clip.js").MediaClip} MediaClip */

const { lessons, setup } = window.__motionbox;

/** How the URL of a poster of one colour begins. */
const PLAIN = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'";

/** @type {WeakMap<Element, string>} */
const authoredPosters = new WeakMap();

/**
 * @param {HTMLMediaElement} element
 * @param {string[]} urls
 * @returns {Promise<{ url: string, chosenUrl: string, facts: MediaFacts }>} Of the first that can be played.
 */
export async function open(element, urls) {
  if (!authoredPosters.has(element)) authoredPosters.set(element, Reflect.get(element, "poster") ?? "");
  const failures = [];
  for (const chosenUrl of urls) {
    const unread = () => Promise.reject(new Error(`${chosenUrl.slice(0, 80)} is no file, or has been revoked`));
    const isMade = /^(blob|data):/.test(chosenUrl);
    const url = isMade ? await handOver(await (await fetch(chosenUrl).catch(unread)).blob()) : chosenUrl;
    const response = await fetch(hostUrl("length", { url, kind: element.localName }));
    if (response.ok) return { url, chosenUrl, facts: await response.json() };
    failures.push(await response.text());
  }
  throw new Error(failures.join("; "));
}

/**
 * The Studio's answers are not kept, so there a still is held as a blob.
 * @param {string} url
 * @returns {Promise<string>}
 */
async function held(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return URL.createObjectURL(await response.blob());
}

/**
 * The poster is taken at once from the picture just loaded, which stays in memory while it is referred to. It has to be
 * asked for in the same way.
 * @param {HTMLMediaElement} element
 * @param {string} url
 * @param {string} name
 * @returns {Promise<HTMLImageElement>}
 */
async function setPoster(element, url, name) {
  const isHeld = setup.mode === "preview" && url.includes("/.motionbox/still?");
  const src = isHeld ? await held(url) : url;
  const picture = Object.assign(element.ownerDocument.createElement("img"), { crossOrigin: element.crossOrigin });
  await new Promise((resolve, reject) => {
    picture.onload = resolve;
    picture.onerror = () => reject(new Error(`no frame of ${name} arrived`));
    picture.setAttribute("src", src);
  });
  if (isHeld) await picture.decode().finally(() => URL.revokeObjectURL(blobs.get(element) ?? ""));
  if (isHeld) blobs.set(element, src);
  if (element.hasAttribute("loading")) element.removeAttribute("loading");
  // A graded video shows this still once it is graded.
  if (!gradeKeys.has(element) || url.startsWith(PLAIN)) element.setAttribute("poster", src);
  posters.set(element, picture);
  return picture;
}

/** @type {WeakMap<Element, HTMLImageElement>} */
const posters = new WeakMap();
/** @type {WeakMap<Element, string>} */
const blobs = new WeakMap();
/** @type {Set<Deck>} Those that have come to another time since their callbacks last ran. */
const moved = new Set();

/**
 * @param {MediaClip} clip
 * @param {number} time
 * @returns {{ clip: number, url: string, at: number, rate: number } | null} Null while it shows its own poster.
 */
export function shotOf({ deck, element }, time) {
  const { url = "", facts } = deck.file;
  if (!deck.schedule && !deck.move && authoredPosters.get(element)) return null;
  return { clip: deck.id, url, at: Math.min(deck.position(time), facts?.duration ?? 0), rate: deck.rate || 1 };
}

/**
 * @param {MediaClip} clip
 * @param {number} time
 * @param {number} [share] Of the video's pixels along a side, which the still must have.
 * @returns {string} What it shows.
 */
export function stillUrl(clip, time, share = 1) {
  const shot = shotOf(clip, time);
  return shot ? hostUrl("still", { ...shot, share }) : (authoredPosters.get(clip.element) ?? "");
}

/** The page is laid out by the video's size, whatever it shows. @param {Deck} deck @param {string} colour */
const plainPoster = ({ file: { facts } }, colour) =>
  `${PLAIN} width='${facts?.videoWidth}' height='${facts?.videoHeight}'><rect width='100%25' height='100%25' fill='${colour}'/></svg>`;

/** Shows one colour in place of its picture. @param {MediaClip} clip @param {string} colour */
export async function cover({ deck, element }, colour) {
  const url = plainPoster(deck, colour);
  deck.still &&= { url: deck.still.url, isMissing: true };
  if (element.getAttribute("poster") !== url) await setPoster(element, url, deck.file.chosenUrl ?? "");
}

/**
 * @param {MediaClip} clip
 * @param {number} time
 * @param {number} share As `stillUrl` takes it, or 0 if no still is wanted.
 * @param {boolean} isSeen
 */
async function showStill(clip, time, share, isSeen) {
  const { deck, element } = clip;
  const [url, { chosenUrl = "", facts }] = [stillUrl(clip, time), deck.file];
  const before = deck.still;
  if (url !== before?.url) moved.add(deck);
  if (share > 0) {
    if (url === before?.url && !before.isMissing && share === before.share) return;
    const picture = await setPoster(element, stillUrl(clip, time, share), chosenUrl);
    deck.still = { url, picture, share, isMissing: false };
    return;
  }
  const { videoWidth, videoHeight } = facts ?? {};
  const [{ naturalWidth, naturalHeight } = {}, blank] = [posters.get(element), plainPoster(deck, "none")];
  const fits = naturalWidth === videoWidth && naturalHeight === videoHeight;
  const isKept = fits && (isSeen || element.getAttribute("poster") === blank);
  deck.still = isKept && url === before?.url ? before : { url, isMissing: true };
  if (!isKept) await setPoster(element, blank, chosenUrl);
}

/**
 * @param {MediaClip[]} clips
 * @param {import("../composition/timing.js").Timing} timing
 * @param {number} time
 * @param {{ isPainted: boolean, lacksFootage?: boolean, mayShrink?: boolean }} how
 * @param {MediaClip[]} [playing] Those whose picture the browser gives.
 * @returns {Promise<unknown>}
 */
export function show(clips, timing, time, { isPainted, lacksFootage, mayShrink }, playing = []) {
  const loads = clips.flatMap((clip) => {
    const { element, deck, isVideo } = clip;
    if (!isVideo) return [];
    const isSeen = element.isConnected && timing.shows(element, time);
    // What a script draws may stay on its canvas, so a replay needs those stills too.
    const isDrawn = lessons.drawn.includes(deck.id) || (!element.isConnected && deck.wasPlayed);
    const isShown = isSeen && ((isPainted && !lacksFootage) || lessons.drawn.length > 0) && !playing.includes(clip);
    let share = Number(isDrawn || isShown);
    // A video that has no box yet is asked about again once its clip shows.
    if (isShown && mayShrink && lessons.drawn.length === 0) share = element.checkVisibility() ? shareShown(element) : 0;
    return [showStill(clip, time, share, isSeen)];
  });
  return Promise.all(loads);
}

/** Calls what `requestVideoFrameCallback` has queued. @param {MediaClip[]} clips @returns {boolean} Whether any ran. */
export function runFrameCallbacks(clips) {
  const due = clips.filter(({ deck }) => deck.frameCallbacks?.size && moved.delete(deck));
  for (const { deck, element } of due) {
    const [now, callbacks] = [performance.now(), [...(deck.frameCallbacks?.values() ?? [])]];
    const { videoWidth: width = 0, videoHeight: height = 0 } = deck.file.facts ?? {};
    const times = { presentationTime: now, expectedDisplayTime: now, mediaTime: element.currentTime };
    deck.frameCallbacks?.clear();
    for (const callback of callbacks) callback(now, { ...times, width, height, presentedFrames: 1 });
  }
  return due.length > 0;
}
