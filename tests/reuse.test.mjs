// A later export reuses what an earlier one rendered, and only what still looks the same.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { CARRIERS, DESCRIBED, OPAQUE, filmOf } from "./support/edits.mjs";
import { BLUE, RED, assertColour, film, frames, samples, synthesize } from "./support/media.mjs";
import {
  WIDE,
  makePlace,
  processesOf,
  run,
  seeded,
  slowIf,
  start,
  until,
  useOwnCache,
  wideTest,
  writeFiles,
  writeScript,
} from "./support/place.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";

/** A place with a cache of its own. */
function setUp(t) {
  const place = makePlace(t);
  delete place.env.MOTIONBOX_RENDER_CACHE_MB;
  useOwnCache(place);
  return { place, cache: join(place.env.XDG_CACHE_HOME, "motionbox/renders") };
}

/** Gives how many frames were reused, and the decoded ones. */
async function exported(place, folder, ...flags) {
  const { out, status, stderr } = await attemptRender(place, folder, "--verbose", "--workers", "1", ...flags);
  assert.equal(status, 0, stderr);
  return { out, reused: Number(/^reused +(\d+)/m.exec(stderr)[1]), frames: frames(out) };
}

const differing = (first, second) =>
  first.frames.flatMap(({ bytes }, index) => (bytes.equals(second.frames[index].bytes) ? [] : index));
const fontFile = (name) => execFileSync("fc-match", ["-f", "%{file}", name], { encoding: "utf8" });
const COLOURS = ["red", "lime", "blue", "yellow", "magenta", "cyan"];

/** A segment with footage, and one with a canvas. `n` has a number for each thing that an edit can change. */
function scenes(n) {
  const colour = (name) => COLOURS[n[name] % COLOURS.length];
  const variables = JSON.stringify([
    { id: "word", type: "string", label: "Word", default: "w" },
    { id: "tint", type: "color", label: "Tint", default: "#fff" },
  ]);
  const head = `<link rel="stylesheet" href="sheet.css"><style>
    @font-face { font-family: Own; src: url(own.ttf) }
    body { background: #222; color: #fff; font: 20px Own }
    section { inset: 0 } section > * { display: inline-block; width: 30px; height: 30px; margin: 0; vertical-align: top }
    #styled { background: ${colour("css")}; animation: spin 2s linear both } @keyframes spin { to { rotate: 90deg } }
    #shorthand { --a: red; --b: blue; background: var(--${"ab"[n.shorthand % 2]}); background-size: cover }
  </style><style id="own"></style>`;
  const body = `
    <section data-start="0" data-duration="2.5"><p>T${n.text}</p><i id="styled"></i><i id="scripted"></i><i id="ruled"></i><i id="moved"></i></section>
    <section data-start="2.5" data-duration="2.5"><img src="picture.png"><b data-var-text="word"></b><i id="shorthand"></i><i id="linked"></i>
      <video src="clip.mp4" muted data-start="2.5" data-duration="2" data-media-start="${n.trim / 5}"></video>
      <i style="background: var(--tint)" data-start="${2.5 + n.timing / 5}" data-duration="1"></i>
      <svg><rect width="30" height="30" fill="url(#shade)"/></svg></section>
    <section data-start="5" data-duration="2.5"><canvas></canvas></section>
    <section data-start="7" data-duration="0.5"><svg><linearGradient id="shade"><stop stop-color="${colour("gradient")}"/></linearGradient></svg></section>`;
  const after = `<script>
    scripted.style.background = "${colour("script")}";
    own.sheet.insertRule("#ruled { background: ${colour("rule")} }");
    moved.style.background = "#fff";
    moved.animate({ translate: ["0", "0 ${20 + 9 * n.keyframes}px"] }, { duration: 1000, fill: "both" });
  </script><script src="draw.js"></script>`;
  const page = film(body, { root: { width: 192, height: 108, duration: 7.5, fonts: "local" }, head, after });
  return {
    "index.html": page.replace("<html>", `<html data-composition-variables='${variables}'>`),
    "sheet.css": `#linked { background: ${colour("sheet")} }`,
    "draw.js": `const pen = document.querySelector("canvas").getContext("2d"); pen.fillStyle = "${colour("canvas")}"; pen.fillRect(0, 0, 300, 150);`,
  };
}

const EDITS =
  "text gradient script keyframes css shorthand sheet rule font image canvas footage trim timing word tint".split(" ");

