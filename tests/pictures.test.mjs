// Pictures that move by themselves, wherever they are shown and whatever they are named.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { Gauges } from "./support/gauges.mjs";
import { frames, synthesize } from "./support/media.mjs";
import { makePlace } from "./support/place.mjs";
import { makeFilm, render } from "./support/render.mjs";

const svg = (inside, size = 'width="320" height="6"') =>
  `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${inside}</svg>`;
const bar = (inside, attributes = 'width="5"') => `<rect ${attributes} height="6" fill="#fff">${inside}</rect>`;
const width = (attributes) => `<animate attributeName="width" ${attributes}/>`;
const GROW = "<style>@keyframes grow { from { width: 10px } to { width: 110px } }</style>";
const SMIL = svg(bar(width('from="10" to="110" dur="1s"')));
const CSS = svg(GROW + bar("", 'style="animation:grow 1s linear"'));
const growing = (frame) => 10 + frame * 10;

/** Three frames of 0.1 s, with bars of 10, 20 and 30 pixels. */
const STEPS = "color=s=40x6:r=10:d=0.3,format=gray,geq='255*lt(X,10+10*N)'";
const stepping = (frame) => 10 + (frame % 3) * 10;
const listed =
  (...widths) =>
  (frame) =>
    widths[frame];
const from = (first, shape) => (frame) => (frame < first ? 0 : shape(frame));
const dataUrl = (type, bytes) => `data:${type};base64,${Buffer.from(bytes).toString("base64")}`;

/** Calls `code` on a frame. */
const onFrame = (frame, code) =>
  `<script>addEventListener("hf-seek", ({ detail }) => { if (Math.round(detail.time * 10) === ${frame}) { ${code} } })</script>`;

test("an SVG image follows its own timing rules, on film time", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const ramp = (timing) => width(`from="10" to="50" dur="0.4s" ${timing}`);
  const gif = readFileSync(synthesize(join(place.root, "a.gif"), STEPS, "-loop", "0"));
  const styled = (css, markup = bar("")) => `${GROW}<style>${css}</style>${markup}`;
  const cases = {
    "begins late and is removed": [bar(ramp('begin="200ms"')), listed(5, 5, 10, 20, 30, 40, 5, 5, 5, 5)],
    "began before": [bar(ramp('begin="-0.2s" fill="freeze"')), listed(30, 40, 50, 50, 50, 50, 50, 50, 50, 50)],
    repeats: [bar(ramp('repeatCount="indefinite"')), (n) => 10 + (n % 4) * 10],
    "freezes midway": [bar(ramp('repeatCount="1.5" fill="freeze"')), listed(10, 20, 30, 40, 10, 20, 30, 30, 30, 30)],
    accumulates: [bar(ramp('repeatDur="0.7s" accumulate="sum"')), listed(10, 20, 30, 40, 60, 70, 80, 5, 5, 5)],
    ends: [bar(ramp('end="0.2s" fill="freeze"')), (n) => Math.min(30, growing(n))],
    restarts: [bar(ramp('begin="0s;0.2s"')), listed(10, 20, 10, 20, 30, 40, 5, 5, 5, 5)],
    "does not restart": [
      bar(ramp('begin="0;0.2;0.6" restart="whenNotActive"')),
      listed(10, 20, 30, 40, 5, 5, 10, 20, 30, 40),
    ],
    "in a cycle": [
      bar(
        ramp('id="a" begin="0;b.end-0.1s"') + '<set id="b" attributeName="width" to="99" begin="a.end+.1s" dur="0.2"/>',
      ),
      listed(10, 20, 30, 40, 5, 99, 10, 20, 30, 40),
    ],
    "the later wins": [
      bar(width('values="70;90" begin="0.2" dur="0.1" fill="freeze"') + width('from="10" to="110" dur="1"')),
      listed(10, 20, 70, 90, 90, 90, 90, 90, 90, 90),
    ],
    "a frozen one is overtaken": [
      bar(width('by="10" begin="0.1" dur="1"').replace("10", "100") + ramp('fill="freeze"')),
      listed(10, 20, 40, 60, 80, 90, 100, 110, 120, 130),
    ],
    "steps at its very end": [
      bar(width('values="20;40;60" keyTimes="0;0.5;1" calcMode="discrete" dur="0.4" fill="freeze"')),
      listed(20, 20, 40, 40, 60, 60, 60, 60, 60, 60),
    ],
    "waits for a click": [bar(ramp('begin="click"')), 5],
    "along a path": [bar('<animateMotion path="M0 0H100" dur="1"/>', 'x="-200" width="210"'), growing],
    "CSS, delayed": [
      styled("rect { --d: .2s; animation: grow 1s var(--d) linear }"),
      (n) => (n < 2 ? 5 : growing(n - 2)),
    ],
    "CSS, paused": [styled(":root > rect:last-child { animation: grow 1s -.3s linear paused }"), 40],
    "CSS, delayed by each use": [
      styled(
        "#r { animation: grow 1s linear; animation-delay: var(--d) }",
        `<defs>${bar("", 'id="r"')}</defs><use href="#r" style="--d:-.1s"/>`,
      ),
      (n) => (n < 9 ? growing(n + 1) : 0),
    ],
    "loads and runs nothing": [
      `${GROW}<image href="gone.png" onerror="top.x.y"/>${bar("", 'style="animation:grow 1s linear"')}`,
      growing,
    ],
    "holds a GIF": [`<image href="${dataUrl("image/gif", gif)}"/>`, stepping],
  };
  const entries = Object.entries(cases);
  const body = entries.map(([name, [, widths]], index) => `<img src="${index}.svg" style="${g.place(name, widths)}">`);
  const sharp = g.row("enlarged", (n) => 32 + n * 16);
  const folder = makeFilm(place, {
    ...Object.fromEntries(entries.map(([, [markup]], index) => [`${index}.svg`, svg(markup)])),
    "small.svg": svg(
      bar(width('from="0.2" to="1.2" dur="1"')),
      'width="2" height="1" viewBox="0 0 2 1" preserveAspectRatio="none"',
    ),
    "index.html": g.film(
      `${body.join("")}<img src="small.svg" style="position:absolute;top:${sharp}px;width:320px;height:6px">`,
    ),
  });
  const video = await render(place, folder, "--workers", "1");
  g.assertIn(video);
  const edge = [46, 49].map((x) => frames(video)[1].at(x, sharp + 3)[1]);
  assert.ok(edge[0] > 235 && edge[1] < 20, `an enlarged edge goes from ${edge.join(" to ")}`);
});

