// An SVG with animations of its own. As an image it is out of any script's reach, so each time gets a copy that is
// rewritten to stand still then, and that the browser draws as sharp as the file.
import { smilFreezer } from "./smil.js";

/** @typedef {import("./picture-files.js").Moving} Moving */

const SVG = "http://www.w3.org/2000/svg";
const MAY_MOVE = /<(\w+:)?(animate|set\b)|keyframes|data:image\//i;
const MARK = "data-motionbox-delay";
const NESTED = /data:image\/[\w+.-]+;base64,[\w+/=]+/g;
/** A list's items, which may hold one level of brackets. */
const ITEM = /(?:\((?:[^()]|\([^()]*\))*\)|[^,(])+/g;

/** @param {Element} element @param {CSSRule[]} rules @returns {string | undefined} Its delay as it was written. */
function writtenDelay(element, rules) {
  const matching = /** @type {CSSStyleRule[]} */ (rules).filter(
    (rule) => rule.style && element.matches(rule.selectorText),
  );
  const styles = [...matching, /** @type {SVGElement} */ (element)].map(({ style }) => style?.animationDelay);
  return styles.findLast(Boolean);
}

/**
 * Reads how a live document delays its CSS animations, and marks the elements that need a rule of their own.
 * @param {Document} svg
 * @returns {(seconds: number) => string} The CSS that holds them at a time, if they have not begun to play.
 */
export function cssFreezer(svg) {
  const view = /** @type {Window} */ (svg.defaultView);
  const rules = [...svg.styleSheets].flatMap((sheet) => [...sheet.cssRules].filter((rule) => "selectorText" in rule));
  const used = [...svg.querySelectorAll("use")].flatMap((use) => svg.getElementById(use.href.baseVal.slice(1)) ?? []);
  /** @type {{ selector: string, delays: string[], paused: boolean[] }[]} */
  const timed = [];
  for (const [index, element] of [...svg.querySelectorAll("*")].entries()) {
    for (const pseudo of element.namespaceURI === SVG ? [""] : ["", "::before", "::after"]) {
      const { animationName, animationDelay, animationPlayState } = view.getComputedStyle(element, pseudo);
      // Each `<use>` may give its copy another delay.
      const written =
        animationName !== "none" && used.some((top) => top.contains(element)) && writtenDelay(element, rules);
      const delay = written && /var\(|inherit/.test(written) ? written : animationDelay;
      if (delay === "0s" && animationPlayState === "running") continue;
      const [delays, states] = [delay, animationPlayState].map((list) => list.match(ITEM) ?? []);
      const each = animationName.split(",").map((_, at) => at);
      element.setAttribute(MARK, String(index));
      timed.push({
        selector: `[${MARK}="${index}"]${pseudo}`,
        delays: each.map((at) => delays[at % delays.length]),
        paused: each.map((at) => states[at % states.length].includes("paused")),
      });
    }
  }
  return (seconds) => {
    const played = `${(seconds + 1e-5).toFixed(6)}s`;
    const own = timed.map(({ selector, delays, paused }) => {
      const shifted = delays.map((delay, at) => (paused[at] ? delay : `calc(${delay} - ${played})`));
      return `${selector} { animation-delay: ${delays[0] === "inherit" ? "inherit" : shifted} !important }`;
    });
    return `@layer { *, ::before, ::after { animation-play-state: paused !important; transition: none !important;
      animation-delay: -${played} !important } ${own.join(" ")} }`;
  };
}

/** @param {Document} svg @param {string} [css] @returns {Element} A new sheet, where it changes no element's place. */
export function addSheet(svg, css = "") {
  const sheet = Object.assign(svg.createElementNS(SVG, "style"), { textContent: css });
  return (svg.querySelector("style") ?? svg.documentElement).appendChild(sheet);
}

/** As `cssFreezer`, in a frame that like an image loads and runs nothing. @param {Document} svg */
function cssFreezerOfImage(svg) {
  const frame = document.createElement("iframe");
  frame.style.cssText = "position: fixed !important; display: block !important; visibility: hidden !important";
  document.documentElement.append(frame);
  const [page, root] = [/** @type {Document} */ (frame.contentDocument), svg.documentElement];
  const policy = { httpEquiv: "Content-Security-Policy", content: "default-src 'none'; style-src 'unsafe-inline'" };
  page.head.append(Object.assign(page.createElement("meta"), policy));
  page.documentElement.replaceWith(root);
  try {
    return cssFreezer(page);
  } finally {
    svg.append(root);
    frame.remove();
  }
}

/** @param {ArrayBuffer} data @returns {string} */
function decode(data) {
  const head = String.fromCharCode(...new Uint8Array(data.slice(0, 200)));
  const marked = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" }[head.slice(0, 2)];
  try {
    return new TextDecoder(marked ?? /^<\?xml[^>]*encoding=["']([^"']+)/.exec(head)?.[1]).decode(data);
  } catch {
    return new TextDecoder().decode(data);
  }
}

/**
 * @param {ArrayBuffer} data
 * @param {(url: string) => Promise<Moving | null>} moving For the pictures that it holds.
 * @returns {Promise<Moving | null>}
 */
export async function movingSvg(data, moving) {
  const text = decode(data);
  const svg = MAY_MOVE.test(text) ? new DOMParser().parseFromString(text, "image/svg+xml") : null;
  if (!svg || svg.querySelector("parsererror")) return null;
  const serializer = new XMLSerializer();
  /** @type {Map<string, Moving>} */
  const nested = new Map();
  // Base64 is often broken into lines.
  for (const { attributes } of svg.querySelectorAll("image, feImage, img")) {
    for (const one of attributes) if (/^data:[^,]*base64,/.test(one.value)) one.value = one.value.replace(/\s/g, "");
  }
  for (const url of new Set(serializer.serializeToString(svg).match(NESTED))) {
    const found = await moving(url);
    if (found) nested.set(url, found);
  }
  const hasKeyframes = [...svg.querySelectorAll("style")].some(({ textContent }) =>
    /keyframes/i.test(`${textContent}`),
  );
  const css = hasKeyframes ? cssFreezerOfImage(svg) : null;
  const [sheet, freezeSmil] = [css && addSheet(svg), smilFreezer(svg)];
  if (!css && !freezeSmil && nested.size === 0) return null;
  return {
    length: () => undefined,
    async at(seconds) {
      const time = Math.max(0, seconds);
      if (sheet && css) sheet.textContent = css(time);
      freezeSmil?.(time);
      const frozen = serializer.serializeToString(svg.documentElement);
      const stills = new Map();
      for (const [url, picture] of nested) stills.set(url, await picture.at(time));
      const whole = frozen.replace(NESTED, (url) => stills.get(url) ?? url);
      return `data:image/svg+xml,${encodeURIComponent(whole).replace(/['()]/g, escape)}`;
    },
  };
}
