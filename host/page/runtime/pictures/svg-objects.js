// An SVG in an `<object>` or `<embed>`, which is a document of its own.
import { addSheet, cssFreezer } from "./svg-pictures.js";

const clock = window.__motionboxClock;
const prelude = window.__motionbox;

const LIMIT_MS = 30_000;

/** @type {WeakMap<Document, (seconds: number) => void>} */
const seekers = new WeakMap();

/** @param {Document} svg @returns {(seconds: number) => void} */
function takeOver(svg) {
  const css = cssFreezer(svg);
  // Its CSS animations have played since it loaded, and so are made anew.
  const sheet = addSheet(svg, "@layer { *, ::before, ::after { animation-name: none !important } }");
  svg.documentElement.getBoundingClientRect();
  const root = /** @type {SVGSVGElement} */ (/** @type {Element} */ (svg.documentElement));
  return (seconds) => {
    sheet.textContent = css(seconds);
    root.pauseAnimations();
    root.setCurrentTime(seconds);
  };
}

/**
 * @param {Element} element
 * @param {string} name The attribute that has its URL.
 * @param {number} seconds
 * @returns {Promise<Document | undefined>} Nothing while it is not displayed, since it then has no document.
 */
export async function seekSvgObject(element, name, seconds) {
  prelude.isOpaque = true;
  let url = new URL(String(element.getAttribute(name)), document.baseURI).href;
  if (URL.parse(url)?.origin !== location.origin) {
    // Another origin's document is closed to scripts.
    url = URL.createObjectURL(await (await fetch(url)).blob());
    element.setAttribute(name, url);
  }
  for (const start = clock.realNow(); element.checkVisibility(); await clock.sleep(2)) {
    // Layout is what starts its load.
    element.getBoundingClientRect();
    const svg = /** @type {HTMLObjectElement} */ (element).getSVGDocument();
    if (svg?.readyState === "complete" && svg.URL === url) {
      const seek = seekers.get(svg) ?? takeOver(svg);
      seekers.set(svg, seek);
      seek(seconds);
      return svg;
    }
    if (clock.realNow() - start < LIMIT_MS) continue;
    prelude.problems.push(`${prelude.nameOf(url)} did not load in its <${element.localName}>`);
    break;
  }
}
