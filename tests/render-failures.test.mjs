// A render that cannot be right says why, and leaves the old file and no process behind.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RED, assertColour, fill, film, frames, synthesize } from "./support/media.mjs";
import {
  WINDOWED,
  makePlace,
  processesOf,
  run,
  slowIf,
  start,
  until,
  wideTest,
  writeFiles,
  writeScript,
} from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";

const GOOD = film(fill("#f00"), { root: { duration: 0.2 } });
const leftNothing = (place) =>
  until("nothing is left", () => processesOf(place).length + readdirSync(place.tmp).length === 0);

async function assertFails(place, folder, flags, ...patterns) {
  const kept = writeFiles(join(place.root, "kept"), { "old.mp4": "the last good video" });
  const { status, stdout, stderr } = await run(place, ["render", folder, "--out", join(kept, "old.mp4"), ...flags]);
  assert.deepEqual([status, stdout], [1, ""], stderr);
  for (const pattern of patterns) assert.match(stderr, pattern);
  assert.deepEqual(
    [readdirSync(kept), readFileSync(join(kept, "old.mp4"), "utf8")],
    [["old.mp4"], "the last good video"],
  );
  await leftNothing(place);
}

const script = (text) => film("", { after: `<script>${text}</script>` });
const BROKEN = {
  "no index.html": [{ "other.html": GOOD }, /PROJECT_VALIDATION_FAILED.*no index\.html/s],
  "no root": ["<p>Hello", /index\.html:1: .*root_missing_composition_id/],
  "a missing file": [film('<img src="gone.png">'), /index\.html:4: .*gone\.png/],
  "a remote script": [film('<script src="https://cdn.invalid/gsap.js"></script>'), /cdn\.invalid\/gsap\.js is remote/],
  "too long a length": [film("", { root: { duration: 3601 } }), /limit is 3600 s/],
  "no length": [film("", { root: { duration: null } }), /set data-duration/],
  "a script error": [script("\nnoSuchFunction()"), /RENDER_FAILED.*index\.html:7: .*noSuchFunction is not defined/],
  "a rejected promise": [script('Promise.reject(new Error("no data"))'), /no data/],
  "a callback that throws": [
    { ...GSAP, "index.html": film("", withTimeline("tl.call(() => null.x, [], 0.49)")) },
    /rendering frame 15: TypeError/,
  ],
  "a timeline never registered": [
    {
      ...GSAP,
      "index.html": film("", {
        ...withTimeline(""),
        after: "<script>gsap.timeline({ paused: true }).to({}, { duration: 1 })</script>",
      }),
    },
    /window\.__timelines\["main"\]/,
  ],
  "a fetch of a missing file": [script('fetch("data/gone.json")'), /loads data\/gone\.json, but has no such file/],
  "a damaged picture": [{ "index.html": film('<img src="a.png">'), "a.png": "not a picture" }, /a\.png did not load/],
  "a damaged font": [
    {
      "index.html": film(
        '<style>@font-face { font-family: Brand; src: url(a.ttf) }</style><p style="font-family:Brand">Hi',
      ),
      "a.ttf": "no",
    },
    /the font Brand did not load/,
  ],
  "a playlist named as a video": [
    { "index.html": film('<video src="a.mp4"></video>'), "a.mp4": "ffconcat version 1.0\nfile b.mp4\n" },
    /reading a\.mp4.*not on whitelist/s,
  ],
  "a page that leaves": [script('addEventListener("load", () => { location.href = "about:blank" })'), /RENDER_FAILED/],
};

for (const [name, [files, pattern]] of Object.entries(BROKEN)) {
  test(`a film with ${name} fails`, async (t) => {
    const place = makePlace(t);
    await assertFails(place, makeFilm(place, files), [], pattern);
  });
}

