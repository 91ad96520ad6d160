// `motionbox add` and `addBlocks`, with a catalogue in HyperFrames' registry format and with the built-in blocks.
import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { stills } from "./support/effects.mjs";
import { BLUE, RED, assertColour, film, frames, isFlat } from "./support/media.mjs";
import { ROOT, WIDE, makePlace, run, writeFiles } from "./support/place.mjs";
import { render } from "./support/render.mjs";
import { serveFolder, sha256 } from "./support/web.mjs";

const BUILT_IN = readdirSync(join(ROOT, "shared/blocks/blocks")).sort();
const PAGE = { "index.html": film("") };

const card = (more = "") => `<template><link rel="stylesheet" href="样式 1.css">
  <div class="card" data-composition-id="the-card" data-no-timeline></div>${more}</template>`;
const sheet = (colour) => `.card { position: absolute; inset: 0; background: ${colour} }`;

/** A catalogue's folder, whose `card` needs `theme`. `publish` takes `{ name: [{ target: text }, fields] }`. */
function setUp(t) {
  const place = makePlace(t);
  const site = join(place.root, "site");
  const items = {};
  function publish(more) {
    for (const [name, [files, fields = {}]] of Object.entries(more)) {
      items[name] = fields.type ?? "hyperframes:block";
      const listed = Object.keys(files).map((target, at) => ({ path: `文件 ${at}`, target }));
      writeFiles(join(site, `${items[name].split(":")[1]}s`, name), {
        "registry-item.json": `\uFEFF${JSON.stringify({ name, files: listed, ...fields }, null, 2).replaceAll("\n", "\r\n")}`,
        ...Object.fromEntries(listed.map(({ path, target }) => [path, files[target]])),
      });
    }
    const index = [...Object.entries(items).map(([name, type]) => ({ name, type })), { name: 7 }];
    writeFiles(site, { "registry.json": JSON.stringify({ items: index }), LICENSE: "Yours to use.\n" });
  }
  const fields = { license: "MIT", duration: 1, dimensions: { width: 320, height: 180 }, description: "A red card." };
  publish({
    card: [{ "compositions/card.html": card() }, { ...fields, registryDependencies: ["theme"] }],
    theme: [{ "样式 1.css": sheet("#f00") }, { type: "hyperframes:component" }],
  });
  writeFiles(place.workspace, PAGE);
  const add = async (names, catalogue = site, ...flags) => {
    const result = await run(place, ["add", names, "--catalog", catalogue, ...flags], { env: { MOTIONBOX_JSON: "1" } });
    return { ...result, ...JSON.parse(result.status ? result.stderr : result.stdout) };
  };
  return { place, site, publish, add, read: (path) => readFileSync(join(place.workspace, path), "utf8") };
}

test("a block comes with what it needs, its licence and a record, from a folder or a URL, and its line mounts it", async (t) => {
  const { place, site, add, read } = setUp(t);
  const { blocks } = await add("card");
  assert.deepEqual(
    blocks.map(({ name, mount, license }) => [name, Boolean(mount), license]),
    [
      ["theme", false, undefined],
      ["card", true, "MIT"],
    ],
  );
  const files = { "compositions/card.html": sha256(card()), "licenses/card.license": sha256("Yours to use.\n") };
  assert.deepEqual(JSON.parse(read("blocks.lock.json")).card, { catalogue: site, license: "MIT", files });
  writeFiles(place.workspace, { "index.html": film(blocks[1].mount) });
  assertColour(frames(await render(place, place.workspace, "--fps", "1"))[0].at(160, 90), RED);

  const web = await serveFolder(place, site);
  rmSync(join(place.workspace, "样式 1.css"));
  assert.deepEqual((await add("card", web.url.replace("//", "//me:secret@"))).blocks, blocks);
  assert.equal(read("样式 1.css"), sheet("#f00"));
  assert.equal(JSON.parse(read("blocks.lock.json")).card.catalogue, web.url.slice(0, -1));
});

test("adding again updates a file, but keeps one that was changed unless it is forced", async (t) => {
  const { place, site, publish, add, read } = setUp(t);
  await add("card");
  writeFiles(place.workspace, { "compositions/card.html": "Mine" });
  publish({ theme: [{ "样式 1.css": sheet("#00f") }, { type: "hyperframes:component" }] });
  assert.deepEqual((await add("card")).blocks[1].kept, ["compositions/card.html"]);
  assert.deepEqual([read("compositions/card.html"), read("样式 1.css")], ["Mine", sheet("#00f")]);
  await add("card", site, "--force");
  assert.equal(read("compositions/card.html"), card());
});

