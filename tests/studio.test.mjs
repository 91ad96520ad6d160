// Watching, pointing and commenting in the Studio, the whole loop with an agent, and the Studio's guards.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { CHINESE } from "../host/studio/page/words-zh.js";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, assertColour, assertNear, fill, film, frames, probe } from "./support/media.mjs";
import { ROOT, makePlace, processesOf, until, writeFiles } from "./support/place.mjs";
import {
  BADGE,
  MARKUP,
  clickFilm,
  comment,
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
} from "./support/studio.mjs";

const AWKWARD = `--make it "blue" = $(echo x) & 'bold' 蓝色`;
test("under phase1 a comment reaches the agent, and its note, the new frame and an export come back", async (t) => {
  const { client, created, page } = await openProject(t, { "index.html": BADGE });
  await says(page, "#comments", "No comments yet");
  const waiting = client.get(created, { waitSeconds: 45 });
  await goToFrame(page, 18);
  await comment(page, [110, 50], /#badge.*0\.60 s.*second.*index\.html:6/, AWKWARD);

  const state = await waiting;
  const [{ id, text, time, scene, element, file, line, versionId, framePath }] = state.comments;
  assert.deepEqual([text, time, scene, file, line], [AWKWARD, 0.6, "second", "index.html", 6]);
  assert.match(element, /^<div id="badge"/);
  assert.equal(versionId, state.currentVersionId);
  assertColour(frames(framePath)[0].at(160, 90), RED);

  const replacements = [{ path: "index.html", find: "#f00", replace: "#00f" }];
  await client.edit(state, { replacements, resolveComments: [{ id, note: MARKUP }] });
  await says(page, ".comment.done .note.agent", MARKUP);
  assert.equal(await page.locator("#comments :is(img, b)").count(), 0);
  await shows(page, BLUE);
  await says(page, "#time", "0.60 /");

  await press(page, "Export");
  await page.getByLabel("Quality").selectOption("draft");
  await page.getByRole("button", { name: "MP4" }).click();
  await says(page, "#status", "Exporting");
  const link = page.getByRole("link", { name: "Download" });
  await link.waitFor({ timeout: 300_000 });
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  assertColour(frames(await download.path())[18].at(160, 90), BLUE);
  await says(page, "#status", "Live");
});

test("under om the loop runs from the Studio's start to a shared GIF, and leaves no process @slow", async (t) => {
  const place = makePlace(t);
  const path = writeFiles(join(place.workspace, "my film"), { "index.html": BADGE });
  const client = await connect(place, { args: ["--profile", "om"] });
  const om = (name, input) => client.call(`om_${name}`, { path, ...input });
  const { url, pid } = await om("studio_start", { open: false });
  const page = await open(await newPage(place), url);
  assert.equal(await page.locator("#show-home").isVisible(), false);

  const waiting = om("inbox_next");
  await goToFrame(page, 18);
  await comment(page, [110, 50], "#badge", AWKWARD);
  const { id, text } = (await waiting).comment;
  assert.equal(text, AWKWARD);
  await says(page, "#status", "Agent working");

  const { content } = await client.mcp.callTool({ name: "om_look", arguments: { path } }, undefined, {
    timeout: 300_000,
  });
  const { time, scene, element, source, images } = JSON.parse(content[0].text);
  assert.deepEqual([time, scene, source.line], [0.6, "second", 6]);
  assert.match(source.file, /index\.html$/);
  assert.match(element, /id="badge"/);
  assertColour(frames(images[0])[0].at(160, 90), RED);
  assert.ok(content.some(({ type }) => type === "image"));

  writeFiles(path, { "index.html": BADGE.replace("#f00", "#00f") });
  assert.equal((await om("done", { message: AWKWARD })).done, id);
  await says(page, ".comment.done .note.agent", AWKWARD);
  await shows(page, BLUE);

  assert.ok(Array.isArray((await om("check")).findings));
  assert.equal(typeof (await om("qa")).passed, "boolean");
  assertColour(frames((await om("render")).video)[18].at(160, 90), BLUE);
  const shared = await om("share");
  assert.equal(probe(shared.gif).video.codec_name, "gif");
  assert.ok(existsSync(shared.share_md));
  assert.ok((await om("studio_stop")).stopped);
  await says(page, "#status", "The server has stopped");
  await until("the Studio has ended", () => !processesOf(place).some((one) => one.pid === pid));
});

test("J, K and L shuttle, the loop can be turned off, and a save keeps the film playing with no gap @slow", async (t) => {
  const long = (colour) => film(fill(colour, 0, 600), { root: { duration: 600 } });
  const { page, save } = await openProject(t, { "index.html": long("#f00") });
  for (const [keys, speed] of [
    ["ll", "2×"],
    ["l", "4×"],
    ["j", "−1×"],
    ["j", "−2×"],
  ]) {
    await page.keyboard.type(keys);
    await says(page, "#speed", speed);
  }
  await page.keyboard.press("k");
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();

  await goToFrame(page, 90);
  await page.keyboard.press("l");
  await page.evaluate(`window.counts = new Set();
    new MutationObserver(() => counts.add(document.querySelectorAll("iframe:not(.loading)").length))
      .observe(document.getElementById("picture"), { childList: true, subtree: true, attributes: true })`);
  await save({ "index.html": long("#0f0") });
  await shows(page, GREEN);
  assert.deepEqual(await page.evaluate("[...counts]"), [1]);
  assert.ok(await page.getByRole("button", { name: "Pause" }).isVisible());
  assert.ok(Number(await page.locator("#now").textContent()) >= 3);

  await page.keyboard.press("r");
  await goToFrame(page, 3);
  await page.keyboard.press("j");
  await says(page, "#time", "0.00 /");
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();

  const ruler = await page.locator("#ruler").boundingBox();
  await page.mouse.move(ruler.x + 4, ruler.y + 10);
  await page.mouse.down();
  await page.mouse.move(ruler.x + ruler.width / 50, ruler.y + 10);
  await page.mouse.up();
  await until("the ruler is scrubbed", async () => Math.abs((await page.locator("#now").textContent()) - 12) < 1.5);
  await page.keyboard.press("+");
  assertNear((await page.locator("#ruler").boundingBox()).width, ruler.width * 2, 2);
});

test("every built-in template has a poster, and every text its Chinese", () => {
  const folder = join(ROOT, "host/studio/page");
  const templates = readdirSync(join(ROOT, "shared/templates"), { withFileTypes: true }).filter((one) =>
    one.isDirectory(),
  );
  assert.deepEqual(readdirSync(join(folder, "home/posters")).sort(), templates.map(({ name }) => `${name}.jpg`).sort());

  const code = readdirSync(folder, { recursive: true }).flatMap((name) =>
    /\.(js|html)$/.test(name) ? readFileSync(join(folder, name), "utf8") : [],
  );
  const found = code.join("").matchAll(/\bsay\(\s*"([^"]+)"|data-say>([^<]+)<|(?:aria-label|placeholder)="([^"]+)"/g);
  const texts = new Set([...found].map((match) => match[1] ?? match[2] ?? match[3]));
  assert.deepEqual(Object.keys(CHINESE).sort(), [...texts].sort());
  const fields = (text) => text.match(/\{\w+\}/g)?.sort();
  for (const text of texts) assert.deepEqual(fields(CHINESE[text]), fields(text));
});

test("a narrow panel can comment and show the tabs, in Chinese too @slow", async (t) => {
  const viewport = { width: 280, height: 620 };
  const { page } = await openProject(t, { "index.html": BADGE }, { embedded: true, viewport });
  await open(page, `${page.url()}&lang=zh`);
  await press(page, "侧栏");
  await says(page, "#comments", "还没有评论");
  await comment(page, [300, 20], "#first", "再亮一点");
  await says(page, ".comment", "等待中");
  await showTab(page, "历史");
  await says(page, "#versions", "当前");
  const overflowing = `[...document.querySelectorAll("header button, #transport button, #tabs button")]
    .filter((one) => one.getBoundingClientRect().right > 280).map((one) => one.id)`;
  assert.deepEqual(await page.evaluate(overflowing), []);
  await press(page, "语言");
  await says(page, "#versions", "Current");
  await page.reload();
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
});

/** The status of a request to the Studio's own port. `fetch` would not send another Host. */
const statusOf = (url, { body, ...options } = {}) =>
  new Promise((resolve, reject) => {
    const sent = request(url, { agent: false, ...options }, (response) => resolve(response.resume().statusCode));
    sent.on("error", reject).end(body);
  });

test("the API needs the key, a loopback Host, its own Origin and a bounded body", async (t) => {
  const { page } = await openProject(t, { "index.html": BADGE });
  const { origin, port, pathname } = new URL(page.url());
  let sent = 0;
  const post = ({ path = pathname, headers = {}, bytes = 0 }) =>
    statusOf(`${origin}${path}/comments`, {
      method: "POST",
      headers: { "content-type": "application/json", origin, ...headers },
      body: JSON.stringify({ id: `c00000${sent++}`, text: "Hello" }).padEnd(bytes),
    });
  const twins = [
    [{ path: pathname.replace(/.$/, (last) => (last === "0" ? "1" : "0")) }, 404, {}],
    [
      { headers: { host: `studio.example:${port}` } },
      403,
      { headers: { host: `localhost:${port}`, origin: `http://localhost:${port}` } },
    ],
    [{ headers: { origin: new URL((await filmFrame(page)).url()).origin } }, 403, {}],
    [{ bytes: 9 * 2 ** 20 + 1 }, 413, { bytes: 9 * 2 ** 20 }],
  ];
  for (const [refused, status, allowed] of twins) {
    assert.equal(await post(refused), status, JSON.stringify(refused));
    assert.equal(await post(allowed), 200, JSON.stringify(allowed));
  }
  assert.deepEqual(
    (await storedComments(page, 4)).map(({ id }) => id.at(-1)),
    ["1", "3", "5", "7"],
  );
});

test("a film's script cannot call the API even with the key, forge markup, or take the keyboard", async (t) => {
  const { page, save } = await openProject(t, { "index.html": BADGE });
  const script = `<input id="trap"><script>
    const body = JSON.stringify({ id: "c0000aa", text: "From the film" });
    window.tried = fetch("${page.url()}/comments", { method: "POST", mode: "no-cors", body }).then(() => "sent", () => "refused");
    addEventListener("message", ({ data }) => {
      const clips = [null, { name: ${JSON.stringify(MARKUP)}, start: "x", end: 1e99, kind: {}, place: 7 }];
      if (data.type === "outline") parent.postMessage({ id: data.id, answer: { clips, scenes: 3 }, problems: 5 }, "*");
    });
    trap.focus();
  </script>`;
  await page.keyboard.press("c");
  await clickFilm(page, 20, 20);
  await page.keyboard.type("From the ");
  await reloaded(page, () => save({ "index.html": film(script) }));
  assert.equal(await (await filmFrame(page)).evaluate("tried"), "refused");
  await says(page, ".clip", MARKUP);
  assert.equal(await page.locator("#lanes :is(img, b)").count(), 0);
  await page.keyboard.type("person");
  await page.keyboard.press("Control+Enter");
  assert.deepEqual(
    (await storedComments(page, 1)).map(({ text }) => text),
    ["From the person"],
  );
});
