// Every built-in template is documented, holds any words in any shape, and exports with no network.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect } from "./support/client.mjs";
import { stills } from "./support/effects.mjs";
import { frames, isFlat, level, probe, samples } from "./support/media.mjs";
import { ROOT, WIDE, copyFilm, makePlace, run, slowIf, writeFiles } from "./support/place.mjs";
import { attemptRender } from "./support/render.mjs";

const TEMPLATES = join(ROOT, "shared/templates");
const OFFLINE = ["--network", "none"];
const BRAND = ["Name", "Logo", "Color", "Background", "Text", "Font"].map((part) => `brand${part}`);
/** Half the usual sizes, which lay out alike. */
const SIZES = ["960x540", "540x960", "540x540"];
const CHINESE = "让每一个想法都动起来，用画面讲好你的故事";

const read = (id, path) => readFileSync(join(TEMPLATES, id, path), "utf8");

function variablesOf(id) {
  const [, json = "[]"] = /data-composition-variables='([^']*)'/.exec(read(id, "index.html")) ?? [];
  return JSON.parse(json);
}

/** The ids of the clips that are not media. */
function scenesOf(id) {
  const clips = read(id, "index.html").match(/<(?!video|audio)\w+\s[^>]*\bdata-start=[^>]*>/g) ?? [];
  return clips.flatMap((tag) => /\sid="([^"]+)"/.exec(tag)?.[1] ?? []);
}

/** A new value for each text. An id that ends in Data, Code or Src holds a structured value or a path. */
function reworded(id, reword) {
  const texts = variablesOf(id).filter(({ id, type }) => type === "string" && !/(Data|Code|Src)$/.test(id));
  return Object.fromEntries(texts.map((text) => [text.id, reword(text.default)]));
}

const WORDINGS = {
  "its own words": (text) => text,
  "words three times as long": (text) => [text, text, text].join(" "),
  "Chinese words": (text) => "".padEnd(text.length, CHINESE),
};

/** To save time, it looks at about twelve frames of a copy that has five a second to replay. */
function check(place, id, variables, size) {
  copyFilm(join(TEMPLATES, id), place.workspace);
  writeFiles(place.workspace, { "index.html": read(id, "index.html").replace(" data-width=", ' data-fps="5"$&') });
  const flags = ["--samples", "8", "--variables", JSON.stringify(variables), ...(size ? ["--size", size] : [])];
  return run(place, ["check", "--json", ...flags, ...OFFLINE]);
}

/** A film exported at one frame a second is of the listed size and length, and has something on every frame. */
function assertExported(path, id) {
  const { width, height, duration } = JSON.parse(read(id, "template.json"));
  const [{ video }, seconds] = [probe(path), frames(path)];
  assert.deepEqual([video.width, video.height, seconds.length], [width, height, Math.ceil(duration)]);
  assert.deepEqual(
    seconds.flatMap((frame, second) => (isFlat(frame) ? second : [])),
    [],
    "the seconds with a flat frame",
  );
  assert.ok(id === "blank" || level(samples(path), 1, duration - 1) > -40, "the film is silent");
  assert.ok(!seconds[0].bytes.equals(seconds.at(-1).bytes), "the film ends as it began");
}

describe("the built-in templates", () => {
  for (const id of readdirSync(TEMPLATES)) {
    test(`${id} has variables, named scenes, instructions that name each variable, and a poster`, () => {
      const [variables, instructions] = [variablesOf(id).map(({ id }) => id), read(id, "TEMPLATE.md")];
      assert.notDeepEqual(variables, []);
      assert.notDeepEqual(scenesOf(id), []);
      assert.ok(id === "blank" || BRAND.every((name) => variables.includes(name)));
      assert.deepEqual(
        variables.filter((name) => !instructions.includes(`\`${name}\``)),
        [],
      );
      const [poster] = frames(join(ROOT, `host/studio/page/home/posters/${id}.jpg`));
      assert.deepEqual([poster.width, poster.height, isFlat(poster)], [640, 360, false]);
    });

    test(`${id} has no finding in its source`, async (t) => {
      const place = makePlace(t);
      copyFilm(join(TEMPLATES, id), place.workspace);
      const { stdout } = await run(place, ["check", place.workspace, "--source", "--json"]);
      assert.deepEqual(JSON.parse(stdout), []);
    });
  }

  for (const id of WIDE ? readdirSync(TEMPLATES) : ["blank"]) {
    for (const [wording, reword] of Object.entries(WORDINGS)) {
      for (const size of id === "blank" || wording === "its own words" ? [undefined] : SIZES) {
        test(`${id} has no finding with ${wording} at ${size ?? "its size"}${slowIf(wording !== "its own words")}`, async (t) => {
          const { status, stdout, stderr } = await check(makePlace(t), id, reworded(id, reword), size);
          assert.deepEqual([JSON.parse(stdout || "null"), stderr, status], [[], "", 0]);
        });
      }
    }

    test(`${id} exports as it is @slow`, async (t) => {
      const flags = ["--fps", "1", "--quality", "draft", ...OFFLINE];
      const place = makePlace(t);
      copyFilm(join(TEMPLATES, id), place.workspace);
      const { out, status, stderr } = await attemptRender(place, place.workspace, ...flags);
      assert.deepEqual([stderr.replace(/^loudness .*\n/, ""), status], ["", 0]);
      assertExported(out, id);
    });
  }

  for (const id of WIDE ? readdirSync(TEMPLATES).filter((id) => id !== "blank") : ["kinetic-type"]) {
    test(`${id} is longer by what its first scene is, and ends as before`, async (t) => {
      const [place, { duration }] = [makePlace(t), JSON.parse(read(id, "template.json"))];
      copyFilm(join(TEMPLATES, id), place.workspace);
      const page = read(id, "index.html").replace(" data-width=", ' data-fps="5"$&');
      async function last(more) {
        const longer = (_, before, seconds) => `${before}${Number(seconds) + more}`;
        writeFiles(place.workspace, { "index.html": page.replace(/(<section [^>]*data-duration=")([\d.]+)/, longer) });
        return (await stills(place, place.workspace, [duration + more - 0.4], "--size", "480x270", ...OFFLINE))[0]
          .bytes;
      }
      const [before, after] = [await last(0), await last(2)];
      // Footage and slow drifts go on meanwhile.
      const difference = before.reduce((sum, own, at) => sum + Math.abs(own - after[at]), 0) / before.length;
      assert.ok(difference < 12, String(difference));
    });
  }

  test("a new project exports as the blank template does", async (t) => {
    const client = await connect(makePlace(t));
    const job = await client.export(await client.create(), { fps: "1", quality: "draft" });
    assert.deepEqual([job.state, job.notices], ["completed", undefined]);
    assertExported(job.path, "blank");
  });
});
