// The film's pictures, video, sound and fonts: listing them, and adding to them.
import { Refusal, ask, upload } from "../api.js";
import { noteSaved } from "../editing/edits.js";
import { state } from "../state.js";
import { say } from "../words.js";

/** @typedef {{ path: string, kind: "image" | "video" | "audio" | "font", bytes: number, stamp: string }} Asset */

const MAX_BYTES = 500_000_000;

/** @type {[string, () => string][]} Why a file is of no use, by the words in which the import says so. */
const CAUSES = [
  ["is a HEIC photo", () => say("This HEIC photo cannot be read here. Export it as JPEG, and add that.")],
  ["is an AVIF picture", () => say("This AVIF picture cannot be read here. Export it as PNG, and add that.")],
  ["is an animated WebP", () => say("This animated WebP cannot be read here. Export it as GIF or MP4, and add that.")],
  ["has no decoder", () => say("Its codec cannot be read here. Export it as MP4 or WAV, and add that.")],
  ["damaged or cut short", () => say("It is damaged or incomplete. Save or download it again.")],
  ["", () => say("It is not a picture, a video, a sound or a font, or it is damaged.")],
];

/** @param {string} [query] Words of their paths. @returns {Promise<Asset[]>} In the order of their paths. */
export const listAssets = async (query = "") => (await ask(`assets?${new URLSearchParams({ query })}`)).assets;

/** @param {string} path @returns {string} On the films' origin, where an SVG's script cannot reach the page. */
export const assetUrl = (path) => `${state.film?.filesUrl}${path.split("/").map(encodeURIComponent).join("/")}`;

/** A browser would report a file that it cannot read as a server that cannot be reached. @param {File} file */
async function checkReadable(file) {
  const reader = file.stream().getReader();
  const { done } = await reader.read().catch(() => {
    throw new Error(say("{name} is a folder, or has been moved or deleted.", { name: file.name }));
  });
  reader.cancel();
  if (done) throw new Error(say("{name} is empty, or is no longer there.", { name: file.name }));
}

/**
 * Imports a file as a version. `reasonOf` words a refusal.
 * @param {File} file
 * @param {(share: number) => void} [onProgress]
 * @returns {Promise<string>} Its path in the film.
 */
export async function addAsset(file, onProgress = () => {}) {
  if (file.size > MAX_BYTES) throw new Error(say("A file may have at most 500,000,000 bytes."));
  await checkReadable(file);
  const { items, version } = await upload(file, onProgress);
  const { path, error } = items[0];
  const cause = error?.code === "UNSUPPORTED_MEDIA" && CAUSES.find(([words]) => error.message.includes(words));
  if (error) throw cause ? new Error(cause[1]()) : new Refusal(error);
  if (version) noteSaved(version);
  return path;
}
