// Footage and sound as phones, recorders and editors deliver them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLACK, BLUE, GREEN, RED, assertColour, assertNear, fill, film, frames } from "./support/media.mjs";
import { level, probe, samples, synthesize } from "./support/media.mjs";
import { makePlace, writeFiles } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";
import { clickAt, colourIn, firstSound, placed, tile } from "./support/tiles.mjs";

const ffmpeg = (...args) => execFileSync("ffmpeg", ["-v", "error", "-y", ...args]);
const series = (count, value) => Array.from({ length: count }, (_, index) => value(index));

/** A source whose brightness says which frame it is. */
const numbered = (rate, seconds, { size = "64x64", first = 0 } = {}) =>
  `color=black:s=${size}:r=${rate}:d=${seconds},geq=lum=16+(N+${first})*3:cb=128:cr=128`;
/** Null where the white page shows. */
const numberIn = (frame, index) => {
  const [, green] = colourIn(frame, index);
  return green > 250 ? null : Math.round((green * 219) / 255 / 3);
};

const H264 = ["-c:v", "libx264", "-crf", "4"];
const VP8 = ["-c:v", "libvpx", "-b:v", "1M", "-crf", "4"];
const hevc = (parameters = "") => [
  "-c:v",
  "libx265",
  "-x265-params",
  `log-level=none:qp=4${parameters}`,
  "-tag:v",
  "hvc1",
];
const TONE = "0.5*sin(2*PI*440*t)";

test("every frame is the right one, whatever the source's clock", async (t) => {
  const place = makePlace(t);
  const late = ["-g", "12", "-output_ts_offset", "10"];
  const lasting = (count) => (n) => (n < count ? n : null);
  const cases = [
    ['src="screen.mp4" data-media-start="2.6"', (n) => (n < 17 ? 4 : Math.min(9, n - 12))],
    ['src="IMG_0001.MOV" data-media-start="1"', (n) => 10 + Math.floor(n / 3)],
    ['src="ntsc.mp4" data-media-start="1"', (n) => 29 + n],
    ['src="trimmed.mp4"', (n) => 15 + n],
    ['src="late.mp4" id="mp4"', lasting(15)],
    ['src="late.mkv" id="mkv"', lasting(15)],
    ['src="late.webm" loop', (n) => n % 15],
    ['src="00001.MTS" data-media-start="0.5"', (n) => 15 + n],
    ['src="call.webm"', (n) => n],
    ['src="slow motion.mp4" data-playback-rate="0.25"', (n) => n],
  ];
  const body = cases.map(([attributes], index) => tile(index, `muted data-start="0" ${attributes}`));
  // These end their videos, which shows how long each is taken to be.
  body.push('<i data-start="mp4"></i><i data-start="mkv"></i>');
  const folder = makeFilm(place, film(body.join(""), { root: { height: 240 } }));
  const make = (name, ...recipe) => synthesize(join(folder, name), ...recipe);
  // A screen recorder writes nothing while nothing moves: here for 3 s after each fifth frame.
  const bursts = `${numbered(30, 0.5)},setpts=N+90*floor(N/5)`;
  make("screen.mp4", bursts, ...H264, "-fps_mode", "passthrough", "-x264-params", "keyint=6:b-adapt=0:scenecut=0");
  make(
    "IMG_0001.MOV",
    numbered(10, 3),
    ...hevc(":keyint=12:bframes=7:b-adapt=0:scenecut=0"),
    "-pix_fmt",
    "yuv420p10le",
  );
  make("ntsc.mp4", numbered("30000/1001", 2.1), ...H264);
  // A cut without encoding keeps the frames before it, and hides them with an edit list.
  ffmpeg("-ss", "0.5", "-i", make("whole.mp4", numbered(30, 2), ...H264), "-c", "copy", join(folder, "trimmed.mp4"));
  make("late.mp4", numbered(30, 0.5), ...H264, ...late);
  make("late.mkv", numbered(30, 0.5), ...H264, ...late);
  make("late.webm", numbered(30, 0.5), ...VP8, ...late, "-live", "1");
  make("00001.MTS", numbered(30, 2), ...H264, ...late, "-f", "mpegts");
  make("small.webm", numbered(30, 0.4), ...VP8);
  make("large.webm", numbered(30, 0.6, { size: "128x128", first: 12 }), ...VP8);
  writeFiles(folder, { "call.txt": "file small.webm\nfile large.webm\n" });
  ffmpeg("-f", "concat", "-i", join(folder, "call.txt"), "-c", "copy", join(folder, "call.webm"));
  make("slow motion.mp4", numbered(120, 0.5), ...H264);

  const decoded = frames(await render(place, folder, "--workers", "2"));
  assert.deepEqual(
    cases.map(([attributes], index) => `${attributes}: ${decoded.map((frame) => numberIn(frame, index))}`),
    cases.map(([attributes, expected]) => `${attributes}: ${series(30, expected)}`),
  );
});

