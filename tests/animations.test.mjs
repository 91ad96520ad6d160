// All that a browser would move by its own clock is on film time, whether a frame is painted or only replayed.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Gauges, during } from "./support/gauges.mjs";
import { decode, differing, openAtFullSize } from "./support/likeness.mjs";
import { GREEN, RED, film } from "./support/media.mjs";
import { WIDE, makePlace } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";
import { filmFrame, goToFrame, shows } from "./support/studio.mjs";

/** The gauges of an export that begins at a later frame. */
class LaterGauges extends Gauges {
  constructor(first) {
    super();
    this.first = first;
  }

  row(name, width) {
    return super.row(
      name,
      typeof width === "function" ? (frame) => width(frame + this.first, (frame + this.first) * 100) : width,
    );
  }
}

/**
 * Renders the film that `filesOf(gauges)` gives. The second worker replays the first one's frames.
 * A row's width is a function of the frame and of its time in milliseconds.
 */
async function assertPlays(t, filesOf) {
  const runs = [[0, "--workers", "2"]];
  if (WIDE) runs.push([6, "--from", "0.6"], [0, "--capture", "screenshot", "--workers", "1"]);
  for (const [first, ...flags] of runs) {
    const [place, g] = [makePlace(t), new LaterGauges(first)];
    g.assertIn(await render(place, makeFilm(place, { ...GSAP, ...filesOf(g) }), ...flags), 10 - first);
  }
}

/** A pixel for each 10 ms from `start`, for at most `length`. */
const grows =
  (start, length = 1000) =>
  (_, time) =>
    Math.min(length, Math.max(0, time - start)) / 10;
/** The time at which something happened, in tens of milliseconds, from then on. */
const marks = (when) => (_, time) => (time >= when ? when / 10 : 0);

const HELPERS = `<style>
  @keyframes grow { from { width: 0 } to { width: 100px } }
  @keyframes half { from { width: 0 } to { width: 25px } }
  @keyframes enter { from { color: red } }
</style><script>
  const $ = (id) => document.getElementById(id);
  const mark = (id) => size(id, Math.round(performance.now() / 10));
  const grow = (id, duration = 1000, from = 0) =>
    $(id).animate({ width: [from + "px", from + duration / 10 + "px"] }, { duration, fill: "both" });
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
</script>`;

const page = (g, body, script, head = "") =>
  g.film(body.join("\n"), { head: HELPERS + head, after: `<script>${script}</script>` });

