// Media in a preview. The browser plays it, and is kept in step with film time.
import { playbackRate } from "./timing.js";

/** How far playing media may drift, in seconds, before it is sought. */
const DRIFT = 0.15;

/**
 * @param {HTMLMediaElement} element
 * @param {string[]} urls
 * @returns {Promise<{ url: string, length: number }>}
 */
export async function open(element, urls) {
  element.preload = "auto";
  element.load();
  while (element.readyState < element.HAVE_METADATA) {
    await window.__motionboxClock.sleep(5);
    if (element.error || element.networkState === element.NETWORK_NO_SOURCE) {
      window.__motionbox.problems.push(`this browser cannot play ${urls[0].split("/").at(-1)}; the export may still`);
      return { url: urls[0], length: 0 };
    }
  }
  return { url: element.currentSrc, length: element.duration };
}

/**
 * @param {import("./media.js").MediaClip[]} clips
 * @param {import("./timing.js").Timing} timing
 * @param {number} time
 * @param {boolean} playing
 * @returns {Promise<void>}
 */
export async function show(clips, timing, time, playing) {
  const { media } = window.__motionbox;
  const seeks = [];
  for (const clip of clips) {
    const { element } = clip;
    if (element.readyState < element.HAVE_METADATA) continue;
    const isActive = timing.covers(element, time);
    const at = Math.min(clip.sourceTime(timing, time) + 1e-4, element.duration);
    const runs = playing && isActive && at < element.duration;
    const { start, end, fadeIn, fadeOut } = clip.sound(timing, Infinity);
    const fade = Math.min(1, fadeIn ? (time - start) / fadeIn : 1) * Math.min(1, fadeOut ? (end - time) / fadeOut : 1);
    media.setVolume(element, clip.isAudible ? Math.min(1, Math.max(0, clip.gain * fade)) : 0);
    element.playbackRate = playbackRate(element);
    if (!runs) element.pause();
    if (isActive && !(runs && element.seeking) && Math.abs(element.currentTime - at) > (runs ? DRIFT : 0.001)) {
      element.currentTime = at;
      const sought = new Promise((resolve) => element.addEventListener("seeked", resolve, { once: true }));
      if (!playing) seeks.push(Promise.race([sought, window.__motionboxClock.sleep(2000)]));
    }
    // A browser may refuse to play until the person has clicked; the picture then follows by seeking.
    if (runs && element.paused) media.play.call(element).catch(() => {});
  }
  await Promise.all(seeks);
}
