// The preview page, in a real browser.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, WHITE, fill, film, synthesize } from "./support/media.mjs";
import { until, wideTest } from "./support/place.mjs";
import { IS_FIREFOX, MARKUP, colourOf, openProject, says, shows } from "./support/studio.mjs";

/** One second of each colour. */
const colours = (...all) =>
  film(all.map((colour, index) => fill(`rgb(${colour})`, index)).join(""), { root: { duration: all.length } });

const setUp = (t, files, options) => openProject(t, files, { viewport: { width: 640, height: 520 }, ...options });

test("the page plays the film, loops, and pauses", async (t) => {
  const { page } = await setUp(t, { "index.html": colours(RED, BLUE) });
  await shows(page, RED);
  await says(page, "#time", "0.00 / 2.00 s");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await shows(page, BLUE);
  await shows(page, RED);
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
  await page.locator("#scrub").focus();
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Pause" }).waitFor();
});

test("scrubbing and the keys go to exact frames, forwards and back, and stop at the ends", async (t) => {
  const { page } = await setUp(t, { "index.html": colours(RED, GREEN, BLUE) });
  await page.locator("#scrub").fill("59");
  await says(page, "#time", "1.97 /");
  await shows(page, GREEN);
  const steps = [
    ["ArrowRight", "2.00", BLUE],
    ["Shift+ArrowLeft", "1.00", GREEN],
    ["ArrowLeft", "0.97", RED],
    ["End", "2.97", BLUE],
    ["ArrowRight ArrowLeft", "2.93", BLUE],
    ["Home", "0.00", RED],
    ["ArrowLeft Shift+ArrowRight", "1.00", GREEN],
  ];
  for (const [keys, time, colour] of steps) {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
    await says(page, "#time", `${time} /`);
    await shows(page, colour);
    assert.equal(await page.locator("#scrub").inputValue(), String(Math.round(time * 30)));
  }
});

test("a tool's save, a direct edit and a restore each reload the film at the same time", async (t) => {
  const { client, created, page, save } = await setUp(t, { "index.html": colours(RED, RED, RED) });
  await page.locator("#scrub").fill("45");
  const saved = await save({ "index.html": colours(RED, GREEN, RED) });
  await shows(page, GREEN);
  writeFileSync(created.project.html, colours(RED, BLUE, RED, RED));
  await shows(page, BLUE);
  await says(page, "#time", "1.50 / 4.00 s");
  await client.restore(await client.get(created), saved.version.versionId);
  await shows(page, GREEN);
  await save({ "index.html": colours(WHITE) });
  await says(page, "#time", "0.97 / 1.00 s");
  await shows(page, WHITE);
  assert.equal(await page.locator("iframe").count(), 1);
});

test("previewSync says that a watcher was notified only while a page of that project is open @slow", async (t) => {
  const { place, client, created, page } = await setUp(t, { "index.html": colours(RED) });
  const second = await connect(place);
  let saves = 0;
  const sync = async (who, project) => (await who.write(await who.get(project), { "n.txt": `${saves++}` })).previewSync;
  assert.equal(await sync(client, created), "file_watcher_notified");
  assert.equal(await sync(client, await client.create()), "no_preview_open");
  const saved = await second.write(await second.get(created), { "index.html": colours(BLUE) });
  assert.equal(saved.previewSync, "file_watcher_notified");
  await shows(page, BLUE);
  await page.close();
  await until("the page is seen to have gone", async () => (await sync(second, created)) === "no_preview_open");
  assert.equal(await sync(client, created), "no_preview_open");
});

wideTest("a preview still works when six others of the same server are open", async (t) => {
  const { client, page, save } = await setUp(t, { "index.html": colours(RED) });
  // A browser opens at most six HTTP/1 connections to one origin.
  for (let others = 0; others < 6; others++) {
    const tab = await page.context().newPage();
    await tab.goto((await client.create()).previewUrl);
    await tab.locator("#play:enabled").waitFor();
  }
  await save({ "index.html": colours(BLUE) });
  await page.bringToFront();
  await shows(page, BLUE);
});

test("footage shows the frame of its own time, when paused and when playing @slow", async (t) => {
  const { place, client, created, page, save } = await setUp(t, { "index.html": colours(WHITE) });
  const source = "color=red:s=320x180:r=30:d=2,drawbox=c=blue:t=fill:enable='gte(n,30)'";
  const format = ["-pix_fmt", "yuv420p", "-colorspace", "smpte170m"];
  const sourcePath = synthesize(join(place.root, "shot.mp4"), source, ...format);
  const items = [{ itemId: "shot", sourcePath }];
  await client.call("motion_import_assets", { projectId: created.projectId, requestId: "shot", items });
  const video = '<video src="assets/shot.mp4" data-start="1" style="position:absolute;inset:0"></video>';
  await save({ "index.html": film(fill("#0f0", 0, 3) + video, { root: { duration: 3 } }) });
  await shows(page, GREEN);
  for (const [frame, colour] of [
    [60, BLUE],
    [59, RED],
    [29, GREEN],
  ]) {
    await page.locator("#scrub").fill(String(frame));
    await shows(page, colour);
  }
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await shows(page, BLUE);
  assert.equal(await page.locator("#problems").textContent(), "");
});

