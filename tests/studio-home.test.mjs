// The Studio's list of projects and its gallery of templates.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, globSync, readFileSync, readdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, assertNear, fill, film, frames, probe, synthesize, wav } from "./support/media.mjs";
import { ROOT, makePlace, processesOf, run, until, writeFiles, wideTest } from "./support/place.mjs";
import { MARKUP, newPage, open, press, says, startStudio } from "./support/studio.mjs";
import { ask, serveFolder, sha256 } from "./support/web.mjs";

const BUILT_IN = readdirSync(join(ROOT, "shared/templates"));
const LONG = "The quarterly report of the whole company, as it is shown to the board and to all staff, part";

const post = async (url, body) => (await fetch(url, { method: "POST", body: JSON.stringify(body) })).json();
const projectsAt = async (base) => (await (await fetch(`${base}/projects`)).json()).projects;
const card = (page, title) => page.locator(".project", { hasText: title });

/** Waits until these are the titles of the cards. */
const listed = (page, selector, titles) =>
  until(`${selector} lists ${titles}`, async () => {
    return (
      String(await page.locator(`${selector} :is(.project, .template) strong`).allTextContents()) === String(titles)
    );
  });

async function create(client, title, html = film(fill("#f00"))) {
  const created = await client.create({ title });
  writeFiles(created.project.directory, { "index.html": html });
  return created;
}

/** Waits for a colour in the middle of an element, as the screen has it. */
function hasColour(place, element, colour) {
  const path = join(place.root, "element.png");
  return until(`it shows ${colour}`, async () => {
    // An element that is drawn again meanwhile gives no picture.
    if (!(await element.screenshot({ path }).catch(() => null))) return false;
    const { width, height } = probe(path).video;
    const middle = frames(path)[0].at(width >> 1, height >> 1);
    return middle.every((value, at) => Math.abs(value - colour[at]) <= 8);
  });
}

test("the list follows another process, with thumbnails and export states, and is searched by words @slow", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const page = await newPage(place);
  await page.goto((await startStudio(place, "--projects")).url);
  await says(page, "#projects", "No projects yet");
  const cafe = await create(client, "Café");
  await says(page, ".project", "Not exported");
  await hasColour(place, card(page, "Café").locator(".poster"), RED);
  await client.export(await client.get(cafe), { quality: "draft" });
  await card(page, "Café").getByText("Exported", { exact: true }).waitFor();
  writeFiles(cafe.project.directory, { "index.html": film(fill("#00f")) });
  await says(page, ".project", "Changed since export");
  await hasColour(place, card(page, "Café").locator(".poster"), BLUE);

  const titles = ["Acme video, part 12", "Acme video, part 13", `${LONG} 2`, MARKUP];
  const made = [];
  for (const title of titles) made.push(await create(client, title, "A film with no root has no thumbnail."));
  await listed(page, "#projects", [...titles.toReversed(), "Café"]);
  const isWhole = (title) => title.scrollWidth <= title.clientWidth && title.scrollHeight <= title.clientHeight + 1;
  assert.equal(await card(page, LONG).locator("strong").evaluate(isWhole), true);
  assert.equal((await run(place, ["remove", made[3].projectId, "--yes"])).status, 0);
  writeFiles(cafe.project.directory, { "notes.txt": "The last change." });
  await listed(page, "#projects", ["Café", ...titles.slice(0, 3).toReversed()]);
  for (const [query, title] of [
    ["acme 12", titles[0]],
    ["ｃａｆｅ", "Café"],
  ]) {
    await page.getByLabel("Search", { exact: true }).fill(query);
    await listed(page, "#projects", [title]);
  }
});

