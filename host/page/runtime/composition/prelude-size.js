// A film that is laid out at another size than its own: all that was written to fill the frame still does.
(() => {
  const prelude = window.__motionbox;
  const { width, height, ownSize } = prelude.setup;
  if (width === ownSize[0] && height === ownSize[1]) return;

  /** @param {Element} element @param {CSSStyleDeclaration} style @returns {boolean} */
  const wasFrame = (element, style) =>
    ["width", "height"].every((side, at) =>
      [element.getAttribute(`data-${side}`), style.getPropertyValue(side)].some(
        (text) => /^[\d.]+(px)?$/.test(text ?? "") && Number.parseFloat(text ?? "") === ownSize[at],
      ),
    );

  /** @param {HTMLElement | SVGElement} element @param {CSSStyleDeclaration} style */
  function resize(element, style) {
    for (const [side, pixels] of Object.entries({ width, height })) {
      element.style.setProperty(side, `${pixels}px`);
      if (element.hasAttribute(`data-${side}`)) element.setAttribute(`data-${side}`, String(pixels));
    }
    if (element.matches("img, video") && style.objectFit === "fill") element.style.objectFit = "cover";
  }

  /**
   * It stops at a box of another width, such as a mock screen or a strip that pans, and at one that is transformed.
   * @param {Element} element
   * @param {boolean} isRoot
   */
  function follow(element, isRoot) {
    if (!(element instanceof HTMLElement || element instanceof SVGSVGElement) || element.matches("canvas")) return;
    const style = getComputedStyle(element);
    if (!isRoot && (style.transform !== "none" || !["none", "1"].includes(style.scale))) return;
    if (isRoot || wasFrame(element, style)) resize(element, style);
    else if (style.width.endsWith("px") && ![0, width].includes(Number.parseFloat(style.width))) return;
    for (const child of element.children) follow(child, false);
  }

  prelude.fitFrame = () => {
    const root = prelude.findRoot();
    for (let above = root?.parentElement; above; above = above.parentElement) resize(above, getComputedStyle(above));
    if (root) follow(root, true);
  };
  // The parser lets an observer run before each script.
  const parsing = new MutationObserver(prelude.fitFrame);
  if (prelude.setup.rules.loadsAsWritten) parsing.observe(document, { childList: true, subtree: true });
  prelude.loaded.then(() => parsing.disconnect());
})();
