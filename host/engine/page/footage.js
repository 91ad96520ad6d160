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
    if (response.ok) return { url, length: await response.json() };
    failures.push(await response.text());
  }
  throw new Error(failures.join("; "));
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
    if (!timing.covers(element, time)) {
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
  });
  await Promise.all(loads);
}
