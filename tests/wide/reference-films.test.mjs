// The three 1080p films of the benchmark, at a low frame rate, through both capture paths.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { measurePsnr } from "../../bench/compare.mjs";
import { prepareFilm } from "../../bench/films.mjs";
import { assertColour, assertNear, frames, level, samples } from "../support/media.mjs";
import { makePlace } from "../support/place.mjs";
import { GSAP_PATH, render } from "../support/render.mjs";

const FPS = 3;

test("the reference films", async (t) => {
  const place = makePlace(t);
  const names = ["launch", "particles", "footage"];
  const films = Object.fromEntries(names.map((name) => [name, prepareFilm(name, place.workspace, GSAP_PATH)]));

  /** The encoder is deterministic, so the same frames in give the same frames out. */
  async function renderBothWays(name, seconds) {
    const outs = [];
    for (const capture of ["framebuffer", "screenshot"])
      outs.push(await render(place, films[name], "--fps", `${FPS}`, "--quality", "high", "--capture", capture));
    const [fast, portable] = outs.map((out) => frames(out));
    assert.deepEqual([fast.length, portable.length], [seconds * FPS, seconds * FPS]);
    assert.deepEqual(
      fast.flatMap((frame, index) => (frame.bytes.equals(portable[index].bytes) ? [] : [index])),
      [],
    );
    return { out: outs[0], at: (time) => fast[time * FPS] };
  }

  await t.test("launch shows its four scenes", async () => {
    const { at } = await renderBothWays("launch", 20);
    const lit = (frame) => Array.from({ length: 1920 }, (_, x) => frame.at(x, 540)).filter(([red]) => red > 200).length;
    assert.deepEqual([lit(at(0)), lit(at(3)) > 100], [0, true], "the title comes in");
    assertColour(at(3).at(576, 324), [0x27, 0x40, 0x8b], "the glow");
    assertColour(at(5).at(960, 450), [0x0b, 0x10, 0x20], "no card yet");
    assert.ok(at(8).at(960, 450)[2] > 0x50, "a card");
    assertColour(at(10).at(1440, 400), [0x0b, 0x10, 0x20], "no bar yet");
    assertColour(at(14).at(1440, 400), [0x5e, 0xea, 0xd4], "the tallest bar");
    assertColour(at(19).at(4, 4), [0xf9, 0x73, 0x16], "the outro");
  });

  await t.test("below high quality, screenshots of a gradient are JPEGs that differ little", async () => {
    const outs = [];
    for (const capture of ["framebuffer", "screenshot"])
      outs.push(
        await render(place, films.launch, "--from", "0.5", "--to", "1", "--workers", "1", "--capture", capture),
      );
    const { lowest } = await measurePsnr(...outs);
    assert.ok(lowest > 46 && lowest < 100, `${lowest} dB`);
  });

  await t.test("particles are where the script puts them", async () => {
    const { at } = await renderBothWays("particles", 10);
    for (const time of [0, 4, 9]) {
      assertColour(at(time).at(10, 10), [5, 7, 15]);
      for (let index = 5; index < 600; index += 27) {
        const [angle, radius] = [index * 2.39996 + time * (0.2 + (index % 7) * 0.05), 36 * Math.sqrt(index)];
        const colour = at(time).at(
          Math.round(960 + radius * Math.cos(angle)),
          Math.round(540 + radius * Math.sin(angle) * 0.6),
        );
        assert.ok(Math.max(...colour) > 200, `particle ${index} at ${time} s is ${colour}`);
      }
    }
  });

  await t.test("footage is in step, under its captions and over its music", async () => {
    const { out, at } = await renderBothWays("footage", 10);
    const distance = (a, b) =>
      a.bytes.subarray(0, 1920 * 3 * 700).reduce((sum, value, index) => sum + Math.abs(value - b.bytes[index]), 0);
    for (const time of [0, 6]) {
      const wanted = (time + 1) * 30;
      const near = frames(join(films.footage, "assets/shot.mp4"), `select=between(n\\,${wanted - 1}\\,${wanted + 1})`);
      const [before, exact, after] = near.map((source) => distance(at(time), source));
      assert.ok(
        exact < before && exact < after && exact / (1920 * 3 * 700) < 3,
        `at ${time} s: ${[before, exact, after]}`,
      );
    }
    assert.deepEqual(
      [0, 3, 7].map((time) => at(time).at(185, 900)[0] < 100),
      [false, true, true],
      "the caption's plate",
    );
    assertNear(
      level(samples(out), 1, 9),
      level(samples(join(films.footage, "assets/music.wav")), 1, 9) - 6.02,
      0.3,
      "the music",
    );
  });
});
