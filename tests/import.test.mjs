// motion_import_assets.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { connect } from "./support/client.mjs";
import { ARCHIVO_WOFF2, asWoff, installed } from "./support/fonts.mjs";
import { BLUE, assertColour, assertNear, film, frames, probe, synthesize } from "./support/media.mjs";
import { makePlace, writeFiles, wideTest } from "./support/place.mjs";
import { serveFolder, sha256 } from "./support/web.mjs";

const TOOL = "motion_import_assets";
const PICTURE = "testsrc2=s=64x48:r=10:d=1";
const TONE = "aevalsrc=0.5*sin(2*PI*997*t):s=48000:d=1";
/** 64 by 64 pixels of #e06020, from `heif-enc`. */
const HEIC =
  "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAUJtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAAA5waXRtAAAAAAABAAAAImlsb2MAAAAAREAAAQABAAAAAAFmAAEAAAAAAAAAHQAAACNpaW5mAAAAAAABAAAAFWluZmUCAAAAAAEAAGh2YzEAAAAAwmlwcnAAAACkaXBjbwAAAHhodmNDAQNwAAAAAAAAAAAAHvAA/P34+AAADwMgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQCEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbqSSmubgQEDAgAAAMACAAAAwAIQCIAAQAHRAHBcrAiQAAAABRpc3BlAAAAAAAAAEAAAABAAAAAEHBpeGkAAAAAAwgICAAAABZpcG1hAAAAAAAAAAEAAQOBAoMAAAAlbWRhdAAAABkoAa8GOFr8/TaQf//9KBvof4e8qrxCY/X4";
const WITH_TONE = ["-f", "lavfi", "-i", TONE];

/** A server and a project. Sources are made outside the workspace, since an import may name any local file. */
async function setUp(t, options = () => ({})) {
  const place = makePlace(t);
  const client = await connect(place, options(place));
  const created = await client.create();
  const { projectId, project } = created;
  const toItem = (item) => (typeof item === "string" ? { itemId: item.slice(-100), sourcePath: item } : item);
  /** Each item is an item, or only its path. */
  const input = (items, requestId = randomUUID()) => ({ projectId, requestId, items: items.map(toItem) });
  return {
    place,
    client,
    created,
    input,
    bring: (...items) => client.call(TOOL, input(items)),
    make: (name, ...recipe) => synthesize(join(place.root, name), ...recipe),
    png: (name, colour = "red") => synthesize(join(place.root, name), `color=${colour}:s=16x16`, "-frames:v", "1"),
    put: (name, content) => join(writeFiles(place.root, { [name]: content }), name),
    inFilm: (path) => join(project.directory, path),
  };
}

const outcomes = ({ items }) => items.map((item) => item.error?.code ?? item.path);

/** Asserts that every item but the last failed with a reason and no asset, and that the last was imported. */
function assertOnlyLastImported(result) {
  const bad = result.items.slice(0, -1);
  assert.deepEqual(
    bad.filter((item) => !item.error).map((item) => basename(item.itemId)),
    [],
    "these were imported",
  );
  for (const item of bad) assert.deepEqual(Object.keys(item).sort(), ["error", "itemId"]);
  assert.equal(result.status, "partial");
  assert.deepEqual(
    result.version.filePaths.filter((path) => path !== "index.html"),
    [result.items.at(-1).path],
  );
}

