// The Studio's Export menu, and its messages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BLUE, RED, assertColour, assertNear, fill, film, frames, probe } from "./support/media.mjs";
import { ROOT, until, wideTest } from "./support/place.mjs";
import {
  at,
  comment,
  open,
  openProject,
  press,
  reloaded,
  says,
  shows,
  storedComments,
  withVariables,
} from "./support/studio.mjs";

const format = (page, name) => page.locator("#formats").getByRole("button", { name });

async function download(page, link) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return { name: file.suggestedFilename(), path: await file.path() };
}

/** The alpha of the first frame of a 320x180 WebM, at some points. */
function alphaAt(path, ...points) {
  const decode = ["-v", "error", "-c:v", "libvpx-vp9", "-i", path, "-frames:v", "1", "-pix_fmt", "rgba"];
  const pixels = execFileSync("ffmpeg", [...decode, "-f", "rawvideo", "-"]);
  return points.map(([x, y]) => pixels[(y * 320 + x) * 4 + 3]);
}

/** Whether all of an element is in the window, with nothing over its middle. */
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const { innerWidth, innerHeight, document } = element.ownerDocument.defaultView;
    const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    return isInside && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  });

wideTest("in a narrow panel, a double click starts one export, whose progress and errors are in sight", async (t) => {
  const long = { "index.html": film(fill("#f00"), { root: { duration: 3000 } }) };
  const viewport = { width: 420, height: 560 };
  const { client, created, page, save } = await openProject(t, long, { embedded: true, viewport });
  const opener = page.getByRole("button", { name: "Export", exact: true });
  assert.deepEqual([await opener.innerText(), await isInSight(opener)], ["Export", true]);

  const other = await client.startExport(await client.write(await client.create(), long));
  await opener.click();
  await format(page, "MP4").click();
  await says(page, ".job", "Waiting, number 1 in line");
  await press(page, "Cancel");
  await says(page, ".job", /MP4.*Cancelled/);
  await client.call("motion_export_cancel", { projectId: other.projectId, requestId: "stop", jobId: other.id });
  await client.ended(other);

  await page.getByLabel("Quality").selectOption("draft");
  await format(page, "WebM").dblclick();
  await says(page, ".job", /Drawing the frames… \d+%/);
  assert.match(await opener.innerText(), /^\d+%$/);
  assert.ok(await isInSight(opener));
  await says(page, ".job", /about \d+ (s|min) left/);
  await page.getByRole("button", { name: "Cancel", exact: true }).dblclick();
  await says(page, ".job", /WebM.*Cancelled/);
  assert.deepEqual(await page.locator("#export-error, .message").allTextContents(), [""]);
  assert.equal((await client.get(created)).exports.length, 2);

  await reloaded(page, () => save({ "index.html": film(fill("#f00"), { root: { duration: 0.2 } }) }));
  await open(page, page.url());
  await opener.click();
  assert.equal(await page.getByLabel("Quality").inputValue(), "draft");
  await format(page, "GIF").click();
  await page.keyboard.press("Escape");
  await says(page, ".message", "The export is ready");
  const gif = await download(page, page.getByRole("button", { name: "Download" }));
  assert.deepEqual([gif.name, probe(gif.path).video.codec_name], ["Film v3 320x180 draft.gif", "gif"]);
});

wideTest("each video says what it holds and keeps its download, and a background can be left out", async (t) => {
  const name = [{ id: "name", type: "string", default: "You" }];
  const body = `<div style="${at(0, 0, 100, 100)};background:#f00"></div>`;
  const head = "<style>body { background: #00f }</style>";
  const { client, created, page } = await openProject(t, {
    "index.html": film(body, { head, root: { duration: 0.1 } }),
    "portrait.html": withVariables(name, body, { root: { width: 180, height: 320 } }),
  });
  const choices = { entry: "portrait.html", range: { start: 0.5, end: 0.7 }, variables: { name: "<b>Ada" } };
  const cut = await client.export(await client.get(created), { ...choices, quality: "high" });
  await press(page, "Export");
  await says(page, ".job.completed", "MP4 · 180×320 · v2");
  const holds = () => page.locator(".job").first().locator(".chip").allTextContents();
  assert.deepEqual(await holds(), ["portrait.html", "0.5–0.7 s", "High", "name = <b>Ada"]);
  const newest = page.locator(".job").first().getByRole("link");
  const { name: cutName } = await download(page, newest);
  assert.match(cutName, /^Film v2 portrait 180x320 0\.5-0\.7s name= b Ada\S* high\.mp4$/);
  assert.match(decodeURIComponent(cut.downloadUrl), /\/Film v2 portrait 180x320 0\.5-0\.7s name=/);

  for (const [index, [isTransparent, word, alpha]] of [
    [false, "opaque", 255],
    [true, "transparent", 0],
  ].entries()) {
    await page.getByLabel("Transparent background").setChecked(isTransparent);
    await format(page, "WebM").click();
    await until("it ends", async () => (await page.locator(".job.completed").count()) === index + 2);
    assert.equal(await format(page, "MP4").isDisabled(), isTransparent);
    assert.deepEqual(await holds(), ["Whole film · 0.1 s", "Standard", ...(isTransparent ? ["Transparent"] : [])]);
    const video = await download(page, newest);
    assert.equal(video.name, `Film v2 320x180 standard ${word}.webm`);
    assertNear(alphaAt(video.path, [50, 50], [200, 150]), [255, alpha], 2);
  }

  // Jobs 4 to 7 are copies of the third, and 8 to 15 were cancelled. The record of one of them is damaged.
  const jobs = dirname(dirname(cut.path));
  const rewrite = (path, change) => writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path)))));
  for (let number = 4; number <= 15; number++) {
    cpSync(join(jobs, "3"), join(jobs, `${number}`), { recursive: true });
    rewrite(join(jobs, `${number}/job.json`), (job) => ({ ...job, id: `${job.id}${number}` }));
    if (number < 8) continue;
    rewrite(join(jobs, `${number}/outcome.json`), (outcome) => ({ ...outcome, ended: { state: "cancelled" } }));
    rmSync(join(jobs, `${number}/film.webm`));
  }
  writeFileSync(join(jobs, "9/job.json"), "{");
  rewrite(join(jobs, "../history/head.json"), (record) => ({ ...record, exports: 15 }));
  await says(page, ".job", "Cancelled");
  const counts = () => Promise.all([".job.cancelled", ".job a"].map((one) => page.locator(one).count()));
  assert.deepEqual(await counts(), [2, 5]);
  await press(page, "Older videos");
  await page.locator("#older-exports").waitFor({ state: "hidden" });
  assert.deepEqual(await counts(), [2, 7]);
  const oldest = await download(page, page.locator(".job a").last());
  assert.deepEqual([oldest.name, readFileSync(oldest.path)], [cutName, readFileSync(cut.path)]);
});