test("after any edit, a re-export has the frames of an export with no cache @slow", async (t) => {
  const { place } = setUp(t);
  const n = Object.fromEntries(EDITS.map((name) => [name, 0]));
  const folder = makeFilm(place, {});
  const write = () => {
    writeFiles(folder, scenes(n));
    cpSync(fontFile(["DejaVu Sans", "DejaVu Serif"][n.font % 2]), join(folder, "own.ttf"));
    synthesize(join(folder, "picture.png"), `color=${COLOURS[n.image]}:s=8x8`, "-frames:v", "1");
    synthesize(join(folder, "clip.mp4"), `testsrc2=s=64x64:d=4,hue=h=${60 * n.footage}`);
    return ["--variables", JSON.stringify({ word: `w${n.word}`, tint: ["#fff", "#f80"][n.tint % 2] })];
  };
  let before = await exported(place, folder, ...write());
  assert.equal(before.reused, 0);
  const [random, names] = [seeded(Number(process.env.SEED ?? 1)), WIDE ? [...EDITS] : ["canvas"]];
  while (names.length > 0) {
    const [name] = names.splice(random(names.length), 1);
    n[name] = 1 + 2 * random(3);
    const flags = write();
    const [again, fresh] = await Promise.all([
      exported(place, folder, ...flags),
      exported(place, folder, ...flags, "--no-cache"),
    ]);
    assert.deepEqual([differing(again, fresh), fresh.reused], [[], 0], name);
    assert.notDeepEqual(differing(again, before), [], `${name} changed nothing`);
    assert.equal(
      again.reused,
      name === "canvas" ? 150 : ["font", "image", "footage", "gradient"].includes(name) ? 0 : 75,
      name,
    );
    before = again;
  }
});

for (const kind of ["variable of a sprite", "variable of an imported shorthand", "hidden clip with no box"]) {
  test(`a re-export shows an edit that only the middle of a segment has: ${kind}${slowIf(kind.startsWith("variable"))}`, async (t) => {
    const { place } = setUp(t);
    // It shows between the stills that verification compares.
    const files = (version) => filmOf([{ kind, version }], { start: 0.75, duration: 0.4 });
    const folder = makeFilm(place, files(0));
    const before = await exported(place, folder);
    const after = await exported(place, writeFiles(folder, files(1)));
    assert.equal(after.reused, 0);
    assert.notDeepEqual(after.frames[30].bytes, before.frames[30].bytes);
  });
}

wideTest(
  "an edit to a linked sheet renders the scenes that it styles, and one to a sprite those that use it",
  async (t) => {
    const { place } = setUp(t);
    const files = (version) =>
      filmOf([
        { kind: "nested rule", version, carrier: CARRIERS["<link>"] },
        { kind: "animate()", version: 0, scene: 1 },
        { kind: "variable of a sprite", version: 0, scene: 2 },
      ]);
    const folder = makeFilm(place, files(0));
    await exported(place, folder);
    const before = await exported(place, writeFiles(folder, files(1)));
    // A sprite's clones could be styled by any rule.
    assert.equal(before.reused, 75);
    const after = await exported(place, writeFiles(folder, { "k2.svg": files(1)["k2.svg"].replace("40", "20") }));
    assert.notDeepEqual(after.frames[180].bytes, before.frames[180].bytes);
  },
);

test("after random edits to random films, a re-export has the frames of an export with no cache", async (t) => {
  const { place } = setUp(t);
  const random = seeded(Number(process.env.SEED ?? 1));
  const pick = (items) => items[random(items.length)];
  const [kinds, carriers] = [Object.keys({ ...DESCRIBED, ...OPAQUE }), Object.values(CARRIERS)];
  let [reused, untouched] = [0, 0];
  for (let count = 0; count < (WIDE ? 4 : 1); count++) {
    const tiles = [0, 1, 2, 3].map((scene) => ({ scene, kind: pick(kinds), version: 0, carrier: pick(carriers) }));
    const folder = makeFilm(place, filmOf(tiles));
    await exported(place, folder);
    const order = [...tiles];
    for (let edits = 0; edits < (WIDE ? 3 : 1); edits++) {
      order.splice(random(order.length), 1)[0].version = 1;
      const again = await exported(place, writeFiles(folder, filmOf(tiles)));
      assert.deepEqual(differing(again, await exported(place, folder, "--no-cache")), [], JSON.stringify(tiles));
      reused += again.reused;
      untouched += 225;
    }
  }
  t.diagnostic(`${reused} of ${untouched} frames outside the edited scenes were reused`);
  // A single edit may be one that reaches every scene.
  if (WIDE) assert.ok(reused >= untouched / 2, `only ${reused} of ${untouched} frames were reused`);
});