test("each accepted type is judged by its content, whatever its extension says", async (t) => {
  const { make, bring, inFilm } = await setUp(t);
  const [one, size, sound] = [["-frames:v", "1"], { width: 64, height: 48 }, { hasAudio: true, channels: 1 }];
  const types = [
    ["png", "JPG", "image/png", { ...size, hasAudio: false, duration: undefined }, PICTURE, ...one],
    ["jpg", "png", "image/jpeg", { ...size, duration: undefined }, PICTURE, ...one],
    ["webp", "txt", "image/webp", size, PICTURE, ...one],
    ["gif", "mp4", "image/gif", { ...size, duration: 1 }, PICTURE],
    ["mp4", "MP4", "video/mp4", { ...size, ...sound, fps: 10, videoCodec: "h264" }, PICTURE, ...WITH_TONE],
    ["mov", "webm", "video/quicktime", { ...size, hasAudio: false, duration: 1 }, PICTURE],
    ["webm", "mov", "video/webm", { ...size, ...sound, audioCodec: "opus" }, PICTURE, ...WITH_TONE],
    ["wav", "mp3", "audio/wav", { ...sound, sampleRate: 48000, duration: 1, width: undefined }, TONE],
    ["mp3", "WAV", "audio/mpeg", sound, TONE],
    ["ogg", "pdf", "audio/ogg", sound, TONE],
    ["flac", "svg", "audio/flac", sound, TONE],
    ["aac", "m4a", "audio/aac", sound, TONE],
    ["m4a", "mp4", "audio/mp4", sound, TONE],
  ].map(([real, claimed, mimeType, specs, ...recipe]) => {
    const made = make(`is-${real}.${real}`, ...recipe);
    const source = made.replace(/\w+$/, claimed);
    fs.renameSync(made, source);
    return { real, source, mimeType, specs };
  });
  const result = await bring(...types.map(({ source }) => source));
  assert.deepEqual(
    outcomes(result),
    types.map(({ real }) => `assets/is-${real}.${real}`),
  );
  assert.equal(result.status, "completed");
  for (const [index, { real, source, mimeType, specs }] of types.entries()) {
    const [item, bytes] = [result.items[index], fs.readFileSync(source)];
    assert.deepEqual([item.mimeType, item.bytes, item.sha256], [mimeType, bytes.length, sha256(bytes)]);
    for (const [key, value] of Object.entries(specs)) assert.equal(item.specs[key], value, `${key} of the ${real}`);
    if (specs.hasAudio) assertNear(item.specs.duration, 1, 0.06, `the length of the ${real}`);
    assert.ok(bytes.equals(fs.readFileSync(inFilm(item.path))), real);
  }
  assert.equal(new Set(result.items.map((item) => item.assetId)).size, types.length);
});

test("cover art is not a picture, a missing length is measured, and rotation swaps the sides @slow", async (t) => {
  const { make, png, put, bring } = await setUp(t);
  const art = ["-i", png("art.png"), "-map", "0", "-map", "1", "-c:v", "copy", "-disposition:v", "attached_pic"];
  const song = make("song.mp3", TONE, ...art);
  const piped = ["-v", "error", "-f", "lavfi", "-i", "testsrc2=s=64x48:r=10:d=2", "-f", "webm", "-live", "1", "-"];
  const recording = put("recording.webm", execFileSync("ffmpeg", piped));
  // A quarter turn in the track header's matrix, as a phone writes it. FFmpeg's option for this differs by version.
  const movie = fs.readFileSync(make("flat.mov", PICTURE));
  [0, 0x10000, 0, -0x10000, 0].forEach((value, at) => movie.writeInt32BE(value, movie.indexOf("tkhd") + 44 + at * 4));
  assert.deepEqual([probe(song).video.codec_name, probe(recording).format.duration], ["png", undefined]);

  const [mp3, webm, mov] = (await bring(song, recording, put("upright.mov", movie))).items;
  assert.deepEqual([mp3.mimeType, mp3.specs.width, mp3.specs.videoCodec], ["audio/mpeg", undefined, undefined]);
  assertNear(webm.specs.duration, 2, 0.01);
  assert.deepEqual([mov.specs.width, mov.specs.height], [48, 64]);
});

