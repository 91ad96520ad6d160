// Colour grading of pictures and footage.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertFails, box, exported, png, stills } from "./support/effects.mjs";
import { adjusted, cube, mix, rehued, ss, toHsv, toRgb, wheeled } from "./support/grades.mjs";
import { assertNear, film, numbered } from "./support/media.mjs";
import { makePlace, useOwnCache, wideTest, writeFiles } from "./support/place.mjs";
import { GSAP, makeFilm, withTimeline } from "./support/render.mjs";

// prettier-ignore
const SWATCHES = [[0, 0, 0], [51, 51, 51], [153, 153, 153], [255, 255, 255], [204, 150, 110], [40, 160, 60], [30, 70, 200], [190, 40, 90]];
const FILES = { ...GSAP, "swatches.png": png(80, 4, (x) => SWATCHES[Math.floor(x / 10)]) };
const attribute = (grade) => `data-color-grading='${typeof grade === "string" ? grade : JSON.stringify(grade)}'`;
const levels = (colour) => colour.map((value) => 255 * value);

const rolled = ([r, g, b]) => [b, r, 1 - g];
const ROLLED = cube(3, rolled);
const same = (c) => c;
const brighter = (c) => adjusted(c, { exposure: 1 });

test("each step of a grade follows its formula, in every frame", async (t) => {
  const place = makePlace(t);
  const tones = { exposure: 0.4, shadows: 0.5, highlights: -0.6, whites: 0.4, blacks: -0.5, contrast: 0.2 };
  const colours = { temperature: 0.6, tint: -0.5, vibrance: 0.8, saturation: -0.3 };
  const wheels = {
    shadows: { hue: 200, amount: 0.8, level: 0.2 },
    midtones: { hue: 30, amount: 0.5, level: -0.3 },
    highlights: { hue: 100, amount: 1, level: -0.1 },
  };
  const pop = { exposure: 0.06, contrast: 0.1, shadows: 0.06, temperature: 0.14, vibrance: 0.1, saturation: 0.18 };
  const flat = (change) => [0, 120, 240].map((degrees) => [degrees, change]);
  // Through (0, 0), (.5, 1) and (1, 1), PCHIP has the slopes 3, 0 and 0.
  const steep = (x) => 1 - Math.max(0, 1 - 2 * x) ** 2 * (1 + x);
  function keyed(c) {
    const [h, s, v] = toHsv(c);
    return s ? mix(c, toRgb([h + 60, s, v]), 1 - ss(20, 110, Math.abs(h - 150))) : c;
  }
  const saved = `\uFEFF# Saved by hand\r\n\r\n${ROLLED.toLowerCase().replaceAll(" ", " \t").replaceAll("\n", "\t# so\r\n")}`;
  const files = { "a.cube": ROLLED, "my tables/b.cube": saved, "wide.cube": cube(2, same, "DOMAIN_MAX 2 4 1\n") };
  // prettier-ignore
  const cases = [
    [{ adjust: tones }, (c) => adjusted(c, tones)],
    [{ adjust: colours }, (c) => adjusted(c, colours)],
    [{ adjust: { exposure: -9, contrast: "0.1" } }, (c) => adjusted(c, { exposure: -2, contrast: 0.1 })],
    ["food-pop", (c) => adjusted(c, pop)],
    [{ preset: "food-pop", adjust: { saturation: -1 }, intensity: 0.5 }, (c) => mix(c, adjusted(c, { ...pop, saturation: -1 }), 0.5)],
    [{ wheels }, (c) => wheeled(c, wheels)],
    [{ curves: { master: [[0.5, 1], [1, 1]], blue: [[0, 1], [1, 0]] } }, ([r, g, b]) => [steep(r), steep(g), 1 - steep(b)]],
    [{ hueCurves: { hueVsHue: flat(40), hueVsSaturation: flat(-0.4), hueVsLuma: flat(0.1) } }, (c) => rehued(c, 40, -0.4, 0.1)],
    [{ secondaries: [{ key: { hue: { center: 150, range: 20, softness: 90 } }, correction: { hueShift: 60 } }] }, keyed],
    [{ lut: "a.cube" }, rolled],
    [{ lut: "my tables/b.cube" }, rolled],
    [{ lut: { src: "a.cube", intensity: 0.25 }, adjust: { exposure: 1 } }, (c) => mix(brighter(c), rolled(brighter(c)), 0.25)],
    [{ lut: "wide.cube" }, ([r, g, b]) => [r / 2, g / 4, b]],
    [{ adjust: { exposure: "$stops" }, effects: { blur: 0 } }, brighter],
    ["${look}", (c) => adjusted(c, pop)],
    ['{"adjust": ', same],
    [{ preset: "mono-clean", enabled: false }, same],
    [{ lut: "a.cube" }, (c, frame) => mix(c, rolled(c), frame / 4), "faded"],
    ["neutral", (c, frame) => adjusted(c, { exposure: -frame / 4 }), "dimmed"],
    ["", (c, frame) => (frame === 1 ? brighter(c) : c), "scripted"],
    [{ lut: "a.cube" }, (c, _, x) => (x < 40 ? c : rolled(c)), "compared"],
  ];
  const rows = cases.map(
    ([grade, , id = ""], row) =>
      `<img id="${id}" src="swatches.png" ${attribute(grade)} style="${box(0, 4 * row, 80, 4)}">`,
  );
  const others = `<img src="grey.png" ${attribute({ details: { vignette: 0.8, vignetteRoundness: 0.5 } })} style="${box(80, 0, 80, 40)};object-fit:cover">
    <img src="grey.png" ${attribute({ details: { grain: 1 } })} style="${box(80, 40, 40, 40)}">
    <div style="${box(120, 40, 20, 20)};background:#00f"><div style="height:10px;overflow:hidden"><img src="sheer.png" ${attribute({ lut: "a.cube" })}></div></div>`;
  const script = `const { setGrading, setCompare, getStatus } = __hf.colorGrading;
    tl.fromTo("#faded", { "--hf-color-grading-intensity": 0 }, { "--hf-color-grading-intensity": 1, duration: 0.4, ease: "none" }, 0);
    tl.fromTo("#dimmed", { "--hf-color-grading-exposure": 0 }, { "--hf-color-grading-exposure": -1, duration: 0.4, ease: "none" }, 0);
    tl.call(setGrading, ["scripted", { adjust: { exposure: 1 } }], 0.05).call(setGrading, ["#scripted", null], 0.15);
    setCompare("compared", { enabled: true });
    const states = String(["faded", "scripted", "no such"].map((id) => getStatus(id).state));
    if (states !== "active,inactive,missing") throw new Error(states)`;
  const variables = [
    { id: "stops", type: "number", label: "Stops", default: 1 },
    { id: "look", type: "string", label: "Look", default: "food-pop" },
  ];
  const page = film(rows.join("\n") + others, withTimeline(script, { width: 160, height: 90, fps: 10, duration: 0.4 }));
  const folder = makeFilm(place, {
    ...FILES,
    ...files,
    "grey.png": png(80, 80, () => [200, 200, 200]),
    "sheer.png": png(10, 20, () => [255, 0, 0, 128]),
    "index.html": page.replace("<html", `<html data-composition-variables='${JSON.stringify(variables)}'`),
  });
  const shown = await stills(place, folder, [0, 0.1, 0.3]);
  for (const [index, frame] of [0, 1, 3].entries()) {
    for (const [row, [grade, expected]] of cases.entries()) {
      for (const [column, swatch] of SWATCHES.entries()) {
        const [x, c] = [10 * column + 5, swatch.map((level) => level / 255)];
        const what = `${swatch} under ${JSON.stringify(grade)} in frame ${frame}`;
        assertNear(shown[index].at(x, 4 * row + 2), levels(expected(c, frame, x)), 2, what);
      }
    }
  }
  const [first, second] = shown;
  for (const x of [40, 52, 56, 60, 64, 79]) {
    const distance = ((Math.abs(x + 0.5 - 40) / 20) ** 3.35 + (9.5 / 20) ** 3.35) ** (1 / 3.35);
    assertNear(first.at(80 + x, 10)[0], 200 * (1 - 0.6 * ss(0.65, 0.65 + 0.496, distance)), 2, `the vignette at ${x}`);
  }
  const grains = [first, second].map(({ at }) =>
    Array.from({ length: 1600 }, (_, n) => at(80 + (n % 40), 40 + Math.floor(n / 40))[0]),
  );
  assertNear(grains[0].reduce((sum, level) => sum + level) / 1600, 200, 1, "the mean of the grain");
  assert.ok(new Set(grains[0]).size > 8 && String(grains[0]) !== String(grains[1]), "the grain moves");
  // It keeps its alpha and its natural size, and is clipped by a box that is not positioned.
  assertNear([first.at(125, 45), first.at(135, 45), first.at(125, 55)].flat(), [0, 128, 255, 0, 0, 255, 0, 0, 255], 2);
});