test("root-absolute URLs load from HTML, CSS, modules and fetch, and are fresh after a change @slow", async (t) => {
  const { created, page, save } = await setUp(t, { "index.html": colours(WHITE), "assets/keep.txt": "" });
  const png = (name, colour) =>
    synthesize(join(created.project.directory, name), `color=${colour}:s=80x180,format=rgb24`, "-frames:v", "1");
  png("assets/a.png", "red");
  png("b.png", "blue");
  const head = '<link rel="stylesheet" href="/css/a.css"><script type="module" src="/js/a.js"></script>';
  await save({
    "index.html": film('<img src="/assets/a.png"><p id="styled"></p><p id="scripted"></p>', { head }),
    "css/a.css": "#film { display: flex } p { flex: 1; margin: 0 } #styled { background: url(/b.png) }",
    "js/a.js": 'import { colour } from "/js/b.js"; document.getElementById("scripted").style.background = colour;',
    "js/b.js": 'export const colour = await (await fetch("/colour.txt")).text();',
    "colour.txt": "#0f0",
  });
  for (const [across, colour] of [
    [0.1, RED],
    [0.5, BLUE],
    [0.9, GREEN],
  ])
    await shows(page, colour, [across, 0.5]);
  png("assets/a.png", "blue");
  await shows(page, BLUE, [0.1, 0.5]);
  assert.equal(await page.locator("#problems").textContent(), "");
});

test("lint and script errors show as text with their places, and go when they are fixed @slow", async (t) => {
  const { page, save } = await setUp(t, { "index.html": colours(RED) });
  await save({ "index.html": film(`<img src="<b>gone</b>.png">`) });
  await says(page, "#problems", /index\.html:4.*<b>gone<\/b>\.png.*Add the file/);
  assert.equal(await page.locator("#problems b").count(), 0);
  const [red, green] = await colourOf(page);
  assert.ok(red > 50 && red < 200 && green < 10, "the last good film stays, dimmed");

  await save({ "index.html": film(`${fill("#00f")}\n<script>throw new Error('${MARKUP}')</script>`) });
  await says(page, "#problems", `index.html:5: ${IS_FIREFOX ? "" : "Uncaught "}Error: ${MARKUP}`);
  assert.equal(await page.locator("#problems :is(img, b)").count(), 0);
  await shows(page, BLUE);
  await save({ "index.html": colours(GREEN) });
  await shows(page, GREEN);
  assert.equal(await page.locator("#problems").isVisible(), false);
});

test("the reason that a save did not load stays while the last good film is scrubbed @slow", async (t) => {
  const { page, save } = await setUp(t, { "index.html": colours(RED) });
  await save({ "index.html": film("", { root: { duration: null } }) });
  await says(page, "#problems", "nothing gives the film a length");
  await page.locator("#scrub").fill("15");
  await says(page, "#time", "0.50 /");
  assert.match(await page.locator("#problems").textContent(), /nothing gives the film a length/);
});

test("a title of markup stays text, and a film's script cannot reach the page", async (t) => {
  const script = '<script>try { parent.document.title = "taken" } catch { film.style.background = "#0f0" }</script>';
  const { page } = await setUp(t, { "index.html": film(script) }, { title: MARKUP });
  await shows(page, GREEN);
  assert.deepEqual([await page.title(), await page.locator("#title").textContent()], [MARKUP, MARKUP]);
  assert.equal(await page.locator("header :is(img, b)").count(), 0);
});

test("the embedded page has no header and fits another entry into a narrow panel @slow", async (t) => {
  const files = { "index.html": colours(RED), "tall.html": film(fill("#00f"), { root: { width: 900, height: 1600 } }) };
  const { created, page } = await setUp(t, files, { embedded: true, entry: "tall.html" });
  await page.setViewportSize({ width: 240, height: 600 });
  await until("the film is as wide as the panel", async () => {
    const { x, width } = await page.locator("iframe").boundingBox();
    return Math.round(x) === 0 && Math.round(width) === 240;
  });
  await shows(page, BLUE, [0.99, 0.8]);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 240);
  assert.equal(await page.locator("header").isVisible(), false);
  await page.goto(created.previewUrl);
  await shows(page, RED);
  assert.equal(await page.locator("header").isVisible(), true);
});

test("the page says when its server stops, even in a narrow panel, and keeps the film", async (t) => {
  const { client, page } = await setUp(t, { "index.html": colours(RED) }, { embedded: true });
  await page.setViewportSize({ width: 240, height: 400 });
  assert.equal(await page.locator("#status").textContent(), "Live");
  await client.close();
  await says(page, "#status", "The server has stopped");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 240);
  await shows(page, RED);
});