test("any name imports, to a path in assets/ that works unescaped in a URL", async (t) => {
  const { png, put, bring, inFilm } = await setUp(t);
  const source = png("source.png");
  const names = {
    "my holiday (1).PNG": "my-holiday--1.png",
    [`it's "new" #1?.png`]: "it-s--new---1.png",
    "封面 图.png": "封面-图.png",
    "صورة🎬.png": "صورة🎬.png",
    "-i 100%d.png": "i-100-d.png",
    "concat:a|b.png": "concat-a-b.png",
    ".hidden": "hidden.png",
    "take 1.2": "take-1.2.png",
    [`${"長".repeat(80)}.png`]: `${"長".repeat(60)}.png`,
  };
  const named = ["logo", "../../escape.png", "???"].map((name) => ({ itemId: name, sourcePath: source, name }));
  const result = await bring(...Object.keys(names).map((name) => put(name, fs.readFileSync(source))), ...named);
  const expected = [...Object.values(names), "logo.png", "escape.png", "asset.png"];
  assert.deepEqual(
    outcomes(result),
    expected.map((name) => `assets/${name}`),
  );
  assert.deepEqual(fs.readdirSync(inFilm("assets")).sort(), expected.sort());
});

test("what FFmpeg decodes is imported, as a PNG if no browser shows it, and a HEIC is never called damaged @slow", async (t) => {
  const { make, put, bring, inFilm } = await setUp(t);
  const orange = "color=0xe06020:s=64x48,format=rgb24";
  const result = await bring(
    ...["a.bmp", "b.tiff"].map((name) => make(name, orange, "-frames:v", "1")),
    make("c.avi", PICTURE),
    make("d.webm", PICTURE, "-f", "matroska", "-c:v", "libx264"),
    make("e.aiff", TONE),
    make("f.avif", orange, "-frames:v", "1", "-pix_fmt", "yuv420p", "-cpu-used", "8"),
    put("g.heic", Buffer.from(HEIC, "base64")),
  );
  const paths = ["a.bmp", "b.png", "c.avi", "d.mkv", "e.aiff"].map((name) => `assets/${name}`);
  assert.deepEqual(outcomes(result).slice(0, 5), paths);
  const [avif, heic] = result.items.slice(5);
  // Whether these two decode depends on the FFmpeg.
  assert.match(avif.path ?? avif.error.message, /^assets\/f\.avif$|is an AVIF picture.*copyFiles/);
  assert.match(heic.path ?? heic.error.message, /^assets\/g\.png$|is a HEIC photo.*convert it with/);
  for (const path of [paths[1], heic.path ?? []].flat())
    assertColour(frames(inFilm(path))[0].at(9, 9), [0xe0, 0x60, 0x20], path);
});