test("media that would render wrongly fails by name @slow", async (t) => {
  const place = makePlace(t);
  const attempt = async (body, name, source, options, pattern, spoil = () => {}) => {
    const folder = makeFilm(place, film(body));
    spoil(synthesize(join(folder, name), source, ...options));
    await assertFails(place, folder, [], pattern);
  };
  await attempt('<audio src="a.wav"></audio>', "a.wav", "sine=d=1", [], /reading a\.wav/, (path) =>
    truncateSync(path, 10),
  );
  const halve = (path) => truncateSync(path, readFileSync(path).length >> 1);
  await attempt(
    '<video src="a.mp4"></video>',
    "a.mp4",
    "testsrc2=d=1",
    ["-movflags", "+faststart"],
    /decoding a\.mp4/,
    halve,
  );
  const tile = '<div style="height:99px;background:url(a.gif)"></div>';
  const still = makeFilm(place, film(tile, { root: { duration: 0.1 } }));
  synthesize(
    join(still, "a.gif"),
    "color=red,split[a][b];[a]trim=end_frame=1,palettegen[p];[b][p]paletteuse",
    "-frames:v",
    "1",
  );
  assertColour(frames(await render(place, still))[0].at(50, 50), RED);
});

test("a film reaches its own files, and no others", async (t) => {
  const place = makePlace(t);
  writeFiles(place.workspace, { "secret.txt": "#f00" });
  const reading = (path) =>
    script(
      `__hf.buildReady.colour = fetch("${path}").then((reply) => reply.text()).then((colour) => { document.body.style.background = colour })`,
    );
  assertColour(
    frames(
      await render(place, makeFilm(place, { "index.html": reading("own.txt"), "own.txt": "#f00" }), "--fps", "1"),
    )[0].at(9, 9),
    RED,
  );
  for (const path of ["..%2Fsecret.txt", "link.txt", ".git/own.txt", `file://${place.workspace}/secret.txt`]) {
    const folder = makeFilm(place, { "index.html": reading(path), ".git/own.txt": "#f00" });
    symlinkSync("../secret.txt", join(folder, "link.txt"));
    await assertFails(place, folder, [], /RENDER_FAILED/);
  }
});

wideTest("a page that never ends a frame fails, naming it, and a slow encoder does not", async (t) => {
  const place = makePlace(t);
  const endless = script('addEventListener("hf-seek", ({ detail }) => { while (detail.time > 0.32); })');
  await assertFails(place, makeFilm(place, endless), ["--stall-seconds", "6"], /RENDER_STALLED.*rendering frame 10/);
  const slow = writeScript(
    place,
    "slow",
    'case "$*" in *libx264*) for _ in $(seq 30); do sleep 0.25; head -c 1382400; done | ffmpeg "$@";; *) exec ffmpeg "$@";; esac',
  );
  const folder = makeFilm(place, film(fill("#f00"), { root: { width: 1280, height: 720 } }));
  assert.equal(
    frames(await render(place, folder, "--unconfined-ffmpeg", "--ffmpeg", slow, "--stall-seconds", "6")).length,
    30,
  );
});

wideTest("a browser that never answers a screenshot is replaced, once", async (t) => {
  const place = makePlace(t, WINDOWED);
  const folder = makeFilm(place, GOOD);
  // With this flag Chromium's compositor waits for a debugger, while pages still load.
  const stuck = 'exec "$REAL" "$@" --gpu-startup-dialog';
  const find = 'REAL="${MOTIONBOX_CHROMIUM:-chromium}"';
  const first = `mkdir "${place.root}/was-stuck" 2>/dev/null && ${stuck}\nexec "$REAL" "$@"`;
  const flags = ["--capture", "screenshot", "--workers", "1", "--stall-seconds", "8", "--chromium"];
  const video = await render(place, folder, ...flags, writeScript(place, "first", `${find}\n${first}`));
  assert.ok(existsSync(join(place.root, "was-stuck")));
  assertColour(frames(video)[0].at(9, 9), RED);
  const always = writeScript(place, "always", `${find}\n${stuck}`);
  await assertFails(place, folder, [...flags, always], /RENDER_STALLED.*rendering frame 0/);
});