test("footage is shown upright, at its display size @slow", async (t) => {
  const place = makePlace(t);
  const quarters = (width, height) =>
    `color=s=${width}x${height}:d=0.1,format=gbrp,geq=r=255*lt(X\\,W/2)*lt(Y\\,H/2):g=255*gte(X\\,W/2)*lt(Y\\,H/2):b=255*lt(X\\,W/2)*gte(Y\\,H/2)`;
  const upright = [RED, GREEN, BLUE, BLACK];
  // Each has its stored size and pixel shape, the track's matrix, and what is shown.
  const cases = {
    "portrait.mov": [
      [64, 32, 1],
      [0, 1, -1, 0],
      [32, 64],
      [BLUE, RED, BLACK, GREEN],
    ],
    "upside-down.mov": [
      [64, 32, 1],
      [-1, 0, 0, -1],
      [64, 32],
      [BLACK, BLUE, GREEN, RED],
    ],
    "other-way.mov": [
      [64, 32, 1],
      [0, -1, 1, 0],
      [32, 64],
      [GREEN, BLACK, RED, BLUE],
    ],
    "selfie.mov": [
      [64, 32, 1],
      [0, 1, 1, 0],
      [32, 64],
      [RED, BLUE, GREEN, BLACK],
    ],
    "mirrored.mov": [
      [64, 32, 1],
      [-1, 0, 0, 1],
      [64, 32],
      [GREEN, RED, BLACK, BLUE],
    ],
    "anamorphic.mov": [[32, 32, 2], [1, 0, 0, 1], [64, 32], upright],
    "anamorphic-portrait.mov": [
      [32, 32, 2],
      [0, 1, -1, 0],
      [32, 64],
      [BLUE, RED, BLACK, GREEN],
    ],
    "odd.mov": [[63, 33, 1], [1, 0, 0, 1], [63, 33], upright],
  };
  const body = Object.keys(cases).map((name, index) => `<video src="${name}" ${placed(index, "")}></video>`);
  const folder = makeFilm(place, film(body.join(""), { root: { duration: 0.1 } }));
  for (const [name, [[width, height, shape], [a, b, c, d]]] of Object.entries(cases)) {
    const pixels = ["-pix_fmt", width % 2 ? "yuv444p" : "yuv420p"];
    const movie = readFileSync(
      synthesize(join(folder, name), `${quarters(width, height)},setsar=${shape}`, ...H264, ...pixels),
    );
    // FFmpeg's option for the matrix differs by version.
    [a, b, 0, c, d].forEach((value, at) => movie.writeInt32BE(value * 0x10000, movie.indexOf("tkhd") + 44 + at * 4));
    writeFileSync(join(folder, name), movie);
  }
  const [frame] = frames(await render(place, folder));
  for (const [index, [name, [, , [width, height], colours]]] of Object.entries(cases).entries()) {
    const extent = (at) => series(80, at).filter((colour) => Math.min(...colour) < 160).length;
    const size = [extent((x) => colourIn(frame, index, x, 8)), extent((y) => colourIn(frame, index, 8, y))];
    assertNear(size, [width, height], width % 2, `the size of ${name}`);
    colours.forEach((colour, quarter) =>
      assertNear(
        colourIn(frame, index, quarter % 2 ? width - 8 : 8, quarter > 1 ? height - 8 : 8),
        colour,
        8,
        `quarter ${quarter} of ${name}`,
      ),
    );
  }
});

