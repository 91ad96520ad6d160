// Runs in a site's page, and finds its logo.

/** @returns {Promise<string | null>} The URL of a picture that the page has loaded, or a drawing's own markup. */
export async function logo() {
  /** @param {Element} picture @returns {number} How sure it is the site's own. A customer's logo scores 0. */
  function score(picture) {
    const { top, left, width, height } = picture.getBoundingClientRect();
    const isShown = width >= 16 && height >= 12 && picture.checkVisibility({ visibilityProperty: true });
    if (!isShown || top > 200 || height > 200 || picture.closest("button")) return 0;
    const link = picture.closest("a");
    const leadsHome = link?.origin === location.origin && /^\/([a-z]{2}(-\w+)?\/?|index\.html?)?$/.test(link.pathname);
    const names = [picture, picture.parentElement, link].flatMap((one) => [...(one?.attributes ?? [])]);
    const isNamed = names.some(({ value }) => /logo|brand/i.test(value.slice(0, 300)));
    const sum = Number(leadsHome) * 3 + Number(isNamed) * 2 + Number(Boolean(picture.closest("header, nav")));
    return sum < 2 ? 0 : sum + 1 - left / innerWidth;
  }

  /** @param {SVGSVGElement} drawing @returns {string} With all that it takes from the page. */
  function standalone(drawing) {
    const copy = /** @type {SVGSVGElement} */ (drawing.cloneNode(true));
    const painted = /^(color|fill|stroke|stop-|opacity|display|clip-rule|font-(family|size|weight)|text-anchor)/;
    const copies = [copy, .../** @type {NodeListOf<SVGElement>} */ (copy.querySelectorAll("*"))];
    [drawing, ...drawing.querySelectorAll("*")].forEach((shape, at) => {
      const style = getComputedStyle(shape);
      for (const name of [...style].filter((one) => painted.test(one)))
        copies[at].style.setProperty(name, style.getPropertyValue(name));
    });
    const named = [...copy.outerHTML.matchAll(/(?:href="|url\((?:&quot;)?)#([\w:.-]+)/g)].map(([, id]) => id);
    const shared = [...new Set(named)].flatMap((id) => document.getElementById(id) ?? []);
    const definitions = copy.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "defs"));
    definitions.append(...shared.filter((one) => !drawing.contains(one)).map((one) => one.cloneNode(true)));
    const { width, height } = drawing.getBoundingClientRect();
    if (!copy.hasAttribute("viewBox")) copy.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (const [name, value] of Object.entries({ width, height })) copy.setAttribute(name, String(value));
    for (const script of copy.querySelectorAll("script")) script.remove();
    return new XMLSerializer().serializeToString(copy);
  }

  const pictures = [...document.querySelectorAll("img, svg:not(svg svg)")].filter(score);
  const [best] = pictures.sort((a, b) => score(b) - score(a));
  if (best instanceof SVGSVGElement) return standalone(best);
  if (best instanceof HTMLImageElement && best.naturalWidth) return best.currentSrc;

  const icons = ["link[rel~=icon][href*='.svg']", "link[rel~=apple-touch-icon]", "link[rel~=icon][href*='.png']"];
  const icon = icons.map((selector) => document.querySelector(selector)).find(Boolean);
  if (!(icon instanceof HTMLLinkElement)) return null;
  const picture = document.head.appendChild(Object.assign(new Image(), { src: icon.href }));
  await Promise.race([picture.decode().catch(() => {}), new Promise((resolve) => setTimeout(resolve, 5000))]);
  return picture.naturalWidth ? picture.src : null;
}