wideTest("graded footage is never laid in ungraded, and no edit of a grade leaves a stale frame", async (t) => {
  const place = makePlace(t);
  delete place.env.MOTIONBOX_RENDER_CACHE_MB;
  useOwnCache(place);
  const inverted = (c) => c.map((value) => 1 - value);
  const source = (stops) => {
    const body = `<video id="v" src="n.mp4" muted data-start="0" data-duration="1.2" style="${box(0, 0, 64, 36)}"></video>
      <img id="p" src="swatches.png" data-start="2.5" ${attribute({ lut: "a.cube" })} style="${box(0, 0, 160, 90)}">`;
    const script = `tl.call(() => (v.dataset.colorGrading = '{"lut":"a.cube"}'), [], 0.2).call(() => (v.dataset.colorGrading = ""), [], 0.4);
      tl.set(p, { "--hf-color-grading-exposure": ${stops} }, 2.6)`;
    return film(body, withTimeline(script, { width: 160, height: 90, duration: 2.7 }));
  };
  const folder = makeFilm(place, { ...FILES, "a.cube": cube(2, inverted), "index.html": source(1) });
  numbered(join(folder, "n.mp4"), 30, 1.2);
  const check = async (table, stops, reused) => {
    const result = await exported(place, folder);
    for (let frame = 0; frame < 18; frame++) {
      const grey = Array(3).fill((3 * frame) / 219);
      assertNear(
        result.frames[frame].at(32, 18),
        levels(frame >= 6 && frame < 12 ? table(grey) : grey),
        3,
        `frame ${frame}`,
      );
    }
    for (const frame of [75, 77, 78, 80]) {
      const wanted = table(adjusted([0.2, 0.2, 0.2], { exposure: frame < 78 ? 0 : stops }));
      assertNear(result.frames[frame].at(30, 45), levels(wanted), 3, `frame ${frame}`);
    }
    if (reused !== undefined) assert.equal(result.reused, reused);
  };
  await check(inverted, 1, 0);
  writeFiles(folder, { "index.html": source(-1) });
  await check(inverted, -1);
  writeFiles(folder, { "a.cube": cube(2, rolled) });
  await check(rolled, -1, 0);
  writeFiles(folder, { "index.html": `${source(-1)}<!-- Nothing that shows. -->` });
  await check(rolled, -1, 81);
});

