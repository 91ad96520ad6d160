// Numbers and colours the text of each element with class="listing". It goes after kit.js, and code.css has the looks.
/* global kit */
(() => {
  const KEYWORDS = `as async await break case catch class const continue def defer elif else enum except export extends
    false False finally fn for from func function if impl import in interface lambda let loop match mut new nil None null
    of package pub raise return self static struct switch this throw true True try type use var void while with yield`;
  /** Each name is a class, and the first pattern that matches wins. */
  const SYNTAX = {
    comment: /\/\/.*|\/\*[^]*?\*\/|(?<!\S)#(?:[ !].*|$)/,
    literal: /"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\b\d[\w.]*/,
    keyword: new RegExp(`\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b`),
    call: /\b\w+(?=!?\()/,
    plain: /\w+|[^]/,
  };
  const patterns = Object.entries(SYNTAX).map(([kind, { source }]) => `(?<${kind}>${source})`);
  const TOKEN = new RegExp(patterns.join("|"), "gm");

  /** @param {string} line @returns {number} In letters. A Chinese character counts as two. */
  const widthOf = (line) => line.replace(/[\u2e80-\ud7af\uff00-\uff60]/g, "xx").length;

  /** Makes a `.line` of each line, with --i from 0 to 1, and gives the whole its --columns and --rows. @param {HTMLElement} code */
  function highlight(code) {
    const source = code.textContent.replaceAll("\r", "").replaceAll("\t", "  ").trimEnd();
    const widths = source.split("\n").map(widthOf);
    code.replaceChildren();
    const lines = widths.map((width, n) => {
      const line = kit.add(code, "div", "line");
      line.style.cssText = `--i: ${Math.min(1, n / Math.min(24, widths.length))}; --letters: ${Math.max(1, width)}`;
      kit.add(line, "b", "", String(n + 1));
      return kit.add(line, "p");
    });
    let row = 0;
    for (const { 0: token, groups } of source.matchAll(TOKEN)) {
      const kind = Object.keys(groups).find((name) => groups[name]);
      token.split("\n").forEach((part, n) => {
        if (n > 0) row++;
        if (kind === "plain") lines[row].append(part);
        else kit.add(lines[row], "span", kind, part);
      });
    }
    code.normalize();
    code.style.setProperty("--columns", Math.max(...widths));
    code.style.setProperty("--rows", widths.length);
  }

  kit.all(".kit .listing:not(:has(.line))").forEach(highlight);
})();