test("a Web Animation goes through its whole life on film time", (t) =>
  assertPlays(t, (g) => {
    const body = [
      g.bar("chained", grows(0)),
      g.bar("onfinish", marks(350)),
      g.bar("oncancel", marks(420)),
      g.bar("cancelled", (_, time) => (time < 420 ? time / 10 : 0)),
      g.bar("rejected", marks(420)),
      g.bar("paused", (_, time) => (time < 250 ? time : Math.max(250, time - 300)) / 10),
      g.bar("played-later", grows(430)),
      g.bar("by-hand", (_, time) => (time < 200 ? 70 : 70 - time / 20)),
      g.bar("reversed", (_, time) => (time < 350 ? time : Math.max(0, 700 - time)) / 10),
      g.bar("back-at-start", marks(700)),
      g.bar("finished-early", (_, time) => (time < 250 ? time / 10 : 100)),
      g.bar("faster", (_, time) => Math.min(1000, time < 250 ? time : time * 2 - 250) / 10),
      g.bar("slower", (_, time) => (time < 400 ? time : 200 + time / 2) / 10),
      g.bar("sought", (_, time) => (time < 250 ? time : time - 200) / 10),
      g.bar("start-time", grows(330)),
      g.bar("constructed", grows(150)),
      g.bar("lengthened", (_, time) => time / 10),
      g.bar("timeline", grows(0)),
      g.bar("states", during(6, 10)),
      g.bar("removed", marks(300)),
      g.bar("committed", grows(0, 450)),
      g.bar("endless-chain", 100),
      g.bar("idle", 0),
    ];
    const script = `
      (async () => { for (let at = 0; at < 100; at += 25) await grow("chained", 250, at).finished })();
      $("idle").animate({ opacity: [0, 1] }, 350).onfinish = ({ currentTime, timelineTime }) =>
        currentTime === 350 && timelineTime === 350 && mark("onfinish");
      const doomed = grow("cancelled");
      doomed.addEventListener("cancel", () => mark("oncancel"));
      doomed.finished.catch(({ name }) => name === "AbortError" && mark("rejected"));
      setTimeout(() => doomed.cancel(), 420);
      const paused = grow("paused");
      sleep(250).then(() => paused.pause()).then(() => sleep(300)).then(() => paused.play());
      const waiting = grow("played-later");
      waiting.pause();
      setTimeout(() => waiting.play(), 430);
      const byHand = grow("by-hand");
      byHand.pause();
      byHand.currentTime = 700;
      addEventListener("hf-seek", ({ detail: { time } }) => time > 0.15 && (byHand.currentTime = 700 - time * 500));
      const reversed = grow("reversed");
      sleep(350).then(() => (reversed.reverse(), reversed.finished)).then(() => mark("back-at-start"));
      const [early, faster, slower, sought] = ["finished-early", "faster", "slower", "sought"].map((id) => grow(id));
      setTimeout(() => { early.finish(); faster.playbackRate = 2; sought.currentTime = 50 }, 250);
      setTimeout(() => slower.updatePlaybackRate(0.5), 400);
      grow("start-time").startTime = document.timeline.currentTime + 330;
      const made = new Animation(new KeyframeEffect($("constructed"), { width: ["0px", "100px"] }, 1000));
      setTimeout(() => made.play(), 150);
      $("lengthened").animate({ width: ["0px", "100px"] }, 100).effect.updateTiming({ duration: 1000 });
      requestAnimationFrame(function draw() { size("timeline", document.timeline.currentTime / 10); requestAnimationFrame(draw) });
      sleep(110).then(async () => {
        const one = new Animation(new KeyframeEffect($("idle"), { opacity: [0, 1] }, 400));
        const log = [], note = () => log.push([one.playState, one.pending, one.currentTime].join(" "));
        note(); one.play(); note(); await one.ready; note();
        await sleep(100); one.pause(); note(); one.play(); await one.finished; note(); one.cancel(); note();
        holds("states", log.join() === "idle false ,running true 0,running false 0,paused true 100,finished false 400,idle false ");
      });
      const first = $("idle").animate({ color: "red" }, { duration: 100, fill: "forwards" });
      first.onremove = () => first.replaceState === "removed" && mark("removed");
      $("idle").animate({ color: "blue" }, { duration: 300, fill: "forwards" });
      const committed = grow("committed");
      setTimeout(() => { committed.commitStyles(); committed.cancel() }, 450);
      (async () => { for (;;) { await $("idle").animate([], 0).finished; holds("endless-chain", true) } })();`;
    return { "index.html": page(g, body, script) };
  }));

