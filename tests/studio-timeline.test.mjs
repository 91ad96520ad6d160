// Retiming a film on the Studio's timeline.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, film, wav } from "./support/media.mjs";
import { until, wideTest } from "./support/place.mjs";
import { goToFrame, openProject, press, reloaded, says, storedComments } from "./support/studio.mjs";

const WIDE_PAGE = { viewport: { width: 1300, height: 800 } };

/** Where an element lies on the timeline, in the film's seconds. */
async function spanOf(page, element) {
  const [box, lanes] = [await element.boundingBox(), await page.locator("#lanes").boundingBox()];
  const perPixel = Number.parseFloat((await page.locator("#length").textContent()).slice(3)) / lanes.width;
  return { box, perPixel, times: [box.x, box.x + box.width].map((x) => (x - lanes.x) * perPixel) };
}

/** Drags by a number of the film's seconds, from a point given as a fraction of the element's width. */
async function drag(page, element, from, seconds, whileHeld = () => {}) {
  const { box, perPixel } = await spanOf(page, element);
  const [x, y] = [box.x + 3 + (box.width - 6) * from, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + seconds / perPixel, y, { steps: 2 });
  await whileHeld();
  await page.mouse.up();
}

const clipsOf = (page) => (name) => page.locator(".clip", { hasText: name });

wideTest(
  "without a ripple, clips move and trim in their own files, keeping references, quotes and in points",
  async (t) => {
    const body = `<div id="intro" data-start='0'  data-duration=2 title="a &amp; b"></div>\r
<div id="next" data-start="intro + 0.5" data-duration="2"></div>\r
<div data-start="7" data-end="9">ended</div>
<div id="host" data-composition-id="part" data-composition-src="part.html" data-start="5" data-duration="5" data-no-timeline></div>
<audio id="tone" src="tone.wav" data-start="4.6" data-duration="4" data-media-start="1"></audio>
<div id="timed" data-start="0" data-duration="1"></div><script>timed.dataset.duration = 1.5</script>`;
    const files = {
      "index.html": `\ufeff${film(body, { root: { duration: 10 } })}`,
      "part.html": film('<div id="inner" data-start="1" data-duration="2"></div>', {
        root: { "composition-id": "part" },
      }),
    };
    const { page, source } = await openProject(t, { ...files, "tone.wav": wav(8, () => 0) }, WIDE_PAGE);
    const clip = clipsOf(page);
    await page.locator("#ripple").click();
    assert.deepEqual(await page.locator(".scene").allTextContents(), ["host"]);

    const keys = async (name, key) => (await clip(name).click(), page.keyboard.press(key));
    const edits = [
      [() => drag(page, clip("next"), 0.5, -0.8), "intro + 0.5", "intro - 0.3"],
      [() => drag(page, clip("intro"), 1, 0.6), /=2 (.*)intro - 0.3/s, "=2.6 $1intro - 0.9"],
      [() => drag(page, clip("ended"), 0.5, -0.5), '"7" data-end="9"', '"6.5" data-end="8.5"'],
      [
        () => drag(page, clip("tone"), 0, 0.8),
        '"4.6" data-duration="4" data-media-start="1"',
        '"5.4" data-duration="3.2" data-media-start="1.8"',
      ],
      [() => keys("ended", "Alt+Shift+ArrowRight"), '"6.5" data-end="8.5"', '"7.5" data-end="9.5"'],
      [async () => (await goToFrame(page, 255), keys("ended", "]")), '"9.5"', '"8.5"'],
      [() => drag(page, clip("inner"), 0.5, 0.7), 'data-start="1"', 'data-start="1.7"', "part.html"],
    ];
    for (const [act, before, after, file = "index.html"] of edits) {
      await reloaded(page, act);
      files[file] = files[file].replace(before, after);
      assert.deepEqual([source(), source("part.html")], Object.values(files));
    }

    await drag(page, clip("next"), 0.5, 1, () => page.keyboard.press("Escape"));
    await drag(page, clip("timed"), 0.5, 3);
    assert.match(await clip("timed").getAttribute("title"), /A script sets its timing/);
    await reloaded(page, () => drag(page, clip("inner"), 0.5, -5));
    assert.deepEqual(
      [source(), source("part.html")],
      [files["index.html"], files["part.html"].replace('"1.7"', '"0"')],
    );
  },
);

