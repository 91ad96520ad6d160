// The events of CSS animations and transitions, by film time. The browser's own come only as it paints, and are
// withheld. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;

  const TYPES = [
    ...["start", "iteration", "end", "cancel"].map((name) => `animation${name}`),
    ...["run", "start", "end", "cancel"].map((name) => `transition${name}`),
  ];
  /** @type {Record<string, string | undefined>} The browser tries these for its own events only. */
  const PREFIXED = {
    animationstart: "webkitAnimationStart",
    animationiteration: "webkitAnimationIteration",
    animationend: "webkitAnimationEnd",
    transitionend: "webkitTransitionEnd",
  };
  /** Those that come with time alone. */
  const STOPS = { animation: TYPES.slice(0, 3), transition: ["transitionstart", "transitionend"] };
  /** Times are rounded to this, in milliseconds. */
  const SLACK = 0.001;
  /** A browser tells of at most one iteration in each of its frames. */
  const SHORTEST_ITERATION = 16;

  /** @param {string} type */
  const isHeard = (type) => prelude.heard.has(type) || prelude.heard.has(PREFIXED[type] ?? type);

  /** @param {Track} track @param {number | null} time @returns {Track["phase"]} */
  function phaseAt({ span: { delay, active, end }, rate }, time) {
    if (time === null) return "idle";
    const at = time + (rate < 0 ? -SLACK : SLACK);
    if (at < Math.max(0, Math.min(delay, end))) return "before";
    return at < Math.max(0, Math.min(delay + active, end)) ? "active" : "after";
  }

  /** @param {Track} track @param {number} time @returns {number} */
  function iterationAt({ span: { delay, duration, iterationStart }, rate }, time) {
    return Math.floor((time + (rate < 0 ? -SLACK : SLACK) - delay) / duration + iterationStart);
  }

  /** @param {Track} track @param {string} name @param {number} elapsed @returns {Event} */
  function make({ kind, name: subject, pseudo, target, animation }, name, elapsed) {
    const view = target?.ownerDocument.defaultView ?? window;
    const type = prelude.heard.has(kind + name) || !isHeard(kind + name) ? kind + name : String(PREFIXED[kind + name]);
    const init = { bubbles: true, elapsedTime: elapsed / 1000, pseudoElement: pseudo ?? "" };
    const event =
      kind === "animation"
        ? new view.AnimationEvent(type, { ...init, animationName: subject })
        : new view.TransitionEvent(type, { ...init, propertyName: subject });
    return Object.defineProperty(event, "animation", { value: animation });
  }

  prelude.cssEvents = {
    since(track, time) {
      const { phase: from, iteration: last, span, kind } = track;
      const to = (track.phase = phaseAt(track, time));
      track.iteration = to === "active" ? iterationAt(track, Number(time)) : 0;
      if (from === to) {
        const turned = track.iteration + (track.rate < 0 ? 1 : 0) - span.iterationStart;
        return track.iteration === last || !isHeard("animationiteration")
          ? []
          : [make(track, "iteration", turned * span.duration)];
      }
      const [first, final] = [-span.delay, span.end - span.delay].map((at) => Math.max(0, Math.min(at, span.active)));
      if (to === "idle") {
        const played = Math.max(0, Math.min((track.time() ?? 0) - span.delay, span.active));
        return from === "after" ? [] : [make(track, "cancel", played)];
      }
      const events = kind === "transition" && from === "idle" ? [make(track, "run", first)] : [];
      if (from === "idle" && to === "before") return events;
      if (from !== "active") events.push(make(track, "start", from === "after" ? final : first));
      if (to !== "active") events.push(make(track, "end", to === "after" ? final : first));
      return events;
    },
    next(track, time) {
      const { kind, span, rate, phase } = track;
      if (!(kind === "animation" ? STOPS.animation : STOPS.transition).some(isHeard)) return undefined;
      const [first, final] = [span.delay, span.delay + span.active].map((at) => Math.max(0, Math.min(at, span.end)));
      const [opening, closing] = rate > 0 ? [first, final] : [final, first];
      if (phase === (rate > 0 ? "after" : "before")) return undefined;
      if (phase !== "active") return opening;
      if (!isHeard("animationiteration") || span.duration < SHORTEST_ITERATION * Math.abs(rate)) return closing;
      const turn = span.delay + (iterationAt(track, time) + (rate > 0 ? 1 : 0) - span.iterationStart) * span.duration;
      return rate > 0 ? Math.min(turn, closing) : Math.max(turn, closing);
    },
  };

  let isCaptured = false;

  /** @param {Event} event */
  function withhold(event) {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    if (isCaptured || !/(start|run)$/.test(event.type)) return;
    // It may have begun between frames, as on a preview's hover.
    isCaptured = true;
    prelude.capture();
    clock.turn().then(() => (isCaptured = false));
  }

  prelude.eachRoot((root) => {
    for (const type of TYPES) prelude.listen(("defaultView" in root && root.defaultView) || root, type, withhold);
  });
  prelude.eachElement(TYPES.map((type) => `[on${type}]`).join(), (element) => {
    for (const type of TYPES) if (element.hasAttribute(`on${type}`)) prelude.heard.add(type);
  });
})();
