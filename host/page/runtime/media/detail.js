// How much of a video's detail the page can show, so that its stills need have no more.

const prelude = window.__motionbox;
/** The values that the video, and all around it, must have for its size in the frame to be known. */
const PLAIN = { perspective: "none", zoom: "1", "image-rendering": "auto", "object-view-box": "none" };
const LEAST_SHARE = 1 / 16;

/** @param {CSSStyleDeclaration} style @returns {number} The most that its transforms stretch any line. */
function stretchOf({ transform, scale }) {
  const { is2D, a, b, c, d } = new DOMMatrixReadOnly(transform);
  const factors = scale === "none" ? [1] : scale.split(" ").map((factor) => Math.abs(Number(factor)));
  return is2D ? ((Math.hypot(a + d, c - b) + Math.hypot(a - d, c + b)) / 2) * Math.max(...factors) : Infinity;
}

/**
 * A video that is shrunk by a transform counts at its own size, since each change of this starts a decoder.
 * @param {HTMLMediaElement} video
 * @returns {number} A power of two up to 1, which is no less than the page's pixels along one of the video's.
 */
export function shareShown(video) {
  // A shadow tree may transform what is slotted into it.
  if (!(video instanceof HTMLVideoElement) || video.getRootNode() !== document || prelude.isOpaque) return 1;
  let stretch = 1;
  for (let element = /** @type {Element | null} */ (video); element; element = element.parentElement) {
    const style = getComputedStyle(element);
    const isPlain = Object.entries(PLAIN).every(([name, value]) => style.getPropertyValue(name) === value);
    if (!isPlain || !(element instanceof HTMLElement) || element instanceof HTMLCanvasElement) return 1;
    stretch *= stretchOf(style);
  }
  const { width, height, objectFit } = getComputedStyle(video);
  const ratios = [Number.parseFloat(width) / video.videoWidth, Number.parseFloat(height) / video.videoHeight];
  const fit = ["cover", "fill"].includes(objectFit) ? Math.max(...ratios) : Math.min(...ratios);
  const share = 2 ** Math.ceil(Math.log2((fit * Math.max(1, stretch)) / 1.001));
  return objectFit !== "none" && share < 1 ? Math.max(LEAST_SHARE, share) : 1;
}
