// What HyperFrames adds to GSAP and to the page, when a film reaches it in ways that its source does not show.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Gauges } from "./support/gauges.mjs";
import { film } from "./support/media.mjs";
import { ROOT, makePlace } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";

const MODULES = Object.fromEntries(
  ["index.js", "gsap-core.js", "CSSPlugin.js"].map((name) => [
    `gsap/${name}`,
    readFileSync(join(ROOT, "node_modules/gsap", name)),
  ]),
);

for (const [how, head, after, prefix] of [
  ["a script", '<script src="gsap.js"></script>', '<script src="film.js"></script>', ""],
  ["a module", "", '<script type="module" src="film.js"></script>', 'import { gsap } from "./gsap/index.js";'],
]) {
  test(`the ease hold and an editor's moves work with GSAP as ${how}`, async (t) => {
    const [place, g] = [makePlace(t), new Gauges()];
    const held = (frame) => (frame < 2 ? 10 : 50);
    /** It reaches past the left edge, so its width tells where it is. */
    const moved = (id, width, attributes, style = "") =>
      g.bar(id, width, attributes, `left:-200px;width:220px;${style}`);
    const BY_30 = 'data-x="40" data-hf-edit-base-x="10"';
    const body = [
      g.bar("held", held, "", "width:10px"),
      g.bar("by-default", held, "", "width:10px"),
      g.bar("own-spring", (frame) => Math.min(50, 10 + frame * 20), "", "width:10px"),
      g.bar("allowed", 100),
      moved("moved", 50, BY_30, "transition:all 9s"),
      moved("unmarked", 20, 'data-x="40"'),
      moved("translated", 72, BY_30, "translate:10%"),
      moved("saved", 55, `${BY_30} data-hf-edit-original-translate="5px"`, "translate:35px"),
      moved("tweened", (frame) => 50 + Math.max(0, frame - 1) * 10, BY_30),
      moved("changed", (frame) => (frame < 2 ? 50 : 80), BY_30),
      moved("taken-over", (frame) => (frame < 2 ? 50 : 25), BY_30),
      moved("lowered", 20, 'data-y="100" data-hf-edit-base-y="40"', "margin-top:-60px"),
    ];
    const script = `${prefix}
      const tl = (window.__timelines.main = gsap.timeline({ paused: true }));
      const find = (id) => document.getElementById(id);
      tl.to("#held", { width: 50, duration: 0.2, ease: "hold" }, 0);
      gsap.registerEase("spring", Object.assign((p) => p, { config: () => (p) => p }));
      tl.to("#own-spring", { width: 50, duration: 0.2, ease: "spring" + "(1)" }, 0);
      gsap.defaults({ ease: "hold" });
      tl.to("#by-default", { width: 50, duration: 0.2 }, 0);
      tl.to("#tweened", { x: 100, duration: 1, ease: "none" }, 0.1);
      tl.call(() => ((find("changed").dataset.x = 70), (find("taken-over").style.translate = "5px")), [], 0.15);
      find("allowed").dataset.automation = '{"lanes":[{"target":"volume"}]}';
      find("allowed").dataset.color = "grading";
      __hf.colorGrading.waitForActiveLuts();
      holds("allowed", !("hold" in {}) && gsap.parseEase("wiggle") === undefined);`;
    const page = g.film(body.join(""), { root: { "no-timeline": null, duration: 0.4 }, head, after });
    const folder = makeFilm(place, { ...GSAP, ...MODULES, "index.html": page, "film.js": script });
    g.assertIn(await render(place, folder), 4);
  });
}

