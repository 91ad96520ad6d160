// Ids and names of keyframes that several files of one film define.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Gauges } from "./support/gauges.mjs";
import { BLUE, GREEN, RED, WHITE, film, frames } from "./support/media.mjs";
import { ROOT, makePlace } from "./support/place.mjs";
import { GSAP, makeFilm, render } from "./support/render.mjs";

const part = (id, body) => `<template><div data-composition-id="${id}" data-no-timeline>${body}</div></template>`;
const host = (id, style, attributes = "") =>
  `<div data-composition-id="${id}" data-composition-src="${id}.html" style="${style}" ${attributes}></div>`;

const SIDE = 16;
const square = (attributes = "", inside = "") => `<rect width="16" height="16" ${attributes}>${inside}</rect>`;

/**
 * Each case is a square that gets its file's colour only through the definitions of its own file. Those of the files
 * differ in colour, and in the place `x` that they uncover.
 */
const CASES = {
  fill: square('fill="url(#paint)"'),
  "stroke, quoted": `<path d="M0 8H16" stroke-width="16" stroke="url('#paint')"/>`,
  "style attribute": square('style="fill:url(#paint)"'),
  "style block": square('class="block"'),
  "custom property": square('style="fill:var(--paint)"'),
  keyframes: square('style="animation:painted 9s"'),
  "linked sheet": square('class="linked"'),
  "inherited gradient": square('fill="url(#heir)"'),
  pattern: square('fill="url(#tiles)"'),
  use: '<use href="#shape"/>',
  "use, xlink": '<use xlink:href="#shape"/>',
  "use, styled by class": '<use href="#classed"/>',
  filter: square('filter="url(#flood)"'),
  feImage: square('filter="url(#copy)"'),
  marker: '<path d="M0 0H1" class="marked"/>',
  "clip-path": '<g class="shifted"><rect class="own" width="99" height="16" clip-path="url(#window)"/></g>',
  mask: '<g class="shifted"><rect class="own masked" width="99" height="16"/></g>',
  "offset-path": `<g class="shifted">${square('class="own" style="offset-path:url(#track);offset-anchor:0 0;offset-rotate:0deg"')}</g>`,
  mpath: `<g class="shifted">${square('class="own"', '<animateMotion dur="999s"><mpath href="#track"/></animateMotion>')}</g>`,
  textPath: `<g class="shifted"><text class="own" dy="20" font-size="26" stroke="currentColor" stroke-width="30">
    <textPath href="#track">I</textPath></text></g>`,
  "SMIL values": square("", '<set attributeName="filter" to="url(#flood)"/>'),
  "SMIL target": `${square('id="target"')}<set href="#target" attributeName="fill" to="currentColor"/>`,
  "SMIL begin": square("", '<set attributeName="fill" to="currentColor" begin="clock.begin" end="clock.end"/>'),
  "selector of the id": '<use href="#selected"/>',
  "set by a script": square('class="later"'),
  "made by a script": '<g class="made"></g>',
  "made on a later frame": '<g class="late"></g>',
  "defined outside its host": square('fill="url(#outside)"'),
  "attr tween": square('class="tweened"'),
  "animate()": square('class="animated"'),
  "found by a script": square('class="found"'),
  "motion path": `<g class="shifted">${square('class="own travels"')}</g>`,
};
const COUNT = Object.keys(CASES).length;

/** `order` gives a file its place `x`, and the frame on which its SMIL clock runs. */
const drawing = (colour, order) => `<style>
    svg { --paint: url(#paint) }
    .block { fill: url("#paint") }
    @keyframes painted { from, to { fill: url(#paint) } }
    .own, .by-class, #selected { fill: currentColor }
    .marked { marker: url(#dot) }
    .masked { mask: url(#hole) }
  </style>
  <svg width="${COUNT * SIDE}" height="16" style="display:block;color:${colour}">
  <defs>
    <linearGradient id="paint" gradientUnits="userSpaceOnUse"><stop stop-color="${colour}"/></linearGradient>
    <linearGradient id="heir" href="#paint"/>
    <pattern id="tiles" width="1" height="1">${square(`fill="${colour}"`)}</pattern>
    ${square(`id="shape" fill="${colour}"`)}${square(`id="classed" class="by-class" color="${colour}"`)}
    ${square(`id="selected" color="${colour}"`)}
    <filter id="flood"><feFlood flood-color="${colour}"/></filter>
    <filter id="copy" x="0" y="0" width="1" height="1"><feImage href="#shape"/></filter>
    <marker id="dot" markerWidth="16" markerHeight="16">${square(`fill="${colour}"`)}</marker>
    <clipPath id="window">${square(`x="${order * 20}"`)}</clipPath>
    <mask id="hole">${square(`x="${order * 20}" fill="#fff"`)}</mask>
    <path id="track" d="M${order * 20} 0h19"/>
    <set id="clock" attributeName="x" to="0" begin="${Math.max(0, order / 10 - 0.02)}s" dur="0.05s"/>
  </defs>
  ${Object.values(CASES)
    .map((markup, index) => `<svg x="${index * SIDE}" width="16" height="16">${markup}</svg>`)
    .join("")
    .replaceAll('class="shifted"', `transform="translate(${-order * 20})"`)}
  </svg>`;

