// The choices of an export, by the command line and by MCP, and the verification that compares the file with the film.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect } from "./support/client.mjs";
import { FFMPEG, encoderNote } from "./support/ffmpeg.mjs";
import { BLUE, GREEN, RED, WHITE, assertColour, assertNear, fill, film, frames } from "./support/media.mjs";
import { level, probe, samples, synthesize } from "./support/media.mjs";
import {
  HEADLESS_SHELL,
  ROOT,
  makePlace,
  run,
  sample,
  seeded,
  slowIf,
  writeFiles,
  writeScript,
} from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";

const series = (count, value) => Array.from({ length: count }, (_, index) => value(index));
const box = (style, attributes = "") => `<div ${attributes} style="position:absolute;${style}"></div>`;

/**
 * One second. A white bar on black grows by 300 px a second. Under it are a square in the colour `tint`, a
 * half-transparent red square, and fine coloured print, which is hard on an encoder. A tone sounds from 0.5 to 0.7 s.
 */
function page(root = {}) {
  const variables = JSON.stringify([{ id: "tint", type: "color", label: "Tint", default: "#00f" }]);
  const body = `<style>@keyframes grow { from { width: 0 } to { width: 300px } }</style>
    ${box("inset:0 0 auto;height:20px;background:#000")}
    ${box("left:0;top:0;height:20px;background:#fff;animation:grow 1s linear both")}
    ${box("left:0;top:40px;width:60px;height:60px;background:var(--tint)")}
    ${box("left:80px;top:40px;width:60px;height:60px;background:#ff000080")}
    <div data-layout-allow-contrast style="position:absolute;top:120px;font-size:9px;color:#f00">${"Fine red print. ".repeat(16)}</div>
    <audio src="tone.wav" data-start="0.5"></audio>`;
  return film(body, { root: { "composition-variables": variables.replaceAll('"', "&quot;"), ...root } });
}

/** index.html is that page, and tall.html is the same at another size. */
function makeFolder(place) {
  const folder = makeFilm(place, { "index.html": page(), "tall.html": page({ height: 240 }) });
  synthesize(join(folder, "tone.wav"), "aevalsrc='0.5*sin(2*PI*1000*t)':s=48000:d=0.2");
  return folder;
}

/** Asserts that the video is the film's frames from `first`, each once and in order. */
function assertFrames(decoded, first, count, fps) {
  const widthOf = (frame) => series(frame.width, (x) => frame.at(x, 10)[1]).filter((green) => green > 128).length;
  assert.equal(decoded.length, count);
  assertNear(
    decoded.map(widthOf),
    series(count, (index) => ((first + index) * 300) / fps),
    1,
    "the bar",
  );
}

/** Asserts that the tone, and nothing else, sounds from `start` at its own level. */
function assertTone(path, start, seconds) {
  const sound = samples(path);
  const isLoud = (value) => Math.abs(value) > 0.2;
  const span = [sound.findIndex(isLoud) / 48000, sound.findLastIndex(isLoud) / 48000];
  assertNear(span, [start, start + seconds], 0.003, "the tone's span");
  assertNear(level(sound, start + 0.02, start + seconds - 0.02), -6, 0.5, "the tone's level");
}

/** The last frame's red, green, blue and alpha in the two squares and beside them. */
function rgba(path) {
  const decoder = path.endsWith(".webm") ? ["-c:v", "libvpx-vp9"] : [];
  const output = ["-vf", "scale=flags=accurate_rnd+full_chroma_int,format=rgba", "-f", "rawvideo", "-"];
  const all = execFileSync("ffmpeg", ["-v", "error", ...decoder, "-i", path, ...output], { maxBuffer: 2 ** 28 });
  const last = all.subarray(-320 * 180 * 4);
  return [30, 110, 200].map((x) => [...last.subarray((70 * 320 + x) * 4).subarray(0, 4)]);
}

