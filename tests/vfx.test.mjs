// Video effects: `data-vfx-chain`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertFails, box, exported, png, stills } from "./support/effects.mjs";
import { assertNear, film, numbered } from "./support/media.mjs";
import { makePlace, useOwnCache, wideTest, writeFiles } from "./support/place.mjs";
import { GSAP, makeFilm, withTimeline } from "./support/render.mjs";

const SIDE = 40;
/** Its colour tells where a pixel came from. */
const ramp = (x, y) => [6 * x, 6 * y, 100];
const FILES = { ...GSAP, "ramp.png": png(SIDE, SIDE, ramp) };
const RAMP = '<img src="ramp.png" style="display:block">';
const flat = (colour) => `<div style="height:100%;background:${colour}"></div>`;

const input = (html, more = "") =>
  `<canvas layoutsubtree class="hf-vfx-src" ${more}><div class="hf-vfx-in" style="width:${SIDE}px;height:${SIDE}px">${html}</div></canvas>`;
const chain = (...nodes) =>
  `data-vfx-chain='${JSON.stringify({ version: 1, nodes: nodes.map(([type, params, more], at) => ({ id: `n${at}`, type, params, ...more })) })}'`;
const corner = (index) => [(index % 5) * SIDE, Math.floor(index / 5) * SIDE];
const wave = (height, turns) => height * Math.sin(2 * Math.PI * turns);

test("each effect follows its formula", async (t) => {
  const place = makePlace(t);
  const down = ["displacement-map", { useH: 0, useV: 9, maxV: 4 }];
  const times = (share) => (x, y) => ramp(x, y).map((level) => level * share);
  const luma = (0.299 * 255 + 0.587 * 51) / 255 / 2;
  // prettier-ignore
  const cases = [
    [chain(["wave-warp", { height: 5, width: 20, phase: 90 }]), input(RAMP), (x, y, time) => ramp(x, y - wave(5, (x + 0.5) / 20 + 0.25 + time))],
    [chain(["wave-warp", { direction: 0, speed: 0 }]), input(RAMP), (x, y, time) => ramp(x + wave(2 + 10 * time, (y + 0.5 - SIDE) / 40), y)],
    [chain(["displacement-map", {}]), input(RAMP), (x, y) => ramp(x + 5 * ((12 * x) / 255 - 1), y - 5 * ((12 * y) / 255 - 1))],
    [chain(["displacement-map", { map: "sheer", useH: 5, useV: 4, maxH: 8 }]), input(RAMP), (x, y) => ramp(x + 8 * (2 * luma - 1), y)],
    ...[0.5, 0.5, luma, 1 - luma].map((share, mode) => [chain(["luma-matte", { matte: "sheer", mode: mode + 1 }]), input(RAMP), times(share)]),
    [chain(down, ["noise", { amount: 400 }, { enabled: false }], down), input(RAMP), (x, y) => ramp(x, y - 8)],
    [chain(down), input(`<div style="position:relative;height:100%" ${chain(down)}>${input(RAMP)}</div>`), (x, y) => ramp(x, y - 8)],
    [chain(["luma-matte", { matte: "grey", mode: 3 }]), input(RAMP), times(0.7)],
    [`id="grey" ${chain(["fractal-noise", { contrast: 0, brightness: -20, invert: true }])}`, "", () => [178, 178, 178]],
    [chain(), input(RAMP.replace("<img", `<img data-color-grading='{"adjust":{"exposure":-1}}'`)), times(0.5)],
    [`id="beside" ${chain(down)}`, "", (x, y) => ramp(x, y - 4)],
    [chain(["noise", { amount: 40 }]), input(flat("#808080"))],
    [chain(["fractal-noise", { noiseType: 1, complexity: 1, scale: 10 }]), ""],
    [chain(), input('<canvas id="inner" width="20" height="40" style="margin-left:20px"></canvas>'), (x) => [0, x < 20 ? 0 : 255, 0]],
  ];
  const hosts = cases.map(
    ([attributes, inside], at) =>
      `<div ${attributes} class="h${at}" style="${box(...corner(at), SIDE, SIDE)}">${inside}</div>`,
  );
  const others = `<div id="sheer">${input(flat("rgb(255 51 0 / 0.5)"))}</div>${input(RAMP, 'data-vfx-for="beside"')}
    <style>html { background: #000 }</style>`;
  const script = `Object.assign(inner.getContext("2d"), { fillStyle: "#0f0" }).fillRect(0, 0, 20, 40);
    tl.fromTo(".h1", { "--vfx-n0-height": 2 }, { "--vfx-n0-height": 6, duration: 0.4, ease: "none" })`;
  const page = film(
    hosts.join("\n") + others,
    withTimeline(script, { width: 200, height: 160, fps: 10, duration: 0.4 }),
  );
  const shown = await stills(place, makeFilm(place, { ...FILES, "index.html": page }), [0, 0.3]);
  const tile = (frame, at) => (x, y) => frame.at(corner(at)[0] + x, corner(at)[1] + y);
  for (const [index, time] of [0, 0.3].entries()) {
    for (const [at, [attributes, , expected]] of cases.entries()) {
      for (const [x, y] of expected
        ? [
            [10, 12],
            [17, 30],
            [28, 21],
          ]
        : [])
        assertNear(tile(shown[index], at)(x, y), expected(x, y, time), 2, `${attributes} at ${x},${y} and ${time} s`);
    }
  }
  assertNear(tile(shown[0], 8)(20, 3), [0, 0, 0], 0, "what comes from outside");
  const all = (read) => Array.from({ length: SIDE ** 2 }, (_, n) => read(n % SIDE, Math.floor(n / SIDE))[0]);
  const [noise, later] = shown.map((frame) => all(tile(frame, 14)));
  assertNear([Math.min(...noise), Math.max(...noise)], [128 - 51, 128 + 51], 2, "the range of the noise");
  assert.notDeepEqual(noise, later);
  const blocks = tile(shown[0], 15);
  assert.deepEqual(
    all(blocks),
    all((x, y) => blocks(x - (x % 10), y - (y % 10))),
  );
  assert.ok(new Set(all(blocks)).size > 10);
});

