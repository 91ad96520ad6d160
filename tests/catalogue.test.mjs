// motion_list_templates, motion_get_template, and projects made from their entries.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, assertColour, fill, film, frames, synthesize } from "./support/media.mjs";
import { ROOT, makePlace, run, writeFiles } from "./support/place.mjs";
import { serveFolder, sha256 } from "./support/web.mjs";

const TEMPLATES = join(ROOT, "shared/templates");
const BUILT_IN = readdirSync(TEMPLATES).sort();
const BLOCKS = readdirSync(join(ROOT, "shared/blocks/blocks"));
const CARD = { "index.html": film(fill("#f00")), "TEMPLATE.md": "# Card\n" };
const [GET, CREATE] = ["motion_get_template", "motion_create_project"];

const listed = (path, content) => ({ path, size: Buffer.byteLength(content), sha256: sha256(content) });
const creating = (input) => ({ requestId: "one", title: "Film", requirements: "A test.", ...input });
const copying = (templateId) => creating({ projectType: "template", templateId });

/** The result, with the index's `lines` and the ids in it that are not built in. */
async function list(client) {
  const result = await client.call("motion_list_templates");
  const lines = readFileSync(result.indexPath, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const ids = lines.map((line) => line.templateId);
  assert.deepEqual([ids.length, ids.filter((id) => BUILT_IN.includes(id)).sort()], [result.total, BUILT_IN]);
  return { ...result, lines, remote: ids.filter((id) => ![...BUILT_IN, ...BLOCKS].includes(id)) };
}

/** A catalogue's server with the template `card`, and a motionbox that uses it. */
async function setUp(t) {
  const place = makePlace(t);
  const site = join(place.root, "site");
  const web = await serveFolder(place, site);
  /** Uploads an entry's files, and gives the entry. */
  function entry(templateId, files = CARD, more = {}) {
    writeFiles(join(site, templateId), files);
    return { templateId, title: templateId, files: Object.entries(files).map((file) => listed(...file)), ...more };
  }
  const publish = (...entries) => writeFiles(site, { "catalog.json": JSON.stringify({ format: 1, entries }) });
  publish(entry("card"));
  return { place, site, web, entry, publish, client: await connect(place, { args: ["--catalog", web.url] }) };
}

test("each built-in template is got with no list first, and makes a project with no findings", async (t) => {
  const client = await connect(makePlace(t));
  for (const templateId of BUILT_IN) {
    const source = (path) => readFileSync(join(TEMPLATES, templateId, path));
    const { template, files, instructions } = await client.call(GET, { templateId });
    assert.deepEqual(template, { templateId, kind: "template", ...JSON.parse(source("template.json")) });
    const { title, summary, tags } = template.translations.zh;
    for (const text of [title, summary, ...tags]) assert.match(text, /\p{Script=Han}/u);
    assert.equal(instructions, String(source("TEMPLATE.md")));
    assert.deepEqual(
      files,
      files.map(({ path }) => listed(path, source(path))),
    );
    const { projectId, project } = await client.create({ projectType: "template", templateId });
    assert.deepEqual(project.files, files.map(({ path }) => path).sort());
    assert.ok(!project.files.includes("template.json"));
    assert.deepEqual(readFileSync(project.html), source("index.html"));
    assert.deepEqual((await client.call("motion_open_preview", { projectId })).preflight.findings, []);
  }
  for (const templateId of ["absent", "../blank", "BLANK"]) {
    await client.refused("TEMPLATE_NOT_FOUND", GET, { templateId });
    await client.refused("TEMPLATE_NOT_FOUND", CREATE, copying(templateId));
  }
});

test("the list takes no arguments, and gives an index of the built-in templates", async (t) => {
  const client = await connect(makePlace(t));
  for (const [name, value] of [
    ["query", "title"],
    ["cursor", null],
    ["constructor", 1],
  ]) {
    const error = await client.refused("INVALID_ARGUMENT", "motion_list_templates", { [name]: value });
    assert.match(error.message, new RegExp(name));
  }
  const { remote, warning } = await list(client);
  assert.deepEqual([remote, warning], [[], undefined]);
});

test("--catalog takes a folder, or an HTTP or HTTPS URL", async (t) => {
  const { place, site, web } = await setUp(t);
  const call = (url) => run(place, ["call", "motion_list_templates", "{}", "--catalog", url]);
  const refused = await call(`file://${site}/catalog.json`);
  assert.ok(refused.status > 0 && refused.stderr.includes("HTTP"), refused.stderr);
  for (const catalogue of [`${web.url}catalog.json`, site])
    assert.equal(JSON.parse((await call(catalogue)).stdout).total, BUILT_IN.length + BLOCKS.length + 1);
});

test("a remote catalogue is refreshed by its ETag, across restarts, and its version follows its content", async (t) => {
  const { place, web, client, entry, publish } = await setUp(t);
  const first = await list(client);
  assert.deepEqual([first.remote, first.warning, web.take()], [["card"], undefined, ["200 /catalog.json"]]);
  assert.deepEqual(await list(await connect(place, { args: ["--catalog", web.url] })), first);
  assert.deepEqual(web.take(), ["304 /catalog.json"]);

  await client.call(GET, { templateId: "card" });
  publish(entry("card", { ...CARD, "TEMPLATE.md": "# New card\n" }));
  assert.notEqual((await list(client)).catalogVersion, first.catalogVersion);
  assert.equal((await client.call(GET, { templateId: "card" })).instructions, "# New card\n");
  publish(entry("other"));
  await client.refused("TEMPLATE_NOT_FOUND", GET, { templateId: "card" });
  assert.deepEqual((await list(client)).remote, ["other"]);
});

test("offline, what was cached is served with a warning, and what was not says so", async (t) => {
  const { web, client, entry, publish } = await setUp(t);
  publish(entry("card"), entry("unseen", { "index.html": film("") }));
  const [index, card] = [await list(client), await client.call(GET, { templateId: "card" })];
  web.goOffline();
  const [staleIndex, staleCard] = [await list(client), await client.call(GET, { templateId: "card" })];
  assert.match(staleIndex.warning, /cached copy/);
  assert.deepEqual(staleIndex, { ...index, warning: staleIndex.warning });
  assert.match(staleCard.warning, /cached copy/);
  assert.deepEqual(staleCard, { ...card, warning: staleCard.warning });
  await client.refused("CATALOG_UNAVAILABLE", CREATE, copying("unseen"));
  assert.equal(readFileSync((await client.call(CREATE, copying("card"))).project.html, "utf8"), CARD["index.html"]);
  assert.equal((await client.call(GET, { templateId: "blank" })).warning, undefined);
});

test("each URL has a cache and an index of its own", async (t) => {
  const { place, site, web, client } = await setUp(t);
  const entries = [{ templateId: "second", title: "Second", files: [listed("index.html", "two")] }];
  writeFiles(site, { "b/list.json": JSON.stringify({ format: 1, entries }), "b/second/index.html": "two" });
  const second = await connect(place, { args: ["--catalog", `${web.url}b/list.json?from=a/b`] });
  const unseen = await connect(place, { args: ["--catalog", `${web.url}c/`] });
  const first = await list(client);
  await second.call(GET, { templateId: "second" });
  web.goOffline();
  const lists = [await list(client), await list(second), await list(unseen), await list(await connect(place))];
  assert.deepEqual(
    lists.map(({ remote }) => remote),
    [["card"], ["second"], [], []],
  );
  assert.match(lists[2].warning, /only built-in/);
  assert.match(readFileSync(first.indexPath, "utf8"), /"card"/);
});

test("a catalogue that cannot be read gives a warning, and leaves the last good copy in use", async (t) => {
  const { site, web, client, entry } = await setUp(t);
  const good = JSON.stringify({ format: 1, entries: [entry("next")] });
  const padded = (size) => good.padEnd(size);
  await list(client);
  const bad = ["", "<html>Sign in</html>", good.slice(0, -9), "{}", '{"format":2,"entries":[]}', padded((8 << 20) + 1)];
  for (const text of bad) {
    writeFiles(site, { "catalog.json": text });
    const { remote, warning } = await list(client);
    assert.deepEqual(remote, ["card"]);
    assert.ok(warning.includes(web.url), warning);
  }
  web.routes.set("/catalog.json", (response) => response.writeHead(503).end(good));
  assert.match((await list(client)).warning, /cached copy.*503/);
  web.routes.clear();
  writeFiles(site, { "catalog.json": padded(8 << 20) });
  const { remote, warning } = await list(client);
  assert.deepEqual([remote, warning], [["next"], undefined]);
});

test("a bad entry is left out with a warning, and takes no other with it", async (t) => {
  const { client, entry, publish } = await setUp(t);
  const good = entry("card");
  const having = (...files) => ({ ...good, templateId: "bad", files: [...good.files, ...files] });
  const many = (count) => Array.from({ length: count }, (_, index) => listed(`${index}.png`, ""));
  const paths = ["../out.html", "a/../../b.html", "/abs.html", "a\\b.html", ".git/config", "INDEX.html", "index.html"];
  const bad = [
    ...paths.map((path) => having(listed(path, ""))),
    ...["card", "blank", "../up", "", undefined].map((templateId) => ({ ...good, templateId, title: "Impostor" })),
    ...[{ sha256: "../".repeat(21) + "a" }, { sha256: undefined }, { size: -1 }, { size: 500_000_001 }].map((wrong) =>
      having({ ...listed("a.png", ""), ...wrong }),
    ),
    having(...many(499)),
    { ...having(), files: [listed("other.html", "")] },
    { ...having(), kind: "other" },
    null,
  ];
  for (const one of bad) {
    publish(good, one, { ...good, templateId: "last" });
    const { remote, lines, warning } = await list(client);
    assert.deepEqual(remote, ["card", "last"], JSON.stringify(one));
    assert.match(warning, /entries\[1\]/);
    assert.ok(lines.every(({ title }) => title !== "Impostor"));
  }
  await client.refused("TEMPLATE_NOT_FOUND", GET, { templateId: "bad" });
  publish({ ...having(...many(497), { ...listed("a.png", ""), size: 500_000_000 }), unknownField: 1 });
  assert.deepEqual((await list(client)).remote, ["bad"]);
});

test("byte order marks, upper-case hashes, and names with spaces or in any script all work", async (t) => {
  const { site, client, entry } = await setUp(t);
  const odd = { "my notes #1?.txt": "a", "素材/标题 100%.css": "b", "a+b&c.js": "c", "empty.txt": "" };
  const files = { "index.html": `\ufeff${CARD["index.html"]}`, "TEMPLATE.md": "\ufeff# 说明\n", ...odd };
  const made = entry("odd", files, { title: "标题" });
  for (const file of made.files) file.sha256 = file.sha256.toUpperCase();
  writeFiles(site, { "catalog.json": `\ufeff${JSON.stringify({ format: 1, entries: [made] })}` });
  const got = await client.call(GET, { templateId: "odd" });
  assert.deepEqual([got.template.title, got.instructions, got.warning], ["标题", "# 说明\n", undefined]);
  const cached = got.files.map(({ path, localPath }) => [path, readFileSync(localPath, "utf8")]);
  assert.deepEqual(Object.fromEntries(cached), files);
  const { project, source } = await client.call(CREATE, copying("odd"));
  const copied = project.files.map((path) => [path, readFileSync(join(project.directory, path), "utf8")]);
  assert.deepEqual([Object.fromEntries(copied), source.templateId], [files, "odd"]);
});

test("a file of another hash or size fails, and leaves no half-made project", async (t) => {
  const { place, site, client, entry, publish } = await setUp(t);
  const files = { ...CARD, "z.css": "right" };
  const tree = (folder) => readdirSync(join(place.data, folder), { recursive: true, withFileTypes: true });
  const holds = (folder, text) =>
    tree(folder).some((file) => file.isFile() && readFileSync(join(file.parentPath, file.name), "utf8") === text);
  const wrongSize = entry("card", files);
  wrongSize.files.at(-1).size++;
  const right = entry("card", files);
  for (const [made, served] of [
    [right, "wrong"],
    [right, "rig"],
    [right, "right, and more"],
    [wrongSize, "right"],
  ]) {
    writeFiles(site, { "card/z.css": served });
    publish(made);
    assert.match((await client.refused("TEMPLATE_HASH_MISMATCH", CREATE, copying("card"))).message, /z\.css/);
    await client.refused("TEMPLATE_HASH_MISMATCH", GET, { templateId: "card" });
    assert.deepEqual((await client.call("motion_get_project")).projects, []);
    assert.deepEqual([holds("projects", CARD["index.html"]), holds("catalogue", served)], [false, false]);
  }
  publish(right);
  assert.equal((await client.call(CREATE, copying("card"))).replayed, undefined);
  assert.deepEqual([holds("projects", CARD["index.html"]), holds("catalogue", "right")], [true, true]);
});

test("a cached file is fetched again only if it is damaged, and a project's edits do not damage it", async (t) => {
  const { web, client } = await setUp(t);
  const { files } = await client.call(GET, { templateId: "card" });
  assert.deepEqual(web.take(), ["200 /catalog.json", "200 /card/index.html", "200 /card/TEMPLATE.md"]);
  const copy = async () => (await client.create({ projectType: "template", templateId: "card" })).project.html;
  writeFileSync(await copy(), "edited in place");
  await copy();
  assert.deepEqual(web.take(), ["304 /catalog.json", "304 /catalog.json"]);
  writeFileSync(files[0].localPath, CARD["index.html"].replace("#f00", "#0f0"));
  assert.equal(readFileSync(await copy(), "utf8"), CARD["index.html"]);
  assert.deepEqual(web.take(), ["304 /catalog.json", "200 /card/index.html"]);
});

test("a redirect is followed within the catalogue's origin, and never to another", async (t) => {
  const { place, site, web, client } = await setUp(t);
  const other = await serveFolder(place, site);
  writeFiles(site, { "moved.json": readFileSync(join(site, "catalog.json")), "moved.html": CARD["index.html"] });
  const redirect = (path, location) => web.routes.set(path, (response) => response.writeHead(302, { location }).end());

  redirect("/catalog.json", `${other.url}moved.json`);
  const refused = await list(client);
  assert.deepEqual(refused.remote, []);
  assert.ok(refused.warning.includes(new URL(other.url).origin), refused.warning);
  redirect("/catalog.json", "/catalog.json");
  assert.match((await list(client)).warning, /redirects/);
  redirect("/catalog.json", "/moved.json");
  assert.deepEqual((await list(client)).remote, ["card"]);

  redirect("/card/index.html", `${other.url}moved.html`);
  const { message } = await client.refused("CATALOG_UNAVAILABLE", CREATE, copying("card"));
  redirect("/card/index.html", `${web.url}moved.html`);
  assert.equal(readFileSync((await client.call(CREATE, copying("card"))).project.html, "utf8"), CARD["index.html"]);
  assert.deepEqual(other.take(), []);
  for (const text of [refused.warning, message]) assert.match(text, /redirect/);
});

test("a reference video can be watched and referred to, but not copied", async (t) => {
  const { place, client, entry, publish } = await setUp(t);
  const video = readFileSync(synthesize(join(place.root, "clip.mp4"), "testsrc2=s=64x48:d=0.2"));
  publish(entry("card"), entry("clip", { "clip.mp4": video }, { kind: "reference_video" }));
  assert.deepEqual(
    (await list(client)).lines
      .filter(({ kind }) => kind !== "block")
      .slice(-2)
      .map(({ kind }) => kind),
    ["template", "reference_video"],
  );
  const { files, instructions } = await client.call(GET, { templateId: "clip" });
  assert.deepEqual([readFileSync(files[0].localPath), instructions], [video, ""]);

  const referring = (referenceVideoId) => creating({ projectType: "reference_video", referenceVideoId });
  await client.refused("INVALID_ARGUMENT", CREATE, copying("clip"));
  await client.refused("INVALID_ARGUMENT", CREATE, referring("card"));
  await client.refused("TEMPLATE_NOT_FOUND", CREATE, referring("absent"));
  const { source, project } = await client.call(CREATE, referring("clip"));
  assert.deepEqual([source.referenceVideoId, project.files], ["clip", ["index.html"]]);
});

test("a referenceUrl is recorded and not fetched, and must be HTTP or HTTPS", async (t) => {
  const { site, web, client } = await setUp(t);
  const referring = (referenceUrl) => creating({ projectType: "reference_video", referenceUrl });
  for (const url of [`file://${site}/clip.mp4`, `${site}/clip.mp4`, "http://", ""]) {
    assert.match((await client.refused("INVALID_ARGUMENT", CREATE, referring(url))).message, /referenceUrl/);
  }
  const created = await client.call(CREATE, referring(`${web.url}clip.mp4?t=1`));
  await client.call("motion_open_preview", { projectId: created.projectId });
  assert.equal((await client.get(created)).source.referenceUrl, `${web.url}clip.mp4?t=1`);
  assert.deepEqual(web.take(), []);
});

test("the example in docs/catalogue.md works when served as static files", async (t) => {
  const { site, client } = await setUp(t);
  const blocks = readFileSync(join(ROOT, "docs/catalogue.md"), "utf8").matchAll(/^`([\w./]+)`:\n\n```\w+\n(.*?)```/gms);
  const files = Object.fromEntries([...blocks].map(([, path, content]) => [path, content]));
  writeFiles(site, files);
  const { remote, warning } = await list(client);
  assert.deepEqual([remote, warning], [["hello"], undefined]);
  assert.equal((await client.call(GET, { templateId: "hello" })).instructions, files["hello/TEMPLATE.md"]);
  const { projectId } = await client.call(CREATE, copying("hello"));
  const { preflight, stills } = await client.call("motion_open_preview", { projectId, stills: [1] });
  assert.deepEqual(preflight.findings, []);
  assertColour(frames(stills[0].path)[0].at(1270, 710), BLUE);
});
