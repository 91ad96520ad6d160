// Runs in a site's page, and reads its name and its three colours from what is drawn.

/** @returns {{ name: string, color: string | null, background: string, text: string }} */
export function look() {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  /** @param {string} colour In any notation. @returns {string | null} As #rrggbb, unless it can be seen through. */
  const hex = (colour) => {
    pen.clearRect(0, 0, 1, 1);
    pen.fillStyle = "transparent";
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
    return alpha < 200 ? null : `#${((1 << 24) | (red << 16) | (green << 8) | blue).toString(16).slice(1)}`;
  };
  /** @param {string} colour */
  const parts = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  /** @param {[string | null, number][]} votes @returns {string | undefined} */
  const winner = (votes) => {
    /** @type {Map<string, number>} */
    const sums = new Map();
    for (const [colour, weight] of votes) if (colour) sums.set(colour, (sums.get(colour) ?? 0) + weight);
    return [...sums].sort((a, b) => b[1] - a[1])[0]?.[0];
  };
  /** @param {string} selector @returns {Element[]} Those on the first two screens. */
  const seen = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => {
      const { top, width, height } = element.getBoundingClientRect();
      return width > 0 && height > 0 && top < 2 * innerHeight && element.checkVisibility({ visibilityProperty: true });
    });
  /** @param {Element} element @returns {string | null} Its background's colour, or the first of its gradient. */
  const fill = (element) => {
    const { backgroundColor, backgroundImage, backgroundClip } = getComputedStyle(element);
    const stop = /gradient\(.*?((?:rgba?|oklch|oklab|lab|lch|color)\([^)]*\))/.exec(backgroundImage)?.[1];
    return backgroundClip === "text" ? null : (hex(stop ?? "") ?? hex(backgroundColor));
  };
  /** @param {string} selector */
  const meta = (selector) => document.querySelector(`meta${selector}`)?.getAttribute("content")?.trim() ?? "";

  const canvas = fill(document.body) ?? fill(document.documentElement) ?? "#ffffff";
  /** @type {[string, number][]} */
  const grounds = Array.from({ length: 100 }, (_, n) => {
    const stack = document.elementsFromPoint(((n % 10) + 0.5) * (innerWidth / 10), (n + 0.5) * (innerHeight / 100));
    return [stack.map(fill).find(Boolean) ?? canvas, 1];
  });
  const background = winner(grounds) ?? canvas;
  /** @param {string | null} colour @param {number} least @returns {string | null} */
  const standsOut = (colour, least) =>
    colour && parts(colour).some((part, at) => Math.abs(part - parts(background)[at]) > least) ? colour : null;
  /** @param {Element} element */
  const ink = (element) => hex(getComputedStyle(element).color);
  const text = winner(seen("h1, h2, p").map((one) => [standsOut(ink(one), 100), one.matches("h1") ? 100 : 1]));

  /** @type {(selector: string, colourOf: (element: Element) => string | null, weight: number) => [string | null, number][]} */
  const votes = (selector, colourOf, weight) => {
    const all = seen(selector);
    // A hundred links say no more than one does.
    return all.map((element) => [colourOf(element), weight / Math.sqrt(all.length)]);
  };
  /** @type {[string | null, number][]} */
  const accents = [
    ...votes("a, button, [role=button], input[type=submit]", fill, 10),
    ...votes(":is(header, nav) svg *", (shape) => hex(getComputedStyle(shape).fill), 1),
    ...votes("a, h1 *", ink, 1),
    [hex(meta("[name=theme-color]")), 1],
  ];
  // The second is the colour of a link that has no style.
  const isVivid = (/** @type {string} */ colour) =>
    Math.max(...parts(colour)) - Math.min(...parts(colour)) > 45 && colour !== "#0000ee";
  const color = winner(accents.filter(([colour]) => standsOut(colour, 40) && isVivid(colour ?? "")));

  const titles = document.title.split(/\s+[-–—|·•]\s+|:\s+|[｜：]/).filter(Boolean);
  const isInHost = (/** @type {string} */ part) => location.hostname.includes(part.toLowerCase().replace(/\s/g, ""));
  const title = titles.find(isInHost) ?? titles.sort((a, b) => a.length - b.length)[0];
  const name = meta("[property='og:site_name']") || meta("[name=application-name]") || title || location.hostname;
  const isDark = parts(background).reduce((sum, part) => sum + part) < 384;
  return { name, color: color ?? null, background, text: text ?? (isDark ? "#ffffff" : "#000000") };
}