/** A PNG with a long text ahead of all that tells whether it moves. */
function padded(png) {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(`tEXtComment\0${"x".repeat(200_000)}`), Buffer.alloc(4)]);
  chunk.writeUInt32BE(chunk.length - 12);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return Buffer.concat([png.subarray(0, 33), chunk, png.subarray(33)]);
}

test("a picture that moves is known by its content, and is on film time wherever it shows @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const folder = makeFilm(place, { "smil.svg": SMIL, "css.svg": CSS, "still.svg": svg(bar("")) });
  const make = (name, ...options) => synthesize(join(folder, name), STEPS, ...options);
  const gif = readFileSync(make("a.gif", "-loop", "0"));
  writeFileSync(join(folder, "padded.png"), padded(readFileSync(make("a.png", "-f", "apng", "-plays", "0"))));
  writeFileSync(join(folder, "still.gif"), padded(readFileSync(make("still.png", "-frames:v", "1"))));
  copyFileSync(make("a.webp", "-lossless", "1", "-loop", "0"), join(folder, "bare"));
  make("a.avif", "-pix_fmt", "yuv420p", "-crf", "0", "-cpu-used", "8");
  writeFileSync(join(folder, "gif.jpg"), gif);

  const tag = (name, widths, start, end = "") => `<${start} style="${g.place(name, widths)}">${end}`;
  const box = (name, widths, css, attributes = "") =>
    `<div ${attributes} style="${g.place(name, widths)}width:320px;background-repeat:no-repeat;${css}"></div>`;
  const late = 'data-start="0.3" data-duration="9"';
  const body = [
    ...["a.png", "padded.png", "gif.jpg", "bare"].map((name) => tag(name, stepping, `img src="${name}"`)),
    tag("a.avif", stepping, 'img src="a.avif" data-loop'),
    tag("a still named .gif", 10, 'img src="still.gif"'),
    tag("data, mislabelled", stepping, `img src="${dataUrl("image/jpeg", gif)}"`),
    tag("data, SVG", growing, `img src="data:image/svg+xml,${encodeURIComponent(SMIL)}"`),
    tag("revoked blob", growing, 'img id="blob"'),
    `<script>blob.onload = () => URL.revokeObjectURL(blob.src);
      blob.src = URL.createObjectURL(new Blob([${JSON.stringify(CSS)}], { type: "image/svg+xml" }))</script>`,
    tag(
      "late",
      from(3, (n) => growing(n - 3)),
      `img src="css.svg" ${late}`,
    ),
    `<img srcset="smil.svg 2x" style="${g.place("srcset", (n) => growing(n) / 2)}height:auto;scale:1 2;transform-origin:top">`,
    `<picture><source media="(max-width:1px)" srcset="a.gif"><source srcset="css.svg">
      ${tag("picture", growing, 'img src="still.svg"')}</picture>`,
    tag(
      "changed",
      (n) => (n < 2 ? 5 : n < 5 ? stepping(n) : n < 8 ? growing(n) : 5),
      'img id="changed" src="still.svg"',
    ),
    ...[
      [2, "a.gif"],
      [5, "smil.svg"],
      [8, "still.svg"],
    ].map(([frame, name]) => onFrame(frame, `changed.src = "${name}"`)),
    tag("cloned", from(4, stepping), 'div id="twin"', "</div>"),
    onFrame(4, 'twin.append(document.querySelector("img").cloneNode()); twin.firstChild.style = "display:block"'),
    tag("in a shadow", stepping, 'div id="shadow"', "</div>"),
    `<script>shadow.attachShadow({ mode: "closed" }).innerHTML = '<img src="a.gif" style="display:block">'</script>`,
    tag("image", growing, 'svg width="320"', '<image href="smil.svg"/></svg>'),
    tag("image, xlink", stepping, 'svg width="320"', '<image xlink:href="a.png"/></svg>'),
    tag(
      "feImage",
      growing,
      'svg width="320"',
      '<filter id="f" x="0" y="0" width="1" height="1"><feImage href="css.svg"/></filter><rect width="320" height="6" filter="url(#f)"/></svg>',
    ),
    tag("input", stepping, 'input type="image" src="a.gif"'),
    tag("object", growing, 'object data="smil.svg"', "</object>"),
    tag("object, data", growing, `object data="${dataUrl("image/svg+xml", CSS)}"`, "</object>"),
    tag("object, GIF", stepping, 'object data="a.gif"', "</object>"),
    tag("embed", growing, 'embed src="css.svg"'),
    tag("embed, APNG", stepping, 'embed src="a.png"'),
    tag(
      "object in a late clip",
      from(3, (n) => growing(n - 3)),
      "div",
      `<object data="css.svg" ${late} style="display:block"></object></div>`,
    ),
    box("background", stepping, "background-image:url(gif.jpg)"),
    box("background, SVG", growing, "background-image:url(still.svg),url(smil.svg) !important;transition:all 9s"),
    box(
      "background, late",
      from(3, (n) => stepping(n - 3)),
      "background-image:url(a.png)",
      late,
    ),
    box("background, data", stepping, `background-image:url(${dataUrl("image/gif", gif)})`),
    box("mask", growing, "background:#fff;mask:url(css.svg) no-repeat"),
    box("content", stepping, "", 'id="content"'),
    box("by an attribute", (n) => (n >= 2 && n < 6 ? stepping(n) : 0), "", 'id="state"'),
    onFrame(2, 'state.dataset.on = ""') + onFrame(6, "delete state.dataset.on"),
    box("by a variable", from(4, stepping), "", 'id="variable"'),
    onFrame(4, 'variable.style.backgroundImage = "var(--picture)"'),
    box("fading", (n) => (n < 5 ? growing(n) : 5), "", 'id="fading"'),
    '<script>fading.animate({ backgroundImage: ["url(smil.svg)", "url(still.svg)"] }, { duration: 900, fill: "both" })</script>',
    box("by keyframes", from(5, growing), "animation:swap .9s step-end both"),
    `<style>:root { --picture: url(a.png) } #content::before { content: url(bare); display: block; line-height: 0 } [data-on] { background-image: url(a.gif) }
      @keyframes swap { 50%, to { background-image: url(css.svg) } }</style>`,
  ];
  writeFileSync(join(folder, "index.html"), g.film(body.join("\n")));
  g.assertIn(await render(place, folder, "--workers", "1"));
});
