// Media elements and Web Audio as scripts use them, on film time.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertNear, film, frames, numberOf, numbered, probe } from "./support/media.mjs";
import { samples, synthesize, toneLevel, wav } from "./support/media.mjs";
import { ROOT, makePlace } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const AT = `const at = (time, run) => addEventListener("hf-seek", ({ detail }) => Math.abs(detail.time - time) < 1e-6 && run());
  const each = (run) => addEventListener("hf-seek", ({ detail }) => run(detail.time));`;
const OFF = null;

/**
 * Each case has its own tone of -32 dB in the file `TONE`, and is given as markup, a script, and its gain in dB by time.
 * `HZ` is its frequency, and `own` its element.
 */
async function assertHeard(t, cases, root) {
  const place = makePlace(t);
  const [files, bodies, scripts] = [{}, [], [AT]];
  const hertz = (index) => 500 + 300 * index;
  for (const [index, [markup, script]] of Object.values(cases).entries()) {
    files[`${index}.wav`] = wav(2, (time) => 0.025 * Math.sin(2 * Math.PI * hertz(index) * time));
    const fill = (text) => text.replaceAll("TONE", `${index}.wav`).replaceAll("HZ", hertz(index));
    bodies.push(fill(markup).replace(/^<\w+/, `$& id="e${index}"`));
    scripts.push(`{ const own = document.getElementById("e${index}"); ${fill(script)} }`);
  }
  files["short.wav"] = wav(0.55, () => 0);
  const page = film(bodies.join("\n"), { after: `<script>${scripts.join("\n")}</script>`, root: { fps: 10, ...root } });
  const video = await render(place, makeFilm(place, { ...files, "index.html": page }), "--audio", "required");
  const sound = samples(video);
  const heard = Object.entries(cases).flatMap(([name, [, , gains, pitch = 1]], index) =>
    Object.entries(gains).flatMap(([time, gain]) => {
      const found = toneLevel(sound, hertz(index) * pitch, time - 0.02, Number(time) + 0.02) + 32;
      const isRight = gain === OFF ? found < -30 : Math.abs(found - gain) < 1;
      return isRight ? [] : `${name}: ${found.toFixed(1)} dB at ${time} s`;
    }),
  );
  assert.deepEqual(heard, []);
  return video;
}

const audio = (attributes = "") => `<audio src="TONE" ${attributes}></audio>`;
const lane = (...points) =>
  `data-automation='${JSON.stringify({ version: 1, lanes: [{ target: "volume", points }] })}'`;
const [FROM_1, UNTIL_1] = [
  { 0.1: OFF, 0.95: OFF, 1.05: 0, 1.9: 0 },
  { 0.1: 0, 0.95: 0, 1.05: OFF, 1.9: OFF },
];

test("an element sounds when a playing browser would have it sound @slow", (t) =>
  assertHeard(
    t,
    {
      "muted late": [audio('data-start="0"'), "at(1, () => own.muted = true)", UNTIL_1],
      "unmuted late": [audio('data-start="0" muted'), "at(1, () => own.muted = false)", FROM_1],
      "paused late": [audio('data-start="0"'), "at(1, () => own.pause())", UNTIL_1],
      removed: [audio(), "at(1, () => own.remove())", UNTIL_1],
      "in no page": ["", 'at(1, () => new Audio("TONE").play())', FROM_1],
      "untimed, and played late": [audio(), "at(1, () => own.play())", FROM_1],
      "played between frames": ["", 'setTimeout(() => new Audio("TONE").play(), 1030)', { 1: OFF, 1.06: 0 }],
      "added late": ["", `at(0.5, () => film.insertAdjacentHTML("beforeend", '${audio('data-start="1"')}'))`, FROM_1],
      "added, and never played": ["", `at(0.5, () => film.insertAdjacentHTML("beforeend", '${audio()}'))`, { 1: OFF }],
      "given another file": ['<audio src="short.wav" data-start="0"></audio>', 'at(1, () => own.src = "TONE")', FROM_1],
      "after another's end": [
        '<audio src="short.wav" data-start="0"></audio>',
        'own.onended = () => new Audio("TONE").play()',
        { 0.52: OFF, 0.58: 0 },
      ],
      "from a blob": [
        "",
        'at(1, async () => new Audio(URL.createObjectURL(await (await fetch("TONE")).blob())).play())',
        FROM_1,
      ],
      "in a frame": [`<iframe srcdoc='${audio("autoplay")}'></iframe>`, "", { 0.1: 0, 1.9: 0 }],
      "a lane multiplies": [audio(`data-volume="0.25" ${lane({ t: 0, v: 2 })}`), "own.volume = 1", { 1: -6 }],
      "a lane's curve": [audio(lane({ t: 0, v: 0, curve: 0.5 }, { t: 2, v: 1 })), "", { 1: -12, 1.5: -5 }],
      "a lane's via point": [audio(lane({ t: 0, v: 0, viaX: 0.25, viaY: 0.71 }, { t: 2, v: 1 })), "", { 0.5: -3 }],
      "faster, and higher": [
        audio('data-start="0"'),
        "own.preservesPitch = false; own.playbackRate = 1.5",
        { 1.2: 0, 1.4: OFF },
        1.5,
      ],
    },
    { duration: 2 },
  ));

