// Media in a render. FFmpeg decodes it, and each video shows the frame's still as its poster.
import { playbackRate } from "./timing.js";

/** @param {string} route @param {Record<string, string | number>} fields @returns {string} */
function engineUrl(route, fields) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  return new URL(`${route}?${query}`, import.meta.url).href;
}

/**
 * @param {HTMLMediaElement} element
 * @param {string[]} urls
 * @returns {Promise<{ url: string, length: number }>}
 */
export async function open(element, urls) {
  const failures = [];
  for (const url of urls) {
    const response = await fetch(engineUrl("length", { url, kind: element.localName }));
    if (response.ok) return { url, length: pretendLoaded(element, await response.json()) };
    failures.push(await response.text());
  }
  throw new Error(failures.join("; "));
}

/** @type {WeakMap<Element, (() => void)[]>} What `requestVideoFrameCallback` has queued. */
const onStill = new WeakMap();
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
  window.__motionbox.isOpaque = true;
  const run = () => callback(performance.now(), /** @type {any} */ ({ mediaTime: this.currentTime }));
  onStill.set(this, [...(onStill.get(this) ?? []), run]);
  return 0;
};

/**
 * Scripts wait for a video's data, and read its size, before they draw it.
 * @param {HTMLMediaElement} element
 * @param {{ duration: number, videoWidth: number, videoHeight: number }} facts
 * @returns {number} Its length.
 */
function pretendLoaded(element, facts) {
  for (const [name, value] of Object.entries({ ...facts, readyState: element.HAVE_ENOUGH_DATA, error: null })) {
    Object.defineProperty(element, name, { value, configurable: true });
  }
  for (const type of ["loadedmetadata", "loadeddata", "canplay", "canplaythrough"])
    element.dispatchEvent(new Event(type));
  return facts.duration;
}

/**
 * @param {import("./media.js").MediaClip[]} clips
 * @param {import("./timing.js").Timing} timing
 * @param {number} time
 * @returns {Promise<void>}
 */
export async function show(clips, timing, time) {
  const { stills } = window.__motionbox;
  const loads = clips.map(async (clip, index) => {
    const { element, url } = clip;
    if (!(element instanceof HTMLVideoElement)) return;
    if (!timing.shows(element, time)) {
      if (stills.delete(element)) element.removeAttribute("poster");
      return;
    }
    const src = engineUrl("still", {
      clip: index,
      url,
      at: clip.sourceTime(timing, time),
      rate: playbackRate(element),
    });
    const still = new Image();
    await new Promise((resolve, reject) => {
      still.onload = resolve;
      still.onerror = () => reject(new Error(`no frame of ${url} arrived`));
      still.src = src;
    });
    // The poster is taken at once from the picture just loaded, which stays in memory while it is referred to.
    stills.set(element, still);
    element.poster = src;
    for (const run of onStill.get(element)?.splice(0) ?? []) run();
  });
  await Promise.all(loads);
}
