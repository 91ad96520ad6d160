// Runs in a site's page, and finds the files of its headline's typeface.

/** @typedef {{ url: string, weight: string, style: string, range: string }} Face */

/**
 * @param {Record<string, string>} sheets The text of each style sheet by its URL, since a page may not read another site's.
 * @param {string[]} loaded The URLs of the fonts that it loaded.
 * @returns {{ family: string, faces: Face[] } | null} Null if the headline is in a font of the system's.
 */
export function font(sheets, loaded) {
  /** @type {(Face & { family: string })[]} */
  const faces = [];
  /** @param {string} name */
  const bare = (name) => name.trim().replace(/^["']|["']$/g, "");
  /** @param {CSSRuleList} rules @param {string} base */
  function collect(rules, base) {
    for (const rule of rules) {
      if (rule instanceof CSSGroupingRule) collect(rule.cssRules, base);
      if (!(rule instanceof CSSFontFaceRule)) continue;
      const names = ["font-family", "src", "font-weight", "font-style", "unicode-range"];
      const [family, source, weight, style, range] = names.map((name) => rule.style.getPropertyValue(name));
      const urls = [...source.matchAll(/url\("(.*?)"\)/g)].map(([, url]) => URL.parse(url, base)?.href.split("#")[0]);
      const url = urls.find((one) => one?.startsWith("data:") || loaded.includes(one ?? ""));
      if (url) faces.push({ family: bare(family), url, weight, style, range });
    }
  }
  for (const [url, text] of Object.entries(sheets)) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    collect(sheet.cssRules, url);
  }
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets])
    if (!sheet.href) collect(sheet.cssRules, document.baseURI);

  const headline = ["h1", "h2", "body"].flatMap((tag) => [...document.querySelectorAll(tag)]);
  const shown = headline.find((element) => element.checkVisibility() && element.clientWidth > 1) ?? document.body;
  const family = bare(getComputedStyle(shown).fontFamily.split(",")[0]);
  const own = faces.filter((face) => face.family.toLowerCase() === family.toLowerCase());
  return own.length ? { family, faces: own } : null;
}
