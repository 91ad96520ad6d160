// The Studio's Assets tab.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { ARCHIVO_WOFF2, installed } from "./support/fonts.mjs";
import { BLUE, GREEN, RED, assertNear, fill, film, frames, synthesize, wav } from "./support/media.mjs";
import { makePlace, until, writeFiles, wideTest } from "./support/place.mjs";
import { openProject, press, says, showTab, withVariables } from "./support/studio.mjs";

const PLAIN = { "index.html": film(fill("#f00")) };
const drawing = (inner = "") =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20"><rect width="40" height="20" fill="#00f"/>${inner}</svg>`;

const row = (page, name) => page.locator(".asset", { hasText: name });

const listed = (page, paths) =>
  until(`the tab lists ${paths}`, async () => {
    return String(await page.locator(".asset .text").allTextContents()) === String(paths);
  });

/** Asserts the colour in the middle of a row's thumbnail, as the screen has it. */
async function assertThumbnail(place, page, name, colour) {
  const path = join(place.root, "thumbnail.png");
  await row(page, name).scrollIntoViewIfNeeded();
  await row(page, name).locator("img").screenshot({ path });
  assertNear(frames(path)[0].at(36, 23), colour, 8, name);
}

test("uploads become assets, and a refusal names the person's file in plain words", async (t) => {
  const { place, client, created, page } = await openProject(t, PLAIN);
  const put = (name, content) => join(writeFiles(place.root, { [name]: content }), name);
  const good = [
    synthesize(join(place.root, "a & b.png"), "color=red:s=64x48", "-frames:v", "1"),
    put(
      "标志.SVG",
      `\ufeff<?xml version="1.0"?>\n${drawing('<script>fetch("/ran"); top.document.title = "ran"</script>')}`,
    ),
    put("brand.woff2", readFileSync(ARCHIVO_WOFF2)),
  ];
  const bad = [put("<b>fake.png", "no picture"), put("cut.svg", drawing().slice(0, -6)), put("empty.png", "")];
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await showTab(page, "Assets");
  await says(page, "#assets", "No assets yet");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Add files")]);
  await chooser.setFiles([...bad, ...good]);
  await listed(page, ["assets/brand.woff2", "assets/标志.svg", "assets/a---b.png"]);
  assert.deepEqual(await page.locator(".message > div").allTextContents(), [
    "<b>fake.png was not addedIt is not a picture, a video, a sound or a font, or it is damaged.",
    "cut.svg was not addedIt is damaged or incomplete. Save or download it again.",
    "empty.png was not addedempty.png is empty, or is no longer there.",
  ]);
  await says(page, ".asset", "64×48");
  await assertThumbnail(place, page, "a---b.png", RED);
  await assertThumbnail(place, page, "标志.svg", BLUE);
  assert.deepEqual([await page.title(), requested.filter((url) => url.endsWith("/ran"))], ["Film", []]);

  await says(page, ".asset", "Archivo SemiBold");
  const isInOwnFont = ({ style, ownerDocument }) =>
    [...ownerDocument.fonts].some(({ family, status }) => style.fontFamily.startsWith(family) && status === "loaded");
  assert.equal(await row(page, "brand.woff2").locator("div .specimen").evaluate(isInOwnFont), true);

  const { assets, version } = await client.get(created);
  assert.equal(version.source, "import");
  const contents = (paths) => new Set(paths.map((path) => readFileSync(path, "hex")));
  assert.deepEqual(contents(assets.map(({ path }) => join(created.project.directory, path))), contents(good));
});