test("Web Audio is recorded on film time, and an analyser hears its element", async (t) => {
  const beep = (context) =>
    `const tone = new OscillatorNode(${context}, { frequency: HZ }); tone.connect(new GainNode(${context}, { gain: 0.025 })).connect(${context}.destination);`;
  const video = await assertHeard(
    t,
    {
      scheduled: ["", `window.shared = new AudioContext(); ${beep("shared")} tone.start(1)`, FROM_1],
      "stopped by a frame": ["", `${beep("shared")} tone.start(); at(1, () => tone.stop())`, UNTIL_1],
      "in a late context": [
        "",
        `at(0.5, () => { const late = new AudioContext({ sampleRate: 44100 }); ${beep("late")} tone.start(late.currentTime + 0.5) })`,
        FROM_1,
      ],
      suspended: [
        "",
        `const held = new AudioContext(); held.suspend(); ${beep("held")} tone.start(0.5); at(0.5, () => held.resume())`,
        FROM_1,
      ],
      decoded: [
        "",
        `at(1, async () => {
          const buffer = await shared.decodeAudioData(await (await fetch("TONE")).arrayBuffer());
          const source = new AudioBufferSourceNode(shared, { buffer }); source.connect(shared.destination); source.start() })`,
        FROM_1,
      ],
      "an element through a graph": [
        audio('data-start="1" data-duration="1"'),
        `const analyser = new AnalyserNode(shared), wave = new Float32Array(2048);
        shared.createMediaElementSource(own).connect(analyser).connect(new GainNode(shared, { gain: 0.5 })).connect(shared.destination);
        each(() => { analyser.getFloatTimeDomainData(wave); film.style.background = "rgb(0 " + 8000 * Math.max(...wave) + " 0)" })`,
        { 0.95: OFF, 1.05: -6, 1.9: -6 },
      ],
    },
    { duration: null },
  );
  const expected = Array.from({ length: 20 }, (_, frame) => (frame > 10 ? 200 : 0));
  assertNear(
    frames(video).map((frame) => frame.at(99, 99)[1]),
    expected,
    4,
    "what the analyser heard",
  );
});

