// The eases that HyperFrames adds to GSAP: `hold`, `spring()`, `wiggle()` and `custom()`. A classic script, as it must
// come first.
(() => {
  if (window.__motionbox.setup.rules.hasOmApi) return;

  /** @typedef {(progress: number) => number} Ease */

  /** @param {string | undefined} text @returns {number} NaN for anything but a number. */
  const number = (text) => (text?.trim() && Number.isFinite(Number(text)) ? Number(text) : NaN);
  /** @param {number} value */
  const unit = (value) => Math.min(1, Math.max(0, value));

  /** @param {string} text @returns {Ease | undefined} */
  function spring(text) {
    const bounce = unit(number(text));
    if (Number.isNaN(bounce)) return undefined;
    /** @type {Ease} */
    const swing = (p) => 1 - Math.exp(-(12 - 6 * bounce) * p) * Math.cos(2 * Math.PI * (1 + 1.5 * bounce) * p);
    return (p) => swing(p) / swing(1);
  }

  /** @type {Record<string, [Ease, number]>} Each kind's envelope, and its amplitude unless one is given. */
  const WIGGLES = {
    easeOut: [(p) => 1 - p, 0.16],
    easeInOut: [(p) => Math.sin(Math.PI * p), 0.08],
    anticipate: [(p) => p - 1, 0.12],
    uniform: [() => 1, 0.14],
  };

  /** @param {string} text @returns {Ease | undefined} */
  function wiggle(text) {
    const [times, kind, given, ...rest] = text.split(",");
    const [envelope, usual = NaN] = Object.hasOwn(WIGGLES, kind?.trim()) ? WIGGLES[kind.trim()] : [];
    const [count, amplitude] = [number(times), given === undefined ? usual : number(given)];
    const isSound = Number.isInteger(count) && count >= 1 && amplitude >= 0 && amplitude <= 1 && rest.length === 0;
    if (!envelope || !isSound) return undefined;
    return (p) => p + amplitude * envelope(p) * Math.sin(2 * Math.PI * count * p);
  }

  /** @param {string} text @returns {Ease | undefined} */
  function custom(text) {
    const [, list] = /^\s*M\s*0[\s,]+0[\s,]*C(.*?)[\s,]1[\s,]+1\s*$/is.exec(text) ?? [];
    const controls = list?.match(/[^\s,]+/g)?.map(number) ?? [];
    if (controls.length !== 4 || controls.some(Number.isNaN)) return undefined;
    const [x1, y1, x2, y2] = controls;
    /** @param {number} first @param {number} second @param {number} t */
    const bezier = (first, second, t) => 3 * (1 - t) * t * ((1 - t) * first + t * second) + t ** 3;
    return (p) => {
      let t = 0.5;
      for (let step = 0.25; step > 1e-9; step /= 2) t += bezier(x1, x2, t) < p ? step : -step;
      return bezier(y1, y2, t);
    };
  }

  /** @type {Record<string, (text: string) => Ease | undefined>} */
  const KINDS = { spring, wiggle, custom };

  /** @param {Record<string, any>} eases GSAP's table, whose prototype is asked for each name that it lacks. */
  function extend(eases) {
    eases.hold = Math.floor;
    /** @type {ProxyHandler<object>} */
    const handler = {
      get(target, name) {
        const [, kind, text] = /^\s*(spring|wiggle|custom)\((.*?)\)?\s*$/s.exec(String(name)) ?? [];
        // A film may register an ease of its own under one of these names.
        if (!kind || eases[kind]) return Reflect.get(target, name);
        const ease = KINDS[kind](text);
        return (/** @type {number} */ p) => (ease && p > 0 && p < 1 ? ease(p) : unit(p));
      },
    };
    Object.setPrototypeOf(eases, new Proxy({}, handler));
  }

  // An imported or bundled GSAP has no global, but every copy assigns this name as it fills its table.
  const NAME = "Strong.easeInOut";
  Object.defineProperty(Object.prototype, NAME, {
    configurable: true,
    set(value) {
      Object.defineProperty(this, NAME, { value, writable: true, enumerable: true, configurable: true });
      if (Object.hasOwn(this, "power1.out")) extend(this);
    },
  });
})();