test("what cannot be installed whole is refused by its cause, and nothing is written", async (t) => {
  const { place, site, publish, add } = setUp(t);
  const targets = [
    "../out.css",
    "/tmp/out.css",
    "a/../../b",
    "a\\..\\b",
    ".git/config",
    "INDEX.html",
    "blocks.lock.json",
  ];
  const item = (fields) => [{ "fine.css": "" }, fields];
  const cases = [
    ...targets.map((target) => [[{ "fine.css": "", [target]: "" }], JSON.stringify(target).slice(1, -1)]),
    [item({ files: [{ path: "../../LICENSE", target: "a" }] }), "../../LICENSE"],
    [item({ files: [{ url: "file:///etc/hostname", target: "a" }] }), "HTTPS"],
    [item({ registryDependencies: ["theme", "bad"] }), "need each other"],
    [item({ registryDependencies: ["absent"] }), 'no block "absent", which bad needs'],
    [[{ "样式 1.css": "other" }, { registryDependencies: ["theme"] }], "differs in theme and bad"],
    [item({ files: "none" }), "malformed"],
    [item({ files: Array.from({ length: 501 }, (_, n) => ({ path: "文件 0", target: `${n}.css` })) }), "500 files"],
    [item({ type: "hyperframes:example" }), 'no block "bad"'],
  ];
  for (const [bad, cause] of cases) {
    publish({ bad });
    const { error } = await add("bad");
    assert.ok(error?.message.includes(cause), `${cause}: ${error?.message}`);
    assert.deepEqual(readdirSync(place.workspace), ["index.html"]);
  }
  symlinkSync(place.home, join(place.workspace, "compositions"));
  assert.deepEqual([(await add("card")).status, readdirSync(place.home)], [1, []]);
  publish({ bad: item() });
  assert.deepEqual([(await add("bad", site)).status, existsSync(join(place.workspace, "fine.css"))], [0, true]);
});

test("the index lists blocks, and addBlocks installs them in one version that an edit can change @slow", async (t) => {
  const { place, site, publish } = setUp(t);
  const web = await serveFolder(place, site);
  publish({ far: [{}, { files: [{ url: "https://blocks.invalid/a.png", target: "a.png" }] }] });
  for (const catalogue of [web.url, site]) {
    const client = await connect(place, { args: ["--catalog", catalogue] });
    const { indexPath, warning } = await client.call("motion_list_templates");
    const lines = readFileSync(indexPath, "utf8").trim().split("\n").map(JSON.parse);
    const blocks = Object.fromEntries(lines.filter(({ kind }) => kind === "block").map((one) => [one.templateId, one]));
    assert.deepEqual(Object.keys(blocks).sort(), [...BUILT_IN, "card", "far", "theme"].sort());
    assert.deepEqual([blocks.card.summary, blocks.card.duration, warning], ["A red card.", 1, undefined]);

    const created = await client.create();
    const input = { requestId: "far", projectId: created.projectId, ...expecting(created), addBlocks: ["far"] };
    assert.match((await client.refused("CATALOG_UNAVAILABLE", "motion_edit_project", input)).message, /motionbox add/);
    const replacements = [{ path: "样式 1.css", find: "#f00", replace: "#00f" }];
    const added = await client.edit(created, { addBlocks: ["card", "slat-wipe"], replacements });
    assert.ok(added.changedFiles.includes("kit.js"));
    const mounted = await client.write(added, { "index.html": film(added.blocks[1].mount) });
    assertColour(frames((await client.export(mounted, { fps: "1" })).path)[0].at(160, 90), BLUE);
  }
});

test("all the built-in blocks can be in one film, and each file of theirs is installed", async (t) => {
  const place = makePlace(t);
  writeFiles(place.workspace, PAGE);
  assert.equal((await run(place, ["add", String(BUILT_IN)])).status, 0);
  const names = (folder) => new Set(globSync("**/*.*", { cwd: folder }).map((path) => path.split("/").at(-1)));
  const left = names(join(ROOT, "shared/blocks/blocks")).difference(names(place.workspace));
  assert.deepEqual([...left], ["registry-item.json"]);
  assert.deepEqual((await run(place, ["add"])).stdout.match(/^\S+/gm), BUILT_IN);
});

for (const name of WIDE ? BUILT_IN : ["title-card"]) {
  test(`${name} has no finding in any shape, and wears the film's brand @slow`, async (t) => {
    const place = makePlace(t);
    writeFiles(place.workspace, PAGE);
    const [{ mount }] = JSON.parse((await run(place, ["add", name], { env: { MOTIONBOX_JSON: "1" } })).stdout).blocks;
    const duration = Number(/data-duration="(.*?)"/.exec(mount)[1]);
    const brand = JSON.stringify([{ id: "brandColor", type: "color", label: "Colour", default: "#ff00ff" }]);
    // A wipe or an overlay begins and ends with nothing of its own.
    const under =
      '<div style="position: absolute; inset: 0 auto auto 0; width: 50%; height: 6%; background: #888"></div>';
    const page = film(under + mount, { root: { width: 960, height: 540, fps: 5, duration } });
    writeFiles(place.workspace, { "index.html": page.replace("<html", `<html data-composition-variables='${brand}'`) });
    for (const size of WIDE ? ["540x960", "960x540", "540x540"] : ["540x960"]) {
      const { stdout } = await run(place, ["check", "--json", "--samples", "4", "--size", size, "--network", "none"]);
      assert.deepEqual(JSON.parse(stdout), [], size);
    }
    const [frame] = await stills(place, place.workspace, [duration * 0.6]);
    const isBrand = (at) =>
      frame.bytes[at] > frame.bytes[at + 1] + 100 && frame.bytes[at + 2] > frame.bytes[at + 1] + 100;
    const branded = Array.from({ length: 960 * 540 }).filter((_, n) => isBrand(3 * n)).length;
    assert.ok(branded > 50 && (name.endsWith("wipe") || !isFlat(frame)), `${branded} pixels have the brand's colour`);
  });
}
