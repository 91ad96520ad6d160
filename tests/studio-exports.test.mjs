// The Studio's Export menu.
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

test("one export runs at a time and can be cancelled, and another format follows", async (t) => {
  const { client, created, page, save } = await openProject(t, {
    "index.html": film(fill("#f00"), { root: { duration: 3000 } }),
  });
  await press(page, "Export");
  await page.getByRole("button", { name: "WebM" }).click();
  await page.getByRole("progressbar").waitFor();
  assert.ok(await page.getByRole("button", { name: "MOV" }).isDisabled());
  await press(page, "Cancel");
  await says(page, ".job", /WEBM.*Cancelled/);

  await reloaded(page, () => save({ "index.html": film(fill("#f00"), { root: { duration: 0.2 } }) }));
  await page.getByRole("button", { name: "GIF" }).click();
  await page.getByRole("progressbar").waitFor();
  await page.keyboard.press("Escape");
  await until("the export ends", async () => (await client.get(created)).exports[0].state === "completed");
  await says(page, ".message", "The export is ready");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.match(download.suggestedFilename(), /\.gif$/);
  assert.equal(probe(await download.path()).video.codec_name, "gif");
});
