// What differs from one FFmpeg to the next. `make test-all` runs it on each; the FFmpeg on PATH makes and judges the files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { FFMPEG, encoderNote, lists } from "./support/ffmpeg.mjs";
import { BLUE, RED, assertColour, assertNear, fill, film, frames, level } from "./support/media.mjs";
import { probe, samples, synthesize } from "./support/media.mjs";
import { makePlace, run, writeScript } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

test("doctor names the version and the H.264 encoder, and its trial export passes", async (t) => {
  const { status, stdout } = await run(makePlace(t), ["doctor"]);
  const version = execFileSync(FFMPEG, ["-version"], { encoding: "utf8" }).split(" ")[2];
  const encoder = lists("encoders", "libx264") ? "libx264" : "libopenh264";
  assert.equal(status, 0, stdout);
  assert.ok(stdout.includes(`, version ${version}, H.264 by ${encoder}\n`), stdout);
});

/**
 * Colours as BT.2020 signals, and what zimg makes of them in FFmpeg 5.1, with
 * zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:param=0.5:desat=0,zscale=t=bt709
 */
const PATCHES = [
  { signal: [0.1, 0.1, 0.1], hlg: [29, 29, 29], pq: [17, 17, 17] },
  { signal: [0.55, 0.45, 0.38], hlg: [176, 124, 105], pq: [229, 117, 86] },
  { signal: [0.3, 0.45, 0.6], hlg: [0, 132, 182], pq: [0, 125, 235] },
  { signal: [0.4, 0.5, 0.25], hlg: [94, 147, 55], pq: [0, 191, 0] },
  { signal: [0.7, 0.3, 0.2], hlg: [232, 0, 32], pq: [252, 0, 0] },
  { signal: [0.8, 0.78, 0.7], hlg: [238, 216, 171], pq: [255, 222, 155] },
];

test("a phone's HDR clip is imported and exported with its colours and its sound", async (t) => {
  const place = makePlace(t);
  const channel = (index) =>
    PATCHES.map(({ signal }, at) => `eq(floor(X/48),${at})*${Math.round(1023 * signal[index])}`).join("+");
  const picture = `color=s=288x64:d=0.2,format=gbrp10le,geq=r='${channel(0)}':g='${channel(1)}':b='${channel(2)}',
    scale=out_color_matrix=bt2020:out_range=tv:flags=accurate_rnd,format=yuv420p10le`;
  const items = Object.entries({ hlg: "arib-std-b67", pq: "smpte2084" }).map(([itemId, transfer]) => ({
    itemId,
    sourcePath: synthesize(
      join(place.root, `${itemId}.MOV`),
      `${picture},setparams=color_trc=${transfer}:color_primaries=bt2020:colorspace=bt2020nc[out0];aevalsrc=0.25*sin(3000*t):d=0.2[out1]`,
      ...["-c:v", "libx265", "-x265-params", "log-level=none:qp=4", "-tag:v", "hvc1"],
      ...["-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc"],
    ),
  }));
  const client = await connect(place);
  const { projectId } = await client.create();
  const imported = await client.call("motion_import_assets", { projectId, requestId: "clips", items });
  const body = imported.items.map(
    ({ path }, row) =>
      `<video src="${path}" ${row ? "muted" : ""} style="position:absolute;top:${row * 64}px"></video>`,
  );
  const job = await client.export(
    await client.write(imported, { "index.html": film(body.join(""), { root: { duration: 0.2 } }) }),
  );
  assert.equal(job.state, "completed", JSON.stringify(job.error));
  assert.deepEqual(
    job.notices.filter((notice) => !notice.includes("is HDR")),
    encoderNote ? [encoderNote] : [],
  );
  const frame = frames(job.path).at(-1);
  for (const [at, patch] of PATCHES.entries())
    for (const [row, { itemId }] of items.entries())
      assertNear(frame.at(at * 48 + 24, row * 64 + 32), patch[itemId], 5, `${itemId} ${patch.signal}`);
  assertNear(level(samples(job.path), 0.05, 0.15), -12, 0.5, "the tone");
});

test("footage with alpha shows each of its frames", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(`${fill("#00f")}<video src="a.mov" style="position:absolute"></video>`));
  const fading = "color=s=64x64:r=10:d=1,format=rgba,geq=r=255:g=0:b=0:a=N*25";
  synthesize(join(folder, "a.mov"), fading, "-c:v", "qtrle");
  const decoded = frames(await render(place, folder, "--fps", "10"));
  assert.equal(decoded.length, 10);
  decoded.forEach((frame, n) => assertColour(frame.at(32, 32), [n * 25, 0, 255 - n * 25], `frame ${n}`));
});