test("SVG and fonts import by content, as they are saved, and draw in the film @slow", async (t) => {
  const { client, created, put, bring, inFilm } = await setUp(t);
  const svg = (attributes) => `<svg ${attributes}><title>标志</title><rect width="40" height="20" fill="#00f"/></svg>`;
  const plain = svg('xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20"');
  const prologue = `\ufeff<?xml version="1.0"?>\r\n<!-- ${"Licence. ".repeat(900)} -->\r\n<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">\r\n`;
  const [mono, inter] = [installed("Liberation Mono:bold"), installed("Inter:italic")];
  const sources = [
    put("公司 标志.SVG", prologue + plain),
    put("wide.png", Buffer.from(`\ufeff${plain}`, "utf16le")),
    put("copied.svg", `\n<?xml version="1.0"?>${svg('width="40" height="20"')}`),
    put("packed.svgz", gzipSync(plain)),
    put("Mono.TTF", fs.readFileSync(mono)),
    put("mono.ttf.bin", asWoff(mono)),
    put("inter.ttf", fs.readFileSync(inter)),
    put("Archivo.WOFF2", fs.readFileSync(ARCHIVO_WOFF2)),
  ];
  const result = await bring(...sources);
  const [drawings, fonts] = [result.items.slice(0, 4), result.items.slice(4)];
  assert.deepEqual(
    drawings.map(({ path, mimeType, specs }) => [path, mimeType, specs.width, specs.height]),
    ["公司-标志", "wide", "copied", "packed"].map((name) => [`assets/${name}.svg`, "image/svg+xml", 40, 20]),
  );
  assert.deepEqual(
    fonts.map(({ path, mimeType, specs }) => [path, mimeType, specs.fontFamily, specs.fontStyle]),
    [
      ["assets/Mono.ttf", "font/ttf", "Liberation Mono", "Bold"],
      ["assets/mono.ttf.woff", "font/woff", "Liberation Mono", "Bold"],
      ["assets/inter.otf", "font/otf", "Inter", "Italic"],
      ["assets/Archivo.woff2", "font/woff2", "Archivo SemiBold", "Regular"],
    ],
  );
  for (const at of [0, 1, 4, 5, 6, 7])
    assert.deepEqual(fs.readFileSync(inFilm(result.items[at].path)), fs.readFileSync(sources[at]));

  // A still fails if a picture or a font does not load.
  const pictures = drawings.map(
    ({ path }, at) => `<img src="${path}" style="position:absolute;top:0;left:${80 * at}px;width:80px">`,
  );
  const faces = fonts.map(({ path }, at) => `@font-face{font-family:f${at};src:url(${path})}`);
  const words = fonts.map((_, at) => `<b style="position:relative;top:90px;font:20px f${at}">Ag</b>`);
  const html = film([...pictures, ...words].join(""), { head: `<style>${faces.join("")}</style>` });
  await client.write(await client.get(created), { "index.html": html });
  const { stills } = await client.call("motion_open_preview", { projectId: created.projectId, stills: [0] });
  const [still] = frames(stills[0].path);
  for (const [at, { path }] of drawings.entries()) assertColour(still.at(80 * at + 40, 20), BLUE, path);
});

test("broken SVG and fonts, and other types, fail as items that name the file and the cause", async (t) => {
  const { png, put, bring } = await setUp(t);
  const half = (bytes) => bytes.subarray(0, bytes.length >> 1);
  const mono = installed("Liberation Mono");
  const cases = [
    ["cut.ttf", half(fs.readFileSync(mono)), /a font that is damaged/],
    ["cut.woff", half(asWoff(mono)), /a font that is damaged/],
    ["cut.woff2", half(fs.readFileSync(ARCHIVO_WOFF2)), /a font that is damaged/],
    ["cut.svg", '<svg xmlns="http://www.w3.org/2000/svg">\n<g>', /ends before its <\/svg>/],
    ["page.svg", "<!doctype html><html><svg/></html>", /copyFiles/],
    ["paper.pdf", "%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n", /copyFiles/],
    ["words.mp3", "Only words.\n".repeat(500), /copyFiles/],
  ];
  const result = await bring(...cases.map(([name, content]) => put(name, content)), png("good.png"));
  assertOnlyLastImported(result);
  for (const [at, [name, , cause]] of cases.entries()) {
    const { code, message } = result.items[at].error;
    assert.deepEqual([code, message.includes(name)], ["UNSUPPORTED_MEDIA", true], message);
    assert.match(message, cause);
  }
});

test("URLs, relative paths, folders, FIFOs and missing files fail as items; a link to a file imports", async (t) => {
  const { place, png, bring } = await setUp(t);
  const good = png("workspace/good.png");
  const web = await serveFolder(place, place.workspace);
  const [fifo, link] = [join(place.root, "fifo.png"), join(place.root, "link.png")];
  execFileSync("mkfifo", [fifo]);
  fs.symlinkSync(good, link);
  const missing = [`${good}.missing`, join(place.root, "no folder/logo.png")];
  const urls = [`${web.url}good.png`, pathToFileURL(good).href];
  const result = await bring(...urls, "good.png", "./good.png", place.workspace, fifo, ...missing, link);
  assertOnlyLastImported(result);
  for (const { error } of result.items.slice(0, 4)) assert.match(error.message, /absolute/);
  for (const { itemId, error } of result.items.slice(0, -1)) assert.ok(error.message.includes(basename(itemId)));
  assert.deepEqual(web.take(), []);
});