wideTest(
  "a rename shows everywhere and keeps URLs; a removal asks, waits for no export, and is told to the page",
  async (t) => {
    const place = makePlace(t);
    const [client, other] = [await connect(place), await connect(place)];
    const created = await create(client, "Draft");
    const job = await client.export(await client.get(created), { quality: "draft" });
    const page = await open(await newPage(place), created.previewUrl);
    const elsewhere = (await other.call("motion_open_preview", { projectId: created.projectId })).previewUrl;
    await post(`${elsewhere}/projects/rename`, { projectId: created.projectId, title: "From elsewhere" });
    await says(page, "#title", "From elsewhere");

    await press(page, "Projects and templates");
    await press(page, "Rename From elsewhere");
    await page.getByLabel("New title").fill(" 发布 Final ");
    await press(page, "Rename");
    await says(page, "#title", "发布 Final");
    const now = await client.call("motion_open_preview", { projectId: created.projectId });
    assert.deepEqual([(await client.get(created)).title, now.previewUrl], ["发布 Final", created.previewUrl]);
    assert.match(decodeURIComponent((await client.job(job)).downloadUrl), /\/发布 Final[^/]*\.mp4$/);
    assert.equal((await fetch(job.downloadUrl)).status, 200);
    for (const [title, code] of [
      [" ", "INVALID_ARGUMENT"],
      ["字".repeat(101), "INVALID_ARGUMENT"],
      ["字".repeat(100)],
    ]) {
      const answer = await post(`${elsewhere}/projects/rename`, { projectId: created.projectId, title });
      assert.equal(answer?.error.code, code);
    }

    const hour = await client.write(await client.get(created), {
      "index.html": film("", { root: { duration: 3600 } }),
    });
    const running = await client.startExport(hour, { quality: "draft" });
    await says(page, ".project", "Exporting");
    await press(page, `Remove ${"字".repeat(100)}`);
    await press(page, "Remove for good");
    await says(page, "#remove-error", "It is being exported.");
    await client.call("motion_export_cancel", { requestId: "stop", projectId: created.projectId, jobId: running.id });
    await client.ended(running);
    await press(page, "Cancel");
    await says(page, ".project", "Changed since export");
    await press(page, `Remove ${"字".repeat(100)}`);
    await press(page, "Remove for good");
    await page.getByText("This project has been removed.").waitFor();
    await says(page, "#projects", "No projects yet");
    assert.equal(existsSync(dirname(created.project.directory)), false);
    await page.reload();
    await page.getByText("This project has been removed.").waitFor();
  },
);

wideTest(
  "listing draws nothing, thumbnails share one browser and are kept, and a damaged project is listed",
  async (t) => {
    const place = makePlace(t);
    const client = await connect(place);
    const made = [];
    // Each starts and ends black.
    for (const colour of ["#f00", "#0f0", "#00f"]) {
      const scene = `<div data-start="0.4" data-duration="0.2" style="inset:0;background:${colour};font:40px serif">Hi</div>`;
      made.push(await create(client, colour, film(fill("#000") + scene)));
    }
    const base = made[0].previewUrl;
    const longAgo = new Date("2020-02-03T04:05:06Z");
    utimesSync(join(made[2].project.directory, "index.html"), longAgo, longAgo);
    await client.get(made[2]);
    const before = await projectsAt(base);
    assert.deepEqual(
      before.map(({ title, thumbnail }) => [title, thumbnail]),
      ["#0f0", "#f00", "#00f"].map((title) => [title, null]),
    );
    assert.equal(before[2].changedAt, longAgo.toISOString());

    const browsers = new Set();
    const isBrowser = ({ command }) => command.includes("--remote-debugging-pipe") && !command.includes("--type=");
    const counting = setInterval(
      () =>
        processesOf(place)
          .filter(isBrowser)
          .forEach(({ command }) => browsers.add(/--user-data-dir=\S+/.exec(command)[0])),
      100,
    );
    const drawAll = () => Promise.all(made.map(({ projectId }) => post(`${base}/projects/thumbnail`, { projectId })));
    await drawAll().finally(() => clearInterval(counting));
    assert.equal(browsers.size, 1);
    for (const [at, colour] of [RED, GREEN, BLUE].entries()) {
      const picture = await fetch(`${base}/projects/thumbnail?projectId=${made[at].projectId}`);
      writeFiles(place.root, { "thumbnail.jpg": Buffer.from(await picture.arrayBuffer()) });
      assertNear(frames(join(place.root, "thumbnail.jpg"))[0].at(200, 120), colour, 8);
    }
    const [file] = globSync(join(made[0].project.directory, "../stills/thumbnail/*"));
    writeFiles(dirname(file), { [file.split("/").at(-1)]: "kept" });
    await drawAll();
    assert.equal(readFileSync(file, "utf8"), "kept");

    writeFiles(dirname(made[1].project.directory), { "project.json": "{" });
    assert.deepEqual(
      (await projectsAt(base)).map(({ title }) => title),
      ["", "#f00", "#00f"],
    );
    await post(`${base}/projects/remove`, { projectId: made[1].projectId });
    assert.equal((await projectsAt(base)).length, 2);
  },
);

