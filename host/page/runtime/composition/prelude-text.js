// HyperFrames' helpers for measuring text. A classic script, as it must come first.
(() => {
  const LIBRARY = `${location.origin}/.motionbox/vendor/pretext/layout.js`;
  const OFFERED = ["prepare", "layout", "prepareWithSegments", "measureLineStats", "measureNaturalWidth"];

  /** @type {Map<string, Record<string, any>>} */
  const modules = new Map();

  /**
   * Runs one of the library's modules, which are as npm has them. The helpers answer at once, so `import()` will not
   * do, and a film that never asks should not wait for 130 kB.
   * @param {string} url
   * @returns {Record<string, any>} Its exports.
   */
  function evaluate(url) {
    const known = modules.get(url);
    if (known) return known;
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    /** @type {string[]} */
    const names = [];
    const body = request.responseText
      .replace(
        /^import (\{.*\}) from ('.*');/gm,
        (_, list, path) => `const ${list.replaceAll(" as ", ": ")} = use(${path});`,
      )
      .replace(/^export (\w+ (\w+))/gm, (_, declaration, name) => (names.push(name), declaration));
    const run = new Function("use", `"use strict"; ${body}\nreturn { ${names} };\n//# sourceURL=${url}`);
    const made = run((/** @type {string} */ path) => evaluate(new URL(path, url).href));
    modules.set(url, made);
    return made;
  }

  /** @type {Record<string, unknown> | undefined} */
  let pretext;
  Object.defineProperty(window.__hyperframes, "pretext", {
    get: () => (pretext ??= Object.fromEntries(OFFERED.map((name) => [name, evaluate(LIBRARY)[name]]))),
  });

  /** @param {string} text @param {Values} [options] */
  window.__hyperframes.fitTextFontSize = (text, options) => {
    const { baseFontSize = 78, minFontSize = 42, step = 2, maxWidth = 1600 } = options ?? {};
    const { fontWeight = 900, fontFamily = "Outfit" } = options ?? {};
    const { prepare, layout } = evaluate(LIBRARY);
    for (let fontSize = baseFontSize; fontSize >= minFontSize; fontSize -= Math.max(0.1, step)) {
      const prepared = prepare(String(text), `${fontWeight} ${fontSize}px ${fontFamily}`);
      if (layout(prepared, maxWidth, fontSize).lineCount <= 1) return { fontSize, fits: true };
    }
    return { fontSize: minFontSize, fits: false };
  };
})();
