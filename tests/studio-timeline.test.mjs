// Retiming a film on the Studio's timeline.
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

test("clips move and trim in their own files, keeping references, quotes and in points", async (t) => {
  const body = `<div id="intro" data-start='0'  data-duration=2 title="a &amp; b"></div>\r
<div id="next" data-start="intro + 0.5" data-duration="2"></div>\r
<div id="ended" data-start="7" data-end="9"></div>
<div id="host" data-composition-id="part" data-composition-src="part.html" data-start="5" data-duration="5" data-no-timeline></div>
<div id="timed" data-start="0" data-duration="1"></div><script>timed.dataset.duration = 1.5</script>`;
  const files = {
    "index.html": `\ufeff${film(body, { root: { duration: 10 } })}`,
    "part.html": film('<div id="inner" data-start="1" data-duration="2"></div>', {
      root: { "composition-id": "part" },
    }),
  };
  const { created, page, save, source } = await openProject(t, files, { viewport: { width: 1300, height: 800 } });
  synthesize(join(created.project.directory, "tone.wav"), "sine=d=8:r=8000");
  const sound = '<audio id="tone" src="tone.wav" data-start="1" data-duration="4" data-media-start="1"></audio>';
  files["index.html"] = files["index.html"].replace("<script>", `${sound}<script>`);
  await save(files);
  const clip = (name) => page.locator(".clip", { hasText: name });
  await clip("tone").waitFor();
  assert.deepEqual(await page.locator(".scene").allTextContents(), ["host"]);

  const keys = async (name, key) => (await clip(name).click(), page.keyboard.press(key));
  const edits = [
    [() => drag(page, clip("next"), 0.5, 1.2), "intro + 0.5", "intro + 1.7"],
    [() => drag(page, clip("next"), 0.5, -2), "intro + 1.7", "intro - 0.3"],
    [() => drag(page, clip("intro"), 1, 0.6), "data-duration=2 ", /data-duration="?2\.6"? /],
    [() => drag(page, clip("intro"), 0.5, 0.5), "data-start='0'", "data-start='0.5'"],
    [() => drag(page, clip("ended"), 0.5, -0.5), '"7" data-end="9"', '"6.5" data-end="8.5"'],
    [
      () => drag(page, clip("tone"), 0, 0.8),
      '"1" data-duration="4" data-media-start="1"',
      '"1.8" data-duration="3.2" data-media-start="1.8"',
    ],
    [() => keys("ended", "Alt+Shift+ArrowRight"), '"6.5" data-end="8.5"', '"7.5" data-end="9.5"'],
    [async () => (await goToFrame(page, 255), keys("ended", "]")), '"9.5"', '"8.5"'],
    [() => drag(page, clip("inner"), 0.5, 0.7), 'data-start="1"', 'data-start="1.7"', "part.html"],
  ];
  for (const [act, before, after, file = "index.html"] of edits) {
    await reloaded(page, act);
    files[file] = files[file].replace(before, after instanceof RegExp ? after.exec(source())?.[0] : after);
    assert.deepEqual([source(), source("part.html")], Object.values(files));
  }

  await drag(page, clip("next"), 0.5, 1, () => page.keyboard.press("Escape"));
  await drag(page, clip("timed"), 0.5, 3);
  assert.match(await clip("timed").getAttribute("title"), /A script sets its timing/);
  await reloaded(page, () => drag(page, clip("inner"), 0.5, -5));
  assert.deepEqual([source(), source("part.html")], [files["index.html"], files["part.html"].replace('"1.7"', '"0"')]);
});

test("a clip that is held while the agent saves gives a conflict, and can be applied to the new film", async (t) => {
  const html = film('<div id="late" data-start="1" data-duration="2"></div>', { root: { duration: 10 } });
  const { page, replace, source } = await openProject(t, { "index.html": html });
  const added = '<div id="early" data-start="8" data-duration="1"></div><div id="late"';
  await drag(page, page.locator(".clip"), 0.5, 2.5, () => reloaded(page, () => replace('<div id="late"', added)));
  await says(page, ".message", /“late” was not saved.*index\.html/);
  assert.equal(source(), html.replace('<div id="late"', added));
  await reloaded(page, () => press(page, "Apply again"));
  assert.equal(source(), html.replace('<div id="late"', added).replace('data-start="1"', 'data-start="3.5"'));
});
