// The page's animations: what each sets, and which have moved since the frame before.
import { COST, spend } from "./budget.js";
import { NARROW, longhandsOf, mayRefer } from "./properties.js";

/** @param {string} key Of a keyframe. @returns {string[]} */
function namesOf(key) {
  if (["offset", "computedOffset", "easing", "composite"].includes(key)) return [];
  const dashed = key.replace(/[A-Z]/g, "-$&").toLowerCase();
  return longhandsOf(key.startsWith("--") ? key : dashed.replace(/^css-/, "").replace(/^webkit/, "-$&"));
}

export class Effect {
  /** How far it had come when it was last asked. */
  state = "";

  /** @param {Animation} animation @param {Element} target @param {import("./styles.js").Styles} styles */
  constructor(animation, target, styles) {
    this.effect = /** @type {KeyframeEffect} */ (animation.effect);
    this.target = target;
    /** Any other timeline moves as the browser paints. */
    this.isTimed = animation.timeline instanceof DocumentTimeline;
    this.pseudo = this.effect.pseudoElement ?? "";
    const keyframes = this.effect.getKeyframes();
    // The browser leaves custom properties out of a CSS animation's keyframes, and puts the element's values in.
    const written = animation instanceof CSSAnimation ? styles.keyframes.get(animation.animationName) : undefined;
    this.names = [...new Set([...keyframes.flatMap(Object.keys).flatMap(namesOf), ...(written?.names ?? [])])].filter(
      (name) => !name.startsWith("animation-"),
    );
    this.keyframes = written?.text ?? JSON.stringify(keyframes);
    this.isNarrow = this.names.every((name) => NARROW.includes(name)) && !mayRefer(this.keyframes);
    spend(COST.query);
  }

  /** @returns {boolean} Whether it has moved. */
  advance() {
    const [before, { progress, currentIteration }] = [this.state, this.effect.getComputedTiming()];
    this.state = `${this.pseudo} ${progress} ${currentIteration} ${this.effect.composite}`;
    spend(COST.box);
    return this.state !== before;
  }
}

export class Animations {
  /** @type {Map<AnimationEffect, Effect>} */
  #known = new Map();
  /** @type {Map<Element, Effect[]>} */
  #byTarget = new Map();

  /** @param {Element} element @returns {Effect[]} With those of its pseudo-elements. */
  of(element) {
    return this.#byTarget.get(element) ?? [];
  }

  /**
   * @param {import("./styles.js").Styles} styles
   * @param {(element: Element) => boolean} isWatched Whether its narrow properties are of any interest.
   * @returns {{ moved: Effect[], others: Effect[] }} The others have begun or ended.
   */
  update(styles, isWatched) {
    const gone = this.#known;
    const begun = [];
    const moved = [];
    [this.#known, this.#byTarget] = [new Map(), new Map()];
    for (const animation of document.getAnimations()) {
      const { effect } = animation;
      const target = effect instanceof KeyframeEffect && effect.target;
      if (!target) continue;
      let own = gone.get(effect);
      if (own?.target === target && own.pseudo === (effect.pseudoElement ?? "")) gone.delete(effect);
      else begun.push((own = new Effect(animation, target, styles)));
      this.#known.set(effect, own);
      if (!this.#byTarget.get(target)?.push(own)) this.#byTarget.set(target, [own]);
      if (own.isNarrow && !isWatched(target)) own.state = "";
      else if (own.advance()) moved.push(own);
    }
    return { moved, others: [...begun, ...gone.values()] };
  }
}
