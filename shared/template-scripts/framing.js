// Moves the footage in #camera to the .frame of each scene, whose box and corners CSS sets. On a .frame, --zoom
// enlarges the picture and --ease is the seconds that the move takes; 0 is a cut. It goes after kit.js.
/* global kit */
(() => {
  /** Left, top, width, height and the corners' radius in pixels, then the zoom. @typedef {number[]} Shot */

  const [camera] = kit.all("#camera");

  /** @param {HTMLElement} frame @returns {Shot} */
  function shotOf(frame) {
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = frame;
    const style = getComputedStyle(frame);
    const zoom = Number(style.getPropertyValue("--zoom") || 1);
    return [offsetLeft, offsetTop, offsetWidth, offsetHeight, parseFloat(style.borderTopLeftRadius), zoom];
  }

  const frames = kit.all(".scene > .frame").map((frame) => ({ frame, ...kit.span(frame.parentElement) }));
  frames.sort((a, b) => a.start - b.start);
  addEventListener("hf-seek", ({ detail: { time } }) => {
    const [left, top, width, height, radius, zoom] = frames.reduce((before, { frame, start }) => {
      if (time < start - 1e-6) return before;
      const seconds = Number(getComputedStyle(frame).getPropertyValue("--ease") || 0.7);
      const along = seconds ? Math.min(1, (time - start) / seconds) : 1;
      const share = along < 0.5 ? 4 * along ** 3 : 1 - 4 * (1 - along) ** 3;
      return shotOf(frame).map((part, n) => before[n] + (part - before[n]) * share);
    }, shotOf(frames[0].frame));
    for (const [name, pixels] of Object.entries({ left, top, width, height, "border-radius": radius }))
      camera.style.setProperty(name, `${pixels}px`);
    camera.style.setProperty("--zoom", zoom);
  });
})();