test("every code of an error is worded for the person, in both languages, and no message has a key", async (t) => {
  const thrower = `<script>setTimeout(() => { throw new Error("No luck at " + location.href); }, 100)</script>`;
  const { page } = await openProject(t, { "index.html": film(thrower, { root: { duration: 0.2 } }) });
  await page.keyboard.press("End");
  await says(page, "#problems", "No luck");
  await press(page, "Export");
  await format(page, "MP4").click();
  await says(page, ".job.failed", /The film failed while it was being drawn\..*No luck at index\.html/);
  assert.doesNotMatch(await page.locator("body").textContent(), /[\da-f]{32}/);

  const variants = readFileSync(join(ROOT, "shared/model/src/code.rs"), "utf8").match(/(?<=^ {4})[A-Z]\w+(?=,$)/gm);
  const codes = variants.map((name) => name.replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase());
  assert.ok(codes.includes("FILE_NOT_UTF8"));
  const word = (errors) => page.evaluate(async (all) => all.map((await import("/page/reasons.js")).reasonOf), errors);
  const message = "cannot open /tmp/x/upload: os error 2. Retry with a new requestId.";
  const specifics = [
    [
      { code: "MEDIA_UNREADABLE", message: "the film plays my clip.mp4, but has no such file (os error 2)" },
      "my clip.mp4",
    ],
    [{ code: "MEDIA_UNREADABLE", message: "FFmpeg failed while decoding a/好.webm (exit status: 1): x" }, "a/好.webm"],
    [{ code: "FILE_NOT_UTF8", message: "part.html is not UTF-8, so the Studio leaves it alone." }, "part.html"],
    [{ code: "VERSION_NOT_RESTORABLE", unavailableFiles: ["a.png", "b.png"] }, "a.png, b.png"],
    [{ code: "PATH_NOT_ALLOWED", path: "/tmp/x/logo.png" }, "logo.png"],
    [{ code: "LIMIT_EXCEEDED", message: "a file has at most 500000000 bytes." }, "at most 500.0 MB"],
  ];
  assert.deepEqual(
    (await word(specifics.map(([error]) => error))).map((text) => /\((.*)\)$/.exec(text)?.[1]),
    specifics.map(([, detail]) => detail),
  );
  for (const script of [/^[A-Z]/, /\p{Script=Han}/u]) {
    const [fallback, ...texts] = await word(["A_PLUGINS_OWN", ...codes].map((code) => ({ code, message })));
    for (const [index, text] of texts.entries()) {
      assert.notEqual(text, fallback, `${codes[index]} has no wording`);
      assert.match(text, script);
      assert.doesNotMatch(text, /requestId|os error|tmp|motion_/);
    }
    await page.locator("#language").click();
  }
});

test("the size switch lays the film out anew, for the page, its comments and its export @slow", async (t) => {
  const head =
    "<style>#box { position: absolute; inset: 0; background: #f00 } @media (orientation: portrait) { #box { background: #00f } }</style>";
  const { client, created, page } = await openProject(
    t,
    {
      "index.html": film('<div id="box"></div>', { head, root: { duration: 0.1 } }),
    },
    { viewport: { width: 1280, height: 640 } },
  );
  await shows(page, RED);
  assert.deepEqual(await page.locator("#size option").allTextContents(), ["16:9", "9:16", "1:1", "4:5"]);
  await page.getByLabel("Size").selectOption("9:16");
  await says(page, "#format", "180×320");
  await shows(page, BLUE, [0.5, 0.95]);
  await comment(page, [160, 170], /box/, "Lower");
  await storedComments(page, 1);
  const [{ size, framePath }] = (await client.get(created)).comments;
  assert.deepEqual([size, frames(framePath)[0].at(90, 300)], ["180x320", BLUE]);

  await press(page, "Export");
  await page.getByLabel("Twice the resolution").check();
  await format(page, "MP4").click();
  const [frame] = frames((await download(page, page.locator(".job a"))).path);
  assert.deepEqual([frame.width, frame.height], [360, 640]);
  assertColour(frame.at(180, 600), BLUE);
});