test("CSS animations and transitions count from their clip or their cause, and send their events on film time", (t) =>
  assertPlays(t, (g) => {
    const body = [
      g.bar("second", grows(300), 'data-start="0.1"', "width:0;animation:enter .1s"),
      g.bar(
        "again",
        (_, time) => (time < 500 ? Math.min(250, time) : Math.min(250, time - 500)) / 10,
        "",
        "animation:half .25s linear both",
      ),
      g.bar("after-end", grows(250), "", "animation:enter .25s"),
      g.bar("by-attribute", marks(270), `onanimationend="mark(id)"`, "animation:enter .27s"),
      g.bar("start", marks(370), 'data-start="0.25"', "width:0;animation:enter .1s .12s"),
      g.bar("iterations", (_, time) => Math.min(4, Math.floor(time / 130)) * 13, "", "animation:enter .13s 5"),
      g.bar("cancel", marks(440), "", "animation:enter 9s"),
      g.bar("held", 30, "", "animation:grow 1s -.3s linear paused"),
      g.bar(
        "released",
        (_, time) => Math.min(400, Math.max(0, time - 250)) / 10,
        "",
        "animation:enter 9s,grow 1s linear both;animation-play-state:running,paused",
      ),
      g.bar("slid", grows(150, 400), "", "width:0;transition:width .4s .05s linear"),
      g.bar("transition-events", during(6, 10)),
      g.bar("transition-cancel", marks(330), "", "transition:color 9s"),
      g.bar("from-load", grows(0, 600), "", "width:0;transition:width .6s linear"),
      g.bar(
        "and-back",
        (_, time) => (time < 450 ? Math.min(200, time) : Math.max(0, 650 - time)) / 5,
        "",
        "width:0;transition:width .2s linear",
      ),
      g.bar("abandoned", grows(0)),
      g.bar("once-each", (n) => (n < 3 ? 0 : 10)),
      `<div style="${g.place("in-flow", grows(250))}"><div id="flowing" data-start="0.25" style="height:6px;background:#fff;animation:grow 1s linear,enter .2s"></div></div>`,
      g.bar("awaited", marks(450)),
    ];
    const build = `
      tl.call(() => $("second").classList.add("grown"), [], 0.3);
      tl.call(() => { again.style.animationName = "none"; again.offsetWidth; again.style.animationName = "half" }, [], 0.5);
      let ends = 0;
      $("after-end").addEventListener("animationend", ({ target }) => { target.classList.add("grown"); size("once-each", ++ends * 10) });
      start.onanimationstart = () => mark("start");
      iterations.onanimationiteration = ({ elapsedTime }) => size("iterations", Math.round(elapsedTime * 100));
      cancel.addEventListener("animationcancel", () => mark("cancel"));
      flowing.getAnimations()[1].finished.then(() => mark("awaited"));
      $("from-load").offsetWidth;
      size("from-load", 60);
      size("and-back", 40);
      grow("abandoned").pause();
      const log = [];
      for (const type of ["run", "start", "end"])
        slid.addEventListener("transition" + type, (event) => {
          log.push([type, event.propertyName, Math.round(event.timeStamp)].join(" "));
          if (type === "end") holds("transition-events", log.join() === "run width 100,start width 150,end width 550");
        });
      $("transition-cancel").ontransitioncancel = () => mark("transition-cancel");
      tl.call(() => {
        setTimeout(() => { size("slid", 40); $("transition-cancel").style.color = "red" }, 100);
        setTimeout(() => ($("transition-cancel").style.transition = "none"), 330);
        setTimeout(() => size("and-back", 0), 450);
        setTimeout(() => (cancel.style.animation = "none"), 440);
        setTimeout(() => (released.style.animationPlayState = "running"), 250);
        setTimeout(() => (released.style.animationPlayState = "paused"), 650);
      }, [], 0).to({}, { duration: 1 })`;
    const options = withTimeline(build);
    const head = `${options.head}${HELPERS}<style>.grown { animation: grow 1s linear !important }</style>`;
    return { "index.html": g.film(body.join("\n"), { ...options, head }) };
  }));

test("@starting-style begins a transition with the film, or with its element's clip @slow", (t) =>
  assertPlays(t, (g) => {
    const style = (name) => `<style>
      .${name} { width: 50px; transition: width .5s linear; @starting-style { width: 0 } }</style>`;
    const body = [
      g.bar("at-load", grows(0, 500), 'class="enters"'),
      g.bar("in-clip", grows(250, 500), 'class="enters" data-start="0.25"'),
      g.bar("displayed", grows(350, 500), 'class="enters" hidden'),
      g.bar("animated", grows(150), 'data-start="0.15"', "animation:grow 1s linear"),
      g.bar("not-cancelled", 100, `onanimationcancel="holds(id, false)"`, "width:100px;animation:enter 9s"),
      '<div data-composition-id="sub" data-composition-src="sub.html" data-start="0.4" data-no-timeline></div>',
    ];
    const mounted = g.bar("mounted", grows(400, 500), 'class="inner"');
    return {
      "index.html": page(g, body, "setTimeout(() => (displayed.hidden = false), 350)", style("enters")),
      "sub.html": `<template><div data-composition-id="sub">${style("inner")}${mounted}</div></template>`,
    };
  }));

const BAR = "height:6px;width:0;background:#fff";
const GROWING = `<style>@keyframes in { to { width: 100px } }</style><div style="${BAR};animation:in 1s linear"></div>`;
const SHORT = `<style>@keyframes in { to { color: red } }</style><div style="${BAR};animation:in 10ms" onanimationend="style.width = performance.now() + 'px'"></div>`;
const smil = (attributes, id = "") =>
  `<svg width="320" height="6" style="display:block"><rect id="${id}" height="6" fill="#fff"><animate attributeName="width" from="0" to="100" dur="1s" ${attributes}/></rect></svg>`;
