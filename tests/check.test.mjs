// `motionbox check`, `look` and `qa`: each fault is found at its place, and its clean twin is left alone.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, truncateSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { SET, notesIn, score } from "./layout-set/score.mjs";
import { BLUE, GREEN, RED, assertColour, assertNear, fill, film, frames, synthesize } from "./support/media.mjs";
import { makePlace, run, writeFiles } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";

const offline = (place) => ["--network", "none", "--package-cache", join(place.root, "packages")];

/** Gives the findings, having checked their form and the exit status. */
async function check(place, folder, flags = [], options = {}) {
  const { status, stdout, stderr } = await run(
    place,
    ["check", folder, "--json", ...(flags.includes("--network") ? [] : offline(place)), ...flags],
    options,
  );
  assert.notEqual(stdout, "", stderr);
  const findings = JSON.parse(stdout);
  assert.equal(status, findings.some(({ level }) => level === "error") ? 1 : 0);
  for (const finding of findings) assert.ok(finding.message && finding.fix, JSON.stringify(finding));
  return findings;
}

const brief = (findings) => findings.map(({ file, line, level, code }) => `${file}:${line} ${level} ${code}`);
const fontFile = (family) => execFileSync("fc-match", ["-f", "%{file}", family], { encoding: "utf8" });

// In a page made by `film`, the root is on line 3 and the body begins on line 4.
describe("check --source", () => {
  const root = (attributes, body = "") => film(body, { root: attributes });
  const script = (code, attributes) => root(attributes, `<script>\n${code}</script>`);
  const withSheet = (css) => ({ "index.html": film('<link rel="stylesheet" href="a.css">'), "a.css": css });
  const declaring = (json) => root({ "composition-variables": json.replaceAll('"', "&quot;") });
  const TITLE = '[{"id":"title","type":"string","label":"Title","default":"Hi"}]';

  /** Each finding that is reported under om's name, a film that has it, and the nearest film that has none. */
  const CASES = [
    ["index.html:1 error no-root", root({ "composition-id": null }), root({ "composition-id": "any" })],
    ["index.html:3 error root-size", root({ width: 7682 }), root({ width: 7680 })],
    ["index.html:3 warning root-size", root({ height: null }), root({ height: "180px" })],
    [
      "index.html:5 warning duplicate-id",
      film('<p data-om-id="a"></p>\n<p data-om-id="a"></p>'),
      film('<p data-om-id="a"></p>\n<p data-om-id="b"></p>'),
    ],
    ["index.html:4 error missing-file", film('<video src="b.mp4"></video>'), film('<!-- <img src="b.png"> -->')],
    ["index.html:3 error variables", declaring('[{"id":"title"}]'), declaring(TITLE)],
    [
      "index.html:5 warning timeline-id",
      script('window.__timelines["mian"] = tl'),
      script('window.__timelines["main"] = tl'),
    ],
    [
      "index.html:5 warning infinite-repeat",
      script("gsap.to(a, { repeat: -1 })", { duration: null }),
      script("gsap.to(a, { repeat: -1 })"),
    ],
  ];

  for (const [finding, faulty, clean] of CASES) {
    test(`${finding}, and not for its twin`, async (t) => {
      const place = makePlace(t);
      assert.deepEqual(brief(await check(place, makeFilm(place, faulty), ["--source"])), [finding]);
      assert.deepEqual(await check(place, makeFilm(place, clean), ["--source"]), []);
    });
  }

  test("a source over 32 MiB is an error", async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, withSheet(" ".repeat(32 << 20)));
    assert.deepEqual(await check(place, folder, ["--source"]), []);
    truncateSync(join(folder, "a.css"), (32 << 20) + 1);
    assert.deepEqual(brief(await check(place, folder, ["--source"])), ["a.css:1 error source-too-large"]);
  });

  test("the entry, the variables and the network mode count", async (t) => {
    const place = makePlace(t);
    const page = film('<p data-var-text="name"></p>\n<img src="https://cdn.invalid/a.png">');
    const [folder, flags] = [makeFilm(place, { "b.html": page }), ["--source", "--entry", "b.html"]];
    assert.deepEqual(brief(await check(place, folder, flags)), [
      "b.html:5 error remote-url",
      "b.html:4 warning unknown-variable",
    ]);
    assert.deepEqual(await check(place, folder, [...flags, "--network", "open", "--variables", '{"name":"A"}']), []);
  });

  test("the text report has errors first, and ends with their count", async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, film(`${fill("red", 2)}\n<img src="a.png">\n<img src="b.png">`));
    const { status, stdout } = await run(place, ["check", "--chromium", "/no/chromium"], { cwd: folder });
    assert.equal(status, 1);
    assert.deepEqual(
      stdout.split("\n").map((line) => line.split(": ")[0]),
      [
        "✗ error   missing-file  index.html:5",
        "✗ error   missing-file  index.html:6",
        "! warning clip-after-end  index.html:4",
        `2 errors, 1 warning  (${folder})`,
        "",
      ],
    );
  });

  test("it needs no browser, and without it the missing browser is a finding", async (t) => {
    const place = makePlace(t);
    const [folder, flags] = [makeFilm(place, root({ width: 321 })), ["--chromium", "/no/chromium"]];
    const odd = "index.html:3 warning root-odd-dimensions";
    assert.deepEqual(brief(await check(place, folder, [...flags, "--source"])), [odd]);
    assert.deepEqual(brief(await check(place, folder, flags)), ["index.html:1 error page", odd]);
  });
});

