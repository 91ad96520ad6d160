// The shell scripts that the skills ship, on videos and folders whose facts are known.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLACK, assertColour, assertNear, fill, film, frames, synthesize } from "./support/media.mjs";
import { makePlace, writeFiles } from "./support/place.mjs";
import { SKILLS, shell } from "./support/skills.mjs";
import { serveFolder, sha256 } from "./support/web.mjs";

const MEASURE = join(SKILLS, "motion-recreate/scripts/measure.sh");
const CATALOG = join(SKILLS, "motion-video-to-template/scripts/catalog.sh");
const AWKWARD = `-a: "it's" 好 م %d \\n $(touch x) [1];,*`;
// The first two are equally bright, so only their colour tells them apart.
const [RUST, TEAL, GREY, AMBER] = ["c83c3c", "148c82", "e5e5e5", "fca311"];
const H264 = ["-pix_fmt", "yuv420p", "-preset", "ultrafast", "-crf", "12"];

const rgb = (hex) => [...Buffer.from(hex.replace("#", ""), "hex")];
const card = (colour, seconds, size = "160x90", rate = 20) => `color=0x${colour}:${size}:r=${rate}:d=${seconds}`;
const joined = (...shots) =>
  `${shots.map((shot, at) => `${shot}[s${at}];`).join("")}${shots.map((_, at) => `[s${at}]`).join("")}concat=${shots.length}`;
const THREE_SHOTS = joined(card(RUST, 1), card(TEAL, 0.5), card(GREY, 1));

function setUp(t) {
  const place = makePlace(t);
  return {
    place,
    /** Makes a video in the workspace, and gives its relative path. */
    video: (name, source, ...options) => (synthesize(join(place.workspace, name), source, ...H264, ...options), name),
    /** The lines that measure.sh prints. */
    async measure(...args) {
      const { status, stdout, stderr } = await shell(place, [MEASURE, ...args]);
      assert.deepEqual([status, stderr, readdirSync(place.tmp)], [0, "", []]);
      return stdout.trimEnd().split("\n");
    },
  };
}

function assertPalette(lines, expected) {
  assert.equal(lines.length, expected.length, lines.join("\n"));
  expected.forEach(([colour, share], at) => {
    assertColour(rgb(lines[at].split(" ")[0]), rgb(colour));
    assertNear(parseFloat(lines[at].split(" ")[1]), share, 1.5, "the share");
  });
}

test("cuts finds each shot whatever the file's name, rate, start or rotation @slow", async (t) => {
  const { place, video, measure } = setUp(t);
  const shots = ["shot 1 0.000 1.000 lasts 1.000", "shot 2 1.000 1.500 lasts 0.500", "shot 3 1.500 2.500 lasts 1.000"];
  assert.deepEqual(await measure("cuts", video(`${AWKWARD}.mp4`, THREE_SHOTS)), [
    "video 160x90 2.500 s 20 fps",
    ...shots,
  ]);
  assert.deepEqual(await measure("cuts", video("late.ts", `${THREE_SHOTS},setsar=2`, "-c:v", "libx264")), [
    "video 320x90 2.500 s 20 fps",
    ...shots,
  ]);
  // As a screen recording has it: no frames while nothing changes.
  const uneven = video("uneven.mp4", `${THREE_SHOTS},select='not(between(n,3,17))'`, "-fps_mode", "vfr");
  assert.deepEqual((await measure("cuts", uneven)).slice(1), shots);

  // The track's matrix, turned by a quarter.
  const turned = readFileSync(join(place.workspace, `${AWKWARD}.mp4`));
  [0, 0x10000, 0, -0x10000, 0].forEach((value, at) => turned.writeInt32BE(value, turned.indexOf("tkhd") + 44 + at * 4));
  writeFiles(place.workspace, { "phone.mp4": turned });
  assert.match((await measure("cuts", "phone.mp4"))[0], /^video 90x160 /);

  const subtle = video("subtle.mp4", joined(card("808080", 0.5), card("858585", 0.5)));
  assert.deepEqual([(await measure("cuts", subtle)).length, (await measure("cuts", subtle, "2")).length], [2, 3]);
});

