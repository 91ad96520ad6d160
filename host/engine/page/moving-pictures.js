// Animated GIF, WebP and APNG in an `<img>`, which a browser would play on real time. Each frame is decoded, and shown
// through `srcset`, which leaves the author's `src` alone.

/** @typedef {{ decoder: ImageDecoder, ends: number[], plays: number }} Moving `ends` is when each frame ends. */

/** @type {Map<string, Promise<Moving | null>>} */
const inspected = new Map();

/** @param {string} url @returns {Promise<Moving | null>} Null for a picture that stands still. */
async function inspect(url) {
  const extension = /^data:image\/(gif|webp)|\.(gif|webp|apng)(?:[?#]|$)/i.exec(url)?.findLast(Boolean)?.toLowerCase();
  if (!extension) return null;
  const data = await (await fetch(url)).arrayBuffer();
  const decoder = new ImageDecoder({ data, type: `image/${extension.replace("apng", "png")}` });
  await Promise.all([decoder.tracks.ready, decoder.completed]).catch(() => {});
  const { frameCount = 1, repetitionCount = 0 } = decoder.tracks.selectedTrack ?? {};
  if (frameCount < 2) {
    decoder.close();
    return null;
  }
  const ends = [];
  for (let [frameIndex, end] = [0, 0]; frameIndex < frameCount; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    // Players take a delay of 10 ms or less for 100 ms.
    ends.push((end += (image.duration ?? 0) > 10_000 ? Number(image.duration) / 1e6 : 0.1));
    image.close();
  }
  return { decoder, ends, plays: repetitionCount + 1 };
}

/** @param {string} url @returns {Promise<Moving | null>} */
export function moving(url) {
  const found = inspected.get(url) ?? inspect(url);
  inspected.set(url, found);
  return found;
}

/** @type {WeakMap<Element, { src: string, index: number, length: number }>} */
const shown = new WeakMap();

/** @param {Element} picture @returns {number | undefined} How long it moves, if it does. */
export const movingLength = (picture) => shown.get(picture)?.length;

/** @param {HTMLImageElement} picture @param {number} played */
async function show(picture, played) {
  const { src } = picture;
  const found = await moving(src);
  if (!found) {
    if (shown.delete(picture)) picture.removeAttribute("srcset");
    return;
  }
  const { loop } = picture.dataset;
  const once = found.ends[found.ends.length - 1];
  const length = once * (loop === undefined ? found.plays : ["false", "0", "no"].includes(loop) ? 1 : Infinity);
  const at = Math.min(Math.max(0, played) + 1e-5, length - 1e-5) % once;
  const frameIndex = found.ends.findIndex((end) => at < end);
  const last = shown.get(picture);
  if (last?.src === src && last.index === frameIndex) return;
  shown.set(picture, { src, index: frameIndex, length });
  const { image } = await found.decoder.decode({ frameIndex });
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.displayWidth,
    height: image.displayHeight,
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  image.close();
  picture.srcset = canvas.toDataURL();
  await picture.decode();
}

/** @param {(picture: Element) => number} playedBy How long a picture has played. @returns {Promise<unknown>} */
export function showMovingPictures(playedBy) {
  const pictures = [...document.images].filter((picture) => picture.naturalWidth > 0);
  return Promise.all(pictures.map((picture) => show(picture, playedBy(picture))));
}