test("the eases and the text helpers follow their formulas", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const { PI, sin, cos, exp } = Math;
  const swing = (b, p) => 1 - exp(-(12 - 6 * b) * p) * cos(2 * PI * (1 + 1.5 * b) * p);
  const wiggle = (n, a, envelope) => (p) => p + a * envelope(p) * sin(2 * PI * n * p);
  const linear = (p) => p;
  const eases = Object.entries({
    "spring(0.6)": (p) => swing(0.6, p) / swing(0.6, 1),
    "spring( 7 )": (p) => swing(1, p) / swing(1, 1),
    "wiggle(2,easeOut)": wiggle(2, 0.16, (p) => 1 - p),
    "wiggle(3, easeInOut)": wiggle(3, 0.08, (p) => sin(PI * p)),
    "wiggle(1,anticipate)": wiggle(1, 0.12, (p) => p - 1),
    "wiggle(2,uniform)": wiggle(2, 0.14, () => 1),
    "wiggle(2,uniform,0.3)": wiggle(2, 0.3, () => 1),
    // Its x is the cube of the curve's parameter.
    "custom(M0,0 C0,0.9 0,1.4 1,1)": (p, u = Math.cbrt(p)) => 3 * (1 - u) * u * ((1 - u) * 0.9 + u * 1.4) + p,
    "spring(much)": linear,
    "wiggle(1.5,uniform)": linear,
    "wiggle(2,constructor)": linear,
    "custom(M0,0 C0,1 0.2,1 0.5,0.5 C0.6,0 1,0 1,1)": linear,
  });
  const bars = eases.map(([, ease], n) =>
    g.bar(`e${n}`, (frame) => Math.round(50 + 150 * ease(frame / 7)), "", "width:50px"),
  );
  const facts = {
    unloaded: '!performance.getEntriesByType("resource").some(({ name }) => name.includes("pretext"))',
    width: 'Math.abs(text().measureNaturalWidth(text().prepareWithSegments("one two", font)) - wide("one two")) < 0.1',
    lines: 'text().layout(text().prepare("one two one two one", font), wide("one two") + 1, 30).height === 90',
    stats: 'text().measureLineStats(text().prepareWithSegments("one two", font), wide("two") + 9).lineCount === 2',
    fitted: 'fit("one   two", wide("one two") + 0.5) === "20 true"',
    unfitted: 'fit("one two", 5) === "10 false"',
  };
  const script = `${eases.map(([name], n) => `tl.to("#e${n}", { width: 200, duration: 0.7, ease: "${name}" }, 0);`).join("")}
    const [font, text] = ["20px monospace", () => __hyperframes.pretext];
    const wide = (words) => Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font }).measureText(words).width;
    const sizes = { baseFontSize: 30, minFontSize: 10, fontWeight: 400, fontFamily: "monospace" };
    const fit = (words, maxWidth) => Object.values(__hyperframes.fitTextFontSize(words, { ...sizes, maxWidth })).join(" ");
    ${Object.entries(facts).map(([id, fact]) => `holds("${id}", ${fact})`)}`;
  const body = [...bars, ...Object.keys(facts).map((id) => g.bar(id, 100))].join("");
  const page = g.film(body, withTimeline(script, { duration: 0.8, fonts: "local" }));
  g.assertIn(await render(place, makeFilm(place, { ...GSAP, "index.html": page })), 8);
});

test("the runtime's pretext is npm's, unchanged", () => {
  const [own, theirs] = ["host/page/runtime/vendor/pretext", "node_modules/@chenglou/pretext"].map((to) =>
    join(ROOT, to),
  );
  const files = globSync(["**/*.js", "LICENSE"], { cwd: own });
  assert.equal(files.length, 7);
  for (const file of files)
    assert.ok(
      readFileSync(join(own, file)).equals(readFileSync(join(theirs, file === "LICENSE" ? "" : "dist", file))),
      file,
    );
});

test("each feature that is left out is named when a script reaches it", async (t) => {
  const place = makePlace(t);
  const features = [
    ["data-hf-studio-y", 'p.innerHTML = "<b><i data-hf-studio-y></i></b>"'],
    ["data-hf-studio-x", 'q.attachShadow({ mode: "closed" }).innerHTML = "<i data-hf-studio-x></i>"'],
    ["data-hf-studio-rotation", "p.dataset.hfStudioRotation = 1"],
  ];
  const build = `tl.call(() => { ${features.map(([, code]) => code).join(";")} }, [], 0.05)`;
  const page = film('<p id="p"></p><p id="q"></p>', withTimeline(build, { duration: 0.2, fps: 10 }));
  const { status, stderr } = await attemptRender(place, makeFilm(place, { ...GSAP, "index.html": page }));
  assert.equal(status, 1);
  assert.deepEqual(
    features.filter(([name]) => !stderr.includes(`${name} is not supported`)),
    [],
    stderr,
  );
});
