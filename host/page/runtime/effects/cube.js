// Colour tables in the `.cube` format.

/**
 * @typedef {object} Cube
 * @property {number} side
 * @property {number[]} least The colour that the first entry is for.
 * @property {number[]} most
 * @property {Uint8Array} entries RGBA, with red changing fastest.
 */

const [MIN_SIDE, MAX_SIDE] = [2, 64];
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** @param {string} text @returns {Cube} */
export function parseCube(text) {
  let [side, least, most] = [0, [0, 0, 0], [1, 1, 1]];
  /** @type {number[]} */
  const levels = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const words = line.replace(/#.*/, "").match(/\S+/g) ?? [];
    if (words.length === 0) continue;
    /** @param {string[]} given @param {number} count */
    const numbers = (given, count) => {
      if (given.length === count && given.every((word) => NUMBER.test(word))) return given.map(Number);
      const wanted = count === 1 ? "a number" : `${count} numbers`;
      throw new Error(`line ${index + 1} should have ${wanted}: ${JSON.stringify(line.trim().slice(0, 60))}`);
    };
    const [keyword, rest] = [String(words[0]).toUpperCase(), words.slice(1)];
    if (keyword === "LUT_1D_SIZE") throw new Error("it is a 1D table, and only 3D ones are supported");
    else if (keyword === "LUT_3D_SIZE") [side] = numbers(rest, 1);
    else if (keyword === "DOMAIN_MIN") least = numbers(rest, 3);
    else if (keyword === "DOMAIN_MAX") most = numbers(rest, 3);
    else if (keyword === "LUT_3D_INPUT_RANGE") [least, most] = numbers(rest, 2).map((end) => [end, end, end]);
    else if (!/^(TITLE|LUT_)/.test(keyword)) levels.push(...numbers(words, 3), 1);
  }
  if (side === 0) throw new Error("it has no LUT_3D_SIZE");
  if (!Number.isInteger(side) || side < MIN_SIDE || side > MAX_SIDE)
    throw new Error(`its LUT_3D_SIZE is ${side}, and must be from ${MIN_SIDE} to ${MAX_SIDE}`);
  if (levels.length !== 4 * side ** 3)
    throw new Error(`it has ${levels.length / 4} entries, and a size of ${side} needs ${side ** 3}`);
  if (least.some((low, channel) => low >= most[channel]))
    throw new Error("its DOMAIN_MAX must be above its DOMAIN_MIN");
  const entries = Uint8Array.from(levels, (level) => Math.round(255 * Math.min(1, Math.max(0, level))));
  return { side, least, most, entries };
}

/** @param {string} url @returns {Promise<Cube & { digest: string }>} */
export async function loadCube(url) {
  const reply = await fetch(url).catch(() => null);
  if (!reply?.ok) throw new Error("it did not load");
  const bytes = await reply.arrayBuffer();
  const digest = String(new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)));
  return { ...parseCube(new TextDecoder().decode(bytes)), digest };
}