test("a scene ripples as it is dragged, edges snap, the length can be set, and sound has a waveform", async (t) => {
  const html = (a, b, c, length, trim = "") =>
    film(
      `<section${trim} id="one" data-start="0" data-duration="${a}"></section>
<section id="two" data-start="${a}" data-duration="${b}"></section><p id="words" data-start="${c}" data-duration="1"></p>
<audio id="music" src="ä b.wav" data-start="0" data-duration="${length}" data-media-start="1" data-playback-rate="2"></audio>
<script>addEventListener("hf-seek", () => {})</script>`,
      { root: { duration: length } },
    );
  // Loud from 5 s to 7 s of the file, which the film plays from 2 s to 3 s.
  const sound = wav(24, (time) => (time >= 5 && time < 7 ? 0.9 * Math.sin(time * 3000) : 0));
  const { page, source } = await openProject(t, { "index.html": html(4, 4, 5, 8), "ä b.wav": sound }, WIDE_PAGE);
  const clip = clipsOf(page);

  async function assertLoud() {
    const loud = () =>
      page.locator(".wave").evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 4, canvas.width, 1);
        const columns = Array.from({ length: canvas.width }, (_, x) => data[4 * x + 3] > 0);
        const { x, width } = canvas.getBoundingClientRect();
        return [columns.indexOf(true), columns.lastIndexOf(true)].map((at) => x + (at * width) / canvas.width);
      });
    await until("the waveform to be loud from 2 s to 3 s", async () => {
      const { box, perPixel } = await spanOf(page, clip("music"));
      return (await loud()).every((x, at) => Math.abs((x - box.x) * perPixel - 2 - at) < 0.03);
    });
  }
  await assertLoud();
  await page.keyboard.press("+");
  await assertLoud();
  await page.keyboard.press("-");

  await reloaded(page, () =>
    drag(page, page.locator(".scene", { hasText: "one" }), 1, 2, async () => {
      await page.locator(".clip.following", { hasText: "words" }).waitFor();
      await until("the length to follow", async () => (await page.locator("#film-length").inputValue()) === "10");
      assertNear((await spanOf(page, clip("words"))).times, [7, 8], 0.02, "the caption");
      assert.equal(source(), html(4, 4, 5, 8));
    }),
  );
  assert.equal(source(), html(6, 4, 7, 10));
  await says(page, ".message", /not everything could follow.*index\.html:7/);
  await press(page, "Ask the agent to mend it");
  assert.match((await storedComments(page, 1))[0].text, /Retime one: 0–4 s to 0–6 s\nindex\.html:7: /);

  // 0.04 s is over a frame, and within the reach of the scene's edge.
  await reloaded(page, () => drag(page, clip("words"), 0.5, -0.96, () => page.locator("#guide").waitFor()));
  assert.equal(source(), html(6, 4, 6, 10));
  await page.keyboard.press("n");
  await reloaded(page, () => drag(page, clip("words"), 0.5, 0.04));
  assert.equal(source(), html(6, 4, 6.033, 10));

  await reloaded(page, () => drag(page, page.locator("#film-end"), 0, 0.3));
  assert.equal(source(), html(6, 4.3, 6.033, 10.3));
  await reloaded(page, async () => (await page.locator("#film-length").fill("9"), page.keyboard.press("Enter")));
  assert.equal(source(), html(6, 3, 6.033, 9));
  await reloaded(page, () => drag(page, clip("one"), 0, 1));
  assert.equal(source(), html(5, 3, 5.033, 8, ' data-trimmed="1"'));
});

wideTest(
  "a clip that is held while the agent saves is retimed in the new film, unless the agent moved it",
  async (t) => {
    const html = film('\n\n<div id="late" data-start="1" data-duration="2"></div>', { root: { duration: 10 } });
    const { page, replace, source } = await openProject(t, { "index.html": html });
    const late = clipsOf(page)("late");
    const added = ["<body>", '<body><i data-start="8" data-duration="1"></i>'];
    const withStart = (start) => html.replace(...added).replace('data-start="1"', `data-start="${start}"`);
    await drag(page, late, 0.5, 2.5, () => reloaded(page, () => replace(...added)));
    await until("the edit to be merged", () => source() === withStart(3.5));
    await until("it to show", async () => /^late\n3\.5/.test(await late.getAttribute("title")));

    await drag(page, late, 0.5, 1, () => reloaded(page, () => replace('"3.5"', '"0.5"')));
    await says(page, ".message", /“late” was not saved/);
    assert.equal(source(), withStart(0.5));
    await reloaded(page, () => press(page, "Apply again"));
    assert.equal(source(), withStart(4.5));
  },
);
