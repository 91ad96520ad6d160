// The elements that a browser moves by a clock that no script can reach. Each is stopped, and given an ordinary
// animation. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;
  const { stop } = HTMLMarqueeElement.prototype;

  /** @typedef {{ mover?: HTMLElement, animation?: Animation, path?: string, isStopped?: boolean }} Marquee */
  /** @type {Map<HTMLMarqueeElement, Marquee>} */
  const marquees = new Map();

  /** @param {HTMLMarqueeElement} marquee @returns {Marquee} */
  function stateOf(marquee) {
    stop.call(marquee);
    return marquees.get(marquee) ?? (marquees.set(marquee, {}), stateOf(marquee));
  }

  /** By HTML's rules for its attributes. @param {Marquee} state @param {HTMLMarqueeElement} marquee */
  function move(state, marquee) {
    if (!marquee.isConnected) return void marquees.delete(marquee);
    const [direction, behavior] = [marquee.direction.toLowerCase(), marquee.behavior.toLowerCase()];
    const isUpright = direction === "up" || direction === "down";
    const mover = (state.mover ??= document.createElement("motionbox-marquee"));
    if (marquee.childNodes.length !== 1 || mover.parentNode !== marquee) {
      const children = [...marquee.childNodes].flatMap((child) => (child === mover ? [...mover.childNodes] : [child]));
      mover.replaceChildren(...children);
      marquee.replaceChildren(mover);
    }
    mover.style.cssText = `display: block; width: ${isUpright ? "auto" : "max-content"}`;
    const [room, size] = isUpright
      ? [marquee.clientHeight, mover.offsetHeight]
      : [marquee.clientWidth, mover.offsetWidth];
    const isBack = direction === "right" || direction === "down";
    const [entry, inside, exit] = isBack ? [-size, room - size, room] : [room, 0, -size];
    const sides = [Math.min(0, room - size), Math.max(0, room - size)];
    const path =
      behavior === "alternate" ? (isBack ? sides : sides.reverse()) : [entry, behavior === "slide" ? inside : exit];
    const pause = marquee.trueSpeed ? marquee.scrollDelay : Math.max(60, marquee.scrollDelay);
    const duration = marquee.scrollAmount ? (Math.abs(path[1] - path[0]) * pause) / marquee.scrollAmount : 0;
    if (`${path} ${duration}` === state.path) return;
    state.path = `${path} ${duration}`;
    const keyframes = { translate: path.map((at) => (isUpright ? `0 ${at}px` : `${at}px`)) };
    const iterations = marquee.loop > 0 ? marquee.loop : behavior === "slide" ? 1 : Infinity;
    const time = state.animation?.currentTime;
    state.animation?.cancel();
    if (!duration) return;
    state.animation = mover.animate(keyframes, {
      duration,
      iterations,
      fill: "both",
      direction: behavior === "alternate" ? "alternate" : "normal",
    });
    if (time) state.animation.currentTime = time;
    if (state.isStopped) state.animation.pause();
  }

  prelude.eachElement("marquee", stateOf);
  clock.follow({ look: () => marquees.forEach(move) });
  clock.eachView((view) => {
    for (const name of ["start", "stop"]) {
      clock.wrap(view.HTMLMarqueeElement.prototype, name, "value", (marquee) => {
        const state = Object.assign(stateOf(marquee), { isStopped: name === "stop" });
        state.animation?.[state.isStopped ? "pause" : "play"]();
      });
    }
  });

  const PROGRESS = `@layer motionbox-progress {
    @keyframes motionbox-progress { to { background-position: 100% } }
    progress:indeterminate {
      appearance: none; box-sizing: border-box; border-radius: 1em; border: 1px solid #b2b2b2;
      background: linear-gradient(#0075ff 0 0) 0 / 20% no-repeat #efefef;
      animation: motionbox-progress 1.25s linear infinite alternate;
    }
    progress:indeterminate::-webkit-progress-bar { background: none }
  }`;
  /** @type {WeakMap<Node, HTMLStyleElement>} */
  const styles = new WeakMap();
  prelude.eachElement("progress", (bar) => {
    const root = bar.getRootNode();
    if (styles.get(root)?.isConnected) return;
    const style = Object.assign(document.createElement("style"), { textContent: PROGRESS });
    styles.set(root, style);
    (root.head ?? root).append(style);
  });
})();