const scripted = (script) => `<div id="bar" style="${BAR}"></div><script>${script}</script>`;
const BY_FRAMES = scripted(
  `(function draw() { bar.style.width = performance.now() / 10 + "px"; requestAnimationFrame(draw) })()`,
);
const inner = (html) => `<!doctype html><body style="margin:0">${html}`;
const escaped = (html) => html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
const quoted = (text) => JSON.stringify(text).replaceAll("</", "<\\/");

test("shadow roots and frames are on film time @slow", (t) =>
  assertPlays(t, (g) => {
    const box = (id, width, html = "", attributes = "") =>
      `<div id="${id}" ${attributes} style="${g.place(id, width)}">${html}</div>`;
    const frame = (id, width, attributes) =>
      `<iframe id="${id}" ${attributes} style="${g.place(id, width)}border:0"></iframe>`;
    const srcdoc = (html) => `srcdoc="${escaped(inner(html))}"`;
    const declared = (mode, html) => `<template shadowrootmode="${mode}">${html}</template>`;
    const body = [
      box("opened", grows(0)),
      box("shut", grows(0)),
      box("in-clip", grows(200), declared("open", GROWING), 'data-start="0.2"'),
      box("declared-closed", grows(0), declared("closed", `<div>${declared("closed", GROWING)}</div>`)),
      box("short", (n) => (n ? 10 : 0), declared("open", SHORT)),
      box("late", grows(250)),
      box("unsafe", grows(250)),
      box("shadow-smil", grows(0), declared("open", smil(""))),
      frame("css", grows(0), srcdoc(GROWING)),
      frame(
        "waapi",
        grows(350),
        srcdoc(scripted('bar.animate([], 350).onfinish = () => bar.animate({ width: "100px" }, 1000)')),
      ),
      frame("by-frames", grows(0), srcdoc(BY_FRAMES)),
      frame(
        "timers",
        grows(0),
        srcdoc(scripted('let n = 0; setInterval(() => (bar.style.width = ++n * 5 + "px"), 50)')),
      ),
      frame("smil", grows(0), srcdoc(smil(""))),
      frame("sandboxed", grows(0), `sandbox="allow-scripts" ${srcdoc(BY_FRAMES)}`),
      frame("no-scripts", grows(0), `sandbox ${srcdoc(GROWING)}`),
      frame("data", grows(0), `src="data:text/html,${encodeURIComponent(inner(BY_FRAMES))}"`),
      frame("nested", grows(0), 'src="outer.html"'),
      frame("fragment", marks(400), 'src="slides.html"'),
      `<object data="drawing.svg" style="${g.place("object", grows(0))}"></object>`,
      box(
        "scene",
        grows(300),
        "",
        'data-composition-id="scene" data-composition-src="scene.html" data-start="0.3" data-no-timeline',
      ),
      frame("blank", grows(0), ""),
      frame("written", (n) => (n ? 10 : 0), ""),
      frame("replaced", (_, time) => (time < 450 ? time : time - 450) / 10, srcdoc(BY_FRAMES)),
      frame("navigated", grows(350), ""),
      g.bar("kept-window", 100),
    ];
    const script = `
      const growing = ${quoted(GROWING)};
      $("opened").attachShadow({ mode: "open" }).innerHTML = growing;
      $("shut").attachShadow({ mode: "closed" }).innerHTML = growing;
      setTimeout(() => {
        $("late").attachShadow({ mode: "closed" }).innerHTML = growing;
        $("unsafe").setHTMLUnsafe(${quoted(`<div>${declared("closed", GROWING)}</div>`)});
      }, 250);
      $("blank").contentDocument.body.style.margin = 0;
      $("blank").contentDocument.body.innerHTML = growing;
      const added = Object.assign(document.createElement("iframe"), { sandbox: "", srcdoc: "text", hidden: true });
      const kept = document.body.appendChild(added).contentWindow;
      added.onload = () => holds("kept-window", kept === added.contentWindow);
      $("written").contentDocument.write(${quoted(inner(SHORT))});
      $("written").contentDocument.close();
      setTimeout(() => ($("replaced").srcdoc = ${quoted(inner(GROWING))}), 450);
      setTimeout(() => ($("fragment").src = "slides.html#next"), 400);
      setTimeout(() => ($("navigated").src = "growing.html"), 350);`;
    return {
      "index.html": page(g, body, script),
      "outer.html": inner(`<iframe ${srcdoc(BY_FRAMES)} style="display:block;border:0;height:6px"></iframe>`),
      "slides.html": inner(scripted('onhashchange = () => (bar.style.width = performance.now() / 10 + "px")')),
      "drawing.svg": smil("").replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"'),
      "scene.html": `<template><div data-composition-id="scene"><div>${declared("closed", GROWING)}</div></div></template>`,
      "growing.html": inner(declared("closed", GROWING)),
    };
  }));

