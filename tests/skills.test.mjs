// The skills are valid Agent Skills, and each page, followed to the letter, gives what it promises.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { comment, events } from "./support/comments.mjs";
import { BLUE, RED, WHITE, assertColour, assertNear, fill, film, frames, loudnessOf } from "./support/media.mjs";
import { probe, samples, synthesize } from "./support/media.mjs";
import { ROOT, WIDE, makePlace, slowIf, writeFiles } from "./support/place.mjs";
import { gsapRelease, systemFont, useRegistry } from "./support/registry.mjs";
import { PAGES, SKILLS, blocksOf, proseOf, read, shell, sourceOf } from "./support/skills.mjs";
import { serveFolder } from "./support/web.mjs";

const NAMES = readdirSync(SKILLS);
const [NAVY, AMBER, CREAM, MINT] = ["14213d", "fca311", "f4efe6", "3ddc97"].map(rgb);
const [GET, EDIT] = ["get", "edit"].map((verb) => `motion_${verb}_project`);
const [PREVIEW, EXPORT] = ["motion_open_preview", "motion_export_request"];

function rgb(hex) {
  return [...Buffer.from(hex, "hex")];
}

const linksOf = (page) => [...proseOf(page).matchAll(/\]\((.*?)\)/g)].map(([, link]) => link.split("#"));
const pictures = ({ stills }) => stills.map(({ path }) => frames(path)[0]);

/** The box around the pixels that are near `colour`, or nothing. */
function boxOf({ width, bytes }, colour) {
  let box;
  for (let at = 0; at < bytes.length; at += 3) {
    if (colour.some((value, channel) => Math.abs(bytes[at + channel] - value) > 24)) continue;
    const [x, y] = [(at / 3) % width, Math.floor(at / 3 / width)];
    box ??= { left: x, right: x, top: y };
    Object.assign(box, { left: Math.min(box.left, x), right: Math.max(box.right, x), bottom: y });
  }
  return box && { ...box, width: box.right - box.left + 1, height: box.bottom - box.top + 1 };
}

/** The level of one frequency between two times, in dB against a full-scale sine. */
function toneLevel(sound, hertz, from, to) {
  const part = sound.subarray(from * 48000, to * 48000);
  const along = (wave) => part.reduce((sum, value, at) => sum + value * wave((2 * Math.PI * hertz * at) / 48000), 0);
  return 20 * Math.log10((2 * Math.hypot(along(Math.sin), along(Math.cos))) / part.length + 1e-9);
}

