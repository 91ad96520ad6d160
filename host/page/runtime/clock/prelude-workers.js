// Puts the film's workers on film time. Each gets a clock of its own, which `worker.js` moves as it is told. A classic
// script, as it must come first. Workers run it too, for theirs.
(() => {
  const clock = self.__motionboxClock;
  const { wrap } = clock;
  const runtime = self.__motionboxWorker?.runtime ?? `${location.origin}/.motionbox/clock/`;
  const NAMES = ["clock.js", "clock-readings.js", "../canvas/prelude-precision.js", "prelude-workers.js", "worker.js"];
  const SCRIPTS = NAMES.map((name) => new URL(name, runtime).href);
  const IDLE_LIMIT_MS = 45_000;
  const { createObjectURL } = URL;
  const { postMessage } = Worker.prototype;

  /** @type {Window["__motionboxScreens"]} */
  const screens = (self.__motionboxScreens = new Map());
  /** @type {Set<Link>} */
  const links = new Set();
  /** @type {Set<string>} A worker loads its script later than the film expects, so these are never revoked. */
  const scripts = new Set();
  let made = 0;

  /** @param {string} problem */
  const fail = (problem) =>
    self.__motionbox ? self.__motionbox.problems.push(problem) : reportError(new Error(problem));

  /** This side of one worker. */
  class Link {
    /** When the worker next has something to do. */
    due = clock.milliseconds();
    /** Whether it has yet to run this frame's animation frames, and to hand over its pictures. */
    owesFrame = clock.hasStarted();
    owesPictures = true;
    /** @type {MessageEvent[]} */
    inbox = [];
    /** @type {((picture: ImageBitmap) => void)[]} */
    screens = [];
    /** @type {((answer: { due: number, pictures: [number, ImageBitmap][] }) => void) | undefined} */
    #answer;

    /** @param {Worker} worker @param {string} url */
    constructor(worker, url) {
      this.worker = worker;
      this.name = url.startsWith("http") ? `the worker ${url.split("/").at(-1)}` : "a worker";
      worker.addEventListener("message", (event) => this.#receive(event));
      // A module that does not load leaves nothing to answer.
      worker.addEventListener(
        "error",
        (event) => "message" in event || (fail(`${this.name} did not load`), this.end()),
      );
      links.add(this);
    }

    /** @param {MessageEvent} event */
    #receive(event) {
      const own = event.data?.__motionbox;
      if (!event.isTrusted || (!own && !clock.hasStarted())) return;
      event.stopImmediatePropagation();
      if (!own) this.inbox.push(new MessageEvent("message", { data: event.data, ports: [...event.ports] }));
      else this.#answer?.(own);
      if (own?.isClosed) this.end(own.pictures);
    }

    /** @param {[number, ImageBitmap][]} [pictures] */
    end(pictures = []) {
      for (const [screen, picture] of pictures) this.screens[screen](picture);
      this.due = Infinity;
      this.isEnded = true;
      this.#answer?.({ due: Infinity, pictures: [] });
    }

    /** @param {object} order @param {unknown} [data] @param {Transferable[]} [transfer] */
    send(order, data, transfer = []) {
      const time = clock.hasStarted() ? clock.now() : null;
      postMessage.call(this.worker, { __motionbox: { ...order, time }, data }, { transfer });
    }

    /** @param {unknown} data @param {Transferable[]} transfer */
    post(data, transfer) {
      const canvases = /** @type {OffscreenCanvas[]} */ (transfer).filter((one) => screens.has(one));
      this.send({ canvases }, data, transfer);
      for (const canvas of canvases) {
        this.screens.push(/** @type {(picture: ImageBitmap) => void} */ (screens.get(canvas)));
        screens.delete(canvas);
      }
      [this.due, this.owesPictures] = [Math.min(this.due, clock.milliseconds()), true];
    }

    /** Has the worker do all that is due, and resolves when it is idle. @param {boolean} isLast */
    async catchUp(isLast) {
      if (this.isEnded || (this.due > clock.milliseconds() + 1e-6 && !(isLast && this.owesPictures))) return;
      this.send({ isSync: true, hasFrame: isLast && this.owesFrame, isLast });
      this.owesFrame &&= !isLast;
      [this.due, this.owesPictures] = [Infinity, !isLast];
      const answer = await Promise.race([
        new Promise((resolve) => (this.#answer = resolve)),
        clock.sleep(IDLE_LIMIT_MS),
      ]);
      if (!answer) fail(`${this.name} never became idle, so its work cannot be put on film time`);
      if (!answer) return this.end();
      this.due = Math.min(this.due, answer.due);
      if (!answer.isClosed) for (const [screen, picture] of answer.pictures) this.screens[screen](picture);
    }
  }

  /** @param {boolean} isLast */
  async function tell(isLast) {
    const all = [...links];
    await Promise.all(all.map((link) => link.catchUp(isLast)));
    let hasTold = false;
    for (const link of all) {
      for (let event; (event = link.inbox.shift()); hasTold = true) {
        link.worker.dispatchEvent(event);
        await clock.turn();
      }
      if (link.isEnded) links.delete(link);
    }
    // During the load messages come as they are sent, and may have been answered.
    return hasTold || (!clock.hasStarted() && all.some((link) => link.due === 0));
  }

  /** @type {WeakMap<object, any>} By canvas. */
  const contexts = new WeakMap();
  /** The WebGL contexts that have drawn since their last picture. */
  const drawn = new WeakSet();

  /** @param {OffscreenCanvas} canvas @returns {ImageBitmap | Promise<ImageBitmap> | undefined} */
  function pictureOf(canvas) {
    const context = contexts.get(canvas);
    if (!context || canvas.width * canvas.height === 0) return undefined;
    if (!context.drawArrays || context.getContextAttributes()?.preserveDrawingBuffer) return createImageBitmap(canvas);
    // Showing WebGL's picture clears it.
    return drawn.delete(context) ? canvas.transferToImageBitmap() : undefined;
  }

  async function present() {
    for (const [canvas, show] of screens) {
      const picture = await pictureOf(canvas);
      if (picture) show(picture);
    }
    return false;
  }

  clock.follow({
    due: () => [...links].reduce((first, { due }) => Math.min(first, due), Infinity),
    frame: () => links.forEach((link) => (link.owesFrame = link.owesPictures = true)),
    stepLoad: (horizon) => links.forEach((link) => (link.send({ horizon }), (link.owesPictures = true))),
    tell: (isLast) => (links.size > 0 ? tell(isLast) : undefined),
  });
  clock.follow({ tell: (isLast) => (isLast && screens.size > 0 ? present() : undefined) });

  /** @param {string} url @param {boolean} isModule @returns {string} A script that runs ours, and then that. */
  function starter(url, isModule) {
    const { rules, mode } = self.__motionboxSetup;
    const salt = Math.imul((self.__motionboxWorker?.salt ?? 0) + ++made, 0x85ebca6b);
    const own = { url, runtime, salt, time: clock.hasStarted() ? clock.now() : null };
    const globals = { __motionboxSetup: { rules, mode }, __motionboxWorker: own };
    const setup = `Object.assign(self, ${JSON.stringify(globals)})`;
    const urls = [`data:text/javascript,${encodeURIComponent(setup)}`, ...SCRIPTS, url].map((one) =>
      JSON.stringify(one),
    );
    const text = urls.map((one) => (isModule ? `import ${one};` : `importScripts(${one});`)).join("");
    return createObjectURL(new Blob([text], { type: "text/javascript" }));
  }

  clock.eachView((view) => {
    view.Worker = class Worker extends view.Worker {
      #link;

      /** @param {string | URL} script @param {WorkerOptions} [options] */
      constructor(script, options) {
        const url = new URL(script, view.document?.baseURI ?? view.location.href).href;
        scripts.add(url);
        super(starter(url, options?.type === "module"), options);
        this.#link = new Link(this, url);
      }

      /** @param {unknown} data @param {any} [options] */
      postMessage(data, options) {
        this.#link.post(data, [...(options?.[Symbol.iterator] ? options : (options?.transfer ?? []))]);
      }

      terminate() {
        super.terminate();
        this.#link.inbox.length = 0;
        this.#link.end();
      }
    };
    wrap(view.URL, "revokeObjectURL", "value", (_, [url], real) => (scripts.has(url) ? undefined : real(url)));

    // The browser would show such a canvas whenever it liked. This one's pictures are handed over with each frame.
    wrap(view.HTMLCanvasElement?.prototype, "transferControlToOffscreen", "value", (element) => {
      const screen = contexts.has(element) ? null : element.getContext("bitmaprenderer");
      if (!screen)
        throw new DOMException(
          "Cannot transfer control from a canvas that has a rendering context.",
          "InvalidStateError",
        );
      const canvas = new view.OffscreenCanvas(element.width, element.height);
      contexts.set(element, screen);
      screens.set(canvas, (picture) => {
        const { width, height } = picture;
        if (width !== element.width || height !== element.height) Object.assign(element, { width, height });
        screen.transferFromImageBitmap(picture);
      });
      return canvas;
    });
    wrap(view.OffscreenCanvas.prototype, "getContext", "value", (canvas, args, real) => {
      const context = real(...args);
      if (!context || contexts.has(canvas)) return context;
      contexts.set(canvas, context);
      for (const name in screens.has(canvas) && context.drawArrays ? context : {}) {
        if (!/^(draw(Arrays|Elements|Range)|clear($|Buffer)|blitFramebuffer)/.test(name)) continue;
        const draw = context[name];
        context[name] = (/** @type {unknown[]} */ ...given) => (drawn.add(context), draw.apply(context, given));
      }
      return context;
    });
    wrap(view.MessagePort.prototype, "postMessage", "value", (_, args, real) => {
      const transfer = screens.size > 0 ? (args[1]?.transfer ?? args[1]) : undefined;
      if (transfer?.some?.((/** @type {OffscreenCanvas} */ one) => screens.has(one)))
        fail("a canvas was sent through a MessagePort, where no frame can wait for it; use the worker's postMessage");
      return real(...args);
    });
  });
})();