test("empty files, and files cut short within their first frame, fail as items", async (t) => {
  const { make, png, put, bring } = await setUp(t);
  function cut(path, end) {
    fs.truncateSync(path, end(fs.readFileSync(path)));
    return path;
  }
  const [half, noise] = [(bytes) => bytes.length >> 1, "color=gray:s=128x128,noise=alls=80"];
  const result = await bring(
    put("empty.png", ""),
    ...["png", "jpg", "webp", "gif"].map((type) => cut(make(`a.${type}`, noise, "-frames:v", "1"), half)),
    cut(make("index-last.mp4", PICTURE), half),
    cut(make("index-first.mp4", PICTURE, "-movflags", "faststart"), (bytes) => bytes.indexOf("mdat") + 20),
    cut(make("a.wav", TONE), (bytes) => bytes.indexOf("data") + 8),
    cut(make("a.flac", TONE), () => 60),
    png("good.png"),
  );
  assertOnlyLastImported(result);
  for (const { error } of result.items.slice(0, -1)) assert.match(error.message, /damaged/);
});

test("a playlist or a concat script named .mp4 cannot bring in the file that it names", async (t) => {
  const { make, put, bring } = await setUp(t);
  const video = make("inner.mp4", PICTURE);
  const playlist = `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${make("inner.ts", PICTURE)}\n#EXT-X-ENDLIST\n`;
  const script = (path) => `ffconcat version 1.0\nfile '${path}'\n`;
  const relative = put("relative.mp4", script("inner.mp4"));
  assert.equal(probe(relative).video.width, 64, "FFmpeg left to itself follows the script");
  assertOnlyLastImported(await bring(put("list.mp4", playlist), put("absolute.mp4", script(video)), relative, video));
});

test("good items are one save that leaves the timeline alone, and bad items alone save nothing", async (t) => {
  const { client, created, png, put, bring, inFilm } = await setUp(t);
  const [html, bad] = [fs.readFileSync(inFilm("index.html"), "utf8"), put("bad.png", "no picture")];
  const failed = await bring(bad);
  assert.deepEqual([failed.status, failed.version, failed.revision], ["failed", undefined, undefined]);
  assert.equal((await client.get(created)).currentVersionNumber, 1);

  const partial = await bring(png("a.png"), bad, png("b.png", "blue"));
  assert.deepEqual(outcomes(partial), ["assets/a.png", "UNSUPPORTED_MEDIA", "assets/b.png"]);
  assert.deepEqual([partial.status, partial.version.versionNumber], ["partial", 2]);
  const now = await client.get(created);
  assert.deepEqual([now.currentVersionId, now.revision], [partial.version.versionId, partial.revision]);
  assert.deepEqual(now.project.files, ["assets/a.png", "assets/b.png", "index.html"]);
  assert.deepEqual(now.assets.map((asset) => asset.assetId).sort(), [0, 2].map((n) => partial.items[n].assetId).sort());
  assert.equal(fs.readFileSync(inFilm("index.html"), "utf8"), html);

  const mended = await bring(png("bad.png"));
  assert.deepEqual([mended.status, mended.version.versionNumber], ["completed", 3], "a failed itemId is free");
});

test("an itemId reuses its asset with the same input, and is that item's conflict with another", async (t) => {
  const { png, bring, inFilm } = await setUp(t);
  const [item, other] = [{ itemId: "logo", sourcePath: png("a.png") }, png("b.png", "blue")];
  const first = await bring(item, item, { ...item, sourcePath: other });
  assert.deepEqual(outcomes(first), ["assets/a.png", "assets/a.png", "ITEM_ID_CONFLICT"]);
  const again = await bring(item);
  assert.deepEqual([again.status, again.items, again.version], ["completed", [first.items[0]], undefined]);
  const changed = await bring({ ...item, sourcePath: other }, { ...item, name: "renamed" }, other);
  assert.deepEqual(outcomes(changed), ["ITEM_ID_CONFLICT", "ITEM_ID_CONFLICT", "assets/b.png"]);
  assert.equal(sha256(fs.readFileSync(inFilm("assets/a.png"))), first.items[0].sha256);
});