test("a grade that cannot be drawn is named with its line and its cause", async (t) => {
  const place = makePlace(t);
  const broken = {
    "short.cube": ["LUT_3D_SIZE 2\n0 0 0\n", "it has 1 entries, and a size of 2 needs 8"],
    "words.cube": ["LUT_3D_SIZE 2\n0 0 <b>", 'line 2 should have 3 numbers: "0 0 <b>"'],
    "flat.cube": ["LUT_1D_SIZE 2\n0 0 0\n1 1 1", "it is a 1D table"],
    "large.cube": ["LUT_3D_SIZE 65", "its LUT_3D_SIZE is 65"],
    "empty.cube": ["", "it has no LUT_3D_SIZE"],
  };
  const cases = [
    ...Object.entries(broken).map(([lut, [, cause]]) => [{ lut }, `the LUT ${lut} cannot be used: ${cause}`]),
    ["warm", 'there is no preset "warm"'],
    ["vhs-playback", 'the preset "vhs-playback" is not supported'],
    [{ effects: { halftone: 0.5 } }, 'the effect "halftone" is not supported'],
    [{ adjust: { tint: "much" } }, 'adjust.tint must be a number, not "much"'],
    [{ intensity: "$gone" }, 'the film has no variable "gone"'],
  ];
  const picture = (grade) => `<img src="swatches.png" ${attribute(grade)}>`;
  const tables = Object.fromEntries(Object.entries(broken).map(([name, [text]]) => [name, text]));
  const page = film([...cases.map(([grade]) => picture(grade)), `<p ${attribute("neutral")}></p>`].join("\n"));
  const causes = [...cases.map(([, cause]) => cause), "only an <img> or a <video> can be graded, not a <p>"];
  const texts = causes.map((cause, at) => `index.html:${at + 4}: data-color-grading: ${cause}`);
  await assertFails(place, makeFilm(place, { ...FILES, ...tables, "index.html": page }), texts);
  await assertFails(place, makeFilm(place, { ...FILES, "index.html": film(picture({ lut: "gone.cube" })) }), [
    "gone.cube",
  ]);
});