test("footage keeps its colours in any codec and range, and plays under any name", async (t) => {
  const place = makePlace(t);
  const ORANGE = [0xe0, 0x60, 0x20];
  const orange = (range, format) => [
    `color=0xe06020:s=256x128:d=0.1,format=rgb24,scale=out_color_matrix=bt709:out_range=${range}:flags=accurate_rnd,format=${format}`,
    ...["-colorspace", "bt709", "-color_range", range],
  ];
  const codecs = {
    "full.mp4": [...orange("pc", "yuvj420p"), ...H264],
    "full-10-bit.mp4": [...orange("pc", "yuv420p10le"), ...hevc()],
    "full.webm": [...orange("pc", "yuv420p"), "-c:v", "libvpx-vp9"],
    "av1.mp4": [...orange("tv", "yuv420p"), "-c:v", "libaom-av1", "-cpu-used", "8"],
    "dnxhr.mxf": [...orange("tv", "yuv422p"), "-c:v", "dnxhd", "-profile:v", "dnxhr_sq"],
    "interlaced.mpg": [...orange("tv", "yuv420p"), "-c:v", "mpeg2video", "-flags", "+ildct+ilme", "-q:v", "1"],
    "camera.AVI": ["color=0xe06020:s=64x64:d=0.1", "-c:v", "mjpeg", "-q:v", "1"],
    "screen.mov": ["color=0xe06020:s=64x64:d=0.1,format=rgb24", "-c:v", "qtrle"],
  };
  // Each is the file's name, and how the film spells it.
  const names = [
    ["take #2 100%.MP4", "take #2 100%.MP4"],
    ["-i it's [a] & b?.mp4", encodeURIComponent("-i it's [a] & b?.mp4")],
    ["Écran 10.15.32\u202fPM 录屏.mov".normalize("NFD"), "Écran 10.15.32\u202fPM 录屏.mov"],
    ["concat:a%03d", "./concat:a%2503d"],
  ];
  const sources = [...Object.keys(codecs), ...names.map(([, src]) => src)];
  const body = sources.map((src, index) => tile(index, `src="${src}"`));
  const folder = makeFilm(place, film(body.join(""), { root: { duration: 0.03, height: 240 } }));
  for (const [name, recipe] of Object.entries(codecs)) synthesize(join(folder, name), ...recipe);
  for (const [name] of names) copyFileSync(join(folder, "full.mp4"), join(folder, name));
  const [frame] = frames(await render(place, folder));
  sources.forEach((src, index) => assertColour(colourIn(frame, index), ORANGE, src));
});

test("HDR footage is tone-mapped with a note, beside SDR footage and captions that stay as they are @slow", async (t) => {
  const place = makePlace(t);
  const captions = ["#f00", "#0f0", "#00f"].map(
    (colour, n) =>
      `<div data-start="${n / 10}" data-duration="0.1" ${placed(3, `width:80px;height:80px;background:${colour}`)}></div>`,
  );
  const videos = ["sdr.mp4", "hlg.mov", "pq.mp4"].map((name, index) => tile(index, `src="${name}"`));
  const folder = makeFilm(place, film([...videos, ...captions].join(""), { root: { duration: 0.3 } }));
  synthesize(join(folder, "sdr.mp4"), "color=0x606060:s=64x64:d=0.3", ...H264);
  // Bands of signal: the grey card and the white of ITU-R BT.2408, and the peak.
  for (const [name, transfer, white] of [
    ["hlg.mov", "arib-std-b67", 0.75],
    ["pq.mp4", "smpte2084", 0.58],
  ]) {
    const bands = `64+876*if(lt(X\\,32)\\,0.38\\,if(lt(X\\,64)\\,${white}\\,1))`;
    const tags = ["-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc"];
    synthesize(
      join(folder, name),
      `color=s=96x64:d=0.3,format=yuv420p10le,geq=lum=${bands}:cb=512:cr=512`,
      ...hevc(),
      ...tags,
    );
  }
  const { out, stderr } = await attemptRender(place, folder);
  assert.deepEqual(stderr.match(/\S+(?= is HDR, and was tone-mapped)/g), ["hlg.mov", "pq.mp4"], stderr);
  const { video } = probe(out);
  assert.deepEqual(
    [video.pix_fmt, video.color_space, video.color_transfer, video.color_primaries],
    ["yuv420p", "bt709", "bt709", "bt709"],
  );
  const decoded = frames(out);
  assert.equal(decoded.length, 9);
  for (const [n, frame] of decoded.entries()) {
    assertColour(colourIn(frame, 0), [0x60, 0x60, 0x60], "the SDR clip");
    assertColour(colourIn(frame, 3), [RED, GREEN, BLUE][Math.floor(n / 3)], `the caption of frame ${n}`);
    for (const index of [1, 2]) {
      const [grey, white, peak] = [12, 40, 68].map((x) => colourIn(frame, index, x)[1]);
      // The card is 26 nits to white's 203, at gamma 2.4. Left as it is, it would be 97, and white 191 or 148.
      assertNear(grey, 108, 5, `the grey card of clip ${index}`);
      assert.ok(white > 215 && peak > white + 10, `clip ${index} has white at ${white} and its peak at ${peak}`);
    }
  }
});

