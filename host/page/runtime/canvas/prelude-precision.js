// Makes every shader compute in 32 bits, as Chromium's software and most desktop browsers do. Some drivers, Mesa's among
// them, take `mediump` for 16 bits, in which the usual noise functions give no noise. A classic script, as it must come
// first. Workers run it too.
(() => {
  /** These are of less precision unless a shader says otherwise. */
  const DEFAULTS = ["int", "sampler2D", "samplerCube"].map((type) => `precision highp ${type}; `).join("");
  /** A comment, a directive, or one character of code. */
  const PIECES = /\/\*[^]*?\*\/|\/\/.*|#(?:\\\r?\n|\/\*[^]*?\*\/|.)*|\S/g;

  /** @param {string} source @returns {string} Its lines keep their numbers. */
  function withDefaults(source) {
    let [conditions, braces, last] = [0, 0, ";"];
    for (const { 0: piece, index } of source.matchAll(PIECES)) {
      if (/^#\s*if/.test(piece)) conditions++;
      if (/^#\s*endif/.test(piece)) conditions--;
      if (piece.length > 1 || piece === "#") continue;
      if (conditions === 0 && braces === 0 && last === ";")
        return source.slice(0, index) + DEFAULTS + source.slice(index);
      braces += Number(piece === "{") - Number(piece === "}");
      last = piece;
    }
    return source;
  }

  const { eachView, wrap } = self.__motionboxClock;
  eachView((view) => {
    for (const context of [view.WebGLRenderingContext, view.WebGL2RenderingContext]) {
      wrap(context?.prototype, "shaderSource", "value", (_, [shader, source], real) =>
        real(shader, withDefaults(String(source).replace(/\b(?:mediump|lowp)\b/g, "highp"))),
      );
    }
  });
})();