test("a missing or failing program is named with its remedy @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const folder = makeFilm(place, GOOD);
  await assertFails(
    place,
    folder,
    ["--chromium", "/no/chromium"],
    /BROWSER_UNAVAILABLE.*\/no\/chromium.*MOTIONBOX_CHROMIUM/,
  );
  await assertFails(place, folder, ["--ffmpeg", "/no/ffmpeg"], /FFMPEG_UNAVAILABLE.*Install it/);
  const denied = writeScript(place, "denied", "echo 'setsockopt: Operation not permitted' >&2; exit 1");
  await assertFails(
    place,
    folder,
    ["--chromium", denied],
    /BROWSER_UNAVAILABLE.*Operation not permitted/,
    /sandbox/,
    /The command was: \S+denied --/,
  );
  await assertFails(place, folder, ["--xvfb", denied, "--capture", "framebuffer"], /Xvfb exited/);
  const { out, stderr } = await attemptRender(place, folder, "--xvfb", denied);
  assert.match(stderr, /captured as screenshots/);
  assertColour(frames(out)[0].at(9, 9), RED);
  assertColour(frames(await render(place, folder, "--xvfb", "/no/xvfb"))[0].at(9, 9), RED);
});

wideTest("an encoder's failure is reported, and its exit status 0 is not believed", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, GOOD);
  const encoder = (body) => [
    "--unconfined-ffmpeg",
    "--ffmpeg",
    writeScript(place, "encoder", `case "$*" in *libx264*) ${body};; *) exec ffmpeg "$@";; esac`),
  ];
  await assertFails(
    place,
    folder,
    encoder("echo 'Unknown encoder libx264' >&2; exit 1"),
    /ENCODER_FAILED.*Unknown encoder libx264/,
  );
  await assertFails(place, folder, encoder("cat >/dev/null; echo 'No space left on device' >&2; exit 1"), /DISK_FULL/);
  await assertFails(place, folder, encoder("cat >/dev/null"), /ENCODER_FAILED.*joining/);
  await assertFails(
    place,
    folder,
    encoder('{ head -c 259200; cat >/dev/null; } | ffmpeg "$@"'),
    /VERIFICATION_FAILED.*3 frames, but expected 6/,
  );
  await assertFails(place, folder, encoder("tr -c '' '\\200' | ffmpeg \"$@\""), /VERIFICATION_FAILED.*sampled_frames/);
  assert.equal(frames(await render(place, folder, ...encoder('ffmpeg "$@"'))).length, 6);
});

test("bad arguments are refused before anything runs", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, GOOD);
  const cases = [
    [["--fps", "0"], /frame rate from 1 to 240/],
    [["--workers", "0"], /--workers/],
    [["--quality", "best"], /draft, standard, high/],
  ];
  for (const [flags, pattern] of cases) {
    const { status, stderr } = await attemptRender(place, folder, ...flags);
    assert.equal(status, 1);
    assert.match(stderr, pattern);
  }
  assert.match((await attemptRender(place, join(place.root, "nowhere"))).stderr, /cannot open the folder .*nowhere/);
  assert.match(
    (await run(place, ["render", folder, "--out", join(folder, "index.html")])).stderr,
    /must name an \.mp4/,
  );
  assert.equal(readFileSync(join(folder, "index.html"), "utf8"), GOOD);
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`${signal} in mid-render leaves no process and no file${slowIf(signal === "SIGTERM")}`, async (t) => {
    const place = makePlace(t, WINDOWED);
    const out = join(place.workspace, "never.mp4");
    const { child, ended } = start(place, [
      "render",
      makeFilm(place, film(fill("#f00"), { root: { duration: 600 } })),
      "--out",
      out,
    ]);
    const running = () =>
      processesOf(place)
        .map(({ command }) => command)
        .join("\n");
    await until("all the children run", () =>
      ["Xvfb", "--type=renderer", "libx264"].every((word) => running().includes(word)),
    );
    child.kill(signal);
    assert.equal((await ended).signal, signal);
    await leftNothing(place);
    assert.equal(existsSync(out), false);
  });
}

test("doctor passes here, and says what is missing", async (t) => {
  const place = makePlace(t);
  const healthy = await run(place, ["doctor"]);
  assert.equal(healthy.status, 0, healthy.stdout);
  assert.match(healthy.stdout, /ok +Trial export: 3 frames/);
  const bare = await run(place, ["doctor", "--chromium", "/no/chromium", "--xvfb", "/no/xvfb"]);
  assert.equal(bare.status, 1);
  assert.match(bare.stdout, /missing +Chromium: .*motionbox setup.*\nok +FFmpeg.*optional +Xvfb/s);
});