const words = (second, head = "") =>
  film(
    ["one", second, "three"]
      .map((word, index) => `<h1 data-start="${2.5 * index}" data-duration="2.5">${word}</h1>`)
      .join(""),
    {
      root: { duration: 7.5, fonts: "local" },
      head,
    },
  );

wideTest("one word renders one scene, unless a hidden scene can show in another", async (t) => {
  const { place } = setUp(t);
  const folder = makeFilm(place, words("two"));
  const first = await exported(place, folder);
  const unchanged = await attemptRender(place, folder, "--verbose", "--workers", "1");
  assert.deepEqual(
    [/reused +225/.test(unchanged.stderr), readFileSync(unchanged.out)],
    [true, readFileSync(first.out)],
  );
  writeFiles(folder, { "index.html": words("deux") });
  const second = await exported(place, folder);
  assert.deepEqual(
    [second.reused, differing(first, second)],
    [150, Array.from({ length: 75 }, (_, index) => 75 + index)],
  );
  assert.equal((await exported(place, folder, "--quality", "draft")).reused, 0);
  writeFiles(place.home, { ".fonts/new.ttf": readFileSync(fontFile("DejaVu Sans")) });
  assert.equal((await exported(place, folder)).reused, 0);

  const declared = JSON.stringify([{ id: "word", type: "string", label: "Word", default: "two" }]);
  writeFiles(folder, {
    "index.html": words('<i data-var-text="word"></i>').replace(
      "<html>",
      `<html data-composition-variables='${declared}'>`,
    ),
  });
  await exported(place, folder);
  assert.equal((await exported(place, folder, "--variables", '{"word": "zwei"}')).reused, 150);

  const reaching = "<style>body { background: red } body:has(b) { background: blue }</style>";
  writeFiles(folder, { "index.html": words("two", reaching) });
  await exported(place, folder);
  writeFiles(folder, { "index.html": words("<b>two</b>", reaching) });
  const { reused, frames } = await exported(place, folder);
  assert.equal(reused, 0);
  assertColour(frames[0].at(300, 170), BLUE);
});

test("a project's next version reuses the scenes that it left alone", async (t) => {
  const { place, cache } = setUp(t);
  const client = await connect(place);
  const first = await client.write(await client.create(), { "index.html": words("two") });
  const before = await client.export(first);
  const kept = () => readdirSync(cache).filter((name) => name.endsWith(".0")).length;
  const count = kept();
  const after = await client.export(await client.write(first, { "index.html": words("deux") }));
  assert.deepEqual([count, kept(), after.verification.every(({ passed }) => passed)], [7, 9, true]);
  assert.equal(differing({ frames: frames(before.path) }, { frames: frames(after.path) }).length, 75);
});

test("a re-export decodes only what is new, and still finds a join that is wrong @slow", async (t) => {
  const { place } = setUp(t);
  const swap = join(place.root, "swap");
  const script = `case "$*" in *concat*) [ -e ${swap} ] && sed -i 's/-0[.]/-x./; s/-2[.]/-0./; s/-x[.]/-2./' segments.txt;; esac`;
  const flags = ["--unconfined-ffmpeg", "--ffmpeg", writeScript(place, "joiner", `${script}\nexec ffmpeg "$@"`)];
  const folder = makeFilm(place, words("two"));
  await exported(place, folder, ...flags);
  const again = (word) => {
    const args = ["render", writeFiles(folder, { "index.html": words(word) }), "--out", "again.mp4", ...flags];
    return run(place, [...args, "--workers", "1"], { env: { MOTIONBOX_LOG: "info" } });
  };
  const { status, stderr } = await again("deux");
  assert.deepEqual([status, stderr.match(/(?<= grey-)\d+/g)], [0, ["75"]], stderr);
  writeFileSync(swap, "");
  assert.match((await again("zwei")).stderr, /VERIFICATION_FAILED.*every_frame: frame 0 /);
});