test("a plain folder's page cannot list, make, rename or remove projects", async (t) => {
  const place = makePlace(t);
  const folder = writeFiles(join(place.workspace, "film"), { "index.html": film(fill("#f00")) });
  const { url } = await startStudio(place, folder);
  const base = new URL((await ask(url)).headers.location, url);
  const { projectId } = (await (await fetch(`${base}/film`)).json()).project;
  assert.equal((await fetch(`${base}/projects`)).status, 403);
  for (const route of ["create", "cancel", "rename", "remove", "thumbnail"]) {
    const { error } = await post(`${base}/projects/${route}`, { projectId, title: "New" });
    assert.equal(error.code, "CAPABILITY_DENIED", route);
  }
});

/** A catalogue with a template and a reference video. Its answers to a path that is held wait until it is released. */
async function slowCatalogue(place) {
  const sound = '<audio id="tone" src="sound/tone.wav" data-start="0" data-duration="1"></audio>';
  const contents = {
    "card/index.html": film(fill("#f00", 0, 0.5) + fill("#00f", 0.5, 0.5) + sound),
    "card/sound/tone.wav": wav(1, (time) => Math.sin(3000 * time) / 4),
    "model/a b.webm": readFileSync(synthesize(join(place.root, "model.webm"), "color=0x00ff00:s=64x36:d=0.2")),
  };
  const filesOf = (id) =>
    Object.entries(contents)
      .filter(([path]) => path.startsWith(id))
      .map(([path, bytes]) => ({
        path: path.slice(id.length + 1),
        size: Buffer.byteLength(bytes),
        sha256: sha256(bytes),
      }));
  const entries = [
    { templateId: "card", title: "Card", files: filesOf("card"), translations: { "zh-CN": { title: "贺卡" } } },
    { templateId: "model", kind: "reference_video", title: "Model", files: filesOf("model") },
  ];
  contents["catalog.json"] = JSON.stringify({ format: 1, entries });
  const web = await serveFolder(place, writeFiles(join(place.root, "site"), contents));
  function hold(path) {
    const waiting = [];
    web.routes.set(`/${path}`, (response) => waiting.push(response));
    return {
      asked: () => until(`${path} is asked for`, () => waiting.length > 0),
      release: () => (web.routes.delete(`/${path}`), waiting.forEach((response) => response.end(contents[path]))),
    };
  }
  return { hold, client: await connect(place, { args: ["--catalog", web.url] }) };
}

