// What HyperFrames adds to GSAP and to the page, when a film reaches it in ways that its source does not show.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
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

test("each feature that is left out is named when a script reaches it", async (t) => {
  const place = makePlace(t);
  const ease = (name) => [`the ease "${name}(1)"`, `gsap.to(p, { x: 1, ease: "${name}" + "(1)" }).progress(0.5)`];
  const features = [
    ["data-color-grading", 'p.dataset.colorGrading = "warm"'],
    ["data-vfx-chain", 'q.attachShadow({ mode: "closed" }).innerHTML = "<i data-vfx-chain></i>"'],
    ["data-hf-studio-rotation", "p.dataset.hfStudioRotation = 1"],
    ["__hf.colorGrading", 'window.__hf?.colorGrading?.setGrading("p", "warm")'],
    ["__hyperframes.pretext", "const { pretext } = __hyperframes"],
    ...["spring", "wiggle", "custom"].map(ease),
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