test("an edit to the sound alone draws no frame of a canvas again @slow", async (t) => {
  const { place } = setUp(t);
  const after = `<script>const pen = c.getContext("2d");
    addEventListener("hf-seek", ({ detail }) => (pen.reset(), pen.fillRect(100 * detail.time, 0, 9, 99)))</script>`;
  const page = (name) => film(`<canvas id="c"></canvas><audio data-sfx="${name}" data-start="0"></audio>`, { after });
  const folder = makeFilm(place, page("ding"));
  const first = await exported(place, folder);
  const before = samples(first.out);
  const second = await exported(place, writeFiles(folder, { "index.html": page("boom") }));
  assert.deepEqual([second.reused, differing(first, second)], [30, []]);
  assert.notDeepEqual(samples(second.out), before);
});

test("a damaged entry is rendered again, and the cache keeps to its size @slow", async (t) => {
  const { place, cache } = setUp(t);
  const folder = makeFilm(place, words("two"));
  const first = await exported(place, folder);
  const files = () => readdirSync(cache).map((name) => join(cache, name));
  for (const path of files().filter((path) => path.endsWith(".0"))) {
    const bytes = readFileSync(path);
    bytes[bytes.length >> 1] ^= 1;
    writeFileSync(path, bytes);
  }
  const second = await exported(place, folder);
  assert.deepEqual([second.reused, differing(first, second)], [0, []]);
  writeFiles(cache, { old: Buffer.alloc(1_500_000) });
  assert.equal((await exported(place, folder, "--render-cache-mb", "1")).reused, 225);
  assert.ok(files().reduce((sum, path) => sum + statSync(path).size, 0) <= 1_000_000);
  assert.equal((await exported(place, folder, "--render-cache-mb", "1")).reused, 225);
  // Other tests use those.
  rmSync(join(cache, "../components"));
  await run(place, ["gc"]);
  assert.deepEqual(files(), []);
});

test("an export that was killed goes on from the segments that it had @slow", async (t) => {
  const { place, cache } = setUp(t);
  const [hold, reached] = ["hold", "reached"].map((name) => join(place.root, name));
  const wait = `case "$*" in *segment-2.mp4) touch ${reached}; while [ -e ${hold} ]; do sleep 0.1; done;; esac`;
  const flags = ["--unconfined-ffmpeg", "--ffmpeg", writeScript(place, "held", `${wait}\nexec ffmpeg "$@"`)];
  const folder = makeFilm(place, words("two"));
  writeFileSync(hold, "");
  const { child, ended } = start(place, ["render", folder, "--out", "never.mp4", "--workers", "1", ...flags]);
  await until("two segments are drawn", () => existsSync(reached));
  // A segment is kept once the reference browser has seen it too. Its record is written after its files.
  const isRecord = (name) => existsSync(join(cache, `${name}.0`));
  await until("both are kept", () => readdirSync(cache).filter(isRecord).length === 2);
  child.kill("SIGKILL");
  await ended;
  rmSync(hold);
  assert.equal((await exported(place, folder, ...flags)).reused, 150);
});

test("a server's stills share a browser, and nothing of one film reaches the next", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const script =
    '<script>document.body.style.opacity = localStorage.seen || document.cookie || window.top.name ? 0 : 1; localStorage.seen = window.top.name = document.cookie = "a=1"</script>';
  const page = film('<div style="position: absolute; inset: 0; background: var(--own)"></div>', {
    head: '<link rel="stylesheet" href="own.css">',
    after: script,
  });
  const browsers = () =>
    processesOf(place)
      .filter(({ command }) => /--remote-debugging-pipe/.test(command) && !/--type=|^\S*sh /.test(command))
      .map(({ pid }) => pid);
  let project = await client.create();
  const still = async (name, colour) => {
    project = await client.write(project, { "index.html": page, "own.css": `:root { --own: ${name} }` });
    const { stills } = await client.call("motion_open_preview", { projectId: project.projectId, stills: [0] });
    assertColour(frames(stills[0].path)[0].at(9, 9), colour);
    return browsers();
  };
  const first = await still("red", RED);
  assert.deepEqual([first.length, await still("blue", BLUE)], [1, first]);
  process.kill(first[0], "SIGKILL");
  await until("it has gone", () => browsers().length === 0);
  assert.equal((await still("red", RED)).length, 1);
  await client.close();
  await until("nothing is left", () => processesOf(place).length + readdirSync(place.tmp).length === 0);
});
