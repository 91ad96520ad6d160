// A 2D canvas is known by a hash of its calls since it was last drawn over whole, and of its state then. A classic
// script, as it must come first. These wrappers run thousands of times in a frame, so they are no proxies.
(() => {
  const canvases = /** @type {Canvases} */ (window.__motionbox.canvases);
  const { prototype } = CanvasRenderingContext2D;
  const own = Object.getOwnPropertyDescriptors(prototype);

  const PAINTS = /^(fill|stroke|(fill|stroke|clear)Rect|(fill|stroke)Text|drawImage|putImageData)$/;
  const SHAPES = /^(beginPath|closePath|\w+To|arc|ellipse|rect|roundRect|clip)$/;
  const MOVES = /^(save|restore|reset|scale|rotate|translate|(|set|reset)[tT]ransform|setLineDash)$/;
  const ASKS = /^(constructor|get|is|measure|create)/;
  const SETTINGS = Object.keys(own).filter((name) => own[name].set);

  const number = new Float64Array(1);
  const halves = new Int32Array(number.buffer);
  /** @type {WeakMap<object, Log>} Those of contexts, paths, gradients and patterns. */
  const logs = new WeakMap();
  /** @type {WeakMap<HTMLImageElement, { url: string, log: Log }>} */
  const pictures = new WeakMap();

  /** 64 bits, in the manner of MurmurHash3. */
  class Log {
    low = 1;
    high = 2;
    /** Whether something in it has no name that tells its pixels. */
    isVague = false;
    /** @type {Set<Log> | undefined} Those that have this as a style, and so draw with what it later becomes. */
    users;

    /** @param {number} word */
    word(word) {
      const low = this.low ^ Math.imul(word, 0xcc9e2d51);
      const high = this.high ^ Math.imul(word, 0x85ebca6b);
      this.low = (Math.imul((low << 15) | (low >>> 17), 0x1b873593) + high) | 0;
      this.high = (Math.imul((high << 13) | (high >>> 19), 0xc2b2ae35) + this.low) | 0;
    }

    /** @param {any} value */
    add(value) {
      if (typeof value === "number") {
        number[0] = value;
        this.word(halves[0]);
        this.word(halves[1]);
      } else if (typeof value === "string") {
        this.word(~value.length);
        for (let at = 0; at < value.length; at++) this.word(value.charCodeAt(at));
      } else if (value instanceof Log) {
        this.word(value.low);
        this.word(value.high);
        this.isVague ||= value.isVague;
      } else {
        this.add(standIn(value) ?? Object.assign(new Log(), { isVague: true }));
      }
    }

    /** @param {string} name @param {ArrayLike<unknown>} args */
    call(name, args) {
      this.add(name);
      this.word(args.length);
      for (let at = 0; at < args.length; at++) this.add(args[at]);
      return this;
    }
  }

  /** @param {any} value @returns {string | Log | null | undefined} What it is known by. */
  function standIn(value) {
    if (Object(value) !== value) return `${typeof value} ${String(value)}`;
    if (Array.isArray(value)) return new Log().call("", value);
    if (value instanceof HTMLCanvasElement) return canvases.contentOf(value)?.concat(` ${value.width} ${value.height}`);
    if (value instanceof HTMLImageElement) {
      const url = value.currentSrc;
      if (pictures.get(value)?.url !== url) pictures.set(value, { url, log: new Log().call("", [url]) });
      return new Log().call("", [pictures.get(value)?.log, value.complete, value.naturalWidth]);
    }
    const isData = value instanceof DOMMatrixReadOnly || Object.getPrototypeOf(value) === Object.prototype;
    return isData ? JSON.stringify(value) : logs.get(value);
  }

  class Pen extends Log {
    /** How many states are saved, how many were at the last wipe, and how many at the outermost clip. */
    depth = 0;
    floor = 0;
    clipDepth = Infinity;
    /** @type {Log | undefined} All that came before the last wipe, for as long as the path is from then. */
    oldPath;
    /** Whether its state has held something that is no part of this log. */
    isLost = false;

    /** @param {CanvasRenderingContext2D} context */
    constructor(context) {
      super();
      this.context = context;
      const { canvas } = context;
      /** @type {Surface} */
      this.surface = canvases.surfaceOf(canvas) ?? { canvas, stale: 0, wipedIn: -1, content: () => null };
      const attributes = JSON.stringify(context.getContextAttributes());
      // A new size empties it, however that is set.
      new MutationObserver(() => this.add("resized")).observe(canvas, { attributeFilter: ["width", "height"] });
      this.surface.content = () => (this.isVague || this.isLost ? null : `${this.low} ${this.high} ${attributes}`);
    }

    /** @param {unknown} value */
    use(value) {
      if (typeof value === "string") this.isLost ||= /url\(|currentcolor/i.test(value);
      else logs.get(/** @type {object} */ (value))?.users?.add(this);
      this.add(value);
    }

    addState() {
      const { a, b, c, d, e, f } = this.context.getTransform();
      for (const name of SETTINGS) this.use(Reflect.get(this.context, name));
      this.call("state", [a, b, c, d, e, f, this.context.getLineDash()]);
    }

    wipe() {
      this.oldPath = new Log().call("", [this, this.oldPath ?? ""]);
      Object.assign(this, { low: 1, high: 2, isVague: false, floor: this.depth });
      Object.assign(this.surface, { stale: 0, wipedIn: canvases.frame });
      this.addState();
    }

    reset() {
      Object.assign(this, { depth: 0, clipDepth: Infinity });
      this.wipe();
      this.oldPath = undefined;
    }

    /** @param {number[]} box @param {boolean} isFill @returns {boolean} Whether nothing would be left of what it holds. */
    isWipedBy([x, y, width, height], isFill) {
      const { context } = this;
      const { canvas } = context;
      if (!(16 * Math.abs(width * height) >= canvas.width * canvas.height)) return false;
      if (this.isLost || this.clipDepth <= this.depth) return false;
      const { a, b, c, d, e, f } = context.getTransform();
      /** @param {number} from @param {number} to @param {number} side */
      const spans = (from, to, side) => Math.min(from, to) <= 0 && Math.max(from, to) >= side && isFinite(from + to);
      const [isWide, isTall] = [
        spans(a * x + e, a * (x + width) + e, canvas.width),
        spans(d * y + f, d * (y + height) + f, canvas.height),
      ];
      // Only an opaque colour reads back in this form.
      const isOpaque =
        String(context.fillStyle).startsWith("#") && context.globalAlpha === 1 && context.filter === "none";
      const isCover = !isFill || (isOpaque && context.globalCompositeOperation === "source-over");
      return b === 0 && c === 0 && isWide && isTall && isCover && [x, y, width, height].every(Number.isFinite);
    }
  }

  /** @param {CanvasRenderingContext2D} context @returns {Pen} */
  function penOf(context) {
    let pen = /** @type {Pen | undefined} */ (logs.get(context));
    if (!pen) logs.set(context, (pen = new Pen(context)));
    return pen;
  }

  /** @param {Pen} pen @param {any[]} args */
  const usePath = (pen, args) => pen.oldPath && !(args[0] instanceof Path2D) && pen.add(pen.oldPath);

  /** @type {Record<string, (pen: Pen, args: any[]) => unknown>} */
  const BEFORE = {
    clearRect: (pen, args) => pen.isWipedBy(args, false) && pen.wipe(),
    fillRect: (pen, args) => pen.isWipedBy(args, true) && pen.wipe(),
    beginPath: (pen) => (pen.oldPath = undefined),
    fill: usePath,
    stroke: usePath,
    clip: (pen, args) => (usePath(pen, args), (pen.clipDepth = Math.min(pen.clipDepth, pen.depth))),
    save: (pen) => pen.depth++,
  };
  /** @type {Record<string, (pen: Pen) => unknown>} */
  const AFTER = {
    reset: (pen) => pen.reset(),
    restore(pen) {
      pen.depth = Math.max(0, pen.depth - 1);
      if (pen.clipDepth > pen.depth) pen.clipDepth = Infinity;
      if (pen.floor > pen.depth) pen.addState();
      pen.floor = Math.min(pen.floor, pen.depth);
    },
  };

  for (const [name, { value: real, get, set }] of Object.entries(own)) {
    if (set) {
      /** @this {CanvasRenderingContext2D} @param {unknown} value */
      const logged = function (value) {
        set.call(this, value);
        const pen = penOf(this);
        pen.add(name);
        pen.use(value);
      };
      Object.defineProperty(prototype, name, { get, set: logged });
    } else if (typeof real === "function" && !ASKS.test(name)) {
      const [before, after, paints] = [BEFORE[name], AFTER[name], PAINTS.test(name)];
      const isKnown = paints || SHAPES.test(name) || MOVES.test(name);
      /** @this {CanvasRenderingContext2D} @param {any[]} args */
      const value = function (...args) {
        const pen = penOf(this);
        before?.(pen, args);
        pen.call(name, args).isLost ||= !isKnown;
        // Drawing a video tells that the film does so.
        if (paints && args[0]?.localName !== "video" && canvases.skips(pen.surface, 1)) return undefined;
        const result = real.apply(this, args);
        after?.(pen);
        return result;
      };
      Object.defineProperty(prototype, name, { value });
    }
  }

  const { wrap } = window.__motionboxClock;
  /** @type {WeakMap<object, Pen>} By canvas. */
  const pens = new WeakMap();
  window.__motionbox.after(HTMLCanvasElement.prototype, ["getContext"], (made, canvas) => {
    if (made instanceof CanvasRenderingContext2D) pens.set(canvas, penOf(made));
    return made;
  });
  for (const name of ["width", "height"])
    wrap(HTMLCanvasElement.prototype, name, "set", (canvas, args, real) => (real(...args), pens.get(canvas)?.reset()));
  wrap(prototype, "getImageData", "value", (context, args, real) => (canvases.read(context.canvas), real(...args)));

  for (const name of ["createLinearGradient", "createRadialGradient", "createConicGradient", "createPattern"]) {
    wrap(prototype, name, "value", (_, args, real) => {
      const made = real(...args);
      if (made) logs.set(made, Object.assign(new Log().call(name, args), { users: new Set() }));
      return made;
    });
  }
  window.Path2D = new Proxy(Path2D, {
    construct(real, args, target) {
      const made = Reflect.construct(real, args, target);
      logs.set(made, new Log().call("", args));
      return made;
    },
  });
  for (const { prototype: kind } of [Path2D, CanvasGradient, CanvasPattern]) {
    for (const name of Object.getOwnPropertyNames(kind).filter((one) => one !== "constructor")) {
      const real = Reflect.get(kind, name);
      /** @this {object} @param {unknown[]} args */
      const value = function (...args) {
        const log = logs.get(this)?.call(name, args);
        if (log) for (const user of log.users ?? []) user.add(log);
        return real.apply(this, args);
      };
      Object.defineProperty(kind, name, { value });
    }
  }
})();
