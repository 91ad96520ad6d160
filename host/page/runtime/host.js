// Asking the host for what only it can do.

/** A message of the browser's protocol holds one piece. */
const PIECE_BYTES = 3 << 20;

/** The Studio serves many films, each under its key. */
const KEY = window.__motionbox.setup.mode === "preview" ? `/${location.pathname.split("/")[1]}` : "";

/** @param {string} route @param {Record<string, unknown>} fields @returns {string} */
export function hostUrl(route, fields) {
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  return new URL(`${KEY}/.motionbox/${route}?${query}`, import.meta.url).href;
}

/** @param {Blob} blob @returns {Promise<string>} */
async function base64(blob) {
  const reader = new FileReader();
  await new Promise((resolve) => ((reader.onloadend = resolve), reader.readAsDataURL(blob)));
  return String(reader.result).replace(/^[^,]*,/, "");
}

/** Hands over a file that the page has made. @param {Blob} blob @returns {Promise<string>} Its URL for FFmpeg. */
export async function handOver(blob) {
  const pieces = [];
  for (let at = 0; at < blob.size; at += PIECE_BYTES) pieces.push(blob.slice(at, at + PIECE_BYTES));
  const digests = [];
  for (const piece of pieces) digests.push(await crypto.subtle.digest("SHA-256", await piece.arrayBuffer()));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await new Blob(digests).arrayBuffer()));
  const name = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  for (const [index, piece] of pieces.entries())
    await fetch(hostUrl("made", { name, at: index * PIECE_BYTES }), { method: "POST", body: await base64(piece) });
  return new URL(`made/${name}`, import.meta.url).href;
}
