// The package cache, fonts from npm, `--network`, npm's settings, and what a film cannot reach.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, assertColour, assertNear, film, frames, level } from "./support/media.mjs";
import { samples, synthesize } from "./support/media.mjs";
import {
  CHROMIUM,
  ROOT,
  WINDOWED,
  makePlace,
  run,
  start,
  until,
  writeFiles,
  writeScript,
  wideTest,
} from "./support/place.mjs";
import { fontRelease, gsapRelease, pack, serveProxy, serveRegistry } from "./support/registry.mjs";
import { systemFont, useRegistry } from "./support/registry.mjs";
import { attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";
import { serveFolder } from "./support/web.mjs";

const NPM = "https://cdn.jsdelivr.net/npm";
const GOOGLE = "https://fonts.googleapis.com";
const ONE_FRAME = { fps: 1 };

/** Fonts in which a line of text has clearly different widths, none of them the browser's default. */
const FONTS = {
  mono: systemFont("DejaVu Sans Mono"),
  sans: systemFont("DejaVu Sans:bold"),
  heavy: systemFont("DejaVu Serif:bold"),
};
const OWN_FONTS = Object.fromEntries(Object.entries(FONTS).map(([name, bytes]) => [`${name}.ttf`, bytes]));

const row = (index, style, content = "") =>
  `<div id="row${index}" style="position:absolute;left:0;top:${index * 20}px;height:20px;${style}">${content}</div>`;
const line = (index, font) =>
  row(index, `font-size:16px;line-height:20px;font-synthesis:none;${font}`, "iiiiiiiiiiiiiiiiiiiiiiiM");
/** Rows 0 to 2: the same line in each of the fonts, from the film's own files. */
const SPECIMENS = Object.keys(FONTS)
  .map((name, index) => {
    const face = `<style>@font-face { font-family: own-${name}; src: url(${name}.ttf) }</style>`;
    return face + line(index, `font-family:own-${name}`);
  })
  .join("");

/** How far the dark pixels of a row reach. */
const reach = (frame, index) =>
  Array.from({ length: frame.width }, (_, x) => frame.at(x, index * 20 + 10)[1]).findLastIndex((green) => green < 160) +
  1;
const fontIn = (frame, index) =>
  Object.keys(FONTS).find((_, specimen) => Math.abs(reach(frame, specimen) - reach(frame, index)) <= 1) ?? "another";

const script = (text, root = ONE_FRAME) => film("", { after: `<script>${text}</script>`, root });
const loading = (...urls) => film(urls.map((url) => `<script src="${url}"></script>`).join(""), { root: ONE_FRAME });
const painting = (colour) => ({ "index.js": `document.body.style.background = "${colour}"` });
const colourOf = (video) => frames(video)[0].at(9, 9);

async function assertFails(place, folder, flags, ...patterns) {
  const { out, status, stderr } = await attemptRender(place, folder, ...flags);
  assert.deepEqual([status, existsSync(out)], [1, false], stderr);
  for (const pattern of patterns) assert.match(stderr, pattern);
}

/** `packages fetch`, with a new cache each time. */
let caches = 0;
const fetchAfresh = (place, folder, env) =>
  run(place, ["packages", "fetch", folder, "--package-cache", join(place.root, `cache-${++caches}`)], { env });

async function assertFetches(place, folder, env) {
  const { status, stderr } = await fetchAfresh(place, folder, env);
  assert.equal(status, 0, stderr);
}

test("a film with a CDN GSAP tag and Google Fonts fails by name offline, renders, then renders offline", async (t) => {
  const place = makePlace(t);
  const font = fontRelease(place, "@fontsource/brand-sans", { 400: FONTS.mono });
  const registry = await useRegistry(place, [gsapRelease("3.14.2"), font]);
  const head = `<script src="${NPM}/gsap@3.14.2/dist/gsap.min.js"></script>
    <link href="${GOOGLE}/css2?family=Brand+Sans&display=swap" rel="stylesheet">`;
  const body = SPECIMENS + line(3, "font-family:'Brand Sans'") + row(4, "background:#000");
  const build = 'tl.fromTo("#row4", { width: 0 }, { width: 200, duration: 1, ease: "none" })';
  const files = { ...OWN_FONTS, "index.html": film(body, { ...withTimeline(build, { fps: 4 }), head }) };
  const folder = makeFilm(place, files);
  const assertRight = (video) =>
    assert.deepEqual(
      frames(video).map((frame) => [fontIn(frame, 3), reach(frame, 4)]),
      [0, 50, 100, 150].map((width) => ["mono", width]),
    );

  registry.isDown = true;
  await assertFails(place, folder, [], /loads https:\/\/(cdn\.jsdelivr|fonts\.g).*not in the cache.*cannot be reached/);
  registry.isDown = false;
  assertRight(await render(place, folder, "--workers", "2"));
  assert.deepEqual(
    registry.take(),
    [
      "/npm/@fontsource/brand-sans",
      "/npm/gsap",
      "/tarballs/@fontsource/brand-sans-5.1.0.tgz",
      "/tarballs/gsap-3.14.2.tgz",
    ],
    "each is fetched once, however many browsers ask",
  );

  registry.isDown = true;
  const client = await connect(place);
  const created = await client.create();
  writeFiles(created.project.directory, files);
  const job = await client.export(await client.get(created));
  assert.deepEqual([job.state, job.error, job.notices], ["completed", undefined, undefined]);
  assertRight(job.path);
});

test("a new project moves with no network and an empty cache", async (t) => {
  const place = makePlace(t);
  (await useRegistry(place, [])).isDown = true;
  const { project } = await (await connect(place)).create();
  const { out, stderr } = await attemptRender(place, project.directory, "--fps", "2", "--to", "1.5");
  assert.equal(stderr, "");
  const [first, , last] = frames(out);
  assert.ok(first.bytes.filter((value, index) => Math.abs(value - last.bytes[index]) > 50).length > 5000);
});

test("each form of a CDN's URL gives the file that the CDN would, and a range keeps its first version @slow", async (t) => {
  const place = makePlace(t);
  const fields = { main: "lib/main", jsdelivr: "./for-jsdelivr.js", unpkg: "for-unpkg.js" };
  const others = { "lib/main.js": "1", "for-jsdelivr.js": "50", "for-unpkg.js": "60", "src/a.js": "1", "a b.js": "70" };
  const lib = (version, number) => pack(place, "lib", version, { ...others, "dist/a.js": String(number) }, fields);
  const modules = {
    "esm/index.js": 'import half from "half"; import { state } from "./state.js"; export default half * state.factor',
    "esm/state.js": "export const state = { factor: 2 }",
    "esm/extra/b.js": 'import whole from "mod"; export default whole + 10',
  };
  const exports = { ".": { require: "./none.cjs", import: "./esm/index.js" }, "./extra/*": "./esm/extra/*" };
  const registry = await useRegistry(place, [
    ...[lib("1.0.0", 10), lib("1.2.0", 20), lib("2.0.0", 30), { ...lib("3.0.0-beta.1", 40), tag: "next" }],
    pack(place, "typed.js", "1.0.0", { "dist/a.js": "10", "src/a.js": "1" }),
    pack(place, "typed", "1.0.0", { "dist/a.js": "1" }),
    pack(place, "@acme/kit", "1.0.0", { "index.js": "80" }),
    pack(place, "three", "0.128.0", { "build/three.js": "90", "src/three.js": "1" }),
    pack(place, "lottie-web", "5.12.2", { "build/player/lottie.min.js": "100" }),
    pack(place, "mod", "1.0.0", modules, { exports, dependencies: { half: "^1.0.0" } }),
    pack(place, "half", "1.1.0", { "half.mjs": "export default 55" }, { module: "half.mjs" }),
    pack(place, "half", "2.0.0", { "half.mjs": "export default 1" }, { module: "half.mjs" }),
    pack(place, "tag", "1.0.0", { "index.js": "window.tagged = 130" }),
    gsapRelease("3.15.0"),
  ]);
  const read = (url) => `fetch("${url}").then((reply) => reply.text())`;
  const imported = (url) => `import("${url}").then((module) => module.default)`;
  const cases = [
    [read(`${NPM}/lib@1.0.0/dist/a.js`), 10],
    [read(`${NPM}/lib@1/dist/a.min.js`), 20],
    [read(`${NPM}/lib@^1.0/dist/a`), 20],
    [read(`${NPM}/lib/dist/a.js?v=2`), 30],
    [read(`${NPM}/lib@next/dist/a.js`), 40],
    [read(`${NPM}/lib@1.0.0`), 50],
    [read("https://unpkg.com/lib@1.0.0"), 60],
    [read("//unpkg.com/lib@latest/a b.js"), 70],
    [read("http://unpkg.com/@acme/kit@1"), 80],
    [read("https://cdnjs.cloudflare.com/ajax/libs/typed.js/1.0.0/a.min.js"), 10],
    [read("https://cdnjs.cloudflare.com/ajax/libs/three.js/r128/three.min.js"), 90],
    [read("https://cdnjs.cloudflare.com/ajax/libs/bodymovin/5.12.2/lottie.min.js"), 100],
    [imported(`${NPM}/mod@1/+esm`), 110],
    [imported("https://unpkg.com/mod@1.0.0/extra/b.js?module"), 120],
    ["tagged", 130],
    ["gsap.utils.clamp(0, 140, 999)", 140],
  ];
  const head = `<script src="${NPM}/tag@1" integrity="sha384-${"A".repeat(64)}" crossorigin="anonymous"></script>
    <script src="node_modules/gsap/dist/gsap.min.js"></script>`;
  const after = `<script>__hf.buildReady.all = Promise.all([${cases.map(([code]) => code)}]).then((all) =>
    all.forEach((width, index) => { document.getElementById("row" + index).style.width = width + "px" }))</script>`;
  const body = cases.map((_, index) => row(index, "background:#000")).join("");
  const folder = makeFilm(place, film(body, { head, after, root: { ...ONE_FRAME, height: 320 } }));
  const found = async () => {
    const [frame] = frames(await render(place, folder));
    return cases.map(([code], index) => [code, reach(frame, index)]);
  };
  assert.deepEqual(await found(), cases);
  registry.take();
  registry.releases.push(lib("1.3.0", 200));
  assert.deepEqual([await found(), registry.take()], [cases, []]);
});

test("fonts are exact from frame 0 however they are asked for, and an unknown one is reported @slow", async (t) => {
  const place = makePlace(t);
  const { mono, sans, heavy } = FONTS;
  await useRegistry(place, [
    fontRelease(place, "@fontsource/imported", { 400: mono, 700: heavy, "400-italic": sans }),
    fontRelease(place, "@fontsource/old-api", { 400: sans, 700: mono }),
    fontRelease(place, "@fontsource/ranged", { 400: sans }),
    fontRelease(place, "@fontsource-variable/ranged", { wght: heavy }),
    fontRelease(place, "@fontsource/only-named", { 400: mono, 900: sans }),
    fontRelease(place, "@fontsource/inter", { 400: heavy }),
    fontRelease(place, "@fontsource/jetbrains-mono", { 400: mono }),
    fontRelease(place, "@fontsource/eb-garamond", { 400: sans }),
  ]);
  const head = `<style>@import url("${GOOGLE}/css2?family=Imported:ital,wght@0,400;0,700;1,400&family=Ranged:wght@200..800");</style>
    <link rel="stylesheet" href="${GOOGLE}/css?family=Old+Api:400,700|Imported|No+Such+Font">`;
  const cases = [
    ["font-family:Imported", "mono"],
    ["font-family:Imported;font-weight:700", "heavy"],
    ["font-family:Imported;font-style:italic", "sans"],
    ["font-family:'Old Api';font-weight:700", "mono"],
    ["font-family:Ranged;font-weight:450", "heavy"],
    ["font-family:'Only Named';font-weight:900", "sans"],
    ["font-family:Helvetica", "heavy"],
    ["font-family:monospace", "mono"],
    ["font-family:serif", "sans"],
    ["font-family:'No Such Font',Imported", "mono"],
  ];
  const body = SPECIMENS + cases.map(([font], index) => line(index + 3, font)).join("\n");
  const page = film(body, { head, root: { ...ONE_FRAME, height: 260 } });
  const { out, stderr } = await attemptRender(place, makeFilm(place, { ...OWN_FONTS, "index.html": page }));
  const swaps = stderr.match(/the font .* was drawn/g);
  assert.match(String(swaps), /^the font "No Such Font" is not there, and "[\w ]+" was drawn$/, stderr);
  const [frame] = frames(out);
  assert.deepEqual(
    cases.map(([font], index) => [font, fontIn(frame, index + 3)]),
    cases,
  );
});

wideTest("a link that fixes an axis draws the font at that value", async (t) => {
  const place = makePlace(t);
  const name = "@fontsource-variable/archivo";
  const read = (path) => [path, readFileSync(join(ROOT, "node_modules", name, path))];
  const files = ["wdth", "wght"].flatMap((kind) => [`${kind}.css`, `files/archivo-latin-${kind}-normal.woff2`]);
  await useRegistry(place, [pack(place, name, "5.3.0", Object.fromEntries(files.map(read)))]);
  const links = ["wdth,wght@125,700", "wght@450"];
  const own = (width, weight) => `font-family:Own;font-variation-settings:'wdth' ${width},'wght' ${weight}`;
  const fonts = [
    "font-family:Archivo;font-weight:700",
    own(125, 700),
    "font-family:Archivo",
    own(100, 450),
    own(100, 400),
  ];
  const head = `<style>@font-face { font-family: Own; src: url(own.woff2) }</style>`;
  const frameOf = async (axes) => {
    const link = `<link rel="stylesheet" href="${GOOGLE}/css2?family=Archivo:${axes}">`;
    const page = film(fonts.map((font, index) => line(index, font)).join(""), { head: head + link, root: ONE_FRAME });
    return frames(await render(place, makeFilm(place, { "index.html": page, "own.woff2": read(files[1])[1] })))[0];
  };
  const [wide, medium] = [await frameOf(links[0]), await frameOf(links[1])];
  assert.deepEqual([reach(wide, 0), reach(medium, 2)], [reach(wide, 1), reach(medium, 3)]);
  assert.equal(new Set([1, 3, 4].map((index) => reach(wide, index))).size, 3);
});

wideTest("a font whose server answers 502 is never swapped unseen", async (t) => {
  const place = makePlace(t);
  const registry = await useRegistry(place, [fontRelease(place, "@fontsource/named", { 400: FONTS.mono })]);
  const web = await serveFolder(place, writeFiles(join(place.root, "web"), OWN_FONTS));
  const refuse = (response) => response.writeHead(502, { "retry-after": "0" }).end();
  const head = `<style>@font-face { font-family: Web; src: url(${web.url}heavy.ttf) }</style>`;
  const body = SPECIMENS + line(3, "font-family:Web") + "\n" + line(4, "font-family:Named");
  const folder = makeFilm(place, { ...OWN_FONTS, "index.html": film(body, { head, root: ONE_FRAME }) });
  const open = ["--network", "open"];

  web.routes.set("/heavy.ttf", refuse);
  await assertFails(place, folder, [...open, "--package-cache", join(place.root, "other")], /font Web.*answered 502/s);
  registry.routes.set("/npm/@fontsource/named", refuse);
  const { stdout } = await run(place, ["check", folder, "--samples", "2", ...open]);
  assert.match(stdout, /the font "Web" is not there, and "[\w ]+" was drawn/);
  assert.match(stdout, /font-unavailable .*Named could not be fetched: .*answered 502/);

  web.routes.clear();
  await assertFails(place, folder, open, /font Named did not load.*answered 502.*data-fonts="local"/s);
  // No text needs it now.
  writeFiles(folder, {
    "index.html": film(body.replace("family:Named", "family:Web,Named"), { head, root: ONE_FRAME }),
  });
  assert.equal(fontIn(frames(await render(place, folder, ...open))[0], 4), "heavy");
});

test("--network none never asks the registry, and `packages fetch` gets what scripts load too @slow", async (t) => {
  const place = makePlace(t);
  const registry = await useRegistry(place, [pack(place, "late", "1.0.0", painting("#00f"))]);
  const late = `addEventListener("hf-seek", ({ detail }) => detail.time > 0 && detail.waitUntil(import("${NPM}/la" + "te@1")))`;
  const folder = makeFilm(place, script(late, { fps: 3 }));
  await assertFails(place, folder, ["--network", "none"], /loads \S+late@1,.*--network is none.*packages fetch/);
  assert.deepEqual(registry.take(), []);

  const fetch = async () => {
    const { status, stdout, stderr } = await run(place, ["packages", "fetch", folder]);
    assert.deepEqual([status, stdout.includes(place.env.MOTIONBOX_PACKAGE_CACHE)], [0, true], stderr);
    assert.deepEqual(registry.take(), ["/npm/late", "/tarballs/late-1.0.0.tgz"]);
  };
  await fetch();
  truncateSync(join(place.env.MOTIONBOX_PACKAGE_CACHE, "late@1.0.0.tar"), 1030);
  await fetch();
  assertColour(frames(await render(place, folder, "--network", "none"))[1].at(9, 9), BLUE);
  assert.deepEqual(registry.take(), []);
});

test("any other URL needs --network open, which loads scripts, pictures and footage @slow", async (t) => {
  const place = makePlace(t);
  await useRegistry(place, []);
  const served = writeFiles(join(place.root, "web"), painting("#f00"));
  synthesize(join(served, "a.png"), "color=blue:s=40x40,format=rgb24", "-frames:v", "1");
  synthesize(join(served, "a.mp4"), "color=lime:s=40x40:d=1[out0];aevalsrc=0.5*sin(2*PI*440*t):d=1[out1]");
  const web = await serveFolder(place, served);
  web.routes.set("/moved", (response) => response.writeHead(302, { location: "a.mp4" }).end());
  const body = `<script src="${web.url}index.js"></script><img src="${web.url}a.png" style="position:absolute;left:40px">
    <video src="${web.url}moved" style="position:absolute;left:80px"></video>`;
  const folder = makeFilm(place, film(body, { root: ONE_FRAME }));
  for (const flags of [[], ["--network", "none"]])
    await assertFails(place, folder, flags, new RegExp(`${web.url}index\\.js.*--network open`));
  assert.deepEqual(web.take(), []);

  const video = await render(place, folder, "--network", "open");
  [RED, BLUE, GREEN].forEach((colour, index) => assertColour(frames(video)[0].at(index * 40 + 20, 20), colour));
  assertNear(level(samples(video), 0.1, 0.9), -6, 0.5);
  assert.deepEqual(web.take().sort(), ["200 /a.mp4", "200 /a.png", "200 /index.js", "302 /moved"]);

  const posting = script(`__hf.buildReady.a = fetch("${web.url}index.js", { method: "POST", body: "a" })`);
  await assertFails(place, makeFilm(place, posting), ["--network", "open"], /cannot send a POST/);
  assert.deepEqual(web.take(), []);
});

test("the user's registries get their own credentials and no others, and a film's .npmrc is not read", async (t) => {
  const place = makePlace(t);
  const release = (name) => pack(place, name, "1.0.0", painting("#f00"));
  const unused = await useRegistry(place, []);
  const [plain, token, login, storage] = await Promise.all(
    ["plain", "@token/a", "@login/a", "@login/a"].map((name) => serveRegistry(place, [release(name)])),
  );
  // Mirrors often state npm's own addresses, and large registries redirect to a store of files.
  plain.releases[0].dist = { tarball: "https://registry.npmjs.org/plain/-/plain-1.0.0.tgz" };
  plain.routes.set("/npm/plain/-/plain-1.0.0.tgz", (response) => response.end(plain.releases[0].tarball));
  const stored = "/tarballs/@login/a-1.0.0.tgz";
  storage.releases[0].tarball = login.releases[0].tarball;
  login.routes.set(stored, (response) => response.writeHead(307, { location: new URL(stored, storage.url) }).end());
  const npmrc = `; a comment
registry = "${plain.url.slice(0, -1)}"
//${plain.host}/:_auth=${btoa("ann:one")}
@token:registry=${token.url}
//${token.host}/npm/:_authToken=\${TOKEN}
@login:registry=${login.url}
//${login.host}/npm:username=bob
//${login.host}/npm:_password=${btoa("two")}
always-auth
`;
  writeFiles(place.home, { ".npmrc": npmrc.replaceAll("\n", "\r\n") });
  const folder = makeFilm(place, {
    "index.html": loading(`${NPM}/plain@1`, `${NPM}/@token/a@1`, `${NPM}/@login/a@1`),
    ".npmrc": `registry=${unused.url}`,
  });
  await assertFetches(place, folder, { npm_config_registry: "", TOKEN: "s3cret" });
  const [ann, bob] = ["ann:one", "bob:two"].map((pair) => `Basic ${btoa(pair)}`);
  assert.deepEqual(
    [plain, token, login, storage, unused].map((one) => one.take()),
    [
      [`/npm/plain ${ann}`, `/npm/plain/-/plain-1.0.0.tgz ${ann}`],
      ["/npm/@token/a Bearer s3cret", "/tarballs/@token/a-1.0.0.tgz Bearer s3cret"],
      [`/npm/@login/a ${bob}`, `${stored} ${bob}`],
      [stored],
      [],
    ],
  );

  unused.routes.set("/npm/plain", (response) => response.writeHead(401).end());
  const { status, stderr } = await fetchAfresh(place, folder, { [`npm_config_//${unused.host}/:_authToken`]: "0ld" });
  assert.deepEqual([status, unused.take()], [1, ["/npm/plain Bearer 0ld"]], "the environment comes first");
  assert.match(stderr, /plain@1.*answered 401/);
  assert.doesNotMatch(stderr, /0ld/);
});

test("an HTTPS registry is reached through the user's proxy, and only with a trusted certificate", async (t) => {
  const place = makePlace(t);
  await useRegistry(place, []);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(place.root, name));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=registry
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`;
  execFileSync("openssl", [...request.split(/\s+/), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const registry = await serveRegistry(place, [pack(place, "a", "1.0.0", painting("#f00"))], tls);
  const [general, npms] = [await serveProxy(place, [registry.host]), await serveProxy(place, [registry.host])];
  Object.assign(place.env, { npm_config_registry: registry.url, HTTPS_PROXY: general.url, NO_PROXY: "" });
  const folder = makeFilm(place, loading(`${NPM}/a@1`));
  const seen = () => [general.take(), npms.take(), registry.take().length];

  assert.match((await fetchAfresh(place, folder)).stderr, /cannot be reached.*certificate/);
  assert.deepEqual(seen(), [[registry.host], [], 0]);
  await assertFetches(place, folder, { NODE_EXTRA_CA_CERTS: cert, NO_PROXY: "example.invalid, 127.0.0.1" });
  assert.deepEqual(seen(), [[], [], 2]);
  writeFiles(place.home, { ".npmrc": `cafile=${cert}\nhttps-proxy=http://ann:p%40ss@${npms.host}/` });
  await assertFetches(place, folder);
  assert.deepEqual(seen(), [[], [`${registry.host} ann:p@ss`], 2]);
});

