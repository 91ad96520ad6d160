// How a film's files become one page, and how that page is timed: HyperFrames' rules, then huashu-motion's.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Gauges, during } from "./support/gauges.mjs";
import { RED, assertColour, assertNear, fill, film, frames, level, probe, samples } from "./support/media.mjs";
import { synthesize } from "./support/media.mjs";
import { makePlace, run, writeScript } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";

const host = (id, file, attributes = "") =>
  `<div ${id ? `data-composition-id="${id}"` : ""} data-composition-src="${file}" ${attributes}></div>`;
const part = (id, body, attributes = "") =>
  `<template><div id="root" data-composition-id="${id}" ${attributes}>\n${body}\n</div></template>`;
const declaring = (defaults) => {
  const list = Object.entries(defaults).map(([id, value]) => ({ id, type: typeof value, label: id, default: value }));
  return `data-composition-variables='${JSON.stringify(list)}'`;
};
const svg = (width) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="6"><rect width="${width}" height="6" fill="#fff"/></svg>`;

/** A bar for a file whose host gives it its row. */
const INNER_BAR = '<div class="bar" style="height:6px;background:#fff"></div>';
/** Grows the file's bar by 100 px a second. */
const growing = (id, seconds) => `${INNER_BAR}<script>window.__timelines["${id}"] = gsap.timeline({ paused: true })
  .fromTo(".bar", { width: 10 }, { width: ${10 + seconds * 100}, duration: ${seconds}, ease: "none" })</script>`;

/** The still of `motionbox look` at each time. */
async function stills(place, folder, times) {
  const { status, stdout, stderr } = await run(place, ["look", folder, "--at", String(times)]);
  assert.equal(status, 0, stderr);
  const paths = new Map(
    [...stdout.matchAll(/^frame at ([\d.]+)s.*\n +(.+)$/gm)].map(([, at, path]) => [Number(at), path]),
  );
  return times.map((time) => frames(paths.get(time))[0]);
}

test("a sub-composition's styles, scripts and URLs stay its own", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const a = part(
    "a",
    `<style>
      .box { width: 100px }
      @media (min-width: 1px) { .in-media { width: 30px } }
      :root { --of-root: 40px }
      body { --of-body: 50px }
      body.dark .of-dark, :root .of-dark { width: 200px }
      #root > .of-id { width: 60px }
      [data-composition-id="a"][data-start="9"] .of-host { width: 70px }
      #root[data-composition-id="a"] .of-both { width: 75px }
      :is(.x, .in-list), [title="a, b"] { width: 80px }
      * { --everywhere: 90px }
      @keyframes shared { from, to { width: 110px } }
      .nest { & > .nested { width: 120px } }
    </style>
    ${g.bar("own-rule", 100, 'class="box"')}
    ${g.bar("in-media", 30, 'class="in-media"')}
    ${g.bar("of-root", 40, "", "width:var(--of-root)")}
    ${g.bar("of-body", 50, "", "width:var(--of-body)")}
    ${g.bar("of-dark", 0, 'class="of-dark"')}
    ${g.bar("of-id", 60, 'class="of-id"')}
    ${g.bar("of-host", 70, 'class="of-host"')}
    ${g.bar("of-both", 75, 'class="of-both"')}
    ${g.bar("in-list", 80, 'class="in-list"')}
    ${g.bar("main-rule-inside", 130, 'class="main"')}
    <div class="nest">${g.bar("nested", 120, 'class="nested"')}</div>
    <div id="twin" style="${g.place("a's twin", 21)}background:#fff"></div>
    ${g.bar("tweened", 140, 'class="target"')}
    ${["sees-own", "sees-root", "native-methods", "asset-url"].map((id) => g.bar(id, 100)).join("")}
    <img src="near.svg" style="${g.place("beside its file", 31)}">
    <img src="top.svg" style="${g.place("at the top", 32)}">
    <img src="../near.svg" style="${g.place("above its file", 33)}">
    <style>.picture { background: url(near.svg) no-repeat }</style>
    <div class="picture" style="${g.place("in a style block", 31)}width:300px"></div>
    <script src="../once.js"></script>
    <script>
      const mine = 21;
      var secret = 1;
      order.push("a");
      document.getElementById("twin").style.width = mine + "px";
      window.__timelines.a = gsap.timeline({ paused: true }).set(".target", { width: 140 }, 0);
      holds("sees-own", document.querySelectorAll(".box").map((box) => box.id).join() === "own-rule"
        && gsap.utils.toArray(".box").length === 1 && window.document.querySelectorAll(".box").length === 3);
      holds("sees-root", document.querySelector("#root") === document.getElementById("own-rule").parentElement);
      holds("native-methods", window.getComputedStyle(document.body).display === "block"
        && document.createElement("p") instanceof window.HTMLElement);
      holds("asset-url", __hyperframes.assetUrl("near.svg").endsWith("/scenes/near.svg"));
    </script>`,
  );
  const b = `<!doctype html><html><head><link rel="stylesheet" href="linked.css"><style>.box { width: 150px }</style>
    <script src="once.js"></script></head><body><div id="root" data-composition-id="b">
    ${g.bar("head-rule", 150, 'class="box"')}
    ${g.bar("other-root-id", 0, 'class="of-id"')}
    <div id="twin" style="${g.place("b's twin", 22)}background:#fff"></div>
    <script>const mine = 22; order.push("b"); document.querySelector("#twin").style.width = mine + "px";
      document.addEventListener("DOMContentLoaded", () => order.push("ready"))</script></div></body></html>`;
  const body = [
    "<style>.main { width: 130px }</style>",
    '<script>order.push(document.querySelector(".nest") ? "main" : "main, too early")</script>',
    host("a", "scenes/a.html"),
    host("b", "scenes/b.html"),
    g.bar("outside", 0, 'class="box in-media in-list target"', "min-width:var(--of-root)"),
    g.bar("star-rule", 90, "", "width:var(--everywhere)"),
    g.bar("global-keyframes", 110, "", "animation:shared 9s"),
    g.bar("linked-sheet", 160),
    g.bar("in-order", 100),
    g.bar("private", 100),
  ];
  const after = `<script>addEventListener("load", () => {
    holds("in-order", order.join() === "file,main,a,b,ready"); holds("private", typeof secret === "undefined") })</script>`;
  const folder = makeFilm(place, {
    ...GSAP,
    "index.html": g.film(body.join(""), {
      root: { duration: 0.2 },
      head: '<script src="gsap.js"></script><script>const order = []</script>',
      after,
    }),
    "scenes/a.html": a,
    "scenes/b.html": b,
    "scenes/linked.css": "#linked-sheet { width: 160px }",
    "scenes/near.svg": svg(31),
    "top.svg": svg(32),
    "near.svg": svg(33),
    "once.js": 'order.push("file")',
  });
  g.assertIn(await render(place, folder), 2);
});

test("each mount has its own time, however it is named and nested", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const at = (name, width, timing) => `${timing} style="${g.place(name, width)}width:320px"`;
  /** The bar of `growing`, shown from the frame `first` until just before `end`. */
  const grown = (first, end, width) => (n) => (n >= first && n < end ? width(n - first) : 0);
  const plain = (n) => 10 + n * 10;
  const slot = (start, duration) => `data-start="${start}" data-duration="${duration}"`;
  const trimmed = (n) => 50 + n * 10;
  const [doubled, held] = [(n) => Math.min(110, 10 + n * 20), (n) => Math.min(40, plain(n))];
  const body = [
    host("grow", "grow.html", at("first mount", grown(1, 6, plain), `id="first" ${slot(0.1, 0.5)}`)),
    host("grow", "grow.html", at("same id again", grown(3, 10, plain), slot(0.3, 9))),
    host("alias", "grow.html", at("another id", grown(2, 5, plain), slot(0.2, 0.3))),
    host("", "kept.html", at("no id", grown(4, 8, plain), slot(0.4, 0.4))),
    host("grow", "grow.html", at("in point", grown(2, 7, trimmed), `${slot(0.2, 0.5)} data-playback-start="0.4"`)),
    host("grow", "grow.html", at("rate", grown(1, 10, doubled), `${slot(0.1, 1)} data-playback-rate="2"`)),
    host("short", "short.html", at("held", grown(1, 10, held), slot(0.1, 1))),
    host("short", "short.html", at("as long as its timeline", grown(2, 5, plain), 'data-start="0.2"')),
    host("short", "short.html", at("not a clip", held, 'data-duration="0.2"')),
    host("loop", "loop.html", at("played once", grown(1, 10, held), slot(0.1, 1))),
    host(
      "calls",
      "calls.html",
      at("no callback before its start", (n) => (n < 4 ? 0 : 40), slot(0.35, 1)),
    ),
    host("outer", "parts/outer.html", at("nested", grown(5, 8, plain), slot(0.2, 0.6))),
    host("grow", "grow.html", at("after a host", grown(7, 10, plain), slot("first + 0.1", 1))),
    `<div data-composition-id="inline" ${at("from a template", grown(3, 9, plain), slot(0.3, 0.6))}></div>`,
    `<template id="inline-template"><div data-composition-id="inline">${growing("inline", 1)}</div></template>`,
  ];
  const folder = makeFilm(place, {
    ...GSAP,
    "index.html": g.film(
      body.join(""),
      withTimeline(
        "var frame = 0; requestAnimationFrame(function count(now) { frame = now / 100 + 1; requestAnimationFrame(count) })",
      ),
    ),
    "grow.html": part("grow", growing("grow", 1)),
    "loop.html": part("loop", growing("loop", 0.3).replace("paused: true", "paused: true, repeat: -1")),
    "calls.html": part(
      "calls",
      `${INNER_BAR}<script>window.__timelines.calls = gsap.timeline({ paused: true })
      .call(() => gsap.set(".bar", { width: frame * 10 }), [], 0).to({}, { duration: 1 })</script>`,
    ),
    "kept.html": part("kept", growing("kept", 1)),
    "short.html": part("short", growing("short", 0.3), 'data-duration="0.1"'),
    "parts/outer.html": part("outer", host("grow", "grow.html", slot(0.3, 5)), "data-no-timeline"),
  });
  g.assertIn(await render(place, folder, "--workers", "2"));
});

test("a host takes its file's size only if their ids agree", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const at = (name, width) => `data-start="0" style="${g.place(name, width)}background:#fff"`;
  const body = host("box", "box.html", at("same id", 200)) + host("alias", "box.html", at("another id", 40));
  const folder = makeFilm(place, {
    "index.html": g.film(body, { root: { duration: 0.1 } }),
    "box.html": part("box", '<div style="width:40px;height:6px"></div>', 'data-width="200" data-height="6"'),
  });
  g.assertIn(await render(place, folder), 1);
});

test("variables reach scripts, styles, text and sources, each from its own scope", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const mount = (name, width, values) =>
    host("meter", "meter.html", `data-variable-values='${values}' style="${g.place(name, width)}"`);
  const body = [
    "<style>:root { --brand-size: 55px }</style>",
    g.bar("default", 10),
    g.bar("requested", 25),
    g.bar("undeclared", 35),
    g.bar("root-beats-html", 45),
    g.bar("coerced", 100),
    g.bar("exact-name", 65, "", "width:var(--barWidth)"),
    g.bar("slug", 65, "", "width:var(--barwidth)"),
    g.bar("css-beats-default", 55, "", "width:var(--brand-size)"),
    g.bar("text", 100),
    '<p id="words" data-var-text="title" hidden>Old<b>!</b> words</p>',
    `<img data-var-src="logo" src="old.svg" style="${g.place("bound source", 75)}">`,
    `<img data-var-src="unset" src="old.svg" style="${g.place("source left empty", 5)}">`,
    mount("a mount that declares what was requested", 25, "{}"),
    mount("a mount's value", 85, '{"given": 85}'),
  ];
  const after = `<script>const values = __hyperframes.getVariables();
    size("default", values.kept); size("requested", values.given); size("undeclared", values.extra);
    size("root-beats-html", values.twice); holds("coerced", values.count === 3);
    holds("text", words.innerHTML === "&lt;i&gt;New<b>!</b>")</script>`;
  const defaults = { kept: 10, given: 20, twice: 1, count: 1, barWidth: "65px", "Brand Size": "1px", title: "Title" };
  const page = g
    .film(body.join(""), { root: { duration: 0.1 }, after })
    .replace("<html", `<html ${declaring({ ...defaults, logo: "old.svg", unset: "" })}`)
    .replace('id="film"', `id="film" ${declaring({ twice: 45 })}`);
  const meter = `${INNER_BAR}<script>const { given, extra = 0 } = window.__hyperframes.getVariables();
    document.querySelector(".bar").style.width = "calc(var(--given) * 0.5px + " + (given / 2 + extra) + "px)"</script>`;
  const folder = makeFilm(place, {
    "index.html": page,
    "meter.html": part("meter", meter, `data-no-timeline ${declaring({ given: 15 })}`),
    "old.svg": svg(5),
    "new.svg": svg(75),
  });
  const values = { given: 25, extra: 35, count: "3", title: "<i>New", logo: "new.svg" };
  g.assertIn(await render(place, folder, "--variables", JSON.stringify(values)), 1);
});

test("clips follow references, and are laid out and hidden by the format's rules", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const clip = (id, width, start, more = 'data-duration="0.2"') =>
    g.bar(id, width, `data-start="${start}" ${more}`, "width:100px");
  const inFlow = '<div data-start="0.3" data-duration="0.2" style="width:40px;height:6px"></div>';
  const body = [
    "<style>body { margin: 40px; padding: 9px } .clip { visibility: hidden }</style>",
    `<div data-start="0" style="width:70px;height:6px;background:#fff" title="${g.row("no margins", 70)}"></div>`,
    clip("a", during(1, 3), 0.1),
    clip("a-1", during(3, 5), "a"),
    clip("whole-id-first", during(5, 7), "a-1"),
    clip("minus", during(2, 4), "a - 0.1"),
    clip("floored", during(0, 2), "a - 5"),
    clip("endless", during(4, 10), 0.4, ""),
    clip("after-endless", during(6, 8), "endless + 0.2"),
    clip("negative", during(0, 2), -3),
    clip("legacy-end", during(2, 6), 0.2, 'data-end="0.6"'),
    clip("zero-length", during(7, 10), 0.7, 'data-duration="0"'),
    clip("snapped", during(3, 5), 0.30005),
    clip("scripted-length", during(0, 4), 0),
    clip("hidden-by-css", during(1, 3), 0.1, 'data-duration="0.2" class="clip"'),
    clip("hidden-too-early", during(1, 3), 0.1),
    g.bar("untimed-hidden", 0, "data-hidden", "width:100px"),
    `<svg width="100" style="${g.place("svg", during(2, 5))}" data-start="0.2" data-duration="0.5">
      <rect data-start="0" data-duration="0.5" width="100" height="6" fill="#fff"/></svg>`,
    g.bar("laid-out-when-loaded", 90),
    clip("kept-hidden", during(0, 5), 0, ""),
    `<div data-composition-id="inner" data-no-timeline data-start="0.5">
      ${clip("near", during(5, 6), 0, 'data-duration="0.1"').replace('id="near"', 'id="a"')}
      ${clip("nearest-first", during(6, 8), "a")}</div>`,
    `<div data-start="0" data-duration="0.4">${g.bar("auto-alpha", during(0, 4), "", "width:100px")}</div>`,
    `<div style="${g.place("reflows", (n) => (n >= 3 && n < 5 ? 60 : 100))}width:100px;display:flex">
      ${inFlow}<div style="flex:1;background:#fff"></div></div>`,
    g.bar("fills", 320, 'data-start="0"'),
    g.bar("own-size", 45, 'data-start="0" data-width="45"'),
    `<div>${g.bar("deeper", 0, 'data-start="0"')}</div>`,
    g.bar("comp-width", 80, "", "width:calc(var(--comp-width) / 4)"),
  ];
  const build = `document.getElementById("scripted-length").dataset.duration = 0.4;
    gsap.set("#hidden-too-early", { visibility: "hidden" });
    addEventListener("DOMContentLoaded", () => size("laid-out-when-loaded", film.offsetHeight / 4));
    tl.set("#auto-alpha", { visibility: "visible" }, 0).set("#kept-hidden", { visibility: "hidden" }, 0.5)`;
  const folder = makeFilm(place, { ...GSAP, "index.html": g.film(body.join(""), withTimeline(build)) });
  g.assertIn(await render(place, folder));
});

test("a film without a declared length lasts until its last part ends", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const width = (n) => (n < 3 ? 0 : 10 + (n - 3) * 10);
  const body = host("grow", "grow.html", `data-start="0.3" style="${g.place("child", width)}"`);
  const build = "tl.to({}, { duration: 0.2, repeat: -1 })";
  const folder = makeFilm(place, {
    ...GSAP,
    "index.html": g.film(body, withTimeline(build, { duration: null })),
    "grow.html": part("grow", growing("grow", 0.42)),
  });
  g.assertIn(await render(place, folder), 8);
});

test("the first frame has what is set at 0, and both streams start at 0", async (t) => {
  const place = makePlace(t);
  const body = `${fill("#f00")}<div id="box" style="position:absolute;inset:40px;background:#00f"></div><audio src="tone.wav"></audio>`;
  const page = film(body, withTimeline('tl.set("#box", { opacity: 0 }, 0)'));
  const folder = makeFilm(place, { ...GSAP, "index.html": page });
  synthesize(join(folder, "tone.wav"), "aevalsrc=0.5*sin(2*PI*1000*t):s=48000:d=1");
  const out = await render(place, folder);
  const [first] = frames(out);
  for (let y = 0; y < 180; y += 20) for (let x = 0; x < 320; x += 20) assertColour(first.at(x, y), RED, `${x},${y}`);
  const { video, audio } = probe(out);
  assert.deepEqual([video.start_time, audio.start_time], ["0.000000", "0.000000"]);
  assertNear(level(samples(out), 0, 0.02), -6, 1, "the level of the first 20 ms");
  const trace = execFileSync("sh", ["-c", 'ffprobe -v trace "$0" 2>&1', out], { encoding: "utf8", maxBuffer: 2 ** 26 });
  assert.match(trace, /edit list 0 - media time: \d/);
  assert.doesNotMatch(trace, /media time: -1/);
});

test("a callback fires once, with any number of workers and in stills", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const count = (seconds) => 10 + Math.floor(seconds / 2) * 10;
  const build = `let count = 10; size("count", count);
    for (const at of [2, 4, 6, 8]) tl.call(() => size("count", count += 10), [], at)`;
  const page = g.film(g.bar("count", count), withTimeline(build, { duration: 10, fps: 1 }));
  const folder = makeFilm(place, { ...GSAP, "index.html": page });
  g.assertIn(await render(place, folder, "--workers", "3"));
  const times = [9, 1, 5];
  for (const [index, still] of (await stills(place, folder, times)).entries()) {
    const edge = count(times[index]);
    assert.deepEqual([still.at(edge - 1, 3)[1], still.at(edge, 3)[1]], [255, 0], `the still at ${times[index]} s`);
  }
});

test("tweens that depend on their history leave no seam between workers @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  // The relative tween reads its start on frame 30, when the entrance has just written 30.
  const body = g.bar("number", (n) => n * 2) + g.bar("moved", (n) => (n < 30 ? n : 30 + (n - 30) * 2));
  const build = `tl.fromTo("#number", { width: 0 }, { width: 288, duration: 4.8, ease: "none" }, 0)
    .fromTo("#moved", { width: 0 }, { width: 60, duration: 2, ease: "none" }, 0)
    .to("#moved", { width: "+=228", duration: 3.8, ease: "none" }, 1)`;
  const page = g.film(body, withTimeline(build, { duration: 4.8, fps: 30, height: 16 }));
  const folder = makeFilm(place, { ...GSAP, "index.html": page });
  for (const workers of ["1", "4"]) g.assertIn(await render(place, folder, "--workers", workers), 144);
});

test("an om film is played by its own rules @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const body = [
    g.bar("first", (n) => n * 10, 'data-om-id="first"'),
    g.bar("any-key", (n) => Math.min(60, n * 20)),
    g.bar("not-a-clip", 100, 'data-start="0.3" data-duration="0.1"', "width:100px"),
    g.bar("film-time", (n) => n * 30, 'data-start="0.3"', "animation:grow 1s linear"),
    g.bar("drawn-last", (n) => n * 10 + 1),
    g.bar("held-each-frame", (n) => n * 10 + 2),
    g.bar("on-html", 70, "", "width:calc(var(--count) * 1px)"),
    ...["coerced", "replaced", "added", "not-restyled", "real-clock", "ready"].map((id) => g.bar(id, 100)),
    '<p id="words" data-var-text="title" hidden>Old<b>!</b></p>',
  ];
  const after = `<script>
    const { count, flag } = OM.vars();
    holds("coerced", count === 70 && flag === false && __omEngine.variables().count === 70);
    holds("real-clock", new Date().getFullYear() > 1970);
    const late = Object.assign(document.createElement("p"), { hidden: true });
    late.dataset.varText = "title";
    OM.ready(new Promise((resolve) => setTimeout(resolve, 300)).then(() => { holds("ready", true); document.body.append(late) }));
    const tl = gsap.timeline({ paused: true }).fromTo("#first", { width: 0 }, { width: count + 4, duration: 0.74, ease: "none" });
    const totalTime = tl.totalTime;
    tl.totalTime = function (...args) {
      const result = totalTime.apply(this, args);
      if (args.length === 0) return result;
      const width = first.offsetWidth;
      size("drawn-last", width + 1);
      OM.ready(new Promise((resolve) => setTimeout(resolve, 20)).then(() => size("held-each-frame", width + 2)));
      holds("replaced", words.innerHTML === "New"); holds("added", late.textContent === "New");
      holds("not-restyled", getComputedStyle(document.body).margin === "8px");
      return result;
    };
    window.__timelines.main = tl;
    window.__timelines.other = gsap.timeline({ paused: true }).fromTo("#any-key", { width: 0 }, { width: 60, duration: 0.3, ease: "none" });
  </script>`;
  const head =
    '<script src="gsap.js"></script><style>@keyframes grow { from { width: 0 } to { width: 300px } }</style>';
  const page = g
    .film(body.join(""), { root: { duration: null, "no-timeline": null }, head, after })
    .replace("<html", `<html ${declaring({ count: 1, flag: true, title: "New" })}`);
  const folder = makeFilm(place, { ...GSAP, "index.html": page });
  // 7.4 frames round down here, where HyperFrames' rules would give 8.
  g.assertIn(await render(place, folder, "--variables", '{"count": "70", "flag": "false"}'), 7);
});

test("console.error fails an om film, and no other @slow", async (t) => {
  const place = makePlace(t);
  const page = (attributes) =>
    film(`<p ${attributes}></p>`, { root: { duration: 0.1 }, after: '<script>console.error("no logo")</script>' });
  const { status, stderr } = await attemptRender(place, makeFilm(place, page('data-om-id="p"')));
  assert.equal(status, 1);
  assert.match(stderr, /console\.error: no logo/);
  await render(place, makeFilm(place, page("")));
});

/** Asserts that a film is refused before a browser starts, with each of `patterns` in the reason. */
async function assertRefused(place, files, ...patterns) {
  const started = join(place.root, "started");
  const browser = writeScript(place, "browser", `touch '${started}'`);
  const { out, status, stderr } = await attemptRender(place, makeFilm(place, files), "--chromium", browser);
  assert.deepEqual([status, existsSync(out), existsSync(started)], [1, false, false], stderr);
  for (const pattern of patterns) assert.match(stderr, pattern);
}

async function assertAccepted(place, files) {
  const { status, stdout, stderr } = await run(place, ["check", makeFilm(place, files), "--source"]);
  assert.equal(status, 0, stdout + stderr);
}

test("each feature that is left out is named with its line", async (t) => {
  const place = makePlace(t);
  const ease = (name) => `<script>const options = { ease: "${name}" }</script>`;
  const features = [["data-hf-studio-", "<p data-hf-studio-path-offset></p>"]];
  await assertRefused(
    place,
    {
      "index.html": film(host("a", "a.html")),
      "a.html": part("a", features.map(([, markup]) => markup).join("\n")),
    },
    ...features.map(([name], index) => new RegExp(`a\\.html:${index + 2}: .*${name}.* is not supported`)),
  );
  await assertAccepted(
    place,
    film(
      `<p>data-motion-blur</p>${`<p data-automation='{"version":1,"lanes":[{"target":"volume","points":[]}]}'></p>`}${ease("spring(0.5)")}`,
    ),
  );
});

test("cycles, missing files and films past a limit are refused before a browser starts", async (t) => {
  const place = makePlace(t);
  /** `depth` files, each of which mounts the next `copies` times. */
  const chain = (depth, copies = 1) => ({
    "index.html": film(host("p1", "1.html"), { root: { duration: 0.1 } }),
    ...Object.fromEntries(
      Array.from({ length: depth }, (_, index) => {
        const next = host(`p${index + 2}`, `${index + 2}.html`).repeat(copies);
        return [`${index + 1}.html`, part(`p${index + 1}`, index + 1 < depth ? next : fill("#f00"))];
      }),
    ),
  });
  await assertRefused(
    place,
    { ...chain(2), "2.html": part("p2", host("p1", "./1.html")) },
    /1\.html is mounted inside/,
  );
  await assertRefused(place, film(host("again", "index.html")), /index\.html is mounted inside itself/);
  await assertRefused(place, film(host("a", "gone.html")), /index\.html:4: .*gone\.html/);
  await assertRefused(place, { ...chain(1), "1.html": "\n" }, /1\.html:1: .*is empty/);
  await assertRefused(place, chain(21), /more than 20 deep/);
  assertColour(frames(await render(place, makeFilm(place, chain(20))))[0].at(160, 90), RED);
  await assertRefused(place, chain(20, 10), /more than 2000 sub-compositions/);
  await assertAccepted(place, chain(4, 10));
  await assertRefused(place, film("", { root: { width: 7682 } }), /from 2 to 7680/);
  await assertRefused(place, film("", { root: { duration: 3600.5 } }), /limit is 3600 s/);
  await assertAccepted(place, film("", { root: { width: 7680, duration: 3600 } }));
});