test("timing tells easings, holds, a flash, a dissolve and sound apart, and takes no fast move for a cut", async (t) => {
  const { video, measure } = setUp(t);
  const part = (from) => `clip((t-${from})/0.5,0,1)`;
  const x = [`1-pow(1-${part(0.5)},2)`, `pow(${part(1.5)},2)`, `(1-cos(PI*${part(2.5)}))/2`, part(3.5)];
  const slides = `${card("000000", 4.5, "640x90")}[a];${card("ffffff", 4.5, "80x90")}[b];
    [a][b]overlay='140*(${x.join("+")})':format=yuv444[out0];sine=d=1,adelay=500,apad=whole_dur=4.5[out1]`;
  const lines = await measure("timing", video("slides.mov", slides, "-c:a", "pcm_s16le"));
  const moves = ["out", "in", "in-out", "steady"].flatMap((easing, at) => [
    `hold ${at}.000 ${at}.500`,
    `move ${at}.500 ${at + 1}.000 ${easing}`,
  ]);
  assert.deepEqual(
    lines.map((line) => line.replace(/ \d+$/, "")),
    [...moves, "hold 4.000 4.500", "sound 0.500 1.500"],
  );

  const effects = joined(card("000000", 0.5), card("ffffff", 0.05), card("000000", 1.45)) + ",fade=out:20:10:c=white";
  assert.deepEqual(
    (await measure("timing", video("effects.mp4", effects))).map((line) => line.replace(/ \d+$/, "")),
    ["hold 0.000 0.500", "flash 0.500", "hold 0.550 1.000", "move 1.000 1.500 steady", "hold 1.500 2.000"],
  );
  const doubled = `${card("000000", 1, "160x90", 10)},fade=out:0:10:c=white,fps=30`;
  assert.equal((await measure("cuts", video("doubled.mp4", doubled))).length, 2);
});

test("palette gives the colours and their shares, of a video, a part of it, untagged HD and a logo @slow", async (t) => {
  const { place, video, measure } = setUp(t);
  const marked = `${card(GREY, 0.5)},drawbox=0:0:40:90:0x${AMBER}:fill`;
  const name = video(`${AWKWARD}.mp4`, joined(card(RUST, 1.5), marked));
  assertPalette(await measure("palette", name), [
    [RUST, 75],
    [GREY, 18.75],
    [AMBER, 6.25],
  ]);
  assertPalette(await measure("palette", name, "1.5", "9"), [
    [GREY, 75],
    [AMBER, 25],
  ]);
  const hd = `${card(TEAL, 0.1, "1280x720")},format=rgb24,scale=out_color_matrix=bt709,format=yuv420p`;
  const untagged = video("hd.mp4", hd, "-bsf:v", "h264_metadata=matrix_coefficients=2", "-colorspace", "unknown");
  assertPalette(await measure("palette", untagged), [[TEAL, 100]]);
  synthesize(join(place.workspace, "logo.png"), `${card(AMBER, 0.05)},format=rgba,pad=400:200:color=black@0`);
  assertPalette(await measure("palette", "logo.png"), [[AMBER, 100]]);
});