test("no sandboxed frame slips onto real time, though many load at once @slow", (t) =>
  assertPlays(t, (g) => {
    const body = Array.from({ length: 16 }, (_, index) => {
      const source = index % 2 ? 'src="growing.html"' : `srcdoc="${escaped(inner(GROWING))}"`;
      return `<iframe sandbox ${source} style="${g.place(`frame ${index}`, grows(0))}border:0"></iframe>`;
    });
    return { "index.html": page(g, body, ""), "growing.html": inner(GROWING) };
  }));

test("a worker's clocks, messages and drawing are on film time @slow", (t) =>
  assertPlays(t, (g) => {
    const canvas = (id, width) => `<canvas id="${id}" width="320" height="6" style="${g.place(id, width)}"></canvas>`;
    const body = [
      canvas("classic", (_, time) => 7 + time / 10),
      canvas("module", grows(0)),
      canvas("blob", grows(250)),
      canvas("webgl", grows(0, 500)),
      canvas("nested", grows(0)),
      canvas("own", grows(0)),
      g.bar("message", marks(330)),
      g.bar("answered", (n) => n * 10 + 1),
      g.bar("random", 100),
      g.bar("stopped", grows(0, 400)),
    ];
    const PAINT = `function paint(canvas, width) {
      const pen = canvas.getContext("2d"); pen.reset(); pen.fillStyle = "#fff"; pen.fillRect(0, 0, width, 6) }`;
    const SINCE = `${PAINT} onmessage = ({ data }) => { const born = Date.now();
      (function draw() { paint(data, (Date.now() - born) / 10); requestAnimationFrame(draw) })() }`;
    const script = `${PAINT}
      const give = (id, worker) => { const canvas = $(id).transferControlToOffscreen(); worker.postMessage(canvas, [canvas]) };
      const blob = (text) => { const url = URL.createObjectURL(new Blob([text])), worker = new Worker(url); URL.revokeObjectURL(url); return worker };
      give("classic", new Worker("workers/classic.js"));
      give("module", new Worker("workers/module.js", { type: "module" }));
      setTimeout(() => give("blob", blob(${quoted(SINCE)})), 250);
      give("webgl", new Worker("workers/webgl.js"));
      give("nested", new Worker("workers/outer.js"));
      const own = $("own").transferControlToOffscreen();
      addEventListener("hf-seek", ({ detail }) => paint(own, Math.round(detail.time * 100)));
      blob("setTimeout(() => { postMessage(performance.now()); close() }, 330)").onmessage = ({ data }) => data === 330 && mark("message");
      const slow = blob("onmessage = ({ data }) => { for (let i = 0; i < 2e7; i++); postMessage(data + 1) }");
      addEventListener("hf-seek", ({ detail }) => detail.waitUntil(new Promise((resolve) => {
        slow.onmessage = ({ data }) => resolve(size("answered", data));
        slow.postMessage(Math.round(detail.time * 100));
      })));
      // Verification compares these colours with those of another browser.
      blob("postMessage([Math.random(), crypto.randomUUID()])").onmessage = ({ data: [number, id] }) => {
        holds("random", number !== Math.random());
        $("film").style.background = "linear-gradient(90deg, #000 200px, #" + id.slice(0, 2) + "00" + Math.floor(16 + number * 239).toString(16) + " 0)";
      };
      const ticking = blob("let n = 0; setInterval(() => postMessage(++n), 100)");
      ticking.onmessage = ({ data }) => size("stopped", data * 10);
      setTimeout(() => ticking.terminate(), 450);`;
    return {
      "index.html": page(g, body, script),
      "workers/paint.js": PAINT,
      "workers/offset.json": "7",
      "workers/classic.js": `importScripts("paint.js"); onmessage = async ({ data }) => {
        const offset = await (await fetch("offset.json")).json();
        requestAnimationFrame(function draw(time) { paint(data, offset + time / 10); requestAnimationFrame(draw) }) }`,
      "workers/exported.js": `export ${PAINT}`,
      "workers/module.js": `import "./paint.js";
        onmessage = async ({ data }) => { const { paint } = await import("./exported.js"); let ticks = 0; setInterval(() => paint(data, ++ticks * 2), 20) }`,
      "workers/webgl.js": `onmessage = ({ data }) => { const gl = data.getContext("webgl");
        gl.enable(gl.SCISSOR_TEST); gl.clearColor(1, 1, 1, 1);
        requestAnimationFrame(function draw(time) { gl.scissor(0, 0, time / 10, 6); gl.clear(gl.COLOR_BUFFER_BIT); if (time < 500) requestAnimationFrame(draw) }) }`,
      "workers/since.js": SINCE,
      "workers/outer.js": `const helper = new Worker("since.js"); onmessage = ({ data }) => helper.postMessage(data, [data])`,
    };
  }));

