// A video holds no picture of its own, so whatever draws it gets its current still. A classic script, as it
// must come first.
(() => {
  const prelude = window.__motionbox;
  const { media, lessons } = prelude;

  /** @param {any} source @returns {unknown} */
  function drawable(source) {
    prelude.canvases?.read(source);
    if (source?.localName !== "video") return source;
    const deck = media.deckOf(source);
    prelude.isOpaque = true;
    if (!lessons.drawn.includes(deck.id)) lessons.drawn.push(deck.id);
    // A replay had left this still out, or it has only the pixels that the video's own box shows.
    prelude.mustReload ||= deck.still !== undefined && deck.still.share !== 1;
    return deck.still?.picture ?? Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
  }

  media.drawable = drawable;

  /** @type {ProxyHandler<any>} */
  const handler = {
    apply: (real, self, args) => Reflect.apply(real, self, args.map(drawable)),
    construct: (real, [source, options]) =>
      new real(drawable(source), source?.localName === "video" ? { timestamp: 0, ...options } : options),
  };

  let requests = 0;

  /** @param {any} view */
  function adopt(view) {
    const uploads = ["drawImage", "createPattern", "texImage2D", "texSubImage2D", "texImage3D", "texSubImage3D"];
    const contexts = ["Canvas", "OffscreenCanvas"].map((kind) => `${kind}RenderingContext2D`);
    for (const { prototype } of [...contexts, "WebGLRenderingContext", "WebGL2RenderingContext"].map((it) => view[it]))
      for (const name of uploads.filter((one) => one in prototype))
        prototype[name] = new Proxy(prototype[name], handler);
    for (const name of ["createImageBitmap", "VideoFrame"]) view[name] &&= new Proxy(view[name], handler);
    Object.assign(view.HTMLVideoElement.prototype, {
      /** @this {HTMLVideoElement} @param {VideoFrameRequestCallback} callback */
      requestVideoFrameCallback(callback) {
        (media.deckOf(this).frameCallbacks ??= new Map()).set(++requests, callback);
        return requests;
      },
      /** @this {HTMLVideoElement} @param {number} id */
      cancelVideoFrameCallback(id) {
        media.deckOf(this).frameCallbacks?.delete(id);
      },
    });
  }
  window.__motionboxClock.eachView(adopt);
})();