test("a tarball that is not the one stated is refused and not kept, as is a missing version or file", async (t) => {
  const place = makePlace(t);
  const registry = await useRegistry(place, [pack(place, "a", "1.0.0", painting("#f00"))]);
  const folder = makeFilm(place, loading(`${NPM}/a@1.0.0`));
  const { tarball } = pack(place, "a", "1.0.0", painting("#00f"));
  registry.routes.set("/tarballs/a-1.0.0.tgz", (response) => response.end(tarball));
  await assertFails(place, folder, [], /a@1\.0\.0.*integrity check failed/);
  assert.deepEqual(readdirSync(place.env.MOTIONBOX_PACKAGE_CACHE), []);
  registry.routes.clear();
  assertColour(colourOf(await render(place, folder)), RED);

  const wrong = ["a@2", "a@nonsense", "a@1.0.0/gone.js", "b@1", "..%2Fa@1"].map((path) => `${NPM}/${path}`);
  registry.take();
  const { status, stdout } = await run(place, ["check", makeFilm(place, loading(...wrong)), "--samples", "2"]);
  assert.equal(status, 1);
  for (const pattern of [
    /a@2, .*no such version/,
    /a@nonsense, .*no such version/,
    /has no file "gone\.js"/,
    /b@1, .*answered 404/,
    /is not the name of an npm package/,
  ])
    assert.match(stdout, pattern);
  assert.deepEqual([...new Set(registry.take())], ["/npm/a", "/npm/b"]);
});