test("timers keep a browser's order, and every other clock reads film time", (t) =>
  assertPlays(t, (g) => {
    const body = [
      g.bar("sleeps", (_, time) => Math.floor(time / 30) * 3),
      g.bar("microtasks-between", during(2, 10)),
      g.bar("at-once", grows(0)),
      // Six timers run at once, and then one in every 4 ms.
      g.bar("clamped", (n) => (n < 2 ? 0 : 6 + (n - 2) * 25)),
      g.bar("awaited-frames", grows(0)),
      g.bar("interval", grows(0)),
      ...["intl", "temporal", "marked"].map((id) => g.bar(id, grows(0))),
      g.bar("uuid", 100),
      g.bar("idle", marks(250)),
      g.bar("posted", marks(340)),
      g.bar("aborted", marks(460)),
      g.bar("resized", (n) => 5 + n * 10),
      g.bar("resizes", (n) => 1 + n),
      g.bar("intersected", marks(400)),
      '<div id="probe" style="position:absolute;top:350px;height:5px;width:5px"></div>',
      '<div id="comer" style="position:absolute;top:350px;height:5px;width:5px;left:900px"></div>',
    ];
    const script = `
      (async () => { for (let n = 1; ; n++) { await sleep(30); size("sleeps", n * 3) } })();
      const log = [];
      setTimeout(async () => { for (let i = 0; i < 500; i++) await i; log.push(performance.now()) }, 150);
      setTimeout(() => holds("microtasks-between", log.join() === "150"), 150);
      let [spins, ticks, resizes] = [0, 0, 0];
      setInterval(() => size("interval", ++ticks * 5), 50);
      (async () => { for (;;) size("awaited-frames", (await new Promise(requestAnimationFrame)) / 10) })();
      requestAnimationFrame(function draw(time) {
        setTimeout(() => size("at-once", time / 10));
        if (time === 200) setTimeout(function spin() { size("clamped", ++spins); setTimeout(spin) });
        size("intl", new Intl.DateTimeFormat("en", { fractionalSecondDigits: 2 }).format());
        size("temporal", (self.Temporal?.Now.instant().epochMilliseconds ?? Date.now()) / 10);
        size("marked", (performance.timeOrigin + performance.mark("now").startTime) / 10);
        size("probe", 5 + time / 10);
        if (time === 400) comer.style.left = 0;
        requestAnimationFrame(draw);
      });
      // The first number that HyperFrames draws is 0x5be036b8.
      holds("uuid", /^b836e05b-\\w{4}-4\\w{3}-[89ab]\\w{3}-\\w{12}$/.test(crypto.randomUUID()));
      setTimeout(() => requestIdleCallback((deadline) => { while (deadline.timeRemaining() > 0); mark("idle") }), 250);
      scheduler.postTask(() => "posted", { delay: 340 }).then(mark);
      AbortSignal.timeout(460).onabort = () => mark("aborted");
      new ResizeObserver(([{ contentRect }]) => { size("resized", contentRect.width); size("resizes", ++resizes) }).observe(probe);
      new IntersectionObserver(([entry]) => entry.isIntersecting && mark("intersected")).observe(comer);`;
    return { "index.html": page(g, body, script) };
  }));