test("frames writes the key frames, or those that show at given times, and a sheet of them @slow", async (t) => {
  const { place, video, measure } = setUp(t);
  const name = video(`${AWKWARD}.mp4`, THREE_SHOTS);
  async function assertFrames(folder, times, expected) {
    const lines = await measure("frames", name, folder, ...times);
    const top = join(place.workspace, folder);
    const paths = Object.keys(expected).map((time, at) => `frame ${time} ${top}/0${at + 1}-${time}.png`);
    assert.deepEqual(lines, [...paths, `sheet ${top}/sheet.png`]);
    const decoded = readdirSync(top)
      .sort()
      .map((file) => frames(join(writeFiles(place.root, { "a.png": readFileSync(join(top, file)) }), "a.png"))[0]);
    Object.values(expected).forEach((colour, at) => {
      assertColour(decoded[at].at(159, 89), rgb(colour));
      assertColour(decoded.at(-1).at((at % 4) * 484 + 9, Math.floor(at / 4) * 274 + 9), rgb(colour), "its tile");
    });
  }
  await assertFrames(`${AWKWARD}/keys`, [], {
    "0.000": RUST,
    "0.500": RUST,
    "1.250": TEAL,
    "2.000": GREY,
    "2.450": GREY,
  });
  await assertFrames("chosen", ["1", "0.99", "1.01"], { "0.950": RUST, "1.000": TEAL });
});

test("compare passes a remake of another size and rate, and says where a wrong one differs @slow", async (t) => {
  const { place, video, measure } = setUp(t);
  const reference = video(`${AWKWARD}.mp4`, THREE_SHOTS);
  const large = (colour, seconds) => card(colour, seconds, "320x180", 30);
  const good = await measure(
    "compare",
    reference,
    video("good.mp4", joined(large(RUST, 1.03), large(TEAL, 0.46), large(GREY, 1))),
  );
  assert.deepEqual(
    good.map((line) => line.split(" ", 2).join(" ")),
    ["ok shape", "ok length", "ok cut", "ok cut", "ok picture", "ok picture", "ok picture"],
  );

  const blot = `${card(GREY, 1)},drawbox=120:0:10:12:black:fill`;
  const wrong = video("wrong.mp4", joined(card(RUST, 1.2), card(TEAL, 0.3), blot, card(AMBER, 0.5)));
  const lines = await measure("compare", reference, wrong, `${AWKWARD}.png`);
  assert.deepEqual(lines.slice(0, 5), [
    "ok shape 160x90 remake 160x90",
    "DIFFERS length 2.500 remake 3.000",
    "DIFFERS cut 1.000 remake 1.200",
    "ok cut 1.500 remake 1.500",
    "DIFFERS cut none remake 2.500",
  ]);
  assert.match(lines[5], /^ok picture 0\.000 1\.000 mean 0\.\d /);
  assert.match(lines[6], /^DIFFERS picture 1\.000 1\.500 .* at 1\.100$/);
  assert.match(lines[7], /^DIFFERS picture 1\.500 2\.500 mean [12]\.\d worst 2\d\d near 125,[28] /);
  writeFiles(place.root, { "sheet.png": readFileSync(join(place.workspace, `${AWKWARD}.png`)) });
  const [sheet] = frames(join(place.root, "sheet.png"));
  const row = (index) => [0, 1, 2].flatMap((column) => sheet.at(column * 640 + 99, index * 364 + 99));
  assertColour(row(0), [...rgb(RUST), ...rgb(RUST), ...BLACK]);
  assertColour(row(1), [...rgb(TEAL), ...rgb(RUST), 180, 80, 70]);

  const [long, marred] = ["", ",drawbox=0:0:10:10:black:fill:enable='gt(t,6)'"].map((filter, at) =>
    video(`long-${at}.mp4`, card(GREY, 7.5, "160x90", 4) + filter),
  );
  assert.deepEqual(
    (await measure("compare", long, marred)).slice(2).map((line) => line.split(" mean")[0]),
    ["ok picture 0.000 2.500", "ok picture 2.500 5.000", "DIFFERS picture 5.000 7.500"],
  );

  const square = await measure("compare", reference, video("square.mp4", card(RUST, 1, "90x90")));
  assert.deepEqual(
    [square[0], square[2], square.at(-1)],
    ["DIFFERS shape 160x90 remake 90x90", "DIFFERS cut 1.000 remake none", "unmeasured picture 1.500 2.500"],
  );
});