/** Text at a place. */
const words = (text, left, top, style = "", attributes = "") =>
  `<div ${attributes} style="position:absolute;left:${left}px;top:${top}px;white-space:nowrap;${style}">${text}</div>`;
const block = (left, top, style, attributes) => words("", left, top, `width:150px;height:24px;${style}`, attributes);

describe("check on sampled frames", () => {
  const FACE = "<style>@font-face { font-family: Own; src: url(own.ttf) } body { font: 16px Own }</style>";
  const OWN = { "own.ttf": readFileSync(fontFile("Liberation Sans")) };
  const SIZE = { width: 640, height: 480, duration: 2, fps: 10 };
  const NARROW = "width:40px;overflow:hidden";

  test("faults of text are found at their lines and times", async (t) => {
    const place = makePlace(t);
    const lines = [
      ["text-cut", words("Past the right edge", 560, 0)],
      ["text-cut", words([..."Letters"].map((letter) => `<span>${letter}</span>`).join(""), 610, 30)],
      ["text-clipped", words("Too long for its box", 0, 30, NARROW)],
      ["text-covered", words("Under a card", 0, 60) + block(0, 60, "background:navy;pointer-events:none", 'id="card"')],
      ["text-overlap", words("One line of words", 0, 90) + words("And another on it", 10, 92)],
      ["low-contrast", words("Pale on white", 0, 120, "color:#999")],
      ["low-contrast", words("White on white", 0, 150, "color:#fff")],
      ["low-contrast", words("Large and paler", 0, 180, "color:#c4c4c4;font-size:30px")],
      ["font-swapped", words("An unknown font", 0, 240, "font-family:'No Such Face',Own")],
      ["text-cut", words("Ends up outside", 0, 270, "", 'id="slides"')],
      ["text-cut", words("For a short while", 560, 300, "", 'data-start="1" data-duration="0.6"')],
      ["text-cut", words("Drifts all the time", 560, 360, "", 'id="drifts"')],
      ["text-clipped", words("Runs off its button", 0, 360, "width:60px;background:gold")],
      [
        "text-overlap",
        words("A name", 0, 400, "padding:9px;background:gold") +
          words("A caption", 62, 416, "padding:9px;background:pink"),
      ],
    ];
    const body = `${lines.map(([, html]) => html).join("\n")}${FACE}<div data-composition-id="part" data-composition-src="part.html" data-no-timeline></div>`;
    const page = film(
      body,
      withTimeline('tl.to("#slides", { x: 580, duration: 1 }).to("#drifts", { x: 12, scale: 1.05, duration: 2 }, 0)', {
        ...SIZE,
        fonts: "local",
      }),
    );
    const files = { ...GSAP, ...OWN, "index.html": page, "part.html": `\n\n${words("In another file", -30, 330)}` };
    const findings = await check(place, makeFilm(place, files), ["--samples", "6"]);
    assert.equal(findings.at(-1).code, "font-swapped");
    const located = findings.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
    assert.deepEqual(brief(located), [
      ...lines.map(([code], index) => `index.html:${index + 4} warning ${code}`),
      "part.html:3 warning text-cut",
    ]);
    const [, , , covered, overlap, pale, , , swapped, slid, short] = located;
    assert.match(covered.message, /"Under a card" is covered by <div id="card">/);
    assert.match(overlap.message, /"And another on it" overlaps "One line of words"/);
    assertNear(Number(/contrast of ([\d.]+), and needs 3/.exec(pale.message)[1]), 2.85, 0.15, "#999 on white");
    assert.match(swapped.message, /"No Such Face" is not there, and "Liberation Sans" was drawn/);
    assert.deepEqual([pale.t, slid.t >= 0.8, short.t], [0, true, 1]);
  });

  test("their twins, and the usual devices of motion design, raise nothing", async (t) => {
    const place = makePlace(t);
    const body = [
      FACE,
      "<style>@keyframes in { from { translate: 600px } } #wiped::after { content: ''; position: absolute; inset: 0; background: #fff }</style>",
      words("Inside the edge", 500, 0),
      words("Bleeds on purpose", 560, 30, "", "data-layout-allow-overflow"),
      words("Too long for its box", 0, 0, `${NARROW};text-overflow:ellipsis`),
      words("TIGHT LEADING", 0, 30, "line-height:0.8;overflow:hidden;font-size:24px"),
      words(`<div style="${NARROW};height:9px">${words("Escapes its parent", 0, 0)}</div>`, 250, 30),
      block(0, 60, "background:gold") + words("Over a card", 0, 60),
      words("Hidden on purpose", 200, 60, "", "data-layout-allow-occlusion") + block(200, 60, "background:navy"),
      words("Under an empty box", 400, 60) + block(400, 60, "border:1px solid"),
      words("With a shadow", 1, 91, "color:#444") + words("With a shadow", 0, 90),
      words("Laid over", 200, 90) + words("on purpose", 205, 90, "", "data-layout-allow-overlap"),
      words("<div>Two tilted lines</div><div>that do not touch</div>", 400, 110, "rotate:20deg"),
      words("Grey enough", 0, 120, "color:#707070") + words("Large and pale", 150, 120, "color:#909090;font-size:30px"),
      words("A watermark", 0, 160, "opacity:0.2") + words("Masked", 150, 160, "clip-path:inset(0 100% 0 0)"),
      words("Behind a wipe", 250, 160, "", 'id="wiped"'),
      words("Gradient fill", 400, 160, "color:#0000;background:linear-gradient(navy,maroon);background-clip:text"),
      words("Waits offstage", 700, 190) + words('<div style="translate:0 100%">Below</div>', 0, 190, "overflow:hidden"),
      words("Enters by a tween", 0, 220, "", 'id="tweened"'),
      words("Enters by CSS", 0, 250, "animation:in 2s linear both"),
      words("A ticker that a script moves along", 0, 280, "", 'id="ticker"'),
      words("A card passes over", 0, 310) + block(0, 310, "background:navy;translate:-150px", 'id="passer"'),
      words("Łódź Привет", 0, 340) + words("Pale on purpose", 200, 340, "color:#ccc", "data-layout-allow-contrast"),
      words("2026", 520, 400, "font-size:90px;color:#0002") + words("Huge", 200, 380, "font-size:72px;color:#aaa"),
      words("Only for a moment", 560, 250, "", 'data-start="1.2" data-duration="0.2"'),
      words("Outlined", 0, 400, "color:#fff;-webkit-text-stroke:3px #000;paint-order:stroke"),
      words("Shadowed", 100, 400, "color:#fff;text-shadow:0 0 2px #000,0 0 2px #000,0 0 2px #000"),
      words("The old scene", 0, 370) + fill("#f4f4f4", 1.8, 0.2) + words("The new one", 0, 370, "", 'data-start="1.8"'),
    ];
    const build = `tl.from("#tweened", { x: 580, duration: 1.5 }, 0.2).to("#passer", { x: 150, duration: 2, ease: "none" }, 0);
      addEventListener("hf-seek", ({ detail }) => { ticker.style.left = -detail.time * 90 + "px" })`;
    const folder = makeFilm(place, { ...GSAP, ...OWN, "index.html": film(body.join("\n"), withTimeline(build, SIZE)) });
    assert.deepEqual(await check(place, folder, ["--samples", "10"]), []);
  });

  test("an export judges text with its own variables, the worst first and fonts last @slow", async (t) => {
    const place = makePlace(t);
    const variables =
      "[{&quot;id&quot;:&quot;name&quot;,&quot;type&quot;:&quot;string&quot;,&quot;label&quot;:&quot;Name&quot;,&quot;default&quot;:&quot;Al&quot;}]";
    // None of the frames that verification pictures is between 0.9 s and 1.4 s.
    const briefly = 'data-start="0.85" data-duration="0.6"';
    const body = [
      words("&#x10fff0;", 0, 0, "", briefly),
      words("Just a little too long", 200, 30),
      words("Pale on a gradient", 0, 60, "color:#eee;background:linear-gradient(#fff,#ddd)", briefly),
      words("", 200, 90, "animation:drift 3s linear", 'data-var-text="name"'),
      `${FACE}<style>@keyframes drift { to { translate: 15px } }</style>`,
    ];
    const root = { duration: 3, fps: 12, fonts: "local", "composition-variables": variables };
    const folder = makeFilm(place, { ...OWN, "index.html": film(body.join("\n"), { root }) });
    const flags = ["--variables", JSON.stringify({ name: "Wolfeschlegelsteinhausen ".repeat(4) })];
    const { status, stderr } = await attemptRender(place, folder, ...flags);
    assert.deepEqual(
      [status, ...notesIn(stderr).map(({ code, message }) => `${code} ${message.slice(0, 6)}`)],
      [0, 'text-cut "Wolfe', 'low-contrast "Pale ', 'text-cut "Just ', "missing-glyph no fon"],
    );
  });

  test("a still has the faults of its own time, which what follows tells from an entrance", async (t) => {
    const place = makePlace(t);
    const body = [
      "<style>@keyframes in { to { translate: -200px } }</style>",
      words("Stays outside", 280, 0, "", 'data-start="1"'),
      words("Comes inside", 280, 30, "animation:in 0.4s both", 'data-start="1"'),
      words("Was outside", 280, 60, "", 'data-start="0" data-duration="1"'),
      words("Will be pale", 0, 90, "color:#eee", 'data-start="1.1"'),
    ];
    const folder = makeFilm(place, film(body.join("\n"), { root: { duration: 2, fonts: "local" } }));
    const { stderr } = await run(place, ["look", folder, "--at", "1"]);
    assert.deepEqual(
      notesIn(stderr).map(({ t, message }) => `${t} ${message.split('"')[1]}`),
      ["1 Stays outside"],
    );
  });

  test("a sample of the model-labelled scenes", async (t) => {
    const place = makePlace(t);
    const flags = ["--entry", "portrait.html", "--fps", "12", "--at", "1.2,3.2,5.2,7.2,9.2", "--out", place.tmp];
    const { stderr } = await run(place, ["look", SET, ...flags]);
    const { found, falseAlarms } = score("portrait.html", notesIn(stderr));
    assert.deepEqual([found, falseAlarms], [["headline-too-wide", "long-word", "bare-caption-on-third"], []]);
  });

  test("each character that no font has is listed, and none once a font has them", async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, film(words("你好 かな 한글 Łódź Привет 🎉", 0, 0), { root: { duration: 0.1 } }));
    /** What `look` lists on a machine that has only these fonts. */
    async function listed(fonts) {
      const own = makeFilm(place, fonts);
      writeFiles(own, { "fonts.conf": `<fontconfig><dir>${own}</dir><cachedir>${own}/cache</cachedir></fontconfig>` });
      const env = { FONTCONFIG_FILE: join(own, "fonts.conf") };
      const { stderr } = await run(place, ["look", folder, "--at", "0"], { env });
      assert.match(stderr, /^note: index\.html:4: .*\(missing-glyph\).*\n$/);
      return [...stderr.matchAll(/(\S+) \(U\+\w+\)/gu)].map(([, character]) => character).join("");
    }
    assert.equal(await listed(OWN), "你好かな한글🎉");
    assert.equal(await listed({}), "你好かな한글ŁódźПривет🎉");

    const { stdout, stderr } = await run(place, ["look", folder, "--at", "0"]);
    assert.equal(stderr, "");
    const [still] = frames(stdout.split("\n")[1].trim());
    const isColourful = (_, index) => Math.abs(still.bytes[index * 3] - still.bytes[index * 3 + 2]) > 150;
    assert.ok(Array.from({ length: 320 * 180 }).some(isColourful), "the emoji is in colour");
  });

  test("blank ends, a frame that depends on history, and what would fail an export", async (t) => {
    const place = makePlace(t);
    const after = `<script>let steps = 0;
      addEventListener("hf-seek", () => { bar.style.width = ++steps * 10 + "px" });
      setTimeout(() => noSuchFunction());</script>`;
    const body = block(0, 0, "background:navy", 'id="bar" data-start="0.1" data-duration="0.8"');
    const findings = await check(place, makeFilm(place, film(body, { after })), ["--samples", "2"]);
    assert.deepEqual(
      findings.map(({ level, code, t }) => `${level} ${code} ${t}`),
      ["error page-error 0", "warning blank-frame 0", "warning blank-frame 0.967", "warning history-dependent 0.2"],
    );
    assert.deepEqual([findings[0].line, /noSuchFunction is not defined/.test(findings[0].message)], [8, true]);
  });

  test("an om film whose written score was never performed", async (t) => {
    const place = makePlace(t);
    const after = '<script type="text/vnd.abc" id="om-score">X:1</script>';
    const page = film(words("Some words", 0, 0), { after, root: { engine: "om", duration: 0.1 } });
    assert.deepEqual(brief(await check(place, makeFilm(place, page))), ["index.html:1 warning music-missing"]);
  });
});