/** CSS's `ease-in-out`, from its definition. */
function easeInOut(share) {
  const curve = (t, a, b) => 3 * (1 - t) ** 2 * t * a + 3 * (1 - t) * t ** 2 * b + t ** 3;
  const t = Array.from({ length: 10_001 }, (_, step) => step / 10_000).find((t) => curve(t, 0.42, 0.58) >= share) ?? 1;
  return curve(t, 0, 1);
}

test("what the browser moves by itself is on film time @slow", (t) =>
  assertPlays(t, (g) => {
    const box = (id, width, html, style = "") => `<div id="${id}" style="${g.place(id, width)}${style}">${html}</div>`;
    // Chromium takes a sixtieth of a second for each unit of the distance's square root.
    const glided = (_, time) => Math.round(144 * easeInOut(Math.max(0, time - 250) / 200));
    const scroller = (id, style = "") =>
      box(
        id,
        glided,
        `<div style="${BAR};width:144px;margin-left:200px"></div>`,
        `width:200px;overflow:hidden;${style}`,
      );
    const body = [
      box("begun", grows(250), smil('begin="indefinite"')),
      box("clicked", grows(350), smil('begin="button.click"', "button")),
      box("added", grows(450), ""),
      box(
        "ending",
        0,
        smil('id="timer" begin="indefinite"').replace('dur="1s"', 'dur=".32s"').replace('to="100"', 'to="0"'),
      ),
      g.bar("smil-end", marks(570)),
      box("svg-paused", grows(0, 450), smil("")),
      `<marquee scrollamount="10" scrolldelay="100" style="${g.place("marquee", grows(0))}width:200px"><div style="${BAR};width:150px"></div></marquee>`,
      scroller("smooth"),
      scroller("styled", "scroll-behavior:smooth"),
      scroller("into-view"),
      g.bar("scroll-event", glided),
      g.bar("morphed", (_, time) => 20 + grows(200, 400)(_, time), "", "width:20px;view-transition-name:bar"),
      g.bar("morph-ended", marks(600)),
    ];
    const head = `<style>
      :root { view-transition-name: none }
      ::view-transition-group(bar) { animation-duration: .4s; animation-timing-function: linear; background: #fff }
      ::view-transition-image-pair(bar) { display: none }
    </style>`;
    const script = `
      setTimeout(() => { $("begun").querySelector("animate").beginElement(); timer.beginElement() }, 250);
      timer.addEventListener("endEvent", () => mark("smil-end"));
      setTimeout(() => button.dispatchEvent(new MouseEvent("click")), 350);
      setTimeout(() => { $("added").innerHTML = ${quoted(smil(""))}; $("svg-paused").firstChild.pauseAnimations() }, 450);
      setTimeout(() => {
        smooth.scrollTo({ left: 144, behavior: "smooth" });
        styled.scrollLeft = 144;
        $("into-view").firstChild.scrollIntoView({ behavior: "smooth", block: "nearest", inline: "end" });
      }, 250);
      smooth.onscroll = () => size("scroll-event", smooth.scrollLeft);
      setTimeout(() => document.startViewTransition(() => size("morphed", 60)).finished.then(() => mark("morph-ended")), 200);`;
    return { "index.html": page(g, body, script, head) };
  }));

test("an om film's clocks are on film time", (t) =>
  assertPlays(t, (g) => {
    const body = [g.bar("frames", grows(0)), g.bar("timeout", marks(650)), g.bar("chained", grows(250))];
    const script = `
      const loaded = Date.now();
      requestAnimationFrame(function draw() { size("frames", (Date.now() - loaded) / 10); requestAnimationFrame(draw) });
      setTimeout(() => mark("timeout"), 650);
      $("chained").animate([], 250).finished.then(() => grow("chained"));`;
    return { "index.html": page(g, body, script).replace('id="film"', 'id="film" data-engine="om"') };
  }));

const BROKEN = [
  [
    "a canvas that is sent where no frame can wait for it",
    `const canvas = document.querySelector("canvas").transferControlToOffscreen();
    new MessageChannel().port1.postMessage(canvas, [canvas])`,
    /a canvas was sent through a MessagePort/,
  ],
  ["a worker that throws", 'new Worker("throws.js")', /throws\.js:1: .*noSuchFunction/],
  ["a worker that is no module", 'new Worker("data:text/plain,a", { type: "module" })', /a worker did not load/],
];

