// The Studio's Assets tab.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, fill, film, probe, synthesize } from "./support/media.mjs";
import { until, writeFiles } from "./support/place.mjs";
import {
  MARKUP,
  at,
  clickFilm,
  filmFrame,
  goToFrame,
  newPage,
  open,
  openProject,
  press,
  reloaded,
  says,
  showTab,
  shows,
  storedComments,
  withVariables,
} from "./support/studio.mjs";

const TITLED = withVariables(
  [
    { id: "title", type: "string", label: "Headline", default: "Hello" },
    { id: "tint", type: "color", label: "Tint", default: "#ff0000" },
  ],
  `<div style="${at(0, 0, 320, 180)};background:var(--tint)"></div>
<h1 data-var-text="title" style="${at(10, 10, 200, 30)};margin:0;font:24px serif"></h1>`,
);

const headline = (page) => page.getByLabel("Headline");

/** Puts the caret at the end of the Headline field. */
async function enterHeadline(page) {
  await showTab(page, "Variables");
  await headline(page).click();
  await page.keyboard.press("End");
}

/** Drags by a number of the film's seconds, from a point given as a fraction of the element's width. */
async function drag(page, clip, from, seconds, whileHeld = () => {}) {
  const [box, lanes] = [await clip.boundingBox(), await page.locator("#lanes").boundingBox()];
  const duration = Number.parseFloat((await page.locator("#length").textContent()).slice(3));
  const [x, y] = [box.x + 3 + (box.width - 6) * from, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + (seconds / duration) * lanes.width, y, { steps: 2 });
  await whileHeld();
  await page.mouse.up();
}

test("uploads become assets, and a file that is no media is refused alone", async (t) => {
  const { place, client, created, page } = await openProject(t, { "index.html": TITLED });
  const picture = synthesize(join(place.root, "a & b.png"), "color=red:s=64x48", "-frames:v", "1");
  const fake = join(place.root, "<b>fake.png");
  writeFileSync(fake, "no picture");
  await showTab(page, "Assets");
  await says(page, "#assets", "No assets yet");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Add files")]);
  await chooser.setFiles([fake, picture]);
  await says(page, ".message", "<b>fake.png was not added");
  await says(page, ".asset", "64×48");
  const thumbnail = page.locator(".asset img").first();
  await until("the thumbnail has loaded", () => thumbnail.evaluate(({ naturalWidth }) => naturalWidth === 64));
  const { assets, version } = await client.get(created);
  assert.deepEqual([assets.length, version.source], [1, "import"]);
  assert.deepEqual(readFileSync(join(created.project.directory, assets[0].path)), readFileSync(picture));
});
