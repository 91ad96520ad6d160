// Media in a preview. The browser plays it, and is kept in step with film time.

const { media, problems } = window.__motionbox;
const clock = window.__motionboxClock;

/** How far playing media may drift, in seconds, before it is sought. */
const DRIFT = 0.15;
const SEEK_LIMIT_MS = 2000;
const REPAINT_MS = 150;
const [videoWidth, videoHeight] = media.realSizes;

/** The Studio's own switch. */
export const speaker = { isMuted: false };

/**
 * @param {HTMLMediaElement} element
 * @param {string[]} urls
 * @returns {Promise<{ url: string, chosenUrl: string, facts: MediaFacts }>}
 */
export async function open(element, urls) {
  const real = media.real(element);
  real.preload = "auto";
  real.load();
  while (real.readyState < element.HAVE_METADATA) {
    await clock.sleep(5);
    if (real.error || real.networkState === element.NETWORK_NO_SOURCE || real.networkState === element.NETWORK_EMPTY) {
      problems.push(`this browser cannot play ${urls[0].split("/").at(-1)}; the export may still`);
      return { url: urls[0], chosenUrl: urls[0], facts: { duration: 0, videoWidth: 0, videoHeight: 0 } };
    }
  }
  const [width, height] = [videoWidth, videoHeight].map((get) =>
    element.localName === "video" ? get.call(element) : 0,
  );
  const facts = { duration: real.duration, videoWidth: width, videoHeight: height };
  return { url: real.currentSrc, chosenUrl: real.currentSrc, facts };
}

/** @param {HTMLMediaElement} real */
async function sought(real) {
  for (const start = clock.realNow(); real.seeking && clock.realNow() - start < SEEK_LIMIT_MS;) await clock.sleep(2);
  // Chromium can leave the old picture on a paused video whose new one comes just as it is revealed. It ignores a seek
  // to the same time, so a video that stays here is sought a moment further.
  const at = real.currentTime;
  void clock.sleep(REPAINT_MS).then(() => {
    if (real.paused && !real.seeking && real.currentTime === at) real.currentTime = at + 1e-4;
  });
}

/**
 * @param {import("./media-clip.js").MediaClip[]} clips
 * @param {import("../composition/timing.js").Timing} timing
 * @param {number} time
 * @param {{ isPainted: boolean, isPlaying: boolean }} how
 * @returns {Promise<unknown>}
 */
export function show(clips, timing, time, { isPainted, isPlaying }) {
  const seeks = [];
  for (const clip of isPainted ? clips : []) {
    const { element, deck } = clip;
    const real = media.real(element);
    if (real.readyState < element.HAVE_METADATA) continue;
    const isActive = !deck.schedule || timing.covers(element, time);
    const at = Math.min(deck.position(time) + 1e-4, real.duration);
    const runs = isPlaying && !deck.isPaused(time) && deck.rate > 0;
    real.volume = speaker.isMuted ? 0 : Math.min(1, clip.gainAt(time));
    real.muted = clip.gain.isMuted;
    real.playbackRate = deck.rate;
    if (!runs) real.pause();
    if (isActive && !(runs && real.seeking) && Math.abs(real.currentTime - at) > (runs ? DRIFT : 0.001)) {
      real.currentTime = at;
      if (!isPlaying) seeks.push(sought(real));
    }
    // A browser may refuse to play until the person has clicked; the picture then follows by seeking.
    if (runs && real.paused) real.play().catch(() => {});
  }
  return Promise.all(seeks);
}

/** The browser runs them. @returns {boolean} */
export const runFrameCallbacks = () => false;