wideTest(
  "the gallery is Chinese, does not wait for a catalogue, and plays a template without making a project",
  async (t) => {
    const place = makePlace(t);
    const { client } = await slowCatalogue(place);
    const created = await create(client, "影片");
    const page = await open(await newPage(place), `${created.previewUrl}?lang=zh`);
    // The server's own limit on a catalogue would end the wait, so it is the page's request that is held.
    const { promise: released, resolve: release } = Promise.withResolvers();
    await page.route("**/templates/refresh", (route) => released.then(() => route.continue()));
    await page.locator("#show-home").click();
    await until("the built-in ones show", async () => (await page.locator(".template").count()) === BUILT_IN.length);
    assert.doesNotMatch((await page.locator("#home").innerText()).replaceAll(/WebGL|3D/g, ""), /[a-z]/i);
    const poster = page.locator('[src$="/blank.jpg"]');
    await until("the poster has loaded", () => poster.evaluate(({ naturalWidth }) => naturalWidth === 640));
    release();
    await says(page, ".template", "贺卡");
    for (const query of ["统计图表", "chart DATA"]) {
      await page.locator("#search").fill("没有");
      await listed(page, "#templates", []);
      await page.locator("#search").fill(query);
      await listed(page, "#templates", ["数据图表"]);
    }

    await page.locator("#search").fill("");
    await page.locator(".template", { hasText: "贺卡" }).click();
    const [screen, scrub] = [page.locator("#trial-screen"), page.locator("#trial-scrub")];
    await until("it plays by itself", async () => Number(await scrub.inputValue()) > 0);
    await until("it is heard", () => screen.locator("audio").evaluate(({ played }) => played.length > 0));
    await page.locator("#trial-play").click();
    for (const [frame, colour] of [
      [20, BLUE],
      [3, RED],
    ]) {
      await scrub.fill(String(frame));
      await hasColour(place, screen, colour);
    }
    await press(page, "取消");
    await screen.locator("iframe").first().waitFor({ state: "detached" });

    await page.locator(".template", { hasText: "参考视频" }).click();
    await until("it plays", () =>
      screen.locator("video").evaluate(({ played, videoWidth }) => played.length > 0 && videoWidth === 64),
    );
    await press(page, "取消");

    await page.locator(".template", { hasText: "空白" }).click();
    await screen
      .locator("iframe:not(.loading)")
      .contentFrame()
      .getByText("Untitled film")
      .waitFor({ state: "attached" });
    assert.equal((await projectsAt(created.previewUrl)).length, 1);
    await page.locator("#create-title").fill("From the gallery");
    await press(page, "创建");
    await says(page, "#title", "From the gallery");
    const [newest] = (await client.call("motion_get_project", {})).projects;
    assert.equal((await client.get(newest)).source.templateId, "blank");
  },
);

wideTest("a cancelled create leaves no project and opens nothing, however far it had come", async (t) => {
  const place = makePlace(t);
  const { client, hold } = await slowCatalogue(place);
  const { previewUrl: base } = await create(client, "First");
  const titles = async () => (await projectsAt(base)).map(({ title }) => title);
  const order = (title) => ({
    requestId: randomUUID(),
    title,
    requirements: "A test.",
    projectType: "template",
    templateId: "card",
  });

  const [during, download] = [order("During"), hold("card/index.html")];
  const creating = post(`${base}/projects/create`, during);
  await download.asked();
  await post(`${base}/projects/cancel`, during);
  download.release();
  assert.equal((await creating).error.code, "CANCELLED");
  const before = order("Before");
  await post(`${base}/projects/cancel`, before);
  assert.equal((await post(`${base}/projects/create`, before)).error.code, "CANCELLED");
  assert.deepEqual(await titles(), ["First"]);

  const used = order("Worked on");
  await post(`${base}/projects/create`, used);
  await client.write(await client.get((await projectsAt(base))[0]), { "notes.txt": "An agent has begun." });
  await post(`${base}/projects/cancel`, used);
  assert.deepEqual(await titles(), ["Worked on", "First"]);

  const page = await open(await newPage(place), base);
  await press(page, "Projects and templates");
  for (const leave of [() => press(page, "Cancel"), () => page.keyboard.press("Escape")]) {
    const { promise: answered, resolve } = Promise.withResolvers();
    await page.route("**/projects/create", async (route) => resolve([route, await route.fetch()]), { times: 1 });
    await press(page, "New project");
    await page.locator("#create-title").fill("After");
    await press(page, "Create");
    const [route, response] = await answered;
    await says(page, ".project", "After");
    await leave();
    await route.fulfill({ response });
    await listed(page, "#projects", ["Worked on", "First"]);
    assert.equal(page.url(), base);
  }
});
