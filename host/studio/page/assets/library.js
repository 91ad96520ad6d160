// The film's pictures, video, sound and fonts: listing them, and adding to them.
import { Refusal, ask, upload } from "../api.js";
import { noteSaved } from "../editing/edits.js";
import { state } from "../state.js";
import { say } from "../words.js";

/** @typedef {{ path: string, kind: "image" | "video" | "audio" | "font", bytes: number, stamp: string }} Asset */

const MAX_BYTES = 500_000_000;

/** @returns {Promise<Asset[]>} In the order of their paths. */
export const listAssets = async () => (await ask("assets")).assets;

/** @param {string} path @returns {string} On the films' origin, where an SVG's script cannot reach the page. */
export const assetUrl = (path) => `${state.film?.filesUrl}${path.split("/").map(encodeURIComponent).join("/")}`;

/**
 * Imports a file as a version. If it is refused, the error's message is for the person.
 * @param {File} file
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<string>} Its path in the film.
 */
export async function addAsset(file, onProgress = () => {}) {
  if (file.size > MAX_BYTES) throw new Error(say("A file may have at most 500,000,000 bytes."));
  const { items, version } = await upload(file, onProgress);
  if (items[0].error) throw new Refusal(items[0].error);
  if (version) noteSaved(version);
  return items[0].path;
}
