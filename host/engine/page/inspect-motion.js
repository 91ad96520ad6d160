// What is on the move in a frame. Text is judged only at rest, since an entrance may cut, cover or fade it on purpose.

/** The elements after so many are judged by their tweens alone. */
const MAX_POSES = 5000;

/** @type {Map<Element, string>} Those of the frame before. */
let poses = new Map();

/** @param {Element} element @returns {string} */
function poseOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const { opacity, color, backgroundColor, clipPath, filter } = getComputedStyle(element);
  return [left, top, width, height, opacity, color, backgroundColor, clipPath, filter].join();
}

/** Called on the frame before one that is inspected. It shows what scripts move, which no tween tells of. */
export function notePoses() {
  const shown = [...document.body.querySelectorAll("*")].filter((element) =>
    element.checkVisibility({ visibilityProperty: true }),
  );
  poses = new Map(shown.slice(0, MAX_POSES).map((element) => [element, poseOf(element)]));
}

/** @returns {unknown[]} */
function tweened() {
  /** @type {any[]} */
  const tweens = window.gsap?.globalTimeline.getChildren(true, true, false) ?? [];
  // The target of an entrance waits where it does not belong.
  const waits = (/** @type {any} */ { vars }) => (vars.runBackwards || vars.startAt) && vars.immediateRender !== false;
  return tweens
    .filter((tween) => tween.totalProgress() < 1 && (tween.totalProgress() > 0 || waits(tween)))
    .flatMap((tween) => tween.targets());
}

/** @returns {unknown[]} */
function animated() {
  return document.getAnimations().flatMap(({ effect, currentTime }) => {
    if (!(effect instanceof KeyframeEffect)) return [];
    const { delay = 0, endTime } = effect.getComputedTiming();
    return Number(currentTime) >= delay && Number(currentTime) < Number(endTime) ? [effect.target] : [];
  });
}

/** @returns {Set<unknown>} */
export function movingNow() {
  const changed = [...poses].filter(([element, pose]) => poseOf(element) !== pose).map(([element]) => element);
  return new Set([...tweened(), ...animated(), ...changed]);
}
