// CSS animations and transitions, Web Animations, and SVG's own.

/** @type {Map<Animation, number>} The film time at which each was first seen. */
const seen = new Map();

/** @type {WeakSet<Element>} Those that the loaded page's styles animate, whether or not they are displayed. */
const styled = new WeakSet();

const isOm = window.__motionbox.setup.dialect === "om";

/** @param {Document} page @returns {Document[]} A page and those in its frames. */
function pages(page) {
  const inner = [...page.querySelectorAll("iframe")].flatMap(({ contentDocument }) => contentDocument ?? []);
  return [page, ...inner.flatMap(pages)];
}

/** @param {Iterable<Animation>} animations @param {number} time */
function note(animations, time) {
  for (const animation of animations) {
    if (seen.has(animation) || !animation.timeline || "source" in animation.timeline || animation.playState === "idle")
      continue;
    seen.set(animation, time);
  }
}

/** @param {number} time When the calls of `element.animate()` since the last look count from. */
export function noteCreated(time) {
  const created = window.__motionbox.animations;
  note(created, time);
  created.clear();
}

/** @param {number} time */
function discover(time) {
  const running = pages(document).flatMap((page) => page.getAnimations());
  note(running, time);
  noteCreated(time);
  for (const animation of seen.keys()) if (animation.playState === "idle") seen.delete(animation);
}

/**
 * @param {Animation} animation
 * @param {number} firstSeen
 * @param {import("./timing.js").Timing} timing
 * @returns {number} The film time that is the animation's 0.
 */
function originOf(animation, firstSeen, timing) {
  if (isOm) return animation instanceof CSSTransition ? firstSeen : 0;
  const { effect } = animation;
  const followsClip = animation instanceof CSSAnimation && effect instanceof KeyframeEffect && !effect.pseudoElement;
  if (!followsClip || !effect.target || !styled.has(effect.target)) return firstSeen;
  const clip = effect.target.closest("[data-start]");
  return clip ? timing.start(clip) : 0;
}

/**
 * Takes stock of the loaded page's animations.
 * @param {import("./timing.js").Timing} timing
 * @returns {number[]} When each ends.
 */
export function animationEnds(timing) {
  for (const element of document.querySelectorAll("body, body *")) {
    if (element instanceof HTMLElement && getComputedStyle(element).animationName !== "none") styled.add(element);
  }
  discover(0);
  return [...seen].map(([animation, firstSeen]) => {
    const length = Number(animation.effect?.getComputedTiming().endTime ?? 0) / 1000;
    return originOf(animation, firstSeen, timing) + length / Math.abs(animation.playbackRate);
  });
}

/** @param {import("./timing.js").Timing} timing @param {number} time */
export function seekAnimations(timing, time) {
  discover(time);
  // Reading a CSS animation's state recalculates styles, so all reads come before the first write.
  const moves = [...seen].map(([animation, firstSeen]) => {
    const played = Math.max(0, time - originOf(animation, firstSeen, timing)) * 1000 * animation.playbackRate;
    const from = animation.playbackRate < 0 ? Number(animation.effect?.getComputedTiming().endTime) : 0;
    return { animation, isPaused: animation.playState === "paused", at: Math.round((from + played) * 1000) / 1000 };
  });
  for (const { animation, isPaused, at } of moves) {
    if (!isPaused) animation.pause();
    animation.currentTime = at;
  }
  for (const svg of document.querySelectorAll("svg:has(animate, animateMotion, animateTransform, set)")) {
    if (!(svg instanceof SVGSVGElement)) continue;
    svg.pauseAnimations();
    svg.setCurrentTime(time);
  }
}
