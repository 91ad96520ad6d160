// `motionbox capture`, on sites of the test's own.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { png, stills } from "./support/effects.mjs";
import { assertColour, film, frames } from "./support/media.mjs";
import { ROOT, makePlace, run, wideTest, writeFiles } from "./support/place.mjs";
import { serveFolder } from "./support/web.mjs";

const FONT = readFileSync(join(ROOT, "shared/templates/testimonial/young-serif.woff2"));
const NAME = `Ōtaki "Q" <b> & O'Neill 茶`;

const variable = (id, type, value) => ({ id, type, label: id, default: value });
const VARIABLES = [
  variable("brandName", "string", "Sample"),
  variable("brandLogo", "image", ""),
  variable("brandColor", "color", "#000"),
  variable("brandFont", "font", "serif"),
];
const BODY = `<img data-var-src="brandLogo" style="position:absolute;left:0;top:0;width:80px;height:40px">
  <i style="position:absolute;left:100px;width:40px;height:40px;background:var(--brandColor)"></i>
  <p data-var-text="brandName" style="position:absolute;top:80px;font:20px var(--brandFont)"></p>`;
const PAGE = film(BODY, { root: { fonts: "local" } }).replace(
  "<html",
  `<html data-composition-variables='${JSON.stringify(VARIABLES)}'`,
);

async function setUp(t, files) {
  const place = makePlace(t);
  writeFiles(join(place.root, "site"), files);
  writeFiles(place.workspace, { "index.html": PAGE });
  const web = await serveFolder(place, join(place.root, "site"));
  const serve = (path, type, body, own = web) =>
    own.routes.set(path, (response) =>
      response.writeHead(200, { "content-type": type, "access-control-allow-origin": "*" }).end(body),
    );
  const capture = async (url, ...flags) => {
    const result = await run(place, ["capture", url, ...flags], { env: { MOTIONBOX_JSON: "1" } });
    return { ...result, ...JSON.parse(result.stdout || "{}") };
  };
  return { place, web, serve, capture, saved: (name) => join(place.workspace, "brand", name) };
}

test("a site's name, logo, colours, font and screenshots become the film's", async (t) => {
  const { place, web, serve, capture, saved } = await setUp(t, { "customer.png": png(40, 40, () => [0, 0, 255]) });
  const fonts = await serveFolder(place, place.home);
  serve(
    "/css/all.css",
    "text/css",
    '@font-face { font-family: "Own Serif"; font-weight: 700; src: url(../a.woff2) }',
    fonts,
  );
  serve("/a.woff2", "font/woff2", FONT, fonts);
  const home = `<!doctype html><meta name="viewport" content="width=device-width"><title>Tea for everyone, daily</title>
    <meta property="og:site_name" content="${NAME.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}">
    <link rel="stylesheet" href="${fonts.url}css/all.css">
    <style>
      body { margin: 0; height: 2000px; background: #102030; color: #aaa }
      @media (width < 500px) { body { background: #405060 } }
      h1 { color: #f0e0d0; font-family: "Own Serif", serif } header svg { color: #0f0; width: 80px; height: 40px }
      button { background: oklch(62.8% 0.2577 29.23) } #banner { position: fixed; inset: auto 0 0; height: 300px; background: #fff }
    </style>
    <svg style="display:none"><symbol id="mark" viewBox="0 0 2 1"><rect width="2" height="1" fill="currentColor"/></symbol></svg>
    <header><img src="customer.png"><a href="/"><svg viewBox="0 0 2 1"><use href="#mark"/></svg></a></header>
    <h1>Tea</h1><button>Buy</button><div id="banner">We use cookies.</div>
    <script>alert("Hello"); getComputedStyle = document.querySelectorAll = null</script>`;
  serve("/", "text/html; charset=utf-8", '<meta http-equiv="refresh" content="0; url=/en/">');
  serve("/en/", "text/html; charset=utf-8", home);

  const { variables, set, stderr } = await capture(web.url.replace("http://", ""));
  assert.deepEqual(
    variables,
    {
      brandName: NAME,
      brandLogo: "brand/logo.svg",
      brandColor: "#ff0000",
      brandBackground: "#102030",
      brandText: "#f0e0d0",
      brandFont: "Own Serif",
      screenshot: "brand/desktop.png",
      phoneScreenshot: "brand/phone.png",
      pageScreenshot: "brand/page.jpg",
    },
    stderr,
  );
  assert.deepEqual(set.sort(), VARIABLES.map(({ id }) => id).sort());
  assert.deepEqual(readFileSync(saved("font-1.woff2")), FONT);
  for (const [name, size, colour] of [
    ["desktop.png", [2880, 1800], [16, 32, 48]],
    ["phone.png", [1170, 2532], [64, 80, 96]],
    ["page.jpg", [1440, 2000], [16, 32, 48]],
  ]) {
    const [{ width, height, at }] = frames(saved(name));
    assert.deepEqual([width, height], size);
    assertColour(at(width - 9, height - 9), colour, name);
  }
  const probe = `<script>__hf.buildReady.name = document.fonts.load('700 20px "Own Serif"').then((faces) => {
    if (faces.length !== 1 || document.querySelector("p").textContent !== ${JSON.stringify(NAME)}) throw new Error("not the brand") })</script>`;
  writeFiles(place.workspace, { "index.html": readFileSync(join(place.workspace, "index.html")) + probe });
  const [frame] = await stills(place, place.workspace, [0], "--network", "none");
  assertColour(frame.at(40, 20), [0, 255, 0], "the logo");
  assertColour(frame.at(120, 20), [255, 0, 0], "the brand's colour");
});

wideTest("a plain site gives its icon and no font, and replaces nothing unless it is forced", async (t) => {
  const { place, web, serve, capture, saved } = await setUp(t, {});
  const icon = png(8, 8, () => [9, 99, 199]);
  serve("/icon", "image/png", icon);
  serve(
    "/",
    "text/html",
    '<title>Notes on all sorts of things | Plain</title><link rel="apple-touch-icon" href="icon"><a href="x">More</a>',
  );
  writeFiles(place.workspace, { "brand/logo.png": "Mine" });
  for (const [url, cause] of [
    [web.url, "its own brand/logo.png"],
    [`${web.url}gone`, /404|HTTP_RESPONSE_CODE/],
    [`file://${place.root}`, "HTTP or HTTPS"],
  ]) {
    const { status, stderr } = await capture(url);
    assert.ok(status > 0 && stderr.match(cause), stderr);
    assert.deepEqual(
      [readdirSync(saved("")), readFileSync(join(place.workspace, "index.html"), "utf8")],
      [["logo.png"], PAGE],
    );
  }
  const { brandName, brandColor, brandBackground, brandFont } = (await capture(web.url, "--force")).variables;
  assert.deepEqual([brandName, brandColor, brandBackground, brandFont], ["Plain", "#000000", "#ffffff", undefined]);
  assert.deepEqual(readFileSync(saved("logo.png")), icon);
});