function assertAlpha(path) {
  const [solid, half, clear] = rgba(path);
  assertColour([...solid, ...half, clear[3]], [...BLUE, 255, ...RED, 128, 0], "the colours and alpha");
}

function assertOpaque(path) {
  assertColour(rgba(path).flat(), [...BLUE, 255, 255, 127, 127, 255, ...WHITE, 255], "the colours and alpha");
}

const codecsOf = (path) => [probe(path).video.codec_name, probe(path).audio?.codec_name];

/** The same choices as flags and as input, and what the file must then be. */
const EXPORTS = {
  "another entry, a range, a variable and a ratio": {
    extension: "mp4",
    flags: ["--entry", "tall.html", "--from", "0.41", "--to", "0.8", "--fps", "30000/1001"].concat([
      "--variables",
      '{"tint":"#0f0"}',
    ]),
    input: { entry: "tall.html", range: { start: 0.41, end: 0.8 }, fps: "30000/1001", variables: { tint: "#0f0" } },
    judge(path) {
      const [{ video, audio }, decoded] = [probe(path), frames(path)];
      assert.deepEqual(
        [video.height, video.r_frame_rate, video.avg_frame_rate, video.start_time, video.duration, audio.start_time],
        [240, "30000/1001", "30000/1001", "0.000000", "0.400400", "0.000000"],
      );
      assertFrames(decoded, 12, 12, 30000 / 1001);
      assertColour(decoded[0].at(30, 70), GREEN);
      assertTone(path, 0.5 - 0.4004, 0.2);
    },
  },
  "a WebM with alpha and sound": {
    extension: "webm",
    flags: ["--fps", "24000/1001", "--workers", "2"],
    input: { format: "webm", fps: "24000/1001" },
    judge(path) {
      assert.deepEqual([...codecsOf(path), probe(path).video.avg_frame_rate], ["vp9", "opus", "24000/1001"]);
      assertFrames(frames(path), 0, 24, 24000 / 1001);
      assertAlpha(path);
      assertTone(path, 0.5, 0.2);
      const first = ["-select_streams", "a", "-show_entries", "frame=pts_time", "-of", "csv=p=0", path];
      const start = Number.parseFloat(execFileSync("ffprobe", ["-v", "error", ...first], { encoding: "utf8" }));
      assertNear(start, 0, 0.0015, "the time of the first sample");
    },
  },
  "a MOV with alpha, which begins inside a sound": {
    extension: "mov",
    flags: ["--from", "0.6", "--workers", "2"],
    input: { format: "mov", range: { start: 0.6 } },
    judge(path) {
      assert.deepEqual([...codecsOf(path), probe(path).video.profile], ["prores", "pcm_s16le", "4444"]);
      assertFrames(frames(path), 18, 12, 30);
      assertAlpha(path);
      assertTone(path, 0, 0.1);
    },
  },
  "a GIF that loops": {
    extension: "gif",
    flags: ["--workers", "2"],
    input: { format: "gif" },
    judge(path) {
      assert.deepEqual(codecsOf(path), ["gif", undefined]);
      assertNear(Number(probe(path).format.duration), 1, 0.011, "the length");
      assertFrames(frames(path), 0, 30, 30);
      assertOpaque(path);
      assert.ok(readFileSync(path).includes("NETSCAPE2.0\x03\x01\0\0"));
    },
  },
};

async function attempt(place, folder, extension, ...flags) {
  const out = join(place.root, `video.${extension}`);
  return { out, ...(await run(place, ["render", folder, "--out", out, ...flags])) };
}

async function render(place, folder, extension, ...flags) {
  const { out, status, stderr } = await attempt(place, folder, extension, ...flags);
  assert.deepEqual([status, stderr], [0, encoderNote && extension === "mp4" ? `note: ${encoderNote}\n` : ""]);
  return out;
}