const scripted = (colour, top, id) => `<script>{
  const svg = ${top}.querySelector("svg");
  const one = (name) => svg.querySelector("." + name);
  const build = (name) => {
    one(name).innerHTML = '<use/>${square(`id="${"' + name + '"}-shape" y="20" fill="${colour}"`)}';
    return () => {
      one(name).firstChild.setAttribute("y", -20);
      one(name).firstChild.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", "#" + name + "-shape");
    };
  };
  build("made")();
  document.body.appendChild(document.createElement("div")).innerHTML =
    '<svg height="0"><linearGradient id="outside"><stop stop-color="' + getComputedStyle(svg).color + '"/></linearGradient></svg>';
  one("later").style.fill = "url(#paint)";
  one("animated").animate({ fill: ["url(#paint)", "url(#paint)"] }, 9000);
  const paint = document.getElementById("paint");
  const found = [svg.querySelector("#paint"), svg.getElementById("paint"), paint.firstChild.closest('[id="paint"]')];
  if (svg.contains(paint) && found.every((each) => each === paint) && paint.id + paint.getAttribute("id") === "paintpaint")
    one("found").style.fill = "${colour}";
  let finish;
  window.__timelines.${id} = gsap.timeline({ paused: true })
    .fromTo(one("tweened"), { attr: { fill: "url(#paint)" } }, { attr: { fill: "url(#paint)", x: 1 }, duration: 9 }, 0)
    .to(one("travels"), { motionPath: ${id === "main" ? '{ path: svg.querySelector("#track") }' : '"#track"'}, duration: 99 }, 0)
    .call(() => (finish = build("late")), [], 0.05)
    .call(() => finish(), [], 0.15);
}</script>`;

test("each reference by id finds the element of its own file", async (t) => {
  const place = makePlace(t);
  const row = (index) => `position:absolute;left:0;top:${index * SIDE}px`;
  const file = (id, colour, order) =>
    part(id, `<link rel="stylesheet" href="linked.css">${drawing(colour, order)}${scripted(colour, "document", id)}`);
  const body = [
    host("a", row(0)),
    host("b", row(1)),
    `<div id="own" style="${row(2)}">${drawing("#0f0", 2)}</div>`,
    host("twice", `${row(3)};--colour:#fff`),
    host("twice", `${row(4)};--colour:#f00`),
    host("borrows", row(5)),
  ];
  const folder = makeFilm(place, {
    ...GSAP,
    "path.js": readFileSync(join(ROOT, "node_modules/gsap/dist/MotionPathPlugin.min.js")),
    "index.html": film(body.join(""), {
      root: { width: COUNT * SIDE, height: 96, fps: 10, duration: 0.4 },
      head: '<script src="gsap.js"></script><script src="path.js"></script><style>html { background: #000 }</style>',
      after: scripted("#0f0", 'document.getElementById("own")', "main"),
    }),
    "linked.css": ".linked { fill: url(#paint) }",
    "a.html": file("a", "#f00", 0),
    "b.html": file("b", "#00f", 1),
    "twice.html": file("twice", "var(--colour)", 3),
    "borrows.html": part(
      "borrows",
      `<svg width="16" height="16" display="block">${square('fill="url(#paint)"')}</svg>`,
    ),
  });
  const decoded = frames(await render(place, folder));
  const has = (frame, column, row, colour) =>
    decoded[frame].at(column * SIDE + 8, row * SIDE + 8).every((value, at) => Math.abs(value - colour[at]) < 30);
  const wrong = Object.keys(CASES).flatMap((name, column) =>
    [RED, BLUE, GREEN, WHITE, RED].flatMap((colour, row) =>
      [0, 1, 2, 3].flatMap((frame) => {
        const isDue = { "SMIL begin": frame === Math.min(row, 3), "made on a later frame": frame >= 2 }[name] ?? true;
        return has(frame, column, row, colour) === isDue ? [] : [`${name}: row ${row}, frame ${frame}`];
      }),
    ),
  );
  assert.deepEqual(wrong, []);
  assert.ok(has(0, 0, 5, GREEN), "a file that does not define an id gets the entry's");
});

test("keyframes of one name are each file's own, and a name defined once is global @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const keyframes = (name, width) => `@keyframes ${name} { from { width: ${width}px } to { width: ${width + 100}px } }`;
  const from = (width) => (frame) => width + frame * 10;
  const file = (id, width, more = "") =>
    part(
      id,
      `<style>${keyframes("grow", width)}
        .rule { animation: grow 1s linear }
        .parts { --time: 1s; animation: grow var(--time); animation-timing-function: linear }
        .named { --name: grow; animation: var(--name) 1s linear }</style>
      ${["rule", "parts", "named", "scripted"].map((name) => g.bar(`${id}-${name}`, from(width), `class="${name}"`)).join("")}
      ${g.bar(`${id}-inline`, from(width), "", "animation:grow 1s linear")}${more}
      <script>document.querySelector(".scripted").style.animation = "grow 1s linear"</script>`,
    );
  const files = {
    "a.html": file("a", 20, `<style>${keyframes("once", 70)}</style>${host("inner", "")}`),
    "b.html": file("b", 40, g.bar("from-another", from(70), "", "animation:once 1s linear")),
    "inner.html": part("inner", g.bar("from-around", from(20), "", "animation:grow 1s linear")),
    "c.html": part("c", `<link rel="stylesheet" href="c.css">${g.bar("linked", from(60))}`),
    "c.css": `${keyframes("grow", 60)} #linked { animation: grow 1s linear }`,
    "d.html": part("d", g.bar("from-the-entry", from(80), "", "animation:grow 1s linear")),
  };
  const body = `<style>${keyframes("grow", 80)}</style>${g.bar("entry", from(80), "", "animation:grow 1s linear")}`;
  const page = g.film(body + ["a", "b", "c", "d"].map((id) => host(id, "")).join(""), { root: { duration: 0.3 } });
  g.assertIn(await render(place, makeFilm(place, { ...files, "index.html": page })), 3);
});
