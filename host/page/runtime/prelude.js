// What must be in place before the film's first script: its globals, base styles, and the record of what went wrong.
(() => {
  const setup = window.__motionboxSetup;
  const { hasOmApi } = setup.rules;
  /** A frame's name outlasts a reload. */
  const LESSONS = "motionbox:";
  const MARK = "data-motionbox-line";

  /** @type {Values} */
  const values = { ...Object.fromEntries(setup.declared.map((one) => [one.id, one.default])), ...setup.values };
  for (const { id, type } of setup.declared) {
    if (typeof values[id] !== "string") continue;
    if (type === "number" && (hasOmApi || Number.isFinite(Number(values[id])))) values[id] = Number(values[id]);
    if (type === "boolean") values[id] = values[id].toLowerCase() === "true";
  }
  if (hasOmApi && setup.clearsBackground) values.transparent = true;

  const readRules = Object.getOwnPropertyDescriptor(CSSStyleSheet.prototype, "cssRules")?.get;

  /** The scripts after this one add the rest. @type {Omit<Prelude, "media" | "work" | keyof Motion>} */
  const prelude = {
    setup,
    values,
    problems: [],
    nameOf(url) {
      // In the Studio, the film lies under a key.
      const top = setup.mode === "preview" ? `${location.origin}/${location.pathname.split("/")[1]}/` : null;
      const start = [top, `${location.origin}/`].find((one) => one && url.startsWith(one));
      const name = start ? url.slice(start.length) : url.slice(0, 200);
      try {
        return decodeURI(name);
      } catch {
        return name;
      }
    },
    findRoot: () =>
      document.querySelector('[data-composition-id][data-root="true"]:not([data-composition-src] *)') ??
      document.querySelector("[data-composition-id]"),
    pendingFetches: 0,
    holds: [],
    lessons: window.name.startsWith(LESSONS) ? JSON.parse(window.name.slice(LESSONS.length)) : { drawn: [] },
    mustReload: false,
    nextName: () => LESSONS + JSON.stringify(prelude.lessons),
    after(owner, names, change) {
      for (const name of names.filter((one) => one in owner))
        owner[name] = new Proxy(owner[name], { apply: (real, self, args) => change(real.apply(self, args), self) });
    },
    isOpaque: setup.hasShadows,
    openedSheets: new WeakSet(),
    rulesOf: (sheet) => readRules?.call(sheet),
    places: new WeakMap(),
    notePlaces(top, file) {
      for (const element of top.querySelectorAll(`[${MARK}]`)) {
        const [line, index] = String(element.getAttribute(MARK)).split(" ").map(Number);
        prelude.places.set(element, { file, line, index });
        element.removeAttribute(MARK);
      }
    },
    loaded: new Promise((resolve) => window.addEventListener("load", resolve)),
  };
  window.name = "";
  window.__motionbox = /** @type {Prelude} */ (prelude);

  // The parser lets an observer run before each script, so no script sees a mark.
  const parsing = new MutationObserver(() => prelude.notePlaces(document, setup.entry));
  parsing.observe(document, { childList: true, subtree: true });
  window.addEventListener("DOMContentLoaded", () => parsing.disconnect(), true);

  const getVariables = () => ({ ...values });
  window.__timelines = {};
  window.__hf = { buildReady: {} };
  window.__hfVariables = window.__omVariables = setup.values;
  window.__hfForceTimelineRebind = () => {};
  window.__hyperframes = {
    getVariables,
    assetUrl: (/** @type {string} */ path) => new URL(path, document.baseURI).href,
  };
  if (hasOmApi) {
    window.__omEngine = { variables: getVariables };
    window.OM = { vars: getVariables, ready: (/** @type {unknown} */ hold) => (prelude.holds.push(hold), hold) };
    console.error = (...parts) => void prelude.problems.push(`console.error: ${parts.join(" ")}`);
  } else {
    // The runtime runs the body's scripts late, and sends these two events after them.
    /** @param {Event} event */
    const withhold = (event) => event.isTrusted && event.target === document && event.stopImmediatePropagation();
    window.addEventListener("DOMContentLoaded", withhold, true);
    window.addEventListener("load", withhold);
  }

  // Among important rules the first layer wins, so a hidden clip hides the clips inside it.
  const base = `
    @layer motionbox-off {
      [data-motionbox-off], [data-motionbox-off] * { visibility: hidden !important }
      [data-motionbox-off="flow"], hf-audio-group { display: none !important }
    }`;
  const restyling = `
    @layer motionbox-on { [data-motionbox-on]:not([style*="visibility: hidden"]) { visibility: visible !important } }
    :where(*) { text-rendering: geometricPrecision }
    [data-hidden] { display: none !important }
    ${setup.clearsBackground ? "html, body { background: transparent !important }" : ""}`;
  document.head.append(
    Object.assign(document.createElement("style"), {
      textContent: base + (setup.rules.loadsAsWritten ? "" : restyling),
    }),
  );

  window.addEventListener(
    "error",
    (event) => {
      const { target } = event;
      if (event instanceof ErrorEvent) {
        // Only the stack has the name that a sub-composition's script was given.
        const frames = String(event.error?.stack).matchAll(/^(?: +at (?:.* \()?|[^\s@]*@)(\S+):(\d+):\d+\)?$/gm);
        const [, file = event.filename, line = event.lineno] =
          [...frames].find(([, at]) => !/\.min\.js$/.test(at)) ?? [];
        if (!event.message.includes("ResizeObserver loop")) {
          prelude.problems.push(`${prelude.nameOf(file)}:${line}: ${event.message}`);
        }
      } else if (target instanceof HTMLScriptElement || target instanceof HTMLImageElement) {
        const isPlaceholder = target.getAttribute("src") === "" || target.hasAttribute("data-var-src");
        const url = (target instanceof HTMLImageElement && target.currentSrc) || target.src;
        if (!isPlaceholder) prelude.problems.push(`${prelude.nameOf(url) || "a module's import"} did not load`);
      }
    },
    true,
  );
  window.addEventListener("unhandledrejection", ({ reason }) => {
    prelude.problems.push(`Uncaught (in promise) ${reason?.stack ?? reason}`.replaceAll(`${location.origin}/`, ""));
  });
  document.fonts.addEventListener("loadingerror", ({ fontfaces }) => {
    for (const face of fontfaces) prelude.problems.push(`the font ${face.family} did not load`);
  });

  // Nobody is there to answer a dialog.
  Object.assign(window, { alert() {}, confirm: () => false, prompt: () => null, print() {}, open: () => null });
})();