wideTest("the tab follows every asset of the folder, and asks only about those in view", async (t) => {
  const icons = Array.from({ length: 150 }, (_, number) => [`icons/${number}.svg`, drawing()]);
  const others = { "main.ts": "let a;", "._a.png": "x", "out/a.mp4": "x", "node_modules/a.png": "x" };
  const files = { ...PLAIN, ...others, "Café/Tone.WAV": wav(0.5, () => 0), "broken.mp4": "x" };
  const { place, created, page } = await openProject(t, files);
  const folder = created.project.directory;
  await showTab(page, "Assets");
  await listed(page, ["broken.mp4", "Café/Tone.WAV"]);
  await says(page, ".asset", "broken.mp4 cannot be read.");
  await says(page, ".asset", "0.5 s");

  const hevc = ["-c:v", "libx265", "-x265-params", "log-level=none", "-tag:v", "hvc1"];
  synthesize(join(folder, "hevc.mp4"), "color=blue:s=64x48:d=0.2", ...hevc);
  synthesize(join(folder, "prores.mov"), "color=red:s=64x48:d=0.2", "-c:v", "prores");
  rmSync(join(folder, "broken.mp4"));
  await listed(page, ["Café/Tone.WAV", "hevc.mp4", "prores.mov"]);
  await assertThumbnail(place, page, "hevc.mp4", BLUE);
  await assertThumbnail(place, page, "prores.mov", RED);
  const replacement = synthesize(join(place.root, "new.mov"), "color=0x00ff00:s=32x24:d=0.2", "-c:v", "prores");
  writeFileSync(join(folder, "prores.mov"), readFileSync(replacement));
  await says(page, ".asset", "32×24");
  await assertThumbnail(place, page, "prores.mov", GREEN);

  const asked = new Set();
  page.on("request", (request) => request.url().includes("/assets/facts") && asked.add(request.url()));
  writeFiles(folder, Object.fromEntries(icons));
  await says(page, "#more-assets", "103 left");
  await row(page, "icons/0.svg").locator("img").waitFor();
  assert.ok(asked.size < 20, `${asked.size} were asked about`);
  await page.getByLabel("Kind of asset").selectOption("Videos");
  await listed(page, ["hevc.mp4", "prores.mov"]);
  await page.getByLabel("Kind of asset").selectOption("All kinds");
  await page.getByLabel("Find an asset").fill("tone cafe");
  await listed(page, ["Café/Tone.WAV"]);
  await page.getByLabel("Find an asset").fill("149");
  await listed(page, ["icons/149.svg"]);
});

wideTest(
  "the routes keep thumbnails, serve only fonts on the page's origin, and name the file that they refuse",
  async (t) => {
    const place = makePlace(t);
    const client = await connect(place);
    const { projectId, project, previewUrl } = await client.create();
    const font = readFileSync(installed("Liberation Mono"));
    writeFiles(project.directory, { "a.ttf": font, "logo.svg": drawing(), "logo.ttf": drawing(), "out/b.ttf": font });
    // HD with no colour tags, and the values that red has in BT.709.
    synthesize(join(project.directory, "shot.mp4"), "color=s=1280x720:d=0.1,format=yuv420p,lutyuv=y=63:u=102:v=240");
    const ask = (route, path, base = previewUrl) => fetch(`${base}/assets/${route}?${new URLSearchParams({ path })}`);

    const served = await ask("font", "a.ttf");
    assert.deepEqual([served.headers.get("content-type"), Buffer.from(await served.arrayBuffer())], ["font/ttf", font]);
    for (const path of ["logo.svg", "logo.ttf", "index.html", "out/b.ttf", "../project.json", "fonts/gone.ttf"]) {
      const { error } = await (await ask("font", path)).json();
      assert.ok(error.message.includes(path), error.message);
    }
    const refused = await (await fetch(`${previewUrl}/assets?name=我的.png`, { method: "PUT", body: "words" })).json();
    assert.match(refused.items[0].error.message, /^我的\.png is damaged[^/]*$/);

    const facts = await (await ask("facts", "shot.mp4")).json();
    writeFiles(place.root, { "small.jpg": Buffer.from(facts.thumbnail.split(",")[1], "base64") });
    assertNear(frames(join(place.root, "small.jpg"))[0].at(239, 134), RED, 8);
    const withoutFfmpeg = await connect(place, { args: ["--ffprobe", join(place.root, "absent")] });
    const other = (await withoutFfmpeg.call("motion_open_preview", { projectId })).previewUrl;
    assert.deepEqual(await (await ask("facts", "shot.mp4", other)).json(), facts);
    synthesize(join(project.directory, "new.mp4"), "color=red:s=64x48:d=0.2");
    assert.equal((await (await ask("facts", "new.mp4", other)).json()).error.code, "FFMPEG_UNAVAILABLE");
  },
);

test("a missing file is named as the film names it, whatever loads it @slow", async (t) => {
  const { page, created } = await openProject(t, PLAIN);
  const through = (path, element) =>
    withVariables([{ id: "file", type: "string", label: "File", default: path }], element);
  for (const [path, html] of Object.entries({
    "assets/标志 a.png": (path) => through(path, '<img data-var-src="file">'),
    "media/gone.mp4": (path) =>
      through(path, '<video data-var-src="file" data-start="0" data-duration="1" muted></video>'),
    "pictures/wide.png": (path) => film(`<img srcset="${path} 1x">`),
    "pictures/ground.png": (path) => film(`<div style="position:absolute;inset:0;background:url(${path})"></div>`),
  })) {
    writeFiles(created.project.directory, { "index.html": html(path) });
    await says(page, "#problems .error", path);
    for (const problem of await page.locator("#problems li").allTextContents()) {
      assert.equal(problem.split(path).length, 2, problem);
      assert.doesNotMatch(problem.replace(path, ""), /\/|os error/);
    }
  }
});
