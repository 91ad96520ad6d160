// Random films of nested, trimmed and sped-up clips, against a model of their timing.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { film, frames, numberOf, numbered, samples, toneLevel, wav } from "./support/media.mjs";
import { WIDE, makePlace, seeded } from "./support/place.mjs";
import { makeFilm, render } from "./support/render.mjs";

// Times are counted in frames, of a tenth of a second.
const [FRAMES, SOURCE, TILES] = [30, 24, 8];
const hertz = (index) => 600 + 500 * index;

/** A clip with an in point and a rate, inside up to two hosts, outermost first. */
const randomClip = (random) => ({
  hosts: Array.from({ length: random(3) }, () => ({ start: random(6), length: 12 + random(16), trim: random(3) * 3 })),
  start: random(10),
  length: random(3) ? 6 + random(20) : null,
  trim: random(3) * 4,
  rate: [1, 2, 0.5][random(3)],
});

/** Which source frame shows, or null; whether it is heard; and whether a plain clip of the same times shows. */
function model({ hosts, start, length, trim, rate }, frame) {
  let time = frame;
  for (const host of hosts) {
    if (time < host.start || time >= host.start + host.length) return [null, false, false];
    time += host.trim - host.start;
  }
  if (time < start || time >= start + (length ?? Infinity)) return [null, false, false];
  const source = trim + (time - start) * rate;
  return [Math.min(SOURCE - 1, Math.floor(source)), source < SOURCE, true];
}

function filesOf(clips, random) {
  const ways = [(n) => n / 10, (n) => `${n / 10}s`, (n) => `${n * 100}ms`, (n) => `0:0${n / 10}`];
  const timed = ({ start, length, trim }) =>
    Object.entries({ start, duration: length, "media-start": trim })
      .flatMap(([name, n]) => (n === null ? [] : `data-${name}="${ways[random(4)](n)}"`))
      .join(" ");
  const files = {};
  const body = clips.map((clip, index) => {
    files[`${index}.wav`] = wav(SOURCE / 10, (time) => 0.05 * Math.sin(2 * Math.PI * hertz(index) * time));
    const at = (top) => `position:fixed;left:${32 * index}px;top:${top}px;width:32px;height:32px;object-fit:fill`;
    const own = `${timed(clip)} data-playback-rate="${clip.rate}"`;
    let markup = `<video src="a.mp4" muted ${own} style="${at(0)}"></video><audio src="${index}.wav" ${own}></audio>
      <i ${timed({ ...clip, trim: null })} style="${at(32)};background:#000"></i>`;
    for (const [depth, host] of [...clip.hosts.entries()].reverse()) {
      const id = `part-${index}-${depth}`;
      files[`${id}.html`] = `<template><div data-composition-id="${id}" data-no-timeline>${markup}</div></template>`;
      markup = `<div data-composition-id="${id}" data-composition-src="${id}.html" ${timed(host)}></div>`;
    }
    return markup;
  });
  const root = { width: 32 * TILES, height: 64, duration: FRAMES / 10, fps: 10 };
  return { ...files, "index.html": film(body.join("\n"), { root }) };
}

for (let round = 0; round < (WIDE ? 6 : 1); round++) {
  const seed = Number(process.env.SEED ?? 1) + round;
  test(`picture and sound follow the model, from seed ${seed}`, async (t) => {
    const [place, random] = [makePlace(t), seeded(seed)];
    const clips = Array.from({ length: TILES }, () => randomClip(random));
    const folder = makeFilm(place, filesOf(clips, random));
    numbered(join(folder, "a.mp4"), 10, SOURCE / 10);
    const video = await render(place, folder, "--workers", String(1 + random(2)));
    const [decoded, sound] = [frames(video), samples(video)];
    for (const [index, clip] of clips.entries()) {
      const found = decoded.map((frame, n) => [
        numberOf(frame.at(32 * index + 16, 16)),
        toneLevel(sound, hertz(index), n / 10 + 0.005, n / 10 + 0.025) > -36,
        frame.at(32 * index + 16, 48)[1] < 128,
      ]);
      const expected = Array.from({ length: FRAMES }, (_, n) => model(clip, n));
      assert.deepEqual(found.map(String), expected.map(String), JSON.stringify(clip));
    }
  });
}