test("a video shows, and gives a canvas, the frame that its scripts have come to @slow", async (t) => {
  const place = makePlace(t);
  const video = (attributes = "") => `<video src="a.mp4" muted ${attributes}></video>`;
  const made = 'const made = Object.assign(document.createElement("video"), { src: "a.mp4", muted: true });';
  const draw = (source) => `own.getContext("2d").drawImage(${source}, 0, 0, 300, 150)`;
  const cases = {
    "untimed, and played late": [video(), "at(1, () => own.play())", (n) => Math.max(0, n - 10)],
    "paused and resumed": [
      video('data-start="0"'),
      "at(0.5, () => own.pause()); at(1.2, () => own.play())",
      (n) => (n < 12 ? Math.min(n, 5) : n - 7),
    ],
    sought: [video('data-start="0"'), "at(1, () => own.currentTime = 3)", (n) => (n < 10 ? n : n + 20)],
    "sped up": [video('data-start="0"'), "at(1, () => own.playbackRate = 2)", (n) => (n < 10 ? n : 2 * n - 10)],
    "given another file": [video('data-start="0"'), 'at(1, () => own.src = "b.mp4")', (n) => (n < 10 ? n : 2 * n)],
    "added late": ["<p></p>", `at(1, () => own.innerHTML = '${video("autoplay")}')`, (n) => (n < 10 ? null : n - 10)],
    "in a shadow root": [
      "<p></p>",
      `own.attachShadow({ mode: "closed" }).innerHTML = '${video("autoplay")}'`,
      (n) => n,
    ],
    "followed by a clip": [
      '<video src="a.mp4" data-start="0" data-media-start="3.5"></video><i data-start="OWN"></i>',
      "",
      (n) => (n < 5 ? n + 35 : null),
    ],
    "made and drawn": ["<canvas></canvas>", `${made} made.play(); each(() => ${draw("made")})`, (n) => n],
    "drawn once": [
      "<canvas></canvas>",
      `${made} made.onloadeddata = () => made.currentTime = 2.5; made.onseeked = () => ${draw("made")}`,
      () => 25,
    ],
    "frozen on a canvas": ["<canvas></canvas>", `at(0.4, () => ${draw("e2")})`, (n) => (n < 4 ? null : 4)],
    "a texture": [
      "<canvas></canvas>",
      `${made} made.play(); const map = new THREE.VideoTexture(made), scene = new THREE.Scene();
      scene.background = map; const renderer = new THREE.WebGLRenderer({ canvas: own });
      renderer.outputColorSpace = THREE.LinearSRGBColorSpace; each(() => renderer.render(scene, new THREE.Camera()))`,
      (n) => n,
    ],
    "a colour by a sound's time": [
      '<p><audio src="a.wav" data-start="0.5"></audio></p>',
      'each(() => own.style.background = "hsl(0 0% " + own.firstChild.currentTime * 3000 / 219 + "%)")',
      (n) => Math.max(0, n - 5),
    ],
  };
  const entries = Object.entries(cases);
  const body = entries.map(([, [markup]], index) => {
    const own = markup.replace(/^<\w+/, `$& id="e${index}"`).replace("OWN", `e${index}`);
    return `<div style="left:${index * 32}px">${own}</div>`;
  });
  const scripts = entries.map(([, [, script]], index) => `{ const own = e${index}; ${script} }`);
  const head = `<style>#film > div { position: absolute; width: 32px; overflow: hidden } #film div * { display: block; margin: 0; width: 32px; height: 32px }</style>`;
  const after = `<script type="module">import * as THREE from "./three.module.js"; ${AT}\n${scripts.join("\n")}</script>`;
  const three = ["module", "core"].map((name) => `three.${name}.js`);
  const folder = makeFilm(place, {
    ...Object.fromEntries(three.map((name) => [name, readFileSync(join(ROOT, "node_modules/three/build", name))])),
    "a.wav": wav(2, () => 0),
    "index.html": film(body.join(""), { head, after, root: { width: 448, height: 32, duration: 2, fps: 10 } }),
  });
  numbered(join(folder, "a.mp4"), 10, 4);
  numbered(join(folder, "b.mp4"), 20, 2);
  const decoded = frames(await render(place, folder, "--workers", "2"));
  assert.deepEqual(
    entries.map(([name], index) => `${name}: ${decoded.map((frame) => numberOf(frame.at(index * 32 + 16, 16)))}`),
    entries.map(([name, [, , expected]]) => `${name}: ${Array.from({ length: 20 }, (_, n) => expected(n))}`),
  );
});

