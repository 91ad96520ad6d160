// The work that scripts leave for later, such as a React render or a fetch, which is part of the frame that began it.
// A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  /** A script that answers each of its own messages with another would never let the frame end. */
  const MAX_TURNS = 2000;

  /** @type {Set<Promise<unknown>>} */
  const pending = new Set();
  /** The browser takes one message in each turn. */
  let turns = 0;

  const { port1, port2 } = new MessageChannel();
  const post = port2.postMessage.bind(port2);
  const nextTurn = () => new Promise((resolve) => ((port1.onmessage = resolve), post(0)));

  /** @template T @param {Promise<T>} work @returns {Promise<T>} */
  function track(work) {
    /** @type {Promise<unknown>} */
    const done = work.catch(() => {}).then(() => (pending.delete(done), turns++, prelude.pendingFetches--));
    pending.add(done);
    prelude.pendingFetches++;
    // A promise of its own, so that a rejection which the film does not handle is still reported.
    return work.then();
  }

  /** @param {EventTarget} target @param {string[]} types */
  const ended = (target, ...types) =>
    new Promise((resolve) => types.forEach((type) => target.addEventListener(type, resolve, { once: true })));

  /** A picture that loses its source, or is loaded lazily, sends no event. @param {HTMLImageElement} picture */
  async function givenUp(picture) {
    do await window.__motionboxClock.sleep(50);
    while (!picture.complete && picture.loading !== "lazy");
  }

  const bodies = ["arrayBuffer", "blob", "bytes", "json", "text"];
  /** @type {[any, string[]][]} */
  const promising = [
    [window, ["fetch", "createImageBitmap"]],
    [Response.prototype, bodies],
    [Blob.prototype, bodies],
    [HTMLImageElement.prototype, ["decode"]],
    [OffscreenCanvas.prototype, ["convertToBlob"]],
    [FontFace.prototype, ["load"]],
    [Object.getPrototypeOf(document.fonts), ["load"]],
    [BaseAudioContext.prototype, ["decodeAudioData"]],
    [Object.getPrototypeOf(crypto.subtle), ["digest"]],
    [WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]],
  ];
  for (const [owner, names] of promising) prelude.after(owner, names, track);
  prelude.after(XMLHttpRequest.prototype, ["send"], (_, request) => {
    if (request.readyState !== request.DONE) track(ended(request, "loadend"));
  });
  const reads = ["readAsArrayBuffer", "readAsDataURL", "readAsText"];
  prelude.after(FileReader.prototype, reads, (_, reader) => void track(ended(reader, "loadend")));
  const { toBlob } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.toBlob = function (callback, ...args) {
    track(new Promise((resolve) => toBlob.call(this, resolve, ...args)).then(callback));
  };

  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  Object.defineProperty(HTMLImageElement.prototype, "src", {
    ...source,
    /** @this {HTMLImageElement} @param {string} url */
    set(url) {
      source?.set?.call(this, url);
      if (url && this.ownerDocument === document) track(Promise.race([ended(this, "load", "error"), givenUp(this)]));
    },
  });

  /** @param {unknown} result */
  const takeTurn = (result) => (turns++, result);
  for (const owner of [window, MessagePort.prototype]) prelude.after(owner, ["postMessage"], takeTurn);

  prelude.work = {
    track,
    hold() {
      // During the load a module may be waiting for a timer.
      if (!prelude.media.hasBegun) return undefined;
      const { promise, resolve } = Promise.withResolvers();
      track(promise);
      return () => resolve(undefined);
    },
    async finish() {
      // What a callback has just resolved may yet post a message.
      await null;
      let taken = 0;
      for (; pending.size + turns > 0 && taken < MAX_TURNS; taken++) {
        await Promise.all(pending);
        turns = Math.max(0, turns - 1);
        await nextTurn();
      }
      return taken > 0;
    },
  };
})();
