// In one browser, with no encoder: frames that have the same description have the same pixels.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CARRIERS, DESCRIBED, FOREIGN, IDLE, OPAQUE, filmOf } from "./support/edits.mjs";
import { ROOT, WIDE, sample, seeded } from "./support/place.mjs";
import { startStage } from "./support/stage.mjs";

/**
 * Describes a frame twice: from what is remembered of the frames before, and from nothing, by a copy of the module.
 * The boxes are left out, since the rest must be enough.
 */
const describe = (frame) => `(async () => {
  const film = await __motionbox.film;
  await film.show(${frame});
  const { fingerprint } = await import("/.motionbox/fingerprint/fingerprint.js?copy");
  const remembered = await film.fingerprint(${frame});
  __motionbox.forgetFrames?.();
  return [remembered, await fingerprint(new Map())].map((one) => one && JSON.stringify({ ...one, boxes: null }));
})()`;

/** Gives a function that plays the tiles, and holds each frame to all that it has seen. */
async function startJudge(t) {
  const load = await startStage(t);
  const seen = new Map();
  return async (tiles) => {
    const { session, frame } = await load(filmOf(tiles), 2);
    const shots = [];
    await frame.evaluate(describe(0));
    for (const index of [1, 2, 3]) {
      const what = `frame ${index} of ${JSON.stringify(tiles)}`;
      const [description, afresh] = await frame.evaluate(describe(index));
      const { data: pixels } = await session.send("Page.captureScreenshot");
      assert.ok(description === afresh, `${what} is described otherwise by a full look`);
      const known = seen.get(description) ?? { pixels, what };
      assert.ok(known.pixels === pixels, `${what} is described as ${known.what}, but looks different`);
      if (description) seen.set(description, known);
      shots.push({ description, pixels });
    }
    return shots;
  };
}

const column = (shots, name) => shots.map((shot) => shot[name]).join();
const isDescribed = (shots) => shots.every(({ description }) => description !== null);

test("an edit that changes a frame changes its description", async (t) => {
  const play = await startJudge(t);
  for (const kind of [...sample(Object.keys(DESCRIBED), 8, 3), ...sample(Object.keys(OPAQUE), 8)]) {
    await t.test(kind, async () => {
      const [before, after] = [await play([{ kind, version: 0 }]), await play([{ kind, version: 1 }])];
      assert.ok(column(before, "pixels") !== column(after, "pixels"), "the edit does not show");
      assert.equal(isDescribed([...before, ...after]), kind in DESCRIBED);
    });
  }
});

test("an edit to what is hidden leaves the descriptions alone", async (t) => {
  const play = await startJudge(t);
  for (const kind of sample(Object.keys(IDLE), 8, 2)) {
    await t.test(kind, async () => {
      const [before, after] = [await play([{ kind, version: 0 }]), await play([{ kind, version: 1 }])];
      assert.ok(isDescribed(after) && column(before, "description") === column(after, "description"));
    });
  }
});

test("in random films, frames with one description have one picture", async (t) => {
  const [play, random] = [await startJudge(t), seeded(Number(process.env.SEED ?? 1))];
  const pick = (items) => items[random(items.length)];
  const [kinds, carriers] = [Object.keys({ ...DESCRIBED, ...IDLE }), [...Object.values(CARRIERS), FOREIGN]];
  const shots = [];
  for (let count = 0; count < (WIDE ? 40 : 1); count++) {
    const tiles = [0, 1, 2].map(() => ({ kind: pick(kinds), version: random(2), carrier: pick(carriers) }));
    shots.push(...(await play(tiles)));
    for (const tile of tiles) {
      tile.version ^= 1;
      shots.push(...(await play(tiles)));
    }
  }
  const described = shots.filter(({ description }) => description !== null).length;
  t.diagnostic(`${described} of ${shots.length} frames were described`);
  assert.ok(described > 0.8 * shots.length);
});

test("frames that are replayed have the description of frames that are painted", async (t) => {
  const load = await startStage(t);
  const folder = join(ROOT, "shared/templates/product-launch");
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
  // This stage has no host to make sound, or to work out the length.
  files["index.html"] = String(files["index.html"])
    .replaceAll(/<audio .*?<\/audio>/g, "")
    .replace(/data-end=".*?"/, 'data-duration="23"');
  async function descriptionOf(play) {
    const { page, call } = await load(files, 1);
    // The film keeps its size, and only a corner of it is drawn.
    await page.setViewportSize({ width: 200, height: 200 });
    await call("beginDescription");
    await play(call, page);
    return call("endDescription");
  }
  const painted = await descriptionOf(async (call, page) => {
    for (let frame = 0; frame < 20; frame++) {
      await call("showNext", frame);
      await page.evaluate("new Promise(requestAnimationFrame)");
    }
  });
  assert.equal(typeof painted[0], "string");
  assert.deepEqual(await descriptionOf((call) => call("passTo", 20)), painted);
});