wideTest("footage goes through its effect at any scale, and an edit of the chain leaves no stale frame", async (t) => {
  const place = makePlace(t);
  delete place.env.MOTIONBOX_RENDER_CACHE_MB;
  useOwnCache(place);
  const video = (style) => `<video src="n.mp4" muted data-start="0" style="${style};object-fit:fill"></video>`;
  const source = (mode) =>
    film(
      `<style>html { background: #00f }</style>${video(box(SIDE, 0, SIDE, SIDE))}
      <div id="lines">${input(flat("repeating-linear-gradient(#000 0 0.5px, #0000 0.5px 1px) 0 0 / 20px 100% no-repeat"))}</div>
      <div data-start="0.1" data-duration="0.2" ${chain(["luma-matte", { matte: "lines", mode }])} style="${box(0, 0, SIDE, SIDE)}">
        ${input(video("width:100%;height:100%;filter:invert(1)"))}</div>`,
      { root: { width: 80, height: 40, duration: 0.4 } },
    );
  const folder = makeFilm(place, source(2));
  numbered(join(folder, "n.mp4"), 30, 0.4);
  for (const mode of [2, 1]) {
    writeFiles(folder, { "index.html": source(mode) });
    const { frames } = await exported(place, folder, "--scale", "2", "--quality", "high");
    for (const [frame, { at }] of frames.entries()) {
      const [grey, isOn] = [(255 * 3 * frame) / 219, frame >= 3 && frame < 9];
      assertNear(at(120, 40), Array(3).fill(grey), 3, `the plain video in frame ${frame}`);
      assertNear(at(60, 40), isOn && mode === 2 ? Array(3).fill(255 - grey) : [0, 0, 255], 4, `frame ${frame}`);
      assert.equal(Math.abs(at(20, 40)[1] - at(20, 41)[1]) > 100, isOn, `lines of half a pixel in frame ${frame}`);
    }
  }
});

test("a chain that cannot be drawn is named with its line and its cause", async (t) => {
  const cases = [
    [chain(["glow", {}]), 'there is no effect "glow"'],
    ['data-vfx-chain="{"', "it is not JSON"],
    [`data-vfx-chain='{"version":2,"nodes":[]}'`, 'it must be {"version": 1'],
    [chain(["noise", {}, { id: undefined }]), "a node of the type noise has no id"],
    [chain(["noise", { amount: "<b>" }]), 'amount of the node "n0" must be a number, not "<b>"'],
    [chain(["luma-matte", { matte: "gone" }]), 'no element has the id "gone"'],
    [chain(["luma-matte", { matte: "film" }]), '"film" has no canvas.hf-vfx-src'],
    [chain(["noise", {}]), "it has no input"],
    [`id="own" ${chain(["fractal-noise", {}], ["luma-matte", { matte: "own" }])}`, "it draws on its own result"],
  ];
  const place = makePlace(t);
  const page = film(cases.map(([attributes]) => `<div ${attributes}></div>`).join("\n"));
  await assertFails(
    place,
    makeFilm(place, page),
    cases.map(([, cause], at) => `index.html:${at + 4}: data-vfx-chain: ${cause}`),
  );
});