test("an itemId brings back the asset that a restore removed", async (t) => {
  const { client, created, png, bring, inFilm } = await setUp(t);
  const source = png("a.png");
  const first = await bring(source);
  await client.restore(first, created.currentVersionId);
  assert.deepEqual([fs.existsSync(inFilm("assets/a.png")), (await client.get(created)).assets], [false, []]);
  const back = await bring(source);
  assert.deepEqual([back.items, back.version.versionNumber, back.revision], [first.items, 4, first.revision]);
  assert.deepEqual(fs.readFileSync(inFilm("assets/a.png")), fs.readFileSync(source));
});

test("nothing is overwritten: a name in use, in any case or by a link, gets a number", async (t) => {
  const { png, put, bring, inFilm } = await setUp(t);
  const outside = put("outside.txt", "outside");
  writeFiles(inFilm("assets"), { "a.png": "put here directly" });
  fs.symlinkSync(outside, inFilm("assets/link.png"));
  const sourcePath = png("source.png");
  const result = await bring(...["a", "A", "link"].map((name) => ({ itemId: name, sourcePath, name })));
  assert.deepEqual(outcomes(result), ["assets/a-2.png", "assets/A-3.png", "assets/link-2.png"]);
  assert.equal(fs.readFileSync(inFilm("assets/a.png"), "utf8"), "put here directly");
  assert.equal(fs.readFileSync(outside, "utf8"), "outside");
});

test("an asset is a copy, which a later change to its source does not reach", async (t) => {
  const { png, bring, inFilm } = await setUp(t);
  const source = png("a.png");
  const [item] = (await bring(source)).items;
  fs.writeFileSync(source, "changed in place");
  assert.equal(sha256(fs.readFileSync(inFilm(item.path))), item.sha256);
});

test("loudness, peak and spans match known signals", async (t) => {
  const { make, bring } = await setUp(t);
  // By ITU-R BS.1770, a 997 Hz sine in both channels reads its peak level in LUFS, and in one channel 3 LU less.
  const sine = "0.1*sin(2*PI*997*t)";
  const signal = (name, expression) => make(name, `aevalsrc='${expression}':s=44100:d=4`);
  const [both, left, phrases, silence] = (
    await bring(
      signal("both.wav", `${sine}|${sine}`),
      signal("left.flac", `${sine}|0`),
      signal("phrases.wav", `${sine}*(between(t,0.5,1)+between(t,1.1,1.5)+between(t,2.5,3))`),
      signal("silence.wav", "0"),
    )
  ).items.map((item) => item.specs);
  assertNear([both.loudnessLufs, both.peakDbfs, left.loudnessLufs, left.peakDbfs], [-20, -20, -23, -20], 0.15);
  assert.deepEqual([both.soundSpans, both.sampleRate, both.channels], [[{ start: 0, end: 4 }], 44100, 2]);
  assert.equal(phrases.soundSpans.length, 2, "a breath does not split a span");
  assertNear(
    phrases.soundSpans.flatMap(({ start, end }) => [start, end]),
    [0.5, 1.5, 2.5, 3],
    0.021,
  );
  assert.deepEqual([silence.hasAudio, silence.soundSpans, silence.loudnessLufs], [true, [], undefined]);
});

test("a long list of spans is cut, with its total and the path of the whole", async (t) => {
  const { make, bring } = await setUp(t);
  const [item] = (await bring(make("beeps.wav", "aevalsrc='sin(2*PI*997*t)*lt(mod(t,0.5),0.1)':s=8000:d=60"))).items;
  assert.deepEqual([item.specs.soundSpans.length, item.soundSpansTruncated.total], [100, 120]);
  assert.equal(fs.readFileSync(item.soundSpansTruncated.path, "utf8").match(/"start"/g).length, 120);
});