test("a frame waits for the work that its seek queued, React's included", async (t) => {
  const place = makePlace(t);
  const script = `const paint = (id, time) => document.getElementById(id).style.background = shade(time);
    const shade = (time) => "hsl(0 0% " + (time * 10 + 1) * 300 / 219 + "%)";
    ${AT}
    function Shade() {
      const [time, setTime] = React.useState(5), [later, setLater] = React.useState(5);
      React.useEffect(() => each(setTime), []);
      React.useEffect(() => setLater(time), [time]);
      return React.createElement("p", { style: { background: shade(later) } });
    }
    ReactDOM.createRoot(a).render(React.createElement(Shade));
    each(async (time) => (await (await fetch("react.js?" + time)).text(), paint("b", time)));
    each((time) => Object.assign(new Image(), { onload: () => paint("c", time), src: "a.png?" + time }));
    each((time) => postMessage(time)); onmessage = ({ data }) => paint("d", data);
    each((time) => import("./late.js?" + time).then(() => paint("e", time)));`;
  const head = `<style>#film { display: flex } #film * { margin: 0; width: 32px; height: 32px }</style>
    <script src="react.js"></script><script src="react-dom.js"></script>`;
  const library = (name) => readFileSync(join(ROOT, `node_modules/${name}/umd/${name}.production.min.js`));
  const body = [..."abcde"].map((id) => `<div id="${id}"></div>`).join("");
  const folder = makeFilm(place, {
    "index.html": film(body, { head, after: `<script>${script}</script>`, root: { fps: 10 } }),
    "react.js": library("react"),
    "react-dom.js": library("react-dom"),
    "late.js": "export {}",
  });
  synthesize(join(folder, "a.png"), "color=s=8x8", "-frames:v", "1");
  const decoded = frames(await render(place, folder, "--workers", "2"));
  assert.deepEqual(
    decoded.map((frame) => [0, 1, 2, 3, 4].map((at) => numberOf(frame.at(at * 32 + 16, 16)))),
    Array.from({ length: 10 }, (_, n) => Array(5).fill(n + 1)),
  );
});

test("a file's default sound track is the one heard", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film('<video src="a.mp4"></video>', { root: { fps: 1 } }));
  const tracks = "color=s=64x36:d=1[out0];sine=500:d=1[out1];sine=2000:d=1[out2]";
  synthesize(join(folder, "a.mp4"), tracks, "-map", "0", "-disposition:a:0", "0", "-disposition:a:1", "default");
  const video = await render(place, folder);
  const [first, second] = [500, 2000].map((hertz) => toneLevel(samples(video), hertz, 0.4, 0.6));
  assert.ok(first < -60 && Math.abs(second + 18) < 1 && probe(video).audio, `${first} and ${second} dB`);
});

test("what cannot be put on film time, or cannot be used, fails by name", async (t) => {
  const place = makePlace(t);
  const attempt = async (...parts) => (await attemptRender(place, makeFilm(place, film(...parts)))).stderr;
  const late = '<script>addEventListener("hf-seek", () => clip.dataset.duration = "0,5")</script>';
  assert.match(
    await attempt('<p data-start="nobody"></p><p id="clip" data-start="0"></p>', { after: late }),
    /"nobody" is no time, nor a clip's id.*data-duration="0,5" is no time/s,
  );
  const script = `<script>speechSynthesis.speak(new SpeechSynthesisUtterance("Hi"));
    new Audio().srcObject = new MediaStream()</script>`;
  const declared = JSON.stringify([{ id: "tint", type: "color", label: "Tint", default: "red" }]);
  const page = film('<img data-var-src="logo">', { after: script });
  const folder = makeFilm(place, page.replace("<html>", `<html data-composition-variables='${declared}'>`));
  const { status, stderr } = await attemptRender(
    place,
    folder,
    "--variables",
    '{"tint": "redd", "logo": "javascript:0"}',
  );
  assert.equal(status, 1);
  for (const cause of [
    /speechSynthesis/,
    /srcObject/,
    /"logo".*cannot be "javascript:0"/,
    /"tint" \(color\) cannot be "redd"/,
  ])
    assert.match(stderr, cause);
});
