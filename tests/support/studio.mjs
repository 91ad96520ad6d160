// The Studio in a real browser, which all tests of a file share, beside a real MCP client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { chromium, firefox } from "playwright-core";
import { connect } from "./client.mjs";
import { film } from "./media.mjs";
import { CHROMIUM, HEADLESS_SHELL, WIDE, located, makePlace, start, until, writeFiles } from "./place.mjs";

const LIMIT_MS = 60_000;
export const MARKUP = '<img src="data:," onerror="document.title=1"><b>&amp;</b>';

export const IS_FIREFOX = process.env.STUDIO_BROWSER === "firefox";

const FLAGS = [
  // The headless shell lacks this, which a person's browser has.
  ...["--site-per-process", "--disable-background-networking", "--disable-component-update"],
  // The engine's own, as far as they bear on pixels.
  ...["--disable-gpu", "--disable-lcd-text", "--font-render-hinting=none", "--disable-partial-raster"],
  "--enable-features=CanvasDrawElement",
];

let launched;
const browser = () =>
  (launched ??= IS_FIREFOX
    ? firefox.launch({ channel: "moz-firefox", executablePath: located("firefox-esr firefox") })
    : chromium.launch({ executablePath: WIDE ? CHROMIUM : HEADLESS_SHELL, args: FLAGS }));
after(async () => (await launched)?.close());

/** A new tab with storage of its own. An error in the Studio's script, or a breach of its policy, fails the test. */
export async function newPage(place, viewport = { width: 1100, height: 640 }) {
  const context = await (
    await browser()
  ).newContext({ viewport, permissions: IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(LIMIT_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", ({ stack }) => stack?.includes("/page/") && faults.push(stack));
  page.on("console", (line) => {
    const isOwn = /\/(page|preview)\//.test(line.location().url);
    if (isOwn && line.text().includes("Content Security Policy")) faults.push(line.text());
  });
  place.defer(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

export async function open(page, url) {
  await page.goto(url);
  await page.locator("#play:enabled").waitFor();
  return page;
}

/** A project with `files` written straight into its folder, and a page that shows it. */
export async function openProject(t, files, { title = "Film", viewport, ...input } = {}) {
  const place = makePlace(t);
  const client = await connect(place);
  const created = await client.create({ title });
  const { projectId, project } = created;
  writeFiles(project.directory, files);
  const { previewUrl } = await client.call("motion_open_preview", { projectId, ...input });
  const page = await open(await newPage(place, viewport), previewUrl);
  return {
    place,
    client,
    created,
    page,
    save: async (files) => client.write(await client.get(created), files),
    replace: async (find, replace) =>
      client.edit(await client.get(created), { replacements: [{ path: "index.html", find, replace }] }),
    source: (path = "index.html") => readFileSync(join(project.directory, path), "utf8"),
    versionNumber: async () => (await client.get(created, { include: [] })).currentVersionNumber,
  };
}

/** Runs `motionbox studio`, and gives its URL once it listens. */
export async function startStudio(place, target, port = 0) {
  const { child, ended } = start(place, ["studio", target, "--port", String(port), "--no-open"]);
  let [printed, end] = ["", null];
  child.stdout.on("data", (text) => (printed += text));
  ended.then((result) => (end = result));
  const [, url] = await until(
    "the Studio listens",
    () => (assert.equal(end, null), /^studio {2}(\S+)\n/m.exec(printed)),
  );
  return { url, port: new URL(url).port, stop: () => (child.kill("SIGKILL"), ended) };
}

/** As `film`, with variables. */
export const withVariables = (variables, ...parts) =>
  film(...parts).replace("<html>", `<html data-composition-variables='${JSON.stringify(variables)}'>`);

/** Inline CSS for a box at a place in the film. */
export const at = (x, y, width, height) =>
  `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px`;

/** Where a point of a 320x180 film is in the window. */
export async function pointOf(page, x, y) {
  const box = await page.locator("#picture").boundingBox();
  return [box.x + (x / 320) * box.width, box.y + (y / 180) * box.height];
}

export const clickFilm = async (page, x, y, options) => page.mouse.click(...(await pointOf(page, x, y)), options);

export const says = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const showTab = (page, name) => page.getByRole("tab", { name }).click();

/** Goes to a frame, and waits until the film is in the state that an export has there. */
export async function goToFrame(page, frame) {
  await page.locator("#scrub").fill(String(frame));
  await page.locator(`#picture iframe[data-frame="${frame}"]:not(.loading)`).waitFor();
}

/** Presses C, clicks a point, waits for the box to name `subject`, writes and sends. */
export async function comment(page, [x, y], subject, text) {
  await page.keyboard.press("c");
  await clickFilm(page, x, y);
  await says(page, "#subject", subject);
  await page.keyboard.insertText(text);
  await page.keyboard.press("Control+Enter");
  await says(page, ".comment", text);
}

/** The comments as the Studio's server has them, once there are `count`. */
export const storedComments = (page, count) =>
  until(`there are ${count} comments`, async () => {
    const all = await (await fetch(`${page.url().split("?")[0]}/comments`)).json();
    return all.length >= count && all;
  });

export const clipboard = (page) => page.evaluate("navigator.clipboard.readText()");

/** The colour in a screenshot, at a point given as fractions of the film. */
export async function colourOf(page, [across, down] = [0.5, 0.5]) {
  const { x, y, width, height } = await page.locator("#picture").boundingBox();
  const clip = { x: Math.floor(x + width * across), y: Math.floor(y + height * down), width: 1, height: 1 };
  const decode = ["-v", "error", "-i", "-", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"];
  return [...execFileSync("ffmpeg", decode, { input: await page.screenshot({ clip }) })];
}

export async function shows(page, colour, point) {
  let seen;
  const isNear = async () => (seen = await colourOf(page, point)).every((got, at) => Math.abs(got - colour[at]) <= 8);
  await until(`the page shows ${colour}`, isNear, LIMIT_MS).catch((error) => assert.fail(`${error}; it has ${seen}`));
}

/** Waits until the film of a version is the one that shows. `act` is what makes that version. */
export async function reloaded(page, act) {
  const old = await page.locator("#picture iframe:not(.loading)").getAttribute("data-save");
  const result = await act();
  await page.locator(`#picture iframe:not(.loading, [data-save="${old}"])`).waitFor();
  return result;
}

/** The frame of the film that shows. */
export const filmFrame = async (page) =>
  (await page.locator("#picture iframe:not(.loading)").elementHandle()).contentFrame();

/** A red badge in the second of two scenes. */
export const BADGE = film(
  `<section id="first" data-start="0" data-duration="0.5" style="inset:0;background:#111"></section>
<section id="second" data-start="0.5" data-duration="0.5" style="inset:0;background:#111">
<div id="badge" style="${at(100, 40, 120, 100)};background:#f00"></div>
</section>`,
);
