// Media in a preview. A video shows an export's own stills, except while the film plays: the browser then plays it, or
// its proxy, in step with film time. Nothing here is heard, as the Studio plays the mix.
import * as footage from "./footage.js";

/** @typedef {import("./media-clip.js").MediaClip} MediaClip */
/** @typedef {import("../composition/timing.js").Timing} Timing */

const { media, lessons } = window.__motionbox;
const clock = window.__motionboxClock;

/** In seconds. A video that is off by more than the first catches up, and by more than the second is sought. */
const [DRIFT, LOST] = [0.02, 0.5];
/** How many seconds before its clip begins a video is cued. */
const CUE = 1;
/** A proxy may not be ready yet. */
const RETRY_MS = 2000;

/** @type {Set<MediaClip>} Those that the browser has sought, which shows their picture and not their poster. */
const live = new Set();
/** @type {WeakMap<MediaClip, number>} When each was last loaded. */
const loadedAt = new WeakMap();

/** A proxy is smaller than its footage, and must not be laid out so. The first layer gives way to all the film's rules. */
const sizes = document.createElement("style");

export const runFrameCallbacks = footage.runFrameCallbacks;

/** @type {typeof footage.open} */
export async function open(element, urls) {
  media.real(element).muted = true;
  const opened = await footage.open(element, urls);
  // It may have begun by itself.
  if (media.real(element).played.length > 0) media.real(element).load();
  return opened;
}

/** Firefox lays a video out by its metadata even while it shows its poster. @param {HTMLMediaElement} element */
function keepSize(element) {
  const { videoWidth: width, videoHeight: height } = media.deckOf(element).file.facts ?? {};
  const [size, loaded] = [`${width}x${height}`, element.localName === "video" && media.realSizes[0].call(element)];
  if (element.dataset.motionboxSize === size) return;
  delete element.dataset.motionboxSize;
  if (!width || !loaded || loaded === width) return;
  element.dataset.motionboxSize = size;
  const declarations = `contain: size; contain-intrinsic-size: ${width}px ${height}px; aspect-ratio: auto ${width} / ${height}`;
  const rule = `@layer motionbox-off { [data-motionbox-size="${size}"] { ${declarations} } }`;
  if (!sizes.textContent?.includes(rule)) document.head.appendChild(sizes).append(rule);
}

media.onMetadata = keepSize;

/** @param {MediaClip} clip @returns {boolean} Whether the browser can play it. If not, it is asked to load it. */
function isReady(clip) {
  const real = media.real(clip.element);
  if (real.readyState >= clip.element.HAVE_METADATA && !real.error) return media.realSizes[0].call(clip.element) > 0;
  const isLoading = real.networkState === clip.element.NETWORK_LOADING && !real.error;
  if (isLoading || clock.realNow() < (loadedAt.get(clip) ?? -Infinity) + RETRY_MS) return false;
  loadedAt.set(clip, clock.realNow());
  real.load();
  return false;
}

/** @param {MediaClip} clip @param {Timing} timing @param {number} time @returns {boolean} Whether the browser has it. */
function play(clip, timing, time) {
  const { element, deck, isVideo } = clip;
  const runs = !deck.isPaused(time) && deck.rate > 0 && timing.shows(element, time);
  const wait = (deck.schedule?.start ?? 0) - time;
  // What a script draws stays on its canvas, so that must be the export's picture.
  const isWanted = isVideo && element.isConnected && !lessons.drawn.includes(deck.id);
  if (!isWanted || !(runs || (wait > 0 && wait < CUE)) || !isReady(clip)) return false;
  const real = media.real(element);
  const behind = deck.position(time) - real.currentTime;
  const rate = deck.move ? deck.rate : (deck.schedule?.ramp?.between(time - 0.05, time + 0.05) ?? deck.rate / 10) * 10;
  if (!live.has(clip) || (!real.seeking && Math.abs(behind) > LOST * Math.max(1, rate))) {
    real.currentTime = deck.position(time);
  } else {
    const nudge = Math.abs(behind) > DRIFT ? Math.max(-0.25, Math.min(0.25, (2 * behind) / rate)) : 0;
    real.playbackRate = Math.max(0.0625, Math.min(16, rate * (1 + nudge)));
  }
  if (runs && real.paused) real.play().catch(() => {});
  live.add(clip);
  return true;
}

/**
 * @param {MediaClip[]} clips
 * @param {Timing} timing
 * @param {number} time
 * @param {{ isPainted: boolean, isPlaying: boolean }} how
 */
export async function show(clips, timing, time, how) {
  for (const { element } of clips) keepSize(element);
  const playing = how.isPlaying ? clips.filter((clip) => play(clip, timing, time)) : [];
  await footage.show(clips, timing, time, how, playing);
  for (const clip of how.isPainted ? live : []) {
    if (playing.includes(clip)) continue;
    live.delete(clip);
    // Only this brings a poster back.
    media.real(clip.element).load();
  }
}
