// An export against a plain Chromium that plays the same file with none of the runtime. The browser's own virtual time
// drives it, so a busy machine changes nothing.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { film, frames, synthesize } from "./support/media.mjs";
import { HEADLESS_SHELL, makePlace, until } from "./support/place.mjs";
import { makeFilm, render } from "./support/render.mjs";

const [WIDTH, HEIGHT, ROW, FPS] = [320, 180, 12, 1];
/** From one frame to the next. The last are short, because an SVG image is drawn one step behind. */
const STEPS_MS = [250, 250, 250, 200, 30, 10, 10];
/** A browser may start its animations a sixtieth of a second late, which moves two edges by under a pixel. */
const TOLERANCE_PIXELS = 5;

const bar = (inside, attributes = "") => `<rect width="20" height="${ROW}" fill="#fff" ${attributes}>${inside}</rect>`;
const drawing = (inside) => `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${ROW}">${inside}</svg>`;
const CHAIN =
  bar(`<animate id="out" attributeName="x" values="0;60;70" keyTimes="0;.6;1" dur="2.5s" begin="0.25s;back.end"/>
  <animate id="back" attributeName="x" from="70" to="0" dur="1.75s" begin="out.end" calcMode="spline" keyTimes="0;1" keySplines=".4 0 .6 1"/>
  <animateTransform attributeName="transform" type="translate" to="90" dur="5.5s" fill="freeze"/>`);

const ROWS = {
  "an eased animation with a delay": '<div style="animation:slide 4.5s 0.75s ease-in-out both"></div>',
  "an alternating one": '<div style="animation:slide 3.5s -1.25s cubic-bezier(.3,.1,.6,1) infinite alternate"></div>',
  "steps that do not fill": '<div style="animation:slide 5s 0.5s steps(5)"></div>',
  "a colour": '<div style="width:100%;animation:tint 7.5s linear"></div>',
  "a transition with a delay": '<div id="opens"></div>',
  "a pseudo-element": '<div class="pseudo"></div>',
  "inline SMIL": drawing(CHAIN),
  "SMIL in an image": '<img src="smil.svg">',
  "CSS in an image": '<img src="css.svg">',
  "SMIL in a background": '<div style="width:100%;background:url(behind.svg)"></div>',
  "a still image": '<img src="still.png">',
  "a video": '<video src="clip.webm" muted></video>',
};
const SCRIPT = '<script>setTimeout(() => (opens.className = "open"), 995)</script>';
const SLIDE = "@keyframes slide { to { translate: 120px } }";
const STYLE = `<style>
  body { margin: 0; background: #000 }
  section, section > * { display: block; height: ${ROW}px }
  section > div, .pseudo::after { width: 20px; background: #fff }
  ${SLIDE}
  @keyframes tint { from { background: #246 } to { background: #a84 } }
  #opens.open { width: 140px; transition: width 3.5s .75s ease-out }
  .pseudo::after { content: ""; display: block; height: 100%; animation: slide 5.5s ease forwards }
</style>`;

const columns = Array.from({ length: WIDTH }, (_, x) => x);
const videoIn = (frame) => columns.filter((x) => frame.at(x, (Object.keys(ROWS).length - 0.5) * ROW)[0] > 128).length;

/** Plays a page, and gives a screenshot at each of the first `count` frames. */
async function play(place, path, count) {
  const browser = await chromium.launch({ executablePath: HEADLESS_SHELL, args: ["--deterministic-mode"] });
  place.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  const session = await page.context().newCDPSession(page);
  const ask = async (expression) => (await session.send("Runtime.evaluate", { expression })).result.value;
  const { virtualTimeTicksBase } = await session.send("Emulation.setVirtualTimePolicy", { policy: "pause" });
  let now = virtualTimeTicksBase;
  async function advance(budget) {
    const spent = new Promise((resolve) => session.once("Emulation.virtualTimeBudgetExpired", resolve));
    await session.send("Emulation.setVirtualTimePolicy", { policy: "advance", budget });
    await spent;
    now += budget;
  }
  const draw = (options) => session.send("HeadlessExperimental.beginFrame", { frameTimeTicks: now, ...options });
  /** Lets the page work, while next to no time passes for it. */
  const wait = (fact) => until(fact, async () => (await advance(0.002), ask(fact)));
  async function screenshot() {
    await advance(0.002);
    const [{ screenshotData }, file] = [await draw({ screenshot: {} }), join(place.root, "played.png")];
    return screenshotData && (writeFileSync(file, screenshotData, "base64"), frames(file)[0]);
  }

  const navigated = session.send("Page.navigate", { url: pathToFileURL(path).href });
  await wait('document.readyState === "complete" && document.querySelector("video")?.readyState > 1');
  await navigated;
  const shots = [];
  for (let frame = 0; frame < count; frame++) {
    for (const step of frame ? STEPS_MS : [0.002]) {
      await advance(step);
      await draw();
    }
    // A video's clock is real, so it is the one thing that is sought.
    await ask(`document.querySelector("video").currentTime = ${frame / FPS + 0.001}`);
    await wait('!document.querySelector("video").seeking');
    // Its picture reaches the screen by another thread.
    const before = shots.length > 0 ? videoIn(shots.at(-1)) : 0;
    shots.push(
      await until("the video shows another picture", async () => {
        const shot = await screenshot();
        return shot && ![0, before].includes(videoIn(shot)) && shot;
      }),
    );
  }
  return shots;
}

test("an export shows what a plain browser shows as it plays", async (t) => {
  const place = makePlace(t);
  const body = Object.values(ROWS).map((markup) => `<section>${markup}</section>`);
  const folder = makeFilm(place, {
    "index.html": film(body.join(""), { root: { fps: FPS, duration: 7, fonts: "local" }, head: STYLE, after: SCRIPT }),
    "smil.svg": drawing(CHAIN),
    "behind.svg": drawing(bar('<animateMotion path="M0 0H100" dur="4.5s" repeatCount="indefinite"/>')),
    "css.svg": drawing(`<style>${SLIDE}</style>${bar("", 'style="animation:slide 5s 0.75s ease-in both"')}`),
  });
  const source = `color=s=${WIDTH}x${ROW}:r=2.5:d=8,format=gray,geq='255*lt(X,16+8*N)'`;
  synthesize(join(folder, "still.png"), source, "-frames:v", "1");
  synthesize(join(folder, "clip.webm"), source, "-pix_fmt", "yuv420p", "-lossless", "1");

  const exported = frames(await render(place, folder));
  const played = await play(place, join(folder, "index.html"), exported.length);
  assert.deepEqual([exported.length, played.length], [7, 7]);
  /** How many pixels of a row differ. */
  const distance = (a, b, row) =>
    columns.filter((x) => {
      const [one, other] = [a, b].map((frame) => frame.at(x, row * ROW + ROW / 2));
      return one.some((value, channel) => Math.abs(value - other[channel]) > 12);
    }).length;
  const wrong = Object.keys(ROWS).flatMap((name, row) => {
    const moves = played.some((frame) => distance(frame, played[0], row) > 20);
    assert.equal(moves, name !== "a still image", `whether ${name} moves in the plain browser`);
    const distances = exported.map((frame, index) => distance(frame, played[index], row));
    return distances.every((pixels) => pixels <= TOLERANCE_PIXELS) ? [] : [`${name} differs by ${distances} pixels`];
  });
  assert.deepEqual(wrong, []);
});