test("the limiter of an om film holds the sound down, and does not move it", async (t) => {
  const place = makePlace(t);
  const sounds = '<audio src="a.wav" data-start="0.1"></audio>'.repeat(2);
  const folder = makeFilm(place, film(sounds, { root: { engine: "om", duration: 0.3, fps: 10 } }));
  synthesize(join(folder, "a.wav"), "aevalsrc=0.8*cos(2*PI*1000*t):s=48000:d=0.2");
  const out = join(place.root, "film.mov");
  assert.match((await run(place, ["render", folder, "--out", out])).stderr, /so it was limited/);
  const sound = samples(out);
  const isLoud = (value) => Math.abs(value) > 0.5;
  assert.deepEqual([sound.findIndex(isLoud), sound.findLastIndex(isLoud), sound.length], [4800, 14399, 14400]);
  assertNear(Math.max(...sound), 0.98, 0.005, "the peak");
});

test("an animated WebP is imported where FFmpeg decodes it, and plays when it is copied in @slow", async (t) => {
  const place = makePlace(t);
  const colours = "color=red:s=64x64:r=5:d=0.4,drawbox=c=blue:t=fill:enable='gte(t,0.2)',format=bgra";
  const sourcePath = synthesize(join(place.workspace, "a.webp"), colours, "-c:v", "libwebp_anim", "-lossless", "1");
  const client = await connect(place);
  const created = await client.create();
  const input = { projectId: created.projectId, requestId: "a", items: [{ itemId: "a", sourcePath }] };
  const [item] = (await client.call("motion_import_assets", input)).items;
  if (lists("demuxers", "webp_anim")) assert.deepEqual([item.path, item.specs.width], ["assets/a.webp", 64]);
  else
    assert.match(item.error.message, /animated WebP, which FFmpeg decodes only from version 9; add it with copyFiles/);
  const content = film('<img src="a.webp" data-start="0">', { root: { duration: 0.4, fps: 5 } });
  const edit = { copyFiles: [{ sourcePath, path: "a.webp" }], files: [{ path: "index.html", content }] };
  const job = await client.export(await client.edit(await client.get(created), edit));
  assertColour(
    frames(job.path).flatMap((frame) => frame.at(32, 32)),
    [...RED, ...BLUE],
  );
});

test("a codec that this FFmpeg cannot decode is not called damaged", async (t) => {
  const place = makePlace(t);
  const sourcePath = synthesize(join(place.root, "a.mov"), "color=s=64x64:d=0.1", "-c:v", "qtrle");
  writeFileSync(sourcePath, readFileSync(sourcePath, "latin1").replace("rle ", "zzzz"), "latin1");
  const client = await connect(place);
  const input = { projectId: (await client.create()).projectId, requestId: "a", items: [{ itemId: "a", sourcePath }] };
  assert.match((await client.call("motion_import_assets", input)).items[0].error.message, /FFmpeg has no decoder/);
});

test("an FFmpeg that is too old, or lacks the format's encoder, is refused with the remedy", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(fill("#f00"), { root: { duration: 0.1 } }));
  const claiming = (edit) => {
    const script = `case "$*" in -encoders) "${FFMPEG}" "$@" 2>&1 | sed '${edit}';; *) exec "${FFMPEG}" "$@";; esac`;
    return ["--unconfined-ffmpeg", "--ffmpeg", writeScript(place, "claiming", script)];
  };
  const refusals = [
    ["s/version [^ ]*/version 4.2.7/; s/libavformat .*/libavformat 58. 29.100/", /4\.2\.7 is too old.* 4\.4 or later/],
    ["/^ V.*264/d", /built without an H\.264 encoder/],
  ];
  for (const [edit, pattern] of refusals) {
    const { out, stderr } = await attemptRender(place, folder, ...claiming(edit));
    assert.match(stderr, /^motionbox: FFMPEG_UNAVAILABLE: .*Install it/);
    assert.match(stderr, pattern);
    assert.equal(existsSync(out), false);
  }
  const gif = join(place.root, "film.gif");
  const { stderr } = await run(place, ["render", folder, "--out", gif, ...claiming("/^ V.*264/d")]);
  assert.deepEqual([stderr, probe(gif).video.codec_name], ["", "gif"]);
  assertColour(frames(gif)[2].at(9, 9), RED);
});