test("a registry that states only SHA-1 is trusted as far as that hash", async (t) => {
  const place = makePlace(t);
  const release = pack(place, "a", "1.0.0", painting("#f00"));
  const shasum = createHash("sha1").update(release.tarball).digest("hex");
  const registry = await useRegistry(place, [{ ...release, dist: { integrity: undefined, shasum } }]);
  const folder = makeFilm(place, loading(`${NPM}/a@1.0.0`));
  await assertFetches(place, folder);
  const { tarball } = pack(place, "a", "1.0.0", painting("#00f"));
  registry.routes.set("/tarballs/a-1.0.0.tgz", (response) => response.end(tarball));
  assert.match((await fetchAfresh(place, folder)).stderr, /integrity check failed: it has sha1-/);
});

test("a busy registry is asked again, as often as npm's settings say", async (t) => {
  const place = makePlace(t);
  const registry = await useRegistry(place, [pack(place, "a", "1.0.0", painting("#f00"))]);
  const [folder, tarball] = [makeFilm(place, loading(`${NPM}/a@1.0.0`)), "/tarballs/a-1.0.0.tgz"];
  const answer = (path, ...statuses) =>
    registry.routes.set(path, (response, bytes) =>
      response.writeHead(statuses.shift() ?? 200, { "retry-after": "0" }).end(bytes),
    );
  answer("/npm/a", 503, 429);
  answer(tarball, 502);
  await assertFetches(place, folder);
  assert.deepEqual(registry.take(), ["/npm/a", "/npm/a", "/npm/a", tarball, tarball]);
  answer("/npm/a", 503, 429);
  assert.match((await fetchAfresh(place, folder, { npm_config_fetch_retries: "1" })).stderr, /answered 429/);
  assert.deepEqual(registry.take(), ["/npm/a", "/npm/a"]);
});