test("measure.sh names what is wrong with its input, and leaves nothing behind", async (t) => {
  const { place, video } = setUp(t);
  const whole = readFileSync(join(place.workspace, video("a.mp4", THREE_SHOTS, "-movflags", "faststart")));
  synthesize(join(place.workspace, "sound.wav"), "sine=d=0.1");
  synthesize(join(place.workspace, "still.png"), card(RUST, 0.05));
  const [hollow, torn] = [whole.subarray(0, whole.indexOf("mdat") + 4), Buffer.from(whole).fill(1, whole.length - 30)];
  writeFiles(place.workspace, { "notes.txt": "words ".repeat(999), empty: "", hollow, torn, "full/mine": "" });
  const before = readdirSync(place.workspace, { recursive: true });
  for (const [args, code, message, env] of [
    [[], 2, /^Usage/],
    [["slice", "a.mp4"], 2, /no command 'slice'/],
    [["cuts"], 2, /cuts takes a video/],
    [["cuts", ""], 2, /a path is empty/],
    [["cuts", "a.mp4", "1;2"], 2, /THRESHOLD must be a number/],
    [["palette", "a.mp4", "2", "1"], 2, /FROM must be less than TO/],
    [["frames", "a.mp4", "new", "-1"], 2, /TIME must be a number/],
    [["frames", "a.mp4", "new", ...Array(49).fill("1")], 2, /at most 48/],
    [["cuts", "absent.mp4"], 1, /'absent.mp4' is not a file/],
    [["cuts", "full"], 1, /'full' is not a file/],
    [["timing", "notes.txt"], 1, /'notes.txt' is not a video/],
    [["palette", "empty"], 1, /'empty' is not a video/],
    [["compare", "a.mp4", "sound.wav"], 1, /'sound.wav' is not a video/],
    [["cuts", "hollow"], 1, /no frame of 'hollow' can be decoded/],
    [["cuts", "torn"], 0, /'torn' is damaged/],
    [["cuts", "still.png"], 1, /only one frame/],
    [["palette", "a.mp4", "3", "4"], 1, /ends at 2.500 s/],
    [["frames", "a.mp4", "new", "2.5"], 1, /no frame at 2.5/],
    [["frames", "a.mp4", "full"], 1, /'full' must be a new or empty folder/],
    [["compare", "a.mp4", "a.mp4", "still.png"], 1, /'still.png' exists/],
    [["compare", "a.mp4", "a.mp4", "new/a.png"], 1, /folder of 'new\/a.png' does not exist/],
    [["cuts", "a.mp4"], 1, /FFmpeg was not found/, { MOTIONBOX_FFMPEG: join(place.root, "absent") }],
  ]) {
    const { status, stdout, stderr } = await shell(place, [MEASURE, ...args], env);
    assert.deepEqual([status, stdout === ""], [code, code !== 0], `${args}: ${stderr}`);
    assert.match(stderr, message);
  }
  assert.deepEqual([readdirSync(place.workspace, { recursive: true }), readdirSync(place.tmp)], [before, []]);
});

const CARD = { "index.html": film(fill("red")), "template.json": '{"title": "Card"}' };