test("each skill has the front matter and the size that Agent Skills asks for", () => {
  assert.equal(NAMES.length, 5);
  for (const skill of NAMES) {
    const [, head, body] = /^---\n(.*?)\n---\n(.*)$/s.exec(sourceOf(`${skill}/SKILL.md`));
    const fields = head.split("\n").map((line) => {
      // Only what YAML reads as a plain string.
      assert.match(line, /^[a-z]+: [A-Za-z](?!.*(: | #|:$))/);
      return /^(\w+): (.*)/.exec(line).slice(1);
    });
    const { name, description, license, compatibility = "any", ...others } = Object.fromEntries(fields);
    assert.deepEqual([name, license, others], [skill, "Apache-2.0", {}]);
    assert.match(name, /^(?=.{1,64}$)[a-z\d]+(-[a-z\d]+)*$/);
    assert.ok(description.length <= 1024 && compatibility.length <= 500, skill);
    assert.ok(body.split("\n").length < 500 && body.length < 12_000, `${skill} is too long`);
  }
});

test("every link stays among the skills and resolves, and a SKILL.md links to each file", () => {
  const linked = new Set();
  for (const page of PAGES) {
    for (const [path, anchor] of linksOf(page)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(!target.startsWith("..") && existsSync(join(SKILLS, target)), `${page} links to ${path}`);
      const headings = [...proseOf(target).matchAll(/^#+ (.*)/gm)].map(([, words]) => words.toLowerCase());
      assert.ok(!anchor || headings.includes(anchor.replaceAll("-", " ")), `${page} links to ${path}#${anchor}`);
      if (page.endsWith("SKILL.md")) linked.add(target);
    }
    assert.doesNotMatch(proseOf(page), /```|~~~/, `${page} has a block that the tests would not find`);
  }
  const files = readdirSync(SKILLS, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.deepEqual([...linked].sort(), files.map((file) => relative(SKILLS, join(file.parentPath, file.name))).sort());
});

test("the tools, error codes and findings that the skills name exist, and each built-in template is named", () => {
  const reference = ["tools", "contract", "checks", "films", "sound", "effects"]
    .map((name) => readFileSync(join(ROOT, `docs/${name}.md`), "utf8"))
    .join("");
  const named = (page, pattern) => [...proseOf(page).matchAll(pattern)].map(([, name]) => name);
  const names = [
    ...PAGES.flatMap((page) => named(page, /`((?:motion|om)_[a-z_]+|[A-Z]+_[A-Z_]+|data-[a-z-]+)[`=]/g)),
    ...named("motion-production/references/review.md", /`([a-z]+-[a-z-]+)`/g),
  ];
  const offered = named("motion-template-to-video/SKILL.md", /\| `([a-z\d-]+)`/g);
  const unknown = names.filter((name) => !offered.includes(name) && !new RegExp(`\\b${name}\\b`).test(reference));
  assert.deepEqual([unknown, offered.sort()], [[], readdirSync(join(ROOT, "shared/templates")).sort()]);
});

/**
 * How to follow each page that has code, and what must come of it. `open(args)` starts a server, and gives the page's
 * reader with its `client`; `openProject()` does so with a project at hand.
 */
const WALKS = {
  async "motion-production/SKILL.md"({ place, open }) {
    const page = await open();
    const [first, settled, last] = pictures(await page.through(PREVIEW)).map((still) => boxOf(still, rgb("17130d")));
    assert.ok(first.width > settled.width * 1.2 && last.width > settled.width * 1.2);
    const { job } = await page.through(GET);
    assert.deepEqual([job.outputPath, probe(job.path).audio], [join(place.workspace, "one-idea.mp4"), undefined]);
    assertColour(frames(job.outputPath)[5].at(9, 9), CREAM);
  },

  async "motion-production/references/film-format.md"({ place, openProject }) {
    await useRegistry(place, [gsapRelease("3.14.2")]);
    synthesize(
      join(place.workspace, "demo.mp4"),
      "color=red:64x36:r=4:d=2[a];color=blue:64x36:r=4:d=2[b];[a][b]concat",
    );
    const [shot, early, late] = pictures(await (await openProject()).through(PREVIEW));
    assertColour(shot.at(9, 9), BLUE);
    const [right, left, gap] = [(still) => still.at(900, 360), (still) => still.at(380, 360), (s) => s.at(456, 176)];
    assert.deepEqual([right(early), right(late), left(late)], [MINT, MINT, MINT]);
    assert.deepEqual([left(early), gap(late)], [rgb("10131c"), rgb("10131c")]);
  },

  async "motion-production/references/editing.md"({ open }) {
    const page = await open();
    const { client } = page;
    const created = await client.create({ title: "One idea" });
    const { directory, html } = created.project;
    await client.write(created, { "index.html": blocksOf("motion-production/SKILL.md")[0].body });
    await client.create({ title: "A newer film" });

    const saved = await page.through(EDIT);
    const again = await client.call(EDIT, page.input);
    assert.deepEqual([again.replayed, again.version.versionId], [true, saved.version.versionId]);
    assert.deepEqual((await page.through(EDIT)).retimed, { duration: 4, toCheck: [] });

    writeFileSync(html, readFileSync(html, "utf8").replace("One idea", "Their words"));
    assert.deepEqual((await page.through(EDIT)).error.changedPaths, ["index.html"]);
    await page.through(EDIT);
    const merged = readFileSync(html, "utf8");
    assert.match(merged, /#14213d.*settle 1s.*Their words/s);

    const id = comment(directory, { t: 1.2 });
    const [before] = frames((await page.through(GET)).comments[0].framePath);
    assert.deepEqual((await page.through(EDIT)).resolvedComments, [id]);
    const [after] = pictures(await client.call(PREVIEW, { projectId: created.projectId, stills: [1.2] }));
    assertColour(after.at(9, 9), NAVY);
    assertNear(boxOf(after, CREAM).height / boxOf(before, CREAM).height, 140 / 110, 0.05);

    await page.through("motion_restore_version");
    assert.equal(readFileSync(html, "utf8"), merged);
  },

  async "motion-production/references/plain-folders.md"({ open }) {
    const page = await open(["--profile", "om"]);
    const { path } = await page.through("om_new");
    const write = (colour) => {
      const title = `<h1 style="position:absolute;margin:40px;color:#fff;font:800 60px Inter">Teaser</h1>`;
      writeFiles(path, { "index.html": film(fill(colour) + title, { root: { fps: 4, fonts: "local" } }) });
    };
    write("red");
    assertColour(frames((await page.through("om_look")).images[0])[0].at(9, 9), RED);
    assert.equal((await fetch((await page.through("om_studio_start")).url)).status, 200);
    const id = comment(path, { text: "Make it navy" });
    await page.through("om_look");
    write("#14213d");
    assert.equal((await page.through("om_done")).done, id);
    assert.equal(events(path).at(-1).note, page.input.message);
    assert.equal((await page.through("om_qa")).passed, true);
    assertColour(frames((await page.through("om_render")).video)[0].at(9, 9), NAVY);
    assert.equal(probe((await page.through("om_share")).gif).video.codec_name, "gif");
    assert.equal((await page.through("om_studio_stop")).stopped, true);
  },

  async "motion-production/references/captions.md"({ place, openProject }) {
    synthesize(join(place.workspace, "talk.mp4"), "color=blue:64x36:r=2:d=4[out0];sine=d=4[out1]");
    const { job } = await (await openProject()).through(EXPORT);
    const plates = frames(job.path).map((frame) => boxOf(frame, [0, 0, 51]));
    const lines = plates.map((plate) => Math.floor((plate?.height ?? 0) / 76));
    assert.deepEqual(lines, [0, 1, 1, 0, 0, 1, 1, 1]);
    for (const { left, right, bottom } of plates.filter(Boolean))
      assertNear([(left + right) / 2, bottom], [640, 720 * 0.92], 3, "the plate's place");
    assert.ok(boxOf(frames(job.path)[1], WHITE).width > 300);
    assert.match(readFileSync(job.captions, "utf8"), /00:00:00,500 --> 00:00:01,500\nEvery order, in one place/);
  },

  async "motion-production/references/sound.md"({ place, openProject }) {
    synthesize(join(place.workspace, "voice.wav"), "aevalsrc=0.1*sin(2*PI*5000*t):c=stereo:s=48000:d=2");
    const { job } = await (await openProject()).through(EXPORT);
    const sound = samples(job.path);
    assertNear([sound.length / 48000, loudnessOf(job.path).lufs, job.loudness.lufs], [6, -14, -14], 0.5);
    assert.ok(toneLevel(sound, 5000, 1.6, 3.4) > toneLevel(sound, 5000, 0.2, 1.4) + 30, "the voice is in its place");
  },

  async "motion-production/references/brand-fonts.md"({ place, openProject }) {
    writeFiles(place.workspace, { "brand/Brand-Bold.ttf": systemFont("DejaVu Sans Mono:bold") });
    const [still] = pictures(await (await openProject()).through(PREVIEW));
    // Twelve cells of 0.602 em, less the outer bearings. No proportional font is as wide.
    assertNear(boxOf(still, NAVY).width, 12 * 0.602 * 120 - 15, 10, "the line's width");
  },

  async "motion-production/references/aspect-ratios.md"({ place, openProject }) {
    const page = await openProject();
    const [still] = pictures(await page.through(PREVIEW));
    await page.through(EXPORT);
    const [wide, tall] = ["1920x1080", "1080x1920"].map((size) => frames(join(place.workspace, `feed-${size}.mp4`))[0]);
    assertNear(boxOf(still, AMBER).top, boxOf(tall, AMBER).top, 2);
    assert.deepEqual([wide.width, wide.height, tall.width, tall.height], [1920, 1080, 1080, 1920]);
    const [beside, below] = [wide, tall].map((frame) => ({ words: boxOf(frame, WHITE), product: boxOf(frame, AMBER) }));
    assert.ok(beside.words.right < beside.product.left && below.words.bottom < below.product.top);
    assertNear([beside.product.width, below.product.width, below.product.height], [648, 648, 648], 4);
    assert.ok(below.words.top >= 250 && below.product.bottom <= 1920 - 450);
  },

  async "motion-director/references/launch-example.md"({ openProject }) {
    const stills = pictures(await (await openProject()).through(PREVIEW));
    const [dark, paper] = ["0e1116", "f2f4f8"].map(rgb);
    const grounds = stills.map((still) => still.at(1910, 9));
    assert.deepEqual(grounds, [dark, dark, MINT, MINT, dark, dark, paper, dark, paper, MINT]);
    const lastRow = (still) => still.at(1075, 855);
    assert.deepEqual([stills[0], stills[5]].map(lastRow), [paper, MINT]);
    assert.deepEqual(stills[2].at(9, 9), dark, "the wipe is under way");
  },

  async "motion-recreate/SKILL.md"({ place, open }) {
    const shot = (colour, seconds, size = "640x360") => `color=0x${colour}:${size}:r=10:d=${seconds},format=rgb24`;
    // CSS's ease-out, at each frame of the slide.
    const travel = [0, 52, 98, 137, 169, 191, 200].map((x, step) => `${x}*eq(clip(round(t*10)-3,0,6),${step})`);
    synthesize(
      join(place.workspace, "reference.mp4"),
      `${shot("14213d", 1.5)}[a];${shot("fca311", 1.5, "120x120")}[b];[a][b]overlay='40+${travel.join("+")}':120:format=rgb[c];
       ${shot("e5e5e5", 1)}[d];${shot("d62828", 1.5)}[e];[c][d][e]concat=3,format=yuv420p[out0];sine=d=1,adelay=1500,apad=whole_dur=4[out1]`,
    );
    const page = await open();
    await page.through(EXPORT);
    assert.doesNotMatch(await page.through("sh"), /DIFFERS/);
    assert.equal(readdirSync(join(place.workspace, "first-move")).length, 7);
  },

  async "motion-video-to-template/SKILL.md"({ open }) {
    const page = await open();
    const last = frames((await page.through(EXPORT)).job.path).at(-1);
    assertColour(last.at(9, 9), rgb("fff4d6"));
    const { left, right, top, bottom, height } = boxOf(last, rgb("3d1308"));
    assert.ok(left >= 80 && right <= 1200 && top >= 220 && bottom <= 640 && height > 250, "the long title fits");
    assert.ok(bottom > 600, "the empty detail leaves no hole");
    await page.through("sh");
  },

  async "motion-template-to-video/SKILL.md"({ place, open }) {
    // The user's catalogue has the template that the other skill makes.
    const files = blocksOf("motion-video-to-template/SKILL.md").filter(({ name }) => name?.startsWith("catalog/"));
    writeFiles(place.workspace, Object.fromEntries(files.map(({ name, body }) => [name, body])));
    await shell(place, [join(SKILLS, "motion-video-to-template/scripts/catalog.sh"), "catalog"]);
    const page = await open(["--catalog", (await serveFolder(place, join(place.workspace, "catalog"))).url]);
    assert.match(await page.through("sh"), /"templateId":"event-card"/);
    page.values["the id that you chose"] = "event-card";
    assert.match((await page.through("motion_get_template")).instructions, /^# Event card/);
    const [poster, english] = pictures(await page.through(PREVIEW));
    const german = frames((await page.through(EXPORT)).job.outputPath).at(-1);
    for (const frame of [poster, english, german]) assertColour(frame.at(9, 9), rgb("0b6e4f"));
    assert.ok(boxOf(german, WHITE).width > boxOf(english, WHITE).width + 100);
  },
};

const WITH_CODE = PAGES.filter((page) => blocksOf(page).length > 0);
for (const path of WITH_CODE.filter((page) => WIDE || page.endsWith("SKILL.md"))) {
  test(`every block of ${path} runs, and gives what the page says${slowIf(!path.startsWith("motion-production"))}`, async (t) => {
    assert.ok(WALKS[path], "the page has code, so it needs an entry in WALKS");
    const place = makePlace(t);
    place.env.MOTIONBOX_NETWORK = path.endsWith("film-format.md") ? "packages" : "none";
    let page;
    async function open(args) {
      const client = await connect(place, { args });
      return (page = Object.assign(read(path, place, client), { client }));
    }
    async function openProject() {
      await open();
      page.learn(await page.client.create());
      return page;
    }
    await WALKS[path]({ place, open, openProject });
    assert.deepEqual(page.unused(), []);
  });
}
