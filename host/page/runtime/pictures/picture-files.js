// Whether a picture moves, known by its content, and its still for any time.
import { movingSvg } from "./svg-pictures.js";

/**
 * @typedef {object} Moving
 * @property {(seconds: number, loop?: boolean) => Promise<string>} at Its still then, as a `data:` URL.
 * @property {(loop?: boolean) => number | undefined} length An SVG has none.
 */

/** Asks the host for no more than a file's beginning. */
const HEAD = "motionbox-head";
/** How much text of a picture's stills is kept. */
const KEPT_CHARACTERS = 8e6;
const SVG = "image/svg+xml";

/**
 * @param {string} head A file's first bytes, a character for each.
 * @returns {string | null} Its type if it may move, going by these bytes.
 */
function movingType(head) {
  if (head.startsWith("GIF8")) return "image/gif";
  if (head.startsWith("WEBPVP8X", 8)) return head.charCodeAt(20) & 2 ? "image/webp" : null;
  /** @param {number} at */
  const numberAt = (at) => [0, 1, 2, 3].reduce((sum, byte) => sum * 256 + head.charCodeAt(at + byte), 0);
  if (head.startsWith("ftyp", 4)) return head.slice(8, numberAt(0)).includes("avis") ? "image/avif" : null;
  if (head.startsWith("\xff\x0a") || head.startsWith("JXL ", 4)) return "image/jxl";
  if (!head.startsWith("\x89PNG")) return null;
  for (let at = 8; at + 8 <= head.length; at += 12 + numberAt(at)) {
    if (head.startsWith("acTL", at + 4)) break;
    if (head.startsWith("IDAT", at + 4)) return null;
  }
  return "image/png";
}

/** @param {string} url @returns {boolean} Whether it holds a picture that cannot move. Scripts make these by the frame. */
function isStillData(url) {
  const [, type, head] = /^data:([^,]*);base64,((?:[\w+/]{4})*)/.exec(url.slice(0, 2000)) ?? [];
  return Boolean(head?.length > 40 && !type.startsWith(SVG) && !head.includes("_") && !movingType(atob(head)));
}

/** @param {ArrayBuffer} data @param {string} type @returns {Promise<Moving | null>} */
async function movingFrames(data, type) {
  if (!(await ImageDecoder.isTypeSupported(type))) return null;
  const decoder = new ImageDecoder({ data, type, preferAnimation: true });
  await Promise.all([decoder.tracks.ready, decoder.completed]).catch(() => {});
  const { frameCount = 1, repetitionCount = 0 } = decoder.tracks.selectedTrack ?? {};
  if (frameCount < 2) {
    decoder.close();
    return null;
  }
  /** @type {number[]} When each frame ends. */
  const ends = [];
  for (let [frameIndex, end] = [0, 0]; frameIndex < frameCount; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    // Players take a delay of 10 ms or less for 100 ms.
    ends.push((end += (image.duration ?? 0) > 10_000 ? Number(image.duration) / 1e6 : 0.1));
    image.close();
  }
  /** @param {number} frameIndex */
  async function draw(frameIndex) {
    const { image } = await decoder.decode({ frameIndex });
    const size = { width: image.displayWidth, height: image.displayHeight };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d")?.drawImage(image, 0, 0);
    image.close();
    const still = canvas.toDataURL();
    if ((kept += still.length) > KEPT_CHARACTERS) {
      for (const index of [...stills.keys()].slice(0, -4)) stills.delete(index);
    }
    return still;
  }
  /** @type {Map<number, Promise<string>>} */
  const stills = new Map();
  let kept = 0;
  const once = ends[ends.length - 1];
  /** @param {boolean} [loop] */
  const length = (loop) => once * (loop === undefined ? repetitionCount + 1 : loop ? Infinity : 1);
  return {
    length,
    at(seconds, loop) {
      const at = Math.min(Math.max(0, seconds) + 1e-5, length(loop) - 1e-5) % once;
      const index = ends.findIndex((end) => at < end);
      const still = stills.get(index) ?? draw(index);
      stills.set(index, still);
      return still;
    },
  };
}

/** @param {string} url @returns {Promise<Response | null>} Null if it cannot be read, which its element reports. */
async function read(url) {
  const revoked = await window.__motionboxReach.revoked.get(url);
  const reply = revoked?.clone() ?? (await fetch(url).catch(() => null));
  return reply?.ok ? reply : null;
}

/** @param {string} url @returns {Promise<Moving | null>} */
async function inspect(url) {
  const isOwn = url.startsWith(`${location.origin}/`);
  const reply = await read(isOwn ? `${url}${url.includes("?") ? "&" : "?"}${HEAD}` : url);
  // A browser takes nothing else for SVG, and all other types by their content.
  if (reply?.headers.get("content-type")?.startsWith(SVG)) {
    svgs.add(url);
    const whole = isOwn ? await read(url) : reply;
    return whole && movingSvg(await whole.arrayBuffer(), moving);
  }
  const reader = reply?.body?.getReader();
  let head = "";
  for (let piece; head.length < 2 ** 16 && (piece = (await reader?.read())?.value);)
    head += String.fromCharCode(...piece.subarray(0, 2 ** 16));
  reader?.cancel().catch(() => {});
  const type = movingType(head);
  const whole = type && (await read(url));
  return whole ? movingFrames(await whole.arrayBuffer(), type) : null;
}

/** @type {Map<string, Promise<Moving | null>>} */
const inspected = new Map();
/** @type {Set<string>[]} */
const [still, svgs] = [new Set(), new Set()];

/** @param {string} url @returns {string} */
const fileOf = (url) => url.split("#", 1)[0];

/** @param {string} url @returns {boolean} Whether `moving` is known to find nothing. */
export const isKnownStill = (url) => url === "" || isStillData(url) || still.has(url);

/** @param {string} url @returns {Promise<Moving | null>} Null for a picture that stands still. */
export async function moving(url) {
  if (isKnownStill(url)) return null;
  const file = fileOf(url);
  const found = inspected.get(file) ?? inspect(file);
  inspected.set(file, found);
  if (!(await found)) still.add(url);
  return found;
}

/** @param {string} url @returns {Promise<boolean>} */
export const isSvg = async (url) => (await moving(url), svgs.has(fileOf(url)));

/** @param {Moving} picture @param {string} url @param {number} seconds @param {boolean} [loop] @returns {Promise<string>} */
export const stillOf = async (picture, url, seconds, loop) =>
  (await picture.at(seconds, loop)) + url.slice(fileOf(url).length);

/** Lets go of the bytes behind revoked URLs, unless they are a picture that moves. */
export async function sortRevoked() {
  const { revoked } = window.__motionboxReach;
  for (const url of [...revoked.keys()]) {
    await moving(url);
    revoked.delete(url);
  }
}