test("catalog.sh writes a catalogue whose every file the server verifies, with either hashing program", async (t) => {
  const place = makePlace(t);
  const site = join(place.workspace, AWKWARD);
  const listed = { "index.html": CARD["index.html"], [`a b/-"it's": 好 %s$(x)#?.bin`]: Buffer.from([0, 255, 10]) };
  const description = {
    title: 'A "card" {SV} \\ 好',
    tags: ["a", "[b]"],
    width: 320,
    duration: 1.5,
    more: { a: null },
  };
  const left = { ".om/log": "", ".DS_Store": "", "out/a.mp4": "", "renders/a": "", "a b/node_modules/a.js": "" };
  Object.assign(listed, { "a b/out/empty.txt": "" });
  writeFiles(join(site, "-card"), { ...listed, ...left, "template.json": JSON.stringify(description, null, "\t") });
  writeFiles(site, { "clip/a.mp4": "video", "clip/template.json": '{"title":"Clip","kind":"reference_video"}\r\n' });
  mkdirSync(join(site, "not a template"));
  const path = join(site, "catalog.json");
  assert.deepEqual(await shell(place, [CATALOG, AWKWARD]), { status: 0, stdout: `${path}\n`, stderr: "" });

  const written = readFileSync(path, "utf8");
  const files = Object.keys(listed)
    .sort()
    .map((name) => ({ path: name, size: Buffer.byteLength(listed[name]), sha256: sha256(listed[name]) }));
  assert.deepEqual(JSON.parse(written).entries[0], { templateId: "-card", files, ...description });
  const client = await connect(place, { args: ["--catalog", (await serveFolder(place, site)).url] });
  assert.equal((await client.call("motion_list_templates")).warning, undefined);
  const { project } = await client.create({ projectType: "template", templateId: "-card" });
  assert.deepEqual(project.files, Object.keys(listed).sort());
  const [clip] = (await client.call("motion_get_template", { templateId: "clip" })).files;
  assert.equal(readFileSync(clip.localPath, "utf8"), "video");

  // As on macOS, which has shasum only.
  const found = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
  const shasum = `#!/bin/sh\n[ "$*" = "-a 256" ] && exec ${found("sha256sum")}\n`;
  const PATH = writeFiles(join(place.root, "bin"), { shasum }, { mode: 0o755 });
  for (const name of ["awk", "find", "grep", "mv", "rm", "sed", "sort", "wc"])
    symlinkSync(found(name), join(PATH, name));
  assert.equal((await shell(place, [CATALOG, site], { PATH })).stderr, "");
  assert.equal(readFileSync(path, "utf8"), written);
});

test("catalog.sh names what is wrong with a template, and keeps the catalogue that was there", async (t) => {
  const place = makePlace(t);
  let count = 0;
  async function assertRefused(message, files, id = "card", prepare = () => {}) {
    const site = writeFiles(join(place.workspace, `site-${++count}`), { "catalog.json": "old" });
    prepare(writeFiles(join(site, id), files));
    const { status, stdout, stderr } = await shell(place, [CATALOG, site]);
    assert.deepEqual([status, stdout, readFileSync(join(site, "catalog.json"), "utf8")], [1, "", "old"], stderr);
    assert.deepEqual(readdirSync(site).sort(), [id, "catalog.json"].sort());
    assert.match(stderr, message);
  }
  const described = (json) => ({ ...CARD, "template.json": json });
  const broken = [
    '{"title": "A",}',
    '{"title": "A"',
    '{"title": "A" "b": 1}',
    '{"title": "\\x"}',
    '{"title": V}',
    "[]",
    "",
  ];
  for (const json of [...broken, '{"title": "A\nB"}']) await assertRefused(/is not a JSON object/, described(json));
  await assertRefused(/has no title/, described("{}"));
  await assertRefused(/leave templateId and files/, described('{"title": "A", "files": []}'));
  await assertRefused(/has no index.html/, { "template.json": CARD["template.json"] });
  await assertRefused(/has a template.json/, { "index.html": "" });
  await assertRefused(/'my card' must be named/, CARD, "my card");
  for (const name of ["a\\b", "a\nb"]) await assertRefused(/backslash or a control/, { ...CARD, [name]: "" });
  await assertRefused(/has a link/, CARD, "card", (folder) => symlinkSync("index.html", join(folder, "link")));
  const many = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`${at}.bin`, ""]));
  await assertRefused(/over 500 files/, { ...CARD, ...many });
  assert.match((await shell(place, [CATALOG, "absent"])).stderr, /'absent' is not a folder/);
  assert.equal((await shell(place, [CATALOG])).status, 2);
});