for (const [name, script, pattern] of WIDE ? BROKEN : BROKEN.slice(0, 1)) {
  test(`${name} fails the render, which names the cause`, async (t) => {
    const place = makePlace(t);
    const folder = makeFilm(place, {
      "index.html": film("<canvas></canvas>", { after: `<script>${script}</script>` }),
      "throws.js": "setTimeout(() => noSuchFunction(), 50)",
    });
    const { out, status, stderr } = await attemptRender(place, folder);
    assert.deepEqual([status, existsSync(out)], [1, false], stderr);
    assert.match(stderr, pattern);
  });
}

test("a frame that is left alone does not change, and a preview that goes back shows it again @slow", async (t) => {
  const rows = [
    "<marquee>News</marquee><progress></progress><input autofocus>",
    `<div><template shadowrootmode="closed">${GROWING}<progress></progress></template></div>`,
    `<iframe height="12" srcdoc="${escaped(inner(GROWING + BY_FRAMES))}"></iframe>`,
    smil('begin="indefinite"'),
    `<div id="waapi" style="${BAR}"></div><div id="slid" style="${BAR};transition:width 5s"></div>`,
    `<div id="scrolled" style="width:200px;overflow:hidden"><div style="${BAR};width:900px;margin-left:200px"></div></div>`,
    '<canvas width="320" height="6"></canvas>',
    '<div id="lamp" style="position:absolute;left:150px;top:80px;width:20px;height:20px;animation:flash 1s step-end both"></div>',
  ];
  const drawing = `onmessage = ({ data }) => (function draw(time) { const pen = data.getContext("2d");
    pen.reset(); pen.fillRect(0, 0, time / 10, 6); requestAnimationFrame(draw) })(0)`;
  const after = `<script>
    grow("waapi", 3000);
    addEventListener("hf-seek", ({ detail }) => lamp.classList.toggle("over", detail.time > 0.5));
    const canvas = document.querySelector("canvas").transferControlToOffscreen();
    new Worker(URL.createObjectURL(new Blob([${quoted(drawing)}]))).postMessage(canvas, [canvas]);
    setTimeout(() => {
      document.querySelector("animate").beginElement();
      slid.style.width = "300px";
      scrolled.scrollTo({ left: 900, behavior: "smooth" });
    }, 100);
  </script>`;
  const head = `${HELPERS}<style>html { background: #888 }
    @keyframes flash { from { background: #00f } 30%, to { background: #f00 } }
    .over { animation: none !important; background: #0f0 }</style>`;
  const place = makePlace(t);
  const { page } = await openAtFullSize(
    place,
    makeFilm(place, film(rows.join(""), { root: { duration: 2 }, head, after })),
  );
  const show = async (number, colour) => {
    await goToFrame(page, number);
    const frame = await filmFrame(page);
    await shows(page, colour);
    // Each of these takes a frame of the browser's own.
    for (let paints = 0; paints < 5; paints++) await frame.evaluate("__motionboxStudio.nextPaint()");
    return page.locator("#picture").screenshot();
  };
  const first = await show(12, RED);
  await sleep(500);
  assert.ok(first.equals(await page.locator("#picture").screenshot()), "the frame changed by itself");
  assert.ok(!first.equals(await show(19, GREEN)));
  const [before, again] = [first, await show(12, RED)].map(decode);
  // The marquee's letters, in the first rows, are smoothed by where they were first painted.
  const [top, rest] = [
    differing(before, again, 100),
    differing(before.subarray(3 * 320 * 20), again.subarray(3 * 320 * 20), 0),
  ];
  assert.deepEqual([top, rest], [0, 0], "the frame is not what it was");
});

test("a film whose root ends with a clip plays its CSS animations", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const bar = g.bar(
    "only",
    (frame) => 10 * frame,
    'data-start="0" data-duration="1"',
    "animation: grow 1s linear both",
  );
  const head = "<style>@keyframes grow { from { width: 0 } to { width: 100px } }</style>";
  g.assertIn(await render(place, makeFilm(place, g.film(bar, { root: { duration: null, end: "only" }, head }))));
});