test("a request replays its first result after a restart, and conflicts with other input", async (t) => {
  const { place, client, png, input } = await setUp(t);
  const [good, late] = [png("a.png"), join(place.root, "late.png")];
  const first = await client.call(TOOL, input([good, late], "once"));
  await client.close();
  fs.renameSync(good, late);
  const restarted = await connect(place);
  assert.deepEqual(await restarted.call(TOOL, input([good, late], "once")), { ...first, replayed: true });
  await restarted.refused("REQUEST_ID_CONFLICT", TOOL, input([late], "once"));
  assert.equal((await restarted.call(TOOL, input([late], "twice"))).version.versionNumber, 3);
});

wideTest("100 items import as one version; 101, none and a malformed item are refused whole", async (t) => {
  const { client, png, input } = await setUp(t);
  const sourcePath = png("a.png");
  const items = Array.from({ length: 101 }, (_, index) => ({ itemId: `item-${index}`, sourcePath }));
  await client.refused("LIMIT_EXCEEDED", TOOL, input(items, "same"));
  await client.refused("INVALID_ARGUMENT", TOOL, input([], "same"));
  const malformed = await client.refused("INVALID_ARGUMENT", TOOL, input([items[0], { itemId: "x" }], "same"));
  assert.match(malformed.message, /sourcePath/);
  await client.refused("PROJECT_NOT_FOUND", TOOL, { ...input([items[0]]), projectId: randomUUID() });
  const result = await client.call(TOOL, input(items.slice(0, 100), "same"));
  assert.deepEqual([result.status, result.version.versionNumber], ["completed", 2]);
  assert.equal(new Set(outcomes(result)).size, 100);
});

wideTest("500,000,000 bytes import and one more does not, in under 100 MB from a cold component cache", async (t) => {
  const cold = ({ root }) => ({ env: { XDG_CACHE_HOME: join(root, "cache") } });
  const { client, put, bring, inFilm } = await setUp(t, cold);
  /** A sparse file of silence. 32-bit stereo at 192 kHz keeps it short, and so quick to measure. */
  function wav(name, size) {
    const header = Buffer.from("RIFF....WAVEfmt ....................data....");
    const fields = { 4: size - 8, 16: 16, 20: 0x2_0001, 24: 192_000, 28: 1_536_000, 32: 0x20_0008, 40: 499_999_952 };
    for (const [offset, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(offset));
    const path = put(name, header);
    fs.truncateSync(path, size);
    return path;
  }
  const digest = async (path) => {
    const hash = createHash("sha256");
    for await (const chunk of fs.createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
    return hash.digest("hex");
  };
  const exact = wav("exact.wav", 500_000_000);
  const result = await bring(wav("over.wav", 500_000_001), exact);
  assert.deepEqual(outcomes(result), ["LIMIT_EXCEEDED", "assets/exact.wav"]);
  const [item, expected] = [result.items[1], await digest(exact)];
  assert.deepEqual([item.bytes, item.sha256, await digest(inFilm(item.path))], [500_000_000, expected, expected]);
  const peak = 1024 * fs.readFileSync(`/proc/${client.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
  t.diagnostic(`the server's peak memory was ${peak} bytes`);
  // The tests' own binary is several times the size of a release, and its code counts.
  assert.ok(peak < 100_000_000, `the server's peak memory was ${peak} bytes`);
});

test("a photo's size is as it is shown, after its EXIF rotation", async (t) => {
  const { bring, make, put } = await setUp(t);
  const upright = make("upright.jpg", PICTURE, "-frames:v", "1");
  const orientation6 = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  const bytes = fs.readFileSync(upright);
  const turned = put("turned.jpg", Buffer.concat([bytes.subarray(0, 2), orientation6, bytes.subarray(2)]));
  const { items } = await bring(upright, turned);
  assert.deepEqual(
    items.map(({ specs }) => `${specs.width}x${specs.height}`),
    ["64x48", "48x64"],
  );
});