describe("look", () => {
  const body = `${block(0, 0, "background:#f00", 'id="box"')}${block(0, 40, "background:#00f;width:0", 'id="count"')}
    ${words("Past the edge", 280, 100, "", 'data-start="0.8"')}`;
  const build = `let calls = 0;
    tl.to("#box", { x: 150, duration: 1, ease: "none" });
    for (const at of [0.1, 0.3, 0.6]) tl.call(() => { count.style.width = ++calls * 40 + "px" }, [], at)`;
  const FILM = { ...GSAP, "index.html": film(body, withTimeline(build)) };
  const distance = (a, b) =>
    a.bytes.reduce((sum, value, at) => sum + Math.abs(value - b.bytes[at]), 0) / a.bytes.length;

  test("a still is the export's frame, and nearer to it than to any other", async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, FILM);
    const { status, stdout, stderr } = await run(place, ["look", folder, "--at", "0.51,0,1"]);
    assert.equal(status, 0, stderr);
    assert.deepEqual(stdout.match(/^frame at \S+/gm), ["frame at 0.50s", "frame at 0.00s", "frame at 0.97s"]);
    assert.match(stderr, /^note: index\.html:5: at 0\.97 s, "Past the edge" .*\(text-cut\).*\n$/);
    const paths = stdout.match(/(?<=^ {2}).*/gm);
    assert.equal(dirname(dirname(paths[0])), join(folder, ".om/look"));
    const video = frames(await render(place, folder));
    for (const [index, frame] of [15, 0, 29].entries()) {
      const [still] = frames(paths[index]);
      const distances = video.map((one) => distance(one, still));
      assert.equal(distances.indexOf(Math.min(...distances)), frame);
      assert.ok(distances[frame] < 1, `frame ${frame} differs by ${distances[frame]}`);
    }
    const [[middle], [sheet]] = [frames(paths[0]), frames(paths[3])];
    assert.deepEqual([middle.at(75, 10), middle.at(79, 50), middle.at(80, 50)], [RED, BLUE, [255, 255, 255]]);
    // Two tiles of 480 by 270 in a row, in order of time.
    assertColour(sheet.at(20, 20), RED);
    assertColour(sheet.at(496 + 20, 80), BLUE);
  });

  test("a time outside the film is refused, and leaves no folder", async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, FILM);
    const { status, stdout, stderr } = await run(place, ["look", folder, "--at", "1.1"]);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /no frame at 1\.1 s; the film lasts 1 s/);
    assert.deepEqual(readdirSync(join(folder, ".om/look")), []);
  });
});