describe("motionbox render", () => {
  for (const [name, { extension, flags, judge }] of Object.entries(EXPORTS)) {
    test(name + slowIf(["mov", "gif"].includes(extension)), async (t) => {
      const place = makePlace(t);
      judge(await render(place, makeFolder(place), extension, ...flags));
    });
  }

  test("an opaque, silent WebM, with values from a file that the flag overrides @slow", async (t) => {
    const place = makePlace(t);
    const values = join(writeFiles(place.root, { "values.json": '\uFEFF{"tint":"red"}' }), "values.json");
    const flags = ["--opaque", "--audio", "silent", "--to", "0.1", "--fps", "60000/1001", "--variables-file", values];
    const { out, stderr } = await attempt(place, makeFolder(place), "webm", ...flags, "--variables", '{"tint":"blue"}');
    assert.equal(stderr, "");
    assert.deepEqual(codecsOf(out), ["vp9", undefined]);
    assertFrames(frames(out), 0, 6, 60000 / 1001);
    assertOpaque(out);
  });

  test("choices that do not fit are refused before a browser starts", async (t) => {
    const place = makePlace(t);
    const folder = makeFolder(place);
    const refusals = [
      ["avi", [], /must name an \.mp4, \.webm, \.gif or \.mov/],
      ["mp4", ["--format", "webm"], /disagree/],
      ["mp4", ["--transparent"], /only WebM and MOV/],
      ["gif", ["--audio", "required"], /a GIF has no sound/],
      ["gif", ["--fps", "60"], /at most 50/],
      ["mp4", ["--from", "1"], /not a range of the film, which lasts 1 s/],
      ["mp4", ["--to", "1.5"], /not a range/],
      ["mp4", ["--from", "0.5", "--to", "0.5"], /not a range/],
      ["mp4", ["--entry", "wide.html"], /no wide\.html/],
      ["mp4", ["--variables", "[1]"], /--variables/],
      ["gif", ["--fps", "50", "--from", "0.9", "--to", "1", "--format", "gif"], /BROWSER_UNAVAILABLE/],
    ];
    for (const [extension, flags, pattern] of refusals) {
      const { out, stderr } = await attempt(place, folder, extension, "--chromium", "/no/chromium", ...flags);
      assert.match(stderr, pattern);
      assert.equal(existsSync(out), false);
    }
  });
});

/** A client, and a project that has the files of `makeFolder`. */
async function openProject(place, args = []) {
  const [client, folder] = [await connect(place, { args }), makeFolder(place)];
  const copyFiles = [{ sourcePath: join(folder, "tone.wav"), path: "tone.wav" }];
  const files = ["index.html", "tall.html"].map((path) => ({
    path,
    content: readFileSync(join(folder, path), "utf8"),
  }));
  return { client, project: await client.edit(await client.create(), { files, copyFiles }) };
}

