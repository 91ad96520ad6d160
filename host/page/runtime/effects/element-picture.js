// The picture of an element that lies in a `<canvas layoutsubtree>`.
import { snapshot } from "./snapshot.js";

const { drawsElements, setup } = window.__motionbox;
const clock = window.__motionboxClock;

/** @typedef {(context: CanvasRenderingContext2D) => void} Painter Fills the context of the element's canvas. */

/**
 * @param {HTMLElement[]} elements
 * @returns {Promise<Painter[]>} One for each, as it looks now.
 */
export async function paintersOf(elements) {
  if (elements.length === 0) return [];
  if (!drawsElements) {
    if (setup.mode === "render") throw new Error("this Chromium lacks drawElementImage; use a newer one");
    const pictures = await Promise.all(elements.map(snapshot));
    return pictures.map(
      (picture) => (context) => context.drawImage(picture, 0, 0, context.canvas.width, context.canvas.height),
    );
  }
  // The browser draws an element from the record of its last paint.
  await clock.painted();
  const { drawElementImage } = /** @type {any} */ (CanvasRenderingContext2D.prototype);
  return elements.map((element) => (context) => {
    if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      drawElementImage.call(context, element, 0, 0, context.canvas.width, context.canvas.height);
  });
}
