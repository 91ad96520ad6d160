// Runs in each of the film's workers, ahead of its script. It moves the worker's clock as `prelude-workers.js` tells
// it, and answers once the worker is idle.
(() => {
  const clock = self.__motionboxClock;
  const { wrap } = clock;
  const scope = /** @type {any} */ (self);
  const { url, runtime, time } = /** @type {NonNullable<Window["__motionboxWorker"]>} */ (self.__motionboxWorker);
  const realFetch = fetch.bind(self);
  const [postMessage, close] = [scope.postMessage.bind(self), scope.close.bind(self)];

  // The worker's own script is only a starter, so URLs count from the film's.
  const address = new URL(url);
  Object.defineProperty(self, "location", { value: address, configurable: true });
  /** @param {unknown} one */
  const resolved = (one) =>
    typeof one === "string" && address.protocol.startsWith("http") ? new URL(one, url).href : one;
  const globals = scope.WorkerGlobalScope.prototype;
  wrap(globals, "importScripts", "value", (_, urls, real) => real(...urls.map(resolved)));
  wrap(globals, "fetch", "value", (_, [input, ...rest], real) => real(resolved(input), ...rest));
  wrap(XMLHttpRequest.prototype, "open", "value", (_, [method, to, ...rest], real) =>
    real(method, resolved(to), ...rest),
  );
  scope.Request = new Proxy(Request, {
    construct: (Real, [input, ...rest], derived) => Reflect.construct(Real, [resolved(input), ...rest], derived),
  });
  scope.FontFace = new Proxy(FontFace, {
    construct(Real, [family, source, ...rest], derived) {
      const absolute = source.replace?.(
        /url\((["']?)(.*?)\1\)/g,
        (/** @type {string[]} */ ...found) => `url("${resolved(found[2])}")`,
      );
      return Reflect.construct(Real, [family, absolute ?? source, ...rest], derived);
    },
  });

  wrap(OffscreenCanvas.prototype, "getContext", "value", (_, args, real) => {
    if (args[0] === "webgpu") throw new Error("a WebGPU canvas in a worker is not supported; draw on it in the page");
    return real(...args);
  });

  /** @type {Set<Promise<unknown>>} What the browser is doing for the worker. */
  const pending = new Set();
  /** @param {Promise<unknown>} promise */
  function note(promise) {
    /** @type {Promise<unknown>} */
    const ended = Promise.allSettled([promise]).then(() => pending.delete(ended));
    pending.add(ended);
  }
  const BODIES = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
  /** @type {[unknown, string[]][]} */
  const work = [
    [globals, ["fetch", "createImageBitmap"]],
    [Response.prototype, BODIES],
    [Blob.prototype, BODIES],
    [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
    [FontFace.prototype, ["load"]],
    [OffscreenCanvas.prototype, ["convertToBlob"]],
    [scope.ImageDecoder?.prototype, ["decode"]],
    [scope.SubtleCrypto?.prototype, ["digest"]],
    [scope.GPU?.prototype, ["requestAdapter"]],
    [scope.GPUAdapter?.prototype, ["requestDevice"]],
  ];
  for (const [owner, names] of work) {
    for (const name of names) {
      wrap(owner, name, "value", (_, args, real) => {
        const promise = real(...args);
        note(promise);
        return promise;
      });
    }
  }
  wrap(XMLHttpRequest.prototype, "send", "value", (request, args, real) => {
    real(...args);
    if (request.readyState !== request.DONE)
      note(new Promise((resolve) => request.addEventListener("loadend", resolve)));
  });
  clock.follow({
    tell: () =>
      pending.size > 0
        ? Promise.all(pending)
            .then(() => clock.turn())
            .then(() => true)
        : undefined,
  });

  /** @type {Map<number, ImageBitmap>} The latest of each canvas, by its number. */
  const pictures = new Map();
  let screens = 0;

  /** @param {boolean} isClosed */
  function answer(isClosed) {
    const due = clock.hasStarted() ? clock.nextDue() : Infinity;
    postMessage({ __motionbox: { due, isClosed, pictures: [...pictures] } }, [...pictures.values()]);
    pictures.clear();
  }

  // What it has drawn is handed over first.
  let isClosing = false;
  scope.close = () => void (isClosing = true);

  /** How many more of its messages may make it load code, which costs a request to find out. */
  let doubts = 4;
  let isDoubted = true;
  const countLoads = () =>
    performance.getEntriesByType("resource").filter(({ name }) => !name.startsWith(runtime)).length;

  /** An `import()` shows only once it has ended. The host answers in order, so a request of our own waits for it. */
  async function importsEnded() {
    for (let seen = -1; seen !== (seen = countLoads()); await clock.turn("user-visible")) {
      await realFetch(`${runtime}worker.js`, { cache: "no-store" }).then((reply) => reply.text(), String);
    }
  }

  /** @param {{ hasFrame: boolean, isLast: boolean }} order */
  async function catchUp({ hasFrame, isLast }) {
    await clock.turn("user-visible");
    if (isDoubted) await importsEnded();
    isDoubted = false;
    await (hasFrame && !isClosing ? clock.runCallbacks() : clock.catchUp());
    if (isLast || isClosing) await clock.settle();
    answer(isClosing);
    if (isClosing) close();
  }

  /** @param {number | null} seconds */
  const moveTo = (seconds) =>
    seconds !== null && (!clock.hasStarted() || Math.abs(seconds - clock.now()) > 1e-10) && clock.moveTo(seconds);
  moveTo(time);

  self.addEventListener("message", (event) => {
    const order = event.isTrusted && event.data?.__motionbox;
    if (!order) return;
    event.stopImmediatePropagation();
    moveTo(order.time);
    if (order.isSync) return void catchUp(order);
    if (isClosing) return;
    if ("horizon" in order) return void clock.stepLoad(order.horizon);
    isDoubted ||= doubts-- > 0;
    for (const canvas of order.canvases) {
      const number = screens++;
      self.__motionboxScreens.set(canvas, (picture) => (pictures.get(number)?.close(), pictures.set(number, picture)));
    }
    self.dispatchEvent(new MessageEvent("message", { data: event.data.data, ports: [...event.ports] }));
  });
})();
