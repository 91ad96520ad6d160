// SVG's own animations on film time. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;
  const { wrap, milliseconds: now } = clock;
  const { pauseAnimations, setCurrentTime } = SVGSVGElement.prototype;
  const ANIMATIONS = "animate, animateMotion, animateTransform, set";
  const { hasFlatAnimations } = prelude.setup.rules;

  /** @typedef {{ start: number, hold: number | null, drawn?: number }} Time In milliseconds. */
  /** @type {WeakMap<SVGSVGElement, Time>} */
  const times = new WeakMap();
  /** @type {Set<Time>} Of those added since the last look. */
  const added = new Set();
  /** @type {Set<SVGSVGElement>} */
  const animated = new Set();
  /** @type {Set<SVGAnimationElement>} */
  const elements = new Set();
  let isHeard = false;
  let [hasMoved, hasEvents] = [false, false];
  let lastTime = 0;

  /** @param {SVGSVGElement} svg @returns {Time} */
  function timeOf(svg) {
    let time = times.get(svg);
    if (time) return time;
    times.set(svg, (time = { start: now(), hold: null }));
    added.add(time);
    return time;
  }

  /** @param {SVGSVGElement} svg */
  const elapsed = (svg) => timeOf(svg).hold ?? Math.max(0, now() - timeOf(svg).start);

  /** @param {SVGSVGElement} svg */
  function draw(svg) {
    const [time, at] = [timeOf(svg), elapsed(svg)];
    if (!animated.has(svg)) pauseAnimations.call(svg);
    animated.add(svg);
    if (time.drawn === at) return;
    hasMoved = true;
    setCurrentTime.call(svg, (time.drawn = at) / 1000);
  }

  /** @param {SVGSVGElement} svg @param {number} at @param {boolean} isPaused */
  function put(svg, at, isPaused) {
    Object.assign(timeOf(svg), { start: now() - at, hold: isPaused ? at : null });
    added.delete(timeOf(svg));
    draw(svg);
  }

  /** @param {SVGAnimationElement} element @returns {number} When it next begins or comes round. */
  function dueOf(element) {
    const time = element.ownerSVGElement && timeOf(element.ownerSVGElement);
    if (time?.hold !== null) return Infinity;
    try {
      // The browser's times have single precision.
      const [start, length] = [element.getStartTime(), element.getSimpleDuration()].map(
        (one) => Math.round(one * 1e4) / 10,
      );
      const turns = Math.max(0, Math.floor((lastTime - time.start - start) / length) + 1);
      return length >= 16 ? time.start + start + turns * length + 0.01 : Infinity;
    } catch {
      return Infinity;
    }
  }

  const hears = () => isHeard || prelude.heard.has("beginEvent") || prelude.heard.has("endEvent");

  prelude.eachElement("svg", timeOf);
  prelude.eachElement(ANIMATIONS, (element) => {
    isHeard ||= element.matches("[onbegin], [onend], [begin*=Event], [end*=Event]");
    elements.add(element);
    if (element.ownerSVGElement) draw(element.ownerSVGElement);
  });
  clock.follow({
    look(time, isOfTimelines) {
      for (const one of added) one.start = hasFlatAnimations && isOfTimelines ? 0 : time;
      added.clear();
      for (const set of [animated, elements])
        for (const one of set) if (!one.isConnected) set.delete(/** @type {any} */ (one));
      // An event may have begun one.
      for (const svg of animated) timeOf(svg).drawn = undefined;
    },
    advance() {
      lastTime = now();
      animated.forEach(draw);
    },
    due: () => (hears() ? [...elements].map(dueOf).reduce((a, b) => Math.min(a, b), Infinity) : Infinity),
    tell() {
      if (!hasMoved || !hears()) return undefined;
      // The browser sends the events in tasks of their own.
      [hasMoved, hasEvents] = [false, false];
      return clock.turn("user-visible").then(() => hasEvents);
    },
  });

  const noteEvent = () => void (hasEvents = true);
  prelude.eachRoot((root) => ["beginEvent", "endEvent"].forEach((type) => prelude.listen(root, type, noteEvent)));

  clock.eachView((view) => {
    const svgs = view.SVGSVGElement.prototype;
    wrap(svgs, "pauseAnimations", "value", (svg) => put(svg, elapsed(svg), true));
    wrap(svgs, "unpauseAnimations", "value", (svg) => put(svg, elapsed(svg), false));
    wrap(svgs, "setCurrentTime", "value", (svg, [seconds]) =>
      put(svg, Math.max(0, seconds * 1000), timeOf(svg).hold !== null),
    );
    wrap(svgs, "animationsPaused", "value", (svg) => timeOf(svg).hold !== null);
    wrap(svgs, "getCurrentTime", "value", (svg) => elapsed(svg) / 1000);
    const animations = view.SVGAnimationElement.prototype;
    for (const name of ["beginElement", "beginElementAt", "endElement", "endElementAt"])
      wrap(animations, name, "value", ({ ownerSVGElement: svg }, args, real) => (svg && draw(svg), real(...args)));
    for (const name of ["onbegin", "onend"])
      wrap(animations, name, "set", (_, args, real) => ((isHeard = true), real(...args)));
  });
})();
