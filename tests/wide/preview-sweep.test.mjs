// Every parity film and every template shows in the Studio as `look` gives it, however a frame is reached.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addMedia } from "../../bench/parity/media.mjs";
import { assertAlike, openAtFullSize } from "../support/likeness.mjs";
import { ROOT, copyFilm, makePlace, seeded } from "../support/place.mjs";

for (const top of ["bench/parity/films", "shared/templates"]) {
  const folders = readdirSync(join(ROOT, top), { withFileTypes: true }).filter((one) => one.isDirectory());
  for (const [seed, { name }] of folders.entries()) {
    test(`${name} shows as it exports`, async (t) => {
      const place = makePlace(t);
      copyFilm(join(ROOT, top, name), place.workspace);
      if (top.startsWith("bench")) await addMedia(place.workspace);
      const studio = await openAtFullSize(place, place.workspace);
      // A jump draws each frame on the way, and the tests' browser draws WebGL in software.
      studio.page.setDefaultTimeout(600_000);
      const last = Number(await studio.page.locator("#scrub").getAttribute("max"));
      const [, shownRate] = /([\d.]+) fps/.exec(await studio.page.locator("#format").textContent());
      const fps = Number.isInteger(Number(shownRate)) ? Number(shownRate) : (Math.round(shownRate) * 1000) / 1001;
      const random = seeded(seed + 1);
      const [a, b, c] = [0, 1, 2].map(() => 1 + random(last - 1));
      // The edge of a layer that has turned or grown may come out otherwise, by under a pixel.
      const edges = top.startsWith("bench") ? 0 : (studio.clip.width * studio.clip.height) / 500;
      await assertAlike(place, place.workspace, studio, [0, a, a + 1, a, last, b, c], fps, { edges });
    });
  }
}
