// `motionbox render` on a folder made for the test.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, writeFiles } from "./place.mjs";

export const GSAP_PATH = join(ROOT, "node_modules/gsap/dist/gsap.min.js");
export const GSAP = { "gsap.js": readFileSync(GSAP_PATH) };

/** The options of `film` for a page with a GSAP timeline, which `build` fills as `tl`. */
export const withTimeline = (build, root = {}) => ({
  root: { "no-timeline": null, ...root },
  head: '<script src="gsap.js"></script>',
  after: `<script>const tl = gsap.timeline({ paused: true }); ${build}; window.__timelines.main = tl;</script>`,
});

/** A new film folder. `files` is `{ path: content }`, or the text of index.html. */
export const makeFilm = (place, files) =>
  writeFiles(mkdtempSync(join(place.workspace, "film-")), typeof files === "string" ? { "index.html": files } : files);

let renders = 0;

/** Gives what `run` gives, and `out`. */
export async function attemptRender(place, folder, ...flags) {
  const out = join(place.root, `out-${++renders}.mp4`);
  return { out, ...(await run(place, ["render", folder, "--out", out, ...flags])) };
}

/** Gives the path of the video. */
export async function render(place, folder, ...flags) {
  const { out, status, stdout, stderr } = await attemptRender(place, folder, ...flags);
  assert.deepEqual([status, stdout], [0, `${out}\n`], stderr);
  return out;
}
