// Comparing the Studio's picture with the frames of `look`, pixel by pixel.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, until, writeFiles } from "./place.mjs";
import { goToFrame, newPage, open, startStudio } from "./studio.mjs";

/** A level or two comes from compositing in another process. */
const LEVELS = 2;

/** Opens a folder's Studio with the film at its own size, and nothing over it. */
export async function openAtFullSize(place, folder) {
  const page = await open(await newPage(place), (await startStudio(place, folder)).url);
  const [width, height] = await page.locator("#picture iframe").evaluate(({ width, height }) => [+width, +height]);
  await page.setViewportSize({ width: Math.max(width, 900), height: height + 400 });
  const style = `position: fixed; z-index: 99; left: 0; top: 0; width: ${width}px; height: ${height}px; margin: 0`;
  await page.locator("#screen").evaluate((screen, style) => (screen.style.cssText = style), style);
  return { page, clip: { x: 0, y: 0, width, height } };
}

const TO_RGB = ["-v", "error", "-i", "-", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"];
export const decode = (input) => execFileSync("ffmpeg", TO_RGB, { input, maxBuffer: 2 ** 28 });

/** How many pixels differ by more than `levels`. */
export function differing(a, b, levels) {
  let count = 0;
  for (let at = 0; at < a.length; at += 3)
    count += [at, at + 1, at + 2].some((index) => !(Math.abs(a[index] - b[index]) <= levels));
  return count;
}

/** Whether no level differs by more than those around it in `b` do among themselves, as when an edge moves by under a pixel. */
function differsOnlyOnEdges(a, b, width) {
  const isOnEdge = (index) => {
    const around = [-width, 0, width].flatMap((row) => [-1, 0, 1].map((x) => b[index + 3 * (row + x)] ?? b[index]));
    return Math.abs(a[index] - b[index]) <= Math.max(...around) - Math.min(...around) + LEVELS;
  };
  return a.every((level, index) => Math.abs(level - b[index]) <= LEVELS || isOnEdge(index));
}

/** Goes to each frame in turn. `fps` is the film's. So many pixels on `edges` may be drawn otherwise. */
export async function assertAlike(place, folder, { page, clip }, order, fps, { levels = LEVELS, edges = 0 } = {}) {
  const [distinct, out] = [[...new Set(order)], mkdtempSync(join(place.root, "look-"))];
  const times = distinct.map((frame) => (frame + 0.01) / fps);
  // The tests' browser has no graphics driver either.
  const { status, stderr } = await run(place, ["look", folder, "--at", String(times), "--out", out, "--gpu", "off"]);
  assert.equal(status, 0, stderr);
  for (const [step, frame] of order.entries()) {
    const wanted = join(out, `frame-${String(frame).padStart(6, "0")}.png`);
    const bytes = decode(readFileSync(wanted));
    await goToFrame(page, frame);
    let [shown, count] = [];
    const isAlike = async () => {
      const pixels = decode((shown = await page.screenshot({ clip })));
      count = differing(pixels, bytes, levels);
      return count === 0 || (count <= edges && differsOnlyOnEdges(pixels, bytes, clip.width));
    };
    // The film's process paints after it has answered.
    await until("the pictures agree", isAlike, 15_000).catch(() => {
      const kept = mkdtempSync(join(ROOT, "target/unlike-"));
      writeFiles(kept, { "studio.png": shown, "look.png": readFileSync(wanted) });
      assert.fail(`${count} pixels differ at frame ${frame}, after [${order.slice(0, step)}]; see ${kept}`);
    });
  }
  assert.equal(await page.locator("#problems .error").count(), 0, await page.locator("#problems").textContent());
}