describe("motion_export_request", () => {
  for (const [name, { extension, input, judge }] of sample(Object.entries(EXPORTS), 9)) {
    test(name, async (t) => {
      const place = makePlace(t);
      const { client, project } = await openProject(place);
      const outputPath = join(place.workspace, `copy.${extension}`);
      const started = await client.startExport(project, { ...input, outputPath });
      const job = await client.ended(started);
      assert.deepEqual([job.state, job.error, job.format], ["completed", undefined, extension]);
      assert.deepEqual({ ...job.expected, duration: 0 }, { ...started.expected, duration: 0 });
      assertNear(job.expected.duration, started.expected.duration, 1e-9, "the length");
      assert.equal(job.expected.frames, frames(job.path).length);
      assert.ok(job.path.endsWith(`.${extension}`) && readFileSync(job.path).equals(readFileSync(outputPath)));
      assert.equal(probe(job.contactSheet).video.codec_name, "mjpeg");
      judge(job.path);
    });
  }

  test("choices that do not fit are refused by field, and make no job", async (t) => {
    const place = makePlace(t);
    const { client, project } = await openProject(place);
    const refusals = [
      ["fps", { fps: "241" }],
      ["fps", { format: "gif", fps: "60" }],
      ["range", { range: { start: 1 } }],
      ["range", { range: { start: 0.5, end: 0.2 } }],
      ["audio", { format: "gif", audio: "required" }],
      ["transparent", { transparent: true }],
      ["outputPath", { outputPath: join(place.workspace, "a.gif") }],
    ];
    for (const [field, input] of refusals) {
      const { error } = await client.attempt("motion_export_request", client.exportInput(project, input));
      assert.deepEqual([error?.code, error?.applied], ["INVALID_ARGUMENT", false], JSON.stringify(input));
      assert.match(error.message, new RegExp(field));
    }
    const outside = client.exportInput(project, { entry: "../index.html" });
    await client.refused("PATH_NOT_ALLOWED", "motion_export_request", outside);
    assert.deepEqual((await client.get(project)).exports, []);
  });

  test("a value that breaks the layout leads an export's findings, and shows in stills and in a check @slow", async (t) => {
    const client = await connect(makePlace(t));
    const declared = [
      { id: "name", type: "string", label: "Name", default: "Ada" },
      { id: "top", type: "number", label: "Top", default: 0 },
    ];
    const body = `<h1 data-var-text="name" style="position:absolute;margin:0;white-space:nowrap;font-family:'No Such Face'"></h1>
      <script>document.querySelector("h1").style.top = __hyperframes.getVariables().top + 20 + "px"</script>`;
    const root = {
      fps: 10,
      fonts: "local",
      "composition-variables": JSON.stringify(declared).replaceAll('"', "&quot;"),
    };
    const project = await client.write(await client.create(), { "index.html": film(body, { root }) });
    const variables = { name: "Wolfeschlegelsteinhausenbergerdorff", top: "40" };
    const codes = ({ findings }) => findings.map(({ code }) => code);
    assert.deepEqual(codes(await client.export(project, { variables })), ["text-cut", "font-swapped"]);
    const isCut = async (input) =>
      codes((await client.call("motion_open_preview", { projectId: project.projectId, ...input })).page).includes(
        "text-cut",
      );
    const looks = [{ stills: [0.5] }, { stills: [0.5], variables }, { check: true, variables }];
    for (const [index, input] of looks.entries()) assert.equal(await isCut(input), index > 0);
    const { state, error } = await client.export(project, { variables: { top: "high" } });
    assert.deepEqual([state, /"top" \(number\) cannot be "high"/.test(error.message)], ["failed", true]);
  });

  test("the job has the qa findings, the page's findings and a contact sheet, and so has a preview", async (t) => {
    const place = makePlace(t);
    const client = await connect(place, { args: ["--network", "none", "--package-cache", join(place.root, "cache")] });
    const body = `${fill("#f00", 0, 1)}${fill("#0f0", 1, 4)}${fill("#fff", 0.5, 0.1)}
      <p data-start="2" style="top:0;left:290px;white-space:nowrap;font:9px 'No Such Face'">Small print &#x10fff0;</p>`;
    const project = await client.write(await client.create(), {
      "index.html": film(`${body}${box("inset:60px 260px 60px 0;background:#000")}`, {
        root: { duration: 5, fps: 10, fonts: "local" },
      }),
    });
    const located = (findings) => findings.map(({ file, line, time, code }) => `${file}:${line} ${time} ${code}`);
    const job = await client.export(project);
    assert.deepEqual([job.state, job.qa.passed, job.qa.motion.length], ["completed", false, 5]);
    assert.deepEqual(
      job.qa.findings.map(({ code, time, isFault }) => [code, time, isFault]),
      [
        ["flash", 0.5, true],
        ["dead-time", 2, true],
        ["hard-cut", 1, false],
      ],
    );
    const codes = ["text-cut", "font-swapped", "missing-glyph"];
    assert.deepEqual(
      located(job.findings),
      codes.map((code) => `index.html:5 2 ${code}`),
    );
    // Every second frame has a tile of 384 by 216.
    const [sheet] = frames(job.contactSheet);
    const tile = (index) => sheet.at(196 + (index % 6) * 388, 112 + Math.floor(index / 6) * 220);
    assertNear([0, 4, 5, 19].flatMap(tile), [RED, RED, GREEN, GREEN].flat(), 6, "the tiles");

    const look = (stills) => client.call("motion_open_preview", { projectId: project.projectId, stills });
    const { page, stills } = await look([0, 3]);
    assert.deepEqual(
      located(page.findings),
      codes.map((code) => `index.html:5 3 ${code}`),
    );
    assertColour(frames(stills[1].path)[0].at(160, 90), GREEN);
    assert.deepEqual((await look([1.5])).page, { findings: [], findingsTotal: 0 });
  });
});

