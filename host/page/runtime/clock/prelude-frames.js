// Puts the film's frames on film time. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;

  /** The host puts the like of this ahead of each page that it serves to a frame. */
  const FIRST =
    "<script>document.currentScript.remove(); for (let up = window; up !== top; up = up.parent) " +
    "if (up.parent.__motionboxClock) { up.parent.__motionboxClock.adopt(window); break }</script>";
  /** What is no page, such as a download, never ends its load. */
  const LOAD_LIMIT_MS = 20_000;
  const windowOf = Object.getOwnPropertyDescriptor(HTMLIFrameElement.prototype, "contentWindow")?.get;

  /** @type {WeakMap<HTMLIFrameElement, unknown[]>} What each was last told to load. */
  const known = new WeakMap();
  /** @type {WeakMap<HTMLIFrameElement, string>} The `data:` URL that its `srcdoc` was made from. */
  const converted = new WeakMap();
  /** @type {Map<HTMLIFrameElement, number>} With the real time until which each is waited for. */
  const loading = new Map();

  /** @param {any} view */
  function adopt(view) {
    try {
      if (!view?.document) return;
    } catch {
      // Another origin's is out of reach.
      return;
    }
    clock.adopt(view);
  }

  /** A page that runs no script is found only by looking. */
  function watchLoads() {
    for (const frame of loading.keys()) adopt(windowOf?.call(frame));
    prelude.capture();
    if (loading.size > 0) clock.beforePaint(watchLoads);
  }

  /** @param {string} url @returns {string} */
  function textOf(url) {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    return request.responseText;
  }

  /**
   * Has a page that the host does not serve begin as its pages do.
   * @param {HTMLIFrameElement} frame
   * @returns {boolean} Whether it is such a page.
   */
  function prefix(frame) {
    const former = converted.get(frame);
    if (former && former !== frame.src && frame.srcdoc.startsWith(FIRST)) frame.removeAttribute("srcdoc");
    const isData = !frame.hasAttribute("srcdoc") && /^data:text\/html[;,]/i.test(frame.src);
    converted.set(frame, isData ? frame.src : "");
    const html = isData ? textOf(frame.src) : frame.srcdoc;
    if (html && !html.startsWith(FIRST)) frame.srcdoc = FIRST + prelude.openShadows(html);
    return html !== "";
  }

  /** @param {HTMLIFrameElement} frame */
  function prepare(frame) {
    const state = () => [windowOf?.call(frame), frame.srcdoc, frame.srcdoc && !converted.get(frame) ? "" : frame.src];
    const former = known.get(frame);
    if (state().every((part, index) => part === former?.[index])) return;
    const isInline = prefix(frame);
    const isOwn = isInline || frame.src.replace(/^blob:/, "").startsWith(`${location.origin}/`);
    if (isOwn && frame.loading === "lazy") frame.loading = "eager";
    // The page is the film's own, and can share its clock only by sharing its origin.
    if (isOwn && frame.hasAttribute("sandbox") && !frame.sandbox.contains("allow-same-origin")) {
      frame.sandbox.add("allow-same-origin");
      // A load keeps the sandbox that it began with, and can outrun one that is to replace it. Only removal stops it.
      frame.parentNode?.insertBefore(frame, frame.nextSibling);
    }
    known.set(frame, state());
    adopt(windowOf?.call(frame));
    const page = frame.contentDocument;
    const isThere = page?.readyState === "complete" && page.URL.split("#")[0] === frame.src.split("#")[0];
    // Going to a fragment is no load.
    const isDone = !isInline && isThere && (!former || frame.src.includes("#"));
    if (!isOwn) return;
    if (loading.size === 0) clock.beforePaint(watchLoads);
    loading.set(frame, clock.realNow() + (isDone ? 0 : LOAD_LIMIT_MS));
  }

  /** @param {Event} event */
  function loaded({ target }) {
    const frame = /** @type {any} */ (target);
    if (!/^(iframe|object|embed)$/.test(frame.localName)) return;
    loading.delete(frame);
    adopt((frame.contentDocument ?? frame.getSVGDocument())?.defaultView);
    prelude.capture();
  }

  async function loadsEnded() {
    for (; loading.size > 0; await clock.sleep(2)) {
      for (const [frame, limit] of loading) {
        const isGone = !windowOf?.call(frame);
        if (isGone || clock.realNow() > limit) loading.delete(frame);
      }
    }
    // `hashchange` comes in a task of its own.
    await clock.turn("user-visible");
    return true;
  }

  prelude.eachElement("iframe", prepare);
  prelude.eachRoot((root) => prelude.listen(root, "load", loaded));
  clock.eachView((view) => {
    // The same address loads the page again.
    clock.wrap(view.HTMLIFrameElement.prototype, "src", "set", (frame, args, real) => {
      if (!frame.srcdoc) known.get(frame)?.pop();
      real(...args);
    });
    // A script can fill a blank frame as soon as it has added it.
    for (const name of ["contentWindow", "contentDocument"])
      clock.wrap(view.HTMLIFrameElement.prototype, name, "get", (frame, _, real) => {
        if (frame.isConnected && frame.hasAttribute("sandbox")) prepare(frame);
        adopt(windowOf?.call(frame));
        return real();
      });
  });
  clock.follow({ tell: () => (loading.size > 0 ? loadsEnded() : undefined) });
})();