test("alpha is judged by what decodes, and import warns of a false tag and of HDR @slow", async (t) => {
  const place = makePlace(t);
  const half = "color=red@0.5:s=64x64:d=0.1";
  const recipes = {
    "false.webm": ["color=red:s=64x64:d=0.1", "-c:v", "libvpx-vp9", "-metadata:s:v", "alpha_mode=1"],
    "vp9.webm": [`${half},format=yuva420p`, "-c:v", "libvpx-vp9"],
    "vp8.webm": [`${half},format=yuva420p`, ...VP8, "-auto-alt-ref", "0"],
    "animation.mov": [`${half},format=argb`, "-c:v", "qtrle"],
  };
  const body = Object.keys(recipes).map((name, index) => tile(index, `src="${name}"`));
  const folder = makeFilm(place, film(fill("#0f0") + body.join(""), { root: { duration: 0.03 } }));
  for (const [name, recipe] of Object.entries(recipes)) synthesize(join(folder, name), ...recipe);
  const [frame] = frames(await render(place, folder));
  Object.keys(recipes).forEach((name, index) =>
    assertColour(colourIn(frame, index), index ? [127, 128, 0] : RED, name),
  );

  synthesize(join(folder, "hlg.mp4"), "color=s=64x64:d=0.1", "-color_trc", "arib-std-b67");
  const client = await connect(place);
  const { items } = await client.call("motion_import_assets", {
    projectId: (await client.create()).projectId,
    requestId: randomUUID(),
    items: ["false.webm", "vp9.webm", "hlg.mp4"].map((itemId) => ({ itemId, sourcePath: join(folder, itemId) })),
  });
  const [falselyTagged, trulyTagged, hdr] = items.map(
    ({ specs, error }) => error?.message ?? String(specs.warnings ?? ""),
  );
  assert.match(falselyTagged, /tagged as having alpha but has none/);
  assert.equal(trulyTagged, "");
  assert.match(hdr, /HDR/);
});

test("a tone is heard in its window alone, and both streams run from 0 to the film's end", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film('<audio src="a.wav" data-start="1"></audio>', { root: { duration: 3, fps: 2 } }));
  synthesize(join(folder, "a.wav"), `aevalsrc=${TONE}:d=1`);
  const video = await render(place, folder, "--audio", "required");
  const sound = samples(video);
  assertNear(level(sound, 1, 2), -6, 0.5);
  assert.ok(level(sound, 0, 0.95) < -70 && level(sound, 2.05, 3) < -70);
  for (const { start_time, duration } of [probe(video).video, probe(video).audio])
    assertNear([Number(start_time), Number(duration)], [0, 3], 0.001, "a stream's start and length");
  const bytes = readFileSync(video);
  assert.deepEqual(
    [8, 16].map((at) => bytes.readInt32BE(bytes.indexOf("elst") + at)),
    [1, 0],
    "one edit, from time 0",
  );
});

test("a clip's sound stays in step with its picture when one starts after the other @slow", async (t) => {
  const place = makePlace(t);
  // In each file the click is at the time of picture 9.
  const cases = [
    ["sound-late.ts", 0, 0.2, ["-c:a", "mp2"]],
    ["picture-late.ts", 0.2, 0, ["-c:a", "mp2"]],
    ["sound-late.mov", 0, 0.2, ["-c:a", "pcm_s16le"]],
    ["both-late.mkv", 5, 5.2, ["-c:a", "flac"]],
    ["opus.webm", 0, 0, [...VP8, "-c:a", "libopus"]],
  ];
  const body = cases.map(([name], index) => tile(0, `src="${name}" data-start="${index * 0.7}" data-duration="0.7"`));
  const folder = makeFilm(place, film(body.join(""), { root: { duration: cases.length * 0.7 } }));
  for (const [name, picture, sound, options] of cases) {
    const input = (offset, source) => ["-itsoffset", String(offset), "-f", "lavfi", "-i", source];
    const inputs = [...input(picture, numbered(30, 1)), ...input(sound, clickAt(picture + 0.3 - sound))];
    ffmpeg(...inputs, "-fps_mode", "passthrough", ...H264, ...options, join(folder, name));
  }
  const video = await render(place, folder);
  const [decoded, sound] = [frames(video), samples(video)];
  for (const [index, [name]] of cases.entries()) {
    const shown = decoded.findIndex((frame, n) => n >= index * 21 && numberIn(frame, 0) === 9) / 30;
    // The picture waits for the film's next frame.
    assertNear(shown - firstSound(sound, index * 0.7), 1 / 60, 1 / 60 + 0.001, `the picture's lag in ${name}`);
  }
});

