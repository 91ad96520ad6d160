// Pictures for effects to work on, and a film's frames without loss.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { frames } from "./media.mjs";
import { run } from "./place.mjs";
import { attemptRender } from "./render.mjs";

export const box = (x, y, width, height) =>
  `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px`;

/** A PNG whose pixels are `colour(x, y)`, with or without alpha. */
export function png(width, height, colour) {
  const pixels = Array.from({ length: width * height }, (_, at) => [
    ...colour(at % width, Math.floor(at / width)),
    255,
  ]);
  const input = Buffer.from(pixels.flatMap((pixel) => pixel.slice(0, 4)));
  const raw = ["-f", "rawvideo", "-pix_fmt", "rgba", "-s", `${width}x${height}`, "-i", "-"];
  return execFileSync("ffmpeg", ["-v", "error", ...raw, "-c:v", "png", "-f", "image2pipe", "-"], { input });
}

/** The frames at these times, as `frames` gives them. */
export async function stills(place, folder, times, ...flags) {
  const out = mkdtempSync(join(place.root, "look-"));
  const { status, stderr } = await run(place, ["look", folder, "--at", String(times), "--out", out, ...flags]);
  assert.equal(status, 0, stderr);
  const names = readdirSync(out).filter((name) => name.startsWith("frame-"));
  return names.sort().map((name) => frames(join(out, name))[0]);
}

/** Gives an export's frames, and how many of them were reused. */
export async function exported(place, folder, ...flags) {
  const { out, status, stderr } = await attemptRender(place, folder, "--verbose", ...flags);
  assert.equal(status, 0, stderr);
  return { frames: frames(out), reused: Number(/^reused +(\d+)/m.exec(stderr)?.[1]) };
}

/** Asserts that an export fails, with each of these texts in its message. */
export async function assertFails(place, folder, texts) {
  const { status, stderr } = await attemptRender(place, folder);
  assert.deepEqual([status, texts.filter((text) => !stderr.includes(text))], [1, []], stderr);
}