test("a cdnjs library whose package is not known is never taken from a namesake @slow", async (t) => {
  const place = makePlace(t);
  const registry = await useRegistry(place, [pack(place, "rare", "1.0.0", painting("#f00"))]);
  const proxy = await serveProxy(place, []);
  place.env.HTTPS_PROXY = proxy.url;
  const folder = makeFilm(place, loading("https://cdnjs.cloudflare.com/ajax/libs/rare.js/1.0.0/index.js"));
  await assertFails(place, folder, [], /cdnjs's "rare\.js" is not known.*cdn\.jsdelivr\.net\/npm\/NAME@1\.0\.0/);
  assert.deepEqual(proxy.take(), []);
  await assertFails(place, folder, ["--network", "open"], /cannot be reached/);
  assert.deepEqual([proxy.take(), registry.take()], [["cdnjs.cloudflare.com:443"], []]);
});

wideTest("a download that goes silent fails, and a slow one outlasts the stall limit", async (t) => {
  const place = makePlace(t);
  const releases = ["mute", "half", "slow"].map((name) => pack(place, name, "1.0.0", painting("#f00")));
  const { routes } = await useRegistry(place, releases);
  place.env.npm_config_fetch_timeout = "4000";
  routes.set("/npm/mute", () => {});
  routes.set("/tarballs/half-1.0.0.tgz", (response, bytes) => response.write(bytes.subarray(0, 50)));
  routes.set("/tarballs/slow-1.0.0.tgz", async (response, bytes) => {
    for (let sent = 0; sent < 16; sent++, await sleep(500)) response.write(bytes.subarray(sent, sent + 1));
    response.end(bytes.subarray(16));
  });
  const slow = makeFilm(place, script(`__hf.buildReady.a = import("${NPM}/" + "slow@1")`));
  const [video] = await Promise.all([
    render(place, slow, "--stall-seconds", "6"),
    assertFails(place, makeFilm(place, loading(`${NPM}/mute@1`)), [], /mute@1.*cannot be reached.*time/),
    assertFails(place, makeFilm(place, loading(`${NPM}/half@1`)), [], /half@1.*broke off.*time/),
  ]);
  assertColour(colourOf(video), RED);
});

/** A TCP and a UDP listener for each route. `reached()` gives the routes whose listeners have heard anything. */
async function listenFor(place, routes) {
  const [reached, ports] = [new Set(), {}];
  for (const route of routes) {
    const tcp = createServer((socket) => (reached.add(route), socket.destroy())).listen(0, "127.0.0.1");
    const udp = createSocket("udp4", () => reached.add(route)).bind(0, "127.0.0.1");
    await Promise.all([once(tcp, "listening"), once(udp, "listening")]);
    place.defer(() => [tcp, udp].forEach((one) => one.close()));
    ports[route] = { tcp: `127.0.0.1:${tcp.address().port}`, udp: `127.0.0.1:${udp.address().port}` };
  }
  return { ports, reached: () => routes.filter((route) => reached.has(route)) };
}

/** A film that tries each route, and is ready once every try has ended. */
function trying(routes, ports) {
  const tries = Object.entries(routes).map(([name, code]) => `new Promise((end) => { ${code(ports[name])} })`);
  const helpers = `
    const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
    const call = (urls, end) => {
      const peer = new RTCPeerConnection({ iceServers: [{ urls, username: "a", credential: "b" }] });
      peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && end(peer);
      peer.createDataChannel("a");
      peer.setLocalDescription();
      (window.peers ??= []).push(peer);
    };`;
  return script(`${helpers} __hf.buildReady.all = Promise.all([${tries}])`);
}

test("a request that a script makes to an address is refused by name, unless the network is open", async (t) => {
  const place = makePlace(t);
  await useRegistry(place, []);
  const routes = {
    fetch: ({ tcp }) => `fetch("http://${tcp}/a").then(end, end)`,
    iframe: ({ tcp }) => `add("iframe", { src: "http://${tcp}/a", onload: end })`,
    worker: ({ tcp }) => `new Worker("worker.js#${tcp}").onmessage = end`,
    media: ({ tcp }) => `end(add("video", { src: "http://${tcp}/a" }))`,
  };
  const worker = 'fetch(`http://${location.hash.slice(1)}/a`).catch(() => {}).then(() => postMessage(""))';
  const { ports, reached } = await listenFor(place, Object.keys(routes));
  for (const [name, code] of Object.entries(routes)) {
    const folder = makeFilm(place, { "index.html": trying({ [name]: code }, ports), "worker.js": worker });
    await assertFails(place, folder, [], new RegExp(`${ports[name].tcp}/a.*--network open`));
  }
  assert.deepEqual(reached(), []);
  // A check goes on after a failed request, so one page can try them all.
  const folder = makeFilm(place, { "index.html": trying(routes, ports), "worker.js": worker });
  await run(place, ["check", folder, "--samples", "2", "--network", "open"]);
  assert.deepEqual(reached(), Object.keys(routes));
});

test("sockets, calls and background workers reach nothing, even with an open network", async (t) => {
  const place = makePlace(t, WINDOWED);
  await useRegistry(place, []);
  const blob = (code) => `URL.createObjectURL(new Blob([${JSON.stringify(code)}], { type: "text/javascript" }))`;
  const routes = {
    WebSocket: ({ tcp }) => `new WebSocket("ws://${tcp}").onclose = end`,
    "WebSocket over TLS": ({ tcp }) => `new WebSocket("wss://${tcp}").onclose = end`,
    WebTransport: ({ udp }) =>
      `const { ready, closed } = new WebTransport("https://${udp}"); Promise.allSettled([ready, closed]).then(end)`,
    "WebRTC by STUN": ({ udp }) => `call("stun:${udp}", end)`,
    "WebRTC by TURN over TCP": ({ tcp }) => `call("turn:${tcp}?transport=tcp", end)`,
    preconnect: ({ tcp }) => `end(add("link", { rel: "preconnect", href: "https://${tcp}" }))`,
    "a shared worker": ({ tcp }) => {
      const code = `onconnect = ({ ports }) => fetch("https://${tcp}").catch(() => ports[0].postMessage(""))`;
      return `new SharedWorker(${blob(code)}).port.onmessage = end`;
    },
  };
  const { ports, reached } = await listenFor(place, Object.keys(routes));
  const folder = makeFilm(place, trying(routes, ports));
  await render(place, folder, "--network", "open");
  assert.deepEqual(reached(), []);

  // The twin is the same film in a browser that may reach loopback, and still no other host.
  const lenient = writeScript(
    place,
    "lenient",
    `for flag; do
      shift
      case $flag in
        --host-resolver-rules=*) flag="$flag, EXCLUDE 127.0.0.1" ;;
        --disable-features=*) flag="$flag,LocalNetworkAccessChecks,WebRtcHideLocalIpsWithMdns" ;;
        --disable-quic | *webrtc-ip-handling*) continue ;;
      esac
      set -- "$@" "$flag"
    done
    exec ${CHROMIUM} "$@"`,
  );
  const { child } = start(place, ["look", folder, "--at", "0", "--chromium", lenient]);
  await until(
    "the twin has tried every route",
    () => child.exitCode !== null || reached().length === Object.keys(routes).length,
  );
  assert.deepEqual(reached(), Object.keys(routes));
});

test("frames, pictures and footage show a film's own files, and none outside it", async (t) => {
  const place = makePlace(t);
  await useRegistry(place, []);
  const outside = writeFiles(join(place.root, "outside"), { "a.html": '<body style="background:#f00">' });
  synthesize(join(outside, "a.mp4"), "color=red:s=40x40:d=1");
  const web = await serveFolder(place, outside);
  web.routes.set("/moved", (response) => response.writeHead(302, { location: `file://${outside}/a.mp4` }).end());
  const showing = (...tags) => {
    const code = tags.map(([tag, src], index) => {
      const style = `position:absolute;top:0;left:${index * 40}px;width:40px;height:40px;border:0`;
      return `document.body.append(Object.assign(document.createElement("${tag}"), { src: "${src}", style: "${style}" }));`;
    });
    const own = Object.fromEntries(["a.html", "a.mp4"].map((name) => [name, readFileSync(join(outside, name))]));
    const playlist = `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${web.url}a.mp4\n#EXT-X-ENDLIST\n`;
    return makeFilm(place, { ...own, "a.m3u8": playlist, "index.html": script(code.join("")) });
  };
  const open = ["--network", "open"];
  const folder = showing(["iframe", "a.html"], ["video", "a.mp4"], ["iframe", `file://${outside}/a.html`]);
  const [frame] = frames(await render(place, folder, ...open));
  assert.deepEqual(
    [20, 60, 100].map((x) => frame.at(x, 20)[1] < 50),
    [true, true, false],
  );
  for (const url of [`file://${outside}/a.mp4`, `${web.url}moved`])
    await assertFails(place, showing(["video", url]), open, /RENDER_FAILED.*the film loads (file|http):/);
  await assertFails(place, showing(["video", "a.m3u8"]), open, /reading a\.m3u8/);
  assert.deepEqual(web.take(), ["302 /moved"]);
});

test("a film saves no file, starts no program, and has no notice of the browser's drawn over it @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  await useRegistry(place, []);
  const started = join(place.root, "started");
  for (const name of ["xdg-email", "xdg-open"]) writeScript(place, `bin/${name}`, `touch ${started}`);
  place.env.PATH = `${place.root}/bin:${place.env.PATH}`;
  const attempt = (page, waitMs = 1500) => {
    const code = `const make = (tag, fields) => Object.assign(${page}.createElement(tag), fields);
      make("a", { href: URL.createObjectURL(new Blob(["a"])), download: "saved.txt" }).click();
      ${page}.body.append(make("iframe", { src: "mailto:", hidden: true }));
      Notification.requestPermission();
      __hf.buildReady.a = new Promise((done) => setTimeout(done, ${waitMs}))`;
    const body = '<object data="own.svg" width="320" height="180"></object>';
    const svg = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="320" height="180" fill="#00f"/></svg>';
    return makeFilm(place, {
      "own.svg": svg,
      "index.html": film(body, { after: `<script>${code}</script>`, root: ONE_FRAME }),
    });
  };
  const effects = () => [existsSync(join(place.home, "Downloads/saved.txt")), existsSync(started)];
  const [frame] = frames(await render(place, attempt("document")));
  assert.equal(frame.bytes.filter((value, index) => Math.abs(value - BLUE[index % 3]) > 4).length, 0);
  assert.equal((await run(place, ["look", attempt("top.document"), "--at", "0"])).status, 0);
  assert.deepEqual(effects(), [false, false]);

  // The twin is the same film in a browser without the engine's preferences.
  const plain = writeScript(place, "plain", `rm "$TMPDIR/profile/Default/Preferences"; exec ${CHROMIUM} "$@"`);
  const { child, ended } = start(place, ["look", attempt("top.document", 1e6), "--at", "0", "--chromium", plain]);
  await until("the twin has done both", () => child.exitCode !== null || effects().every(Boolean));
  assert.deepEqual(effects(), [true, true], child.exitCode === null ? undefined : (await ended).stderr);
});