test("any layout of channels plays at its level, and tweens and lanes set the gain @slow", async (t) => {
  const place = makePlace(t);
  const lane = {
    version: 1,
    lanes: [
      {
        target: "volume",
        points: [
          { t: 0, v: 0 },
          { t: 1, v: 1 },
        ],
      },
    ],
  };
  const clips = [
    ['src="memo.M4A"', { 0.5: -6 }],
    ['src="surround.ac3"', { 0.5: -9 }],
    ['src="studio.aiff"', { 0.5: -6 }],
    ['src="tone.wav" data-volume="0.25" id="boosted"', { 0.2: -12, 0.6: -6, 0.9: -3.25 }],
    ['src="tone.wav" data-volume="0.1" id="ducked"', { 0.15: -6, 0.6: -20, 0.9: -6 }],
    [`src="tone.wav" id="laned" data-automation='${JSON.stringify(lane)}'`, { 0.25: -18, 0.5: -12 }],
    ['src="tone.wav" data-fade-in="1" data-fade-out="3"', { 0.125: -12, 0.625: -12 }],
  ];
  const build = `tl.to("#boosted", { volume: 1.5, duration: 1, ease: "none" }, 3)
    .set("#ducked", { volume: 1 }, 4).to("#ducked", { volume: 0.2, duration: 0.1 }, 4.3).to("#ducked", { volume: 1, duration: 0.1 }, 4.7)
    .set("#laned", { volume: 0 }, 5)`;
  const body = clips.map(
    ([attributes], start) => `<audio ${attributes} data-start="${start}" data-duration="1"></audio>`,
  );
  const page = film(body.join(""), withTimeline(build, { duration: clips.length, fps: 10 }));
  const folder = makeFilm(place, { ...GSAP, "index.html": page });
  synthesize(join(folder, "memo.M4A"), `aevalsrc=${TONE}:s=16000:d=1`, "-c:a", "alac");
  // The centre goes to each side at -3 dB.
  synthesize(join(folder, "surround.ac3"), `aevalsrc=0|0|${TONE}|0|0|0:c=5.1:s=48000:d=1`, "-center_mixlev", "0.707");
  synthesize(join(folder, "studio.aiff"), `aevalsrc=${TONE}|0:s=96000:d=1`, "-c:a", "pcm_s24be");
  synthesize(join(folder, "tone.wav"), `aevalsrc=${TONE}:d=1`);
  const sound = samples(await render(place, folder, "--workers", "2"));
  for (const [start, [attributes, levels]] of clips.entries()) {
    for (const [offset, decibels] of Object.entries(levels)) {
      const time = start + Number(offset);
      assertNear(level(sound, time - 0.025, time + 0.025), decibels, 0.5, `the level ${offset} s into ${attributes}`);
    }
  }
});

test("footage that decodes only from its start can begin anywhere @slow", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(
    place,
    film(tile(0, 'muted data-start="0" data-media-start="1.5" src="a.mp4"'), { root: { duration: 0.2 } }),
  );
  const raw = (seconds, first, coder) =>
    readFileSync(
      synthesize(
        join(place.root, `${first}.h264`),
        numbered(30, seconds, { first }),
        ...H264,
        "-bf",
        "0",
        "-g",
        "10",
        "-coder",
        coder,
      ),
      "latin1",
    );
  // The file's header describes the first ten frames. The rest have other parameter sets, which are given once.
  const units = raw(1.5, 10, "0").split("\0\0\x01");
  const isSet = (unit) => [7, 8].includes(unit.charCodeAt(0) & 31);
  const rest = units.filter((unit, index) => index < 3 || !isSet(unit)).join("\0\0\x01");
  writeFileSync(join(place.root, "a.h264"), raw(1 / 3, 0, "1") + rest, "latin1");
  ffmpeg("-r", "30", "-i", join(place.root, "a.h264"), "-c", "copy", join(folder, "a.mp4"));
  assert.throws(() => ffmpeg("-v", "quiet", "-xerror", "-ss", "1.5", "-i", join(folder, "a.mp4"), "-f", "null", "-"));
  const shown = frames(await render(place, folder)).map((frame) => numberIn(frame, 0));
  assert.deepEqual(
    shown,
    series(6, (n) => 45 + n),
  );
});
