// The Studio in an agent's sandboxed side panel, and on a full disk.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { RED, assertColour, fill, film, frames, synthesize } from "./support/media.mjs";
import { makePlace, until, withMounts, writeFiles } from "./support/place.mjs";
import { clipboard, comment, newPage, open, press, says, showTab, withVariables } from "./support/studio.mjs";
import { serveFolder } from "./support/web.mjs";

const SHORT = { root: { duration: 0.1 } };

test("a sandboxed side panel downloads a video, or gives another way to it @slow", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const red = await client.write(await client.create(), { "index.html": film(fill("#f00"), SHORT) });
  const job = await client.export(red);
  const { previewUrl } = await client.call("motion_open_preview", { projectId: red.projectId, embedded: true });
  const site = (await serveFolder(place, place.workspace)).url.replace("127.0.0.1", "localhost");
  const page = await newPage(place, { width: 460, height: 640 });
  const panel = page.frameLocator("iframe");
  const click = (name, role = "button") => panel.getByRole(role, { name, exact: true }).click();
  const downloads = [];
  const watch = (tab) => tab.on("download", (file) => downloads.push(file));
  watch(page);
  page.context().on("page", watch);

  async function embed(...allowed) {
    const sandbox = allowed.map((what) => `allow-${what}`).join(" ");
    const frame = `<iframe sandbox="${sandbox}" src="${previewUrl}" width="420" height="600"></iframe>`;
    writeFiles(place.workspace, { "host.html": frame });
    await page.goto(`${site}host.html`);
  }
  async function askForVideo(...allowed) {
    await embed("scripts", "same-origin", ...allowed);
    await click("Export");
    await click("Download", "link");
    await says(panel, ".other-ways", "No download?");
  }
  async function assertOneDownload() {
    await until("the video arrives", () => downloads.length > 0, 60_000);
    assert.deepEqual(readFileSync(await downloads.pop().path()), readFileSync(job.path));
    assert.equal(downloads.length, 0);
  }

  await askForVideo("forms", "downloads");
  await assertOneDownload();

  await askForVideo("popups", "popups-to-escape-sandbox");
  await click("Open in a tab");
  await assertOneDownload();

  await askForVideo("forms");
  await click("Open in a tab");
  await says(panel, ".other-ways", "This panel opens no tabs");
  await click("Copy link");
  await says(panel, ".other-ways", "Copied. Paste it");
  assert.deepEqual(Buffer.from(await (await fetch(await clipboard(page))).arrayBuffer()), readFileSync(job.path));
  await click("Copy file path");
  await says(panel, ".other-ways p", /^Copied$/);
  assert.deepEqual([await clipboard(page), downloads], [job.path, []]);

  // Without an origin of its own, the page cannot run at all.
  await embed("scripts", "downloads", "popups", "popups-to-escape-sandbox");
  await says(panel, "#sandboxed", "This panel does not let the Studio run");
  await click("Copy link");
  await panel.getByText("Copied. Paste it").waitFor();
  assert.equal(await clipboard(page), previewUrl.split("?")[0]);
  const [tab] = await Promise.all([page.context().waitForEvent("page"), click("Open in a tab", "link")]);
  await tab.locator("#play:enabled").waitFor();
  assert.ok(await tab.locator("#sandboxed").isHidden());
  await embed();
  await says(panel, "#sandboxed", "This panel does not let the Studio run");
});

test("on a full disk an edit, a comment, an upload and an export say so, and work once there is room @slow", async (t) => {
  const place = makePlace(t);
  mkdirSync(place.data);
  const client = await connect(place, {
    through: withMounts(`mount -t tmpfs -o size=2m none ${place.data}; exec $run`),
  });
  const inside = (path) => `/proc/${client.pid}/root${path}`;
  const title = [{ id: "title", type: "string", label: "Headline", default: "Hello" }];
  const html = withVariables(title, fill("#f00"), SHORT);
  const created = await client.create();
  await client.write(created, { "index.html": html });
  const source = () => readFileSync(inside(join(created.project.directory, "index.html")), "utf8");
  const picture = synthesize(join(place.workspace, "logo.png"), "color=blue:16x16", "-frames:v", "1");
  const { previewUrl } = await client.call("motion_open_preview", { projectId: created.projectId });
  const page = await open(await newPage(place, { width: 1100, height: 800 }), previewUrl);
  const rest = inside(join(place.data, "rest"));
  assert.throws(() => writeFileSync(rest, Buffer.alloc(3 << 20)), { code: "ENOSPC" });

  const message = (title) => page.locator(".message", { hasText: title });
  const saysFull = (title) => message(title).getByText("The disk is full. Free some space, then try again.").waitFor();
  const upload = () => page.locator("#assets-panel input[type=file]").setInputFiles(picture);
  const exportVideo = async () => (await press(page, "Export"), page.getByRole("button", { name: "MP4" }).click());
  await comment(page, [300, 170], "0.00 s", "Warmer, please");
  await saysFull("The comment was not sent");
  await showTab(page, "Variables");
  await page.getByLabel("Headline").fill("Goodbye");
  await page.keyboard.press("Enter");
  await saysFull("“Headline” was not saved");
  await upload();
  await saysFull("logo.png was not added");
  await exportVideo();
  await says(page, "#export-error", "The export did not startThe disk is full.");
  await page.keyboard.press("Escape");
  assert.equal(source(), html);

  rmSync(rest);
  await message("The comment was not sent").getByRole("button", { name: "Try again" }).click();
  await says(page, "#status", "1 comment waiting");
  await message("was not saved").getByRole("button", { name: /again/ }).click();
  await until("the edit is saved", () => source() === html.replace("Hello", "Goodbye"));
  await upload();
  await says(page, "#version", "v4");
  await exportVideo();
  await page.locator(".job.completed").waitFor();
  const state = await client.get(created, { include: ["exports", "assets"] });
  assert.deepEqual([state.exports.length, state.assets.length, state.exports[0].versionNumber], [1, 1, 4]);
  assertColour(frames(inside(state.exports[0].path))[0].at(300, 170), RED);
  const comments = await (await fetch(`${previewUrl}/comments`)).json();
  assert.deepEqual(
    comments.map(({ text }) => text),
    ["Warmer, please"],
  );
});