test("a WebM keeps the page's background unless --transparent clears it, and --silent drops the sound @slow", async (t) => {
  const place = makePlace(t);
  const folder = writeFiles(makeFolder(place), {
    "index.html": `${page({ fps: 1 })}<style>body{background:#fff}</style>`,
  });
  assertOpaque(await render(place, folder, "webm"));
  const cleared = await render(place, folder, "mov", "--transparent", "--silent");
  assertAlpha(cleared);
  assert.deepEqual(codecsOf(cleared), ["prores", undefined]);
});

describe("verification", () => {
  /** An FFmpeg that, where its arguments match `pattern`, passes its raw input through a filter first. */
  const spoiling = (place, pattern, raw, filter) => {
    const spoil = `ffmpeg -v error ${raw.input} -i - ${filter} ${raw.output} - | ${FFMPEG} "$@"`;
    return [
      "--unconfined-ffmpeg",
      "--ffmpeg",
      writeScript(place, "spoil", `case "$*" in ${pattern}) ${spoil};; *) exec ${FFMPEG} "$@";; esac`),
    ];
  };
  const picture = (place, filter, pixels = "yuv420p") => {
    const raw = { input: `-f rawvideo -s 320x180 -pix_fmt ${pixels}`, output: `-f rawvideo -pix_fmt ${pixels}` };
    return spoiling(place, "*rawvideo*pipe:0*", raw, `-vf '${filter}'`);
  };
  const sound = (place, filter) =>
    spoiling(place, "*f32le*pipe:0*", { input: "-f f32le -ar 48000 -ac 2", output: "-f f32le" }, `-af '${filter}'`);

  const SPOILT = {
    "a picture that is one frame late": [
      "sampled_frames,every_frame",
      "mp4",
      (place) => picture(place, "tpad=start=1:start_mode=clone,trim=end_frame=30"),
    ],
    "a small patch on the last frame": [
      "sampled_frames",
      "gif",
      (place) => picture(place, "drawbox=200:60:16:16:black:fill:enable=eq(n\\,29)", "rgba"),
    ],
    "lost alpha": ["sampled_frames,every_frame", "webm", (place) => picture(place, "lutrgb=a=255", "rgba")],
    "lost sound": ["sound_decodes", "mp4", (place) => sound(place, "volume=0")],
    "late sound": ["sound_decodes", "mov", (place) => sound(place, "adelay=60:all=1,atrim=end=1")],
    "one lost channel": ["sound_decodes", "mp4", (place) => sound(place, "pan=stereo|c0=c0")],
  };

  for (const [name, [check, extension, spoil]] of Object.entries(SPOILT)) {
    test(`${name} fails ${check} and no more, and leaves no ${extension}${slowIf(!/one frame late|lost sound/.test(name))}`, async (t) => {
      const place = makePlace(t);
      const flags = ["--workers", "1", ...spoil(place)];
      const { out, status, stderr } = await attempt(place, makeFolder(place), extension, ...flags);
      assert.deepEqual([status, existsSync(out)], [1, false], stderr);
      assert.match(stderr, /^motionbox: VERIFICATION_FAILED: the encoded video is wrong/);
      assert.equal(String(stderr.match(/\w+_\w+(?=: [a-z\d])/g).slice(1)), check, stderr);
    });
  }

  const random = seeded(Number(process.env.SEED ?? 1));
  /** Each takes the frames that the encoder was to get, and the number of one. */
  const FAULTS = {
    dropped: (all, at) => all.splice(at, 2, all[at + 1], all[at + 1]),
    repeated: (all, at) => (all[at] = all[at - 1]),
    stale: (all, at) => (all[at] = all[at - 4]),
    torn: (all, at) => all[at - 1].copy(all[at], 320 * 10, 320 * 10, 320 * 180),
  };
  for (const [name, spoil] of Object.entries(FAULTS)) {
    const at = 5 + random(22);
    test(`a ${name} frame at ${at}, which no still shows, fails every_frame${slowIf(name !== "stale")}`, async (t) => {
      const place = makePlace(t);
      const code = `const bytes = fs.readFileSync(0), size = 320 * 180 * 1.5;
        const all = Array.from({ length: 30 }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
        (${spoil})(all, ${at}); process.stdout.write(Buffer.concat(all))`;
      const script = `case "$*" in *rawvideo*pipe:0*) node -e '${code}' | ${FFMPEG} "$@";; *) exec ${FFMPEG} "$@";; esac`;
      const flags = ["--audio", "silent", "--unconfined-ffmpeg", "--ffmpeg", writeScript(place, "spoil", script)];
      const { status, stderr } = await attempt(place, makeFolder(place), "mp4", ...flags);
      assert.equal(status, 1);
      assert.match(stderr, new RegExp(`the encoded video is wrong. every_frame: frame ${at} [^;]*$`));
    });
  }

  test("a stale screenshot is known by its stamp, and taken again @slow", async (t) => {
    const place = makePlace(t);
    const [log, at] = [join(place.root, "log"), 5 + random(22)];
    const script = `exec node ${join(ROOT, "tests/support/stale-browser.mjs")} ${at} ${log} ${HEADLESS_SHELL} "$@"`;
    const flags = ["--capture", "screenshot", "--chromium", writeScript(place, "chromium-headless-shell", script)];
    assertFrames(frames(await render(place, makeFolder(place), "mp4", ...flags)), 0, 30, 30);
    assert.equal(readFileSync(log, "utf8"), "stale\n");
  });

  test("a draft through a stand-in that changes nothing passes", async (t) => {
    const place = makePlace(t);
    const flags = ["--quality", "draft", ...picture(place, "null")];
    assertFrames(frames(await render(place, makeFolder(place), "mp4", ...flags)), 0, 30, 30);
  });

  test("a WebM passes although Opus takes the offset out of its sound @slow", async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, film('<audio src="a.wav"></audio>', { root: { duration: 0.5, fps: 2 } }));
    synthesize(join(folder, "a.wav"), "aevalsrc='lt(t,0.2)*(0.2+0.5*sin(2*PI*1000*t))':s=48000:d=0.5");
    assertNear(level(samples(await render(place, folder, "webm")), 0.15, 0.19), -6, 0.5, "the tone's level");
  });

  test("a job whose file differs from the film names the check, and has no video", async (t) => {
    const place = makePlace(t);
    const { client, project } = await openProject(place, picture(place, "hflip"));
    const outputPath = join(place.workspace, "copy.mp4");
    const job = await client.export(project, { outputPath, range: { end: 0.2 } });
    assert.deepEqual(
      [job.state, job.error.code, job.path, job.contactSheet, existsSync(outputPath)],
      ["failed", "VERIFICATION_FAILED", undefined, undefined, false],
    );
    assert.deepEqual(
      job.verification.filter(({ passed }) => !passed).map(({ name }) => name),
      ["sampled_frames", "every_frame"],
    );
  });
});