describe("qa", () => {
  /** 160x90 at 10 frames a second, from an expression for the grey of each pixel. */
  const video = (path, seconds, grey) =>
    synthesize(path, `color=s=160x90:r=10:d=${seconds},format=gray,geq=lum='${grey}'`, "-pix_fmt", "yuv420p");
  /** Stripes that have drifted by `phase`. */
  const stripes = (phase, middle = 100) => `(${middle}+40*sin(X/8+${phase}))`;

  async function qa(place, ...args) {
    const { status, stdout, stderr } = await run(place, ["qa", ...args, "--json"]);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }
  const faults = ({ findings }) => findings.filter(({ isFault }) => isFault).map(({ code, time }) => [code, time]);

  test("a flash, a cut and dead time are found at their times", async (t) => {
    const place = makePlace(t);
    const grey = `if(eq(N,15),255,if(lt(N,30),${stripes("N/8")},${stripes("max(N,60)/4", 170)}))`;
    const path = video(join(place.workspace, "a.mp4"), 8, grey);
    const report = await qa(place, path);
    assert.deepEqual([report.width, report.height, report.fps, report.frames, report.duration], [160, 90, 10, 80, 8]);
    assert.deepEqual(
      [report.pops.map(({ at }) => at), report.cuts, report.dead],
      [[1.5], [3], [{ from: 3, to: 6, seconds: 3 }]],
    );
    assert.deepEqual(faults(report), [
      ["flash", 1.5],
      ["dead-time", 3],
      ["flat-opening", 0],
    ]);
    // A sine of height 40 that moves by p changes by 80 p / pi on average.
    const { perSecond } = report.motion;
    assertNear(
      [0, 4, 6].map((second) => perSecond[second]),
      [10 / Math.PI, 0, 20 / Math.PI],
      0.4,
      "the motion",
    );
    const { stdout } = await run(place, ["qa", path]);
    assert.match(
      stdout,
      /^✗ flash at 1\.50 s.*^✗ dead-time at 3\.00 s.*^· hard-cut at 3\.00 s.*second: \S{3}▁▁▁\S\S /ms,
    );
    assert.equal(existsSync(join(place.workspace, "sheets")), false);
  });

  test("steady motion has no fault, and a loop is judged only on request", async (t) => {
    const place = makePlace(t);
    const path = video(join(place.workspace, "a.mp4"), 6, stripes("N/4"));
    const report = await qa(place, path);
    assert.deepEqual([report.findings.map(({ code }) => code), faults(report)], [["even-pacing"], []]);
    assert.match((await run(place, ["qa", path])).stdout, /^✓ /m);
    assert.deepEqual(faults(await qa(place, path, "--loop")), [["loop-seam", null]]);
    const looping = video(join(place.workspace, "b.mp4"), 2, stripes("sin(N*PI/20)^2"));
    assert.deepEqual(faults(await qa(place, looping, "--loop")), []);
  });

  test("an empty first frame and a flat film", async (t) => {
    const place = makePlace(t);
    const report = await qa(place, video(join(place.workspace, "a.mp4"), 6, "if(gte(N,5)*lt(X,16),140,100)"));
    assert.deepEqual(
      faults(report).map(([code]) => code),
      ["dead-time", "empty-first-frame", "flat-opening", "flat-film"],
    );
    assert.equal(report.firstFrame.contentAt, 0.5);
  });

  test("a folder means its newest video, whose sheets hold its frames in order", async (t) => {
    const place = makePlace(t);
    const empty = await run(place, ["qa"]);
    assert.deepEqual([empty.status, empty.stdout, /nothing rendered yet/.test(empty.stderr)], [1, "", true]);
    const out = join(place.workspace, "out");
    mkdirSync(out);
    utimesSync(video(join(out, "z-old.mp4"), 1, "0"), 1, 1);
    const colours = "format=gbrp,geq=r='255*lt(T,1.5)':g='255*gte(T,1.5)*lt(T,9)':b='255*gte(T,9)'";
    const path = synthesize(join(out, "new.mp4"), `color=s=96x54:r=30:d=10,${colours}`, "-pix_fmt", "yuv420p");
    const { file, sheets } = await qa(place, "--sheet", "4");
    const sheet = (number) => join(place.workspace, `.om/sheets/new-sheet${number}.jpg`);
    assert.equal(file, path);
    assert.deepEqual(sheets, [
      { file: sheet(1), from: 0, to: 9 },
      { file: sheet(2), from: 9, to: 10 },
    ]);
    const [[first], [second]] = sheets.map(({ file }) => frames(file));
    const tile = (picture, index) => picture.at(196 + (index % 6) * 388, 112 + Math.floor(index / 6) * 220);
    assertNear(
      [0, 5, 6, 35].flatMap((index) => tile(first, index)),
      [RED, RED, GREEN, GREEN].flat(),
      6,
    );
    assertNear(
      [0, 3].flatMap((index) => tile(second, index)),
      [BLUE, BLUE].flat(),
      6,
    );
  });

  test("a file that is no video is refused by name", async (t) => {
    const place = makePlace(t);
    const { status, stdout, stderr } = await run(place, ["qa", synthesize(join(place.root, "a.wav"), "sine=d=1")]);
    assert.deepEqual([status, stdout, /a\.wav is not a video/.test(stderr)], [1, "", true]);
  });
});
