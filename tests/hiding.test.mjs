// What a clip that is outside its interval may and may not do to the picture.
import { test } from "node:test";
import { Gauges, during } from "./support/gauges.mjs";
import { makePlace } from "./support/place.mjs";
import { GSAP, makeFilm, render, withTimeline } from "./support/render.mjs";

test("nothing of a hidden clip paints, and what it does for others goes on", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const SLOT = 'data-start="0.2" data-duration="0.2"';
  const lit = (name, width = during(2, 4)) => `${g.place(name, width)}width:100px;background:#fff;`;
  const TIMED = '<i data-start="0"></i>';
  const kinds = {
    placed: (inside) => `<div ${SLOT} style="position:absolute;top:0">${inside}</div>`,
    "in flow": (inside) => `<div ${SLOT}>${TIMED}${inside}</div>`,
    "without a box": (inside) =>
      `<div ${SLOT} style="display:contents">${TIMED}<div style="display:contents">${inside}</div></div>`,
  };
  const leaks = {
    symbol: (name) => `<svg style="${lit(name)}background:none"><use href="#shown"/></svg>`,
    pseudo: (name) => `<div class="pseudo" style="${lit(name)}background:none"></div>`,
    shadow: (name) => `<div class="shadow" style="${lit(name)}background:none"></div>`,
    fixed: (name) => `<div style="${lit(name)}position:fixed;visibility:visible !important"></div>`,
    transition: (name) => `<div style="${lit(name)}transition:all 9s"></div>`,
    popover: (name) => `<div popover="manual" style="${lit(name)}visibility:visible !important"></div>`,
  };
  const clips = Object.entries(kinds).flatMap(([kind, wrap]) =>
    Object.entries(leaks).map(([leak, make]) => wrap(make(`${leak}, ${kind}`))),
  );
  const body = `<style>
      .pseudo::before, #own::after { content: ""; position: absolute; inset: 0; background: #fff; visibility: visible }
      #own::after { top: ${g.row("its own pseudo-element", during(2, 4))}px; width: 100px; height: 6px }
      [popover], dialog { margin: 0; padding: 0; border: 0 }
      dialog::backdrop { ${lit("backdrop")} visibility: visible }
      .wiped { clip-path: inset(1px 100px 2px 0.1px) }
      @keyframes grow { from { width: 0 } to { width: 100px } }
    </style>
    <div>${clips.join("")}<div id="own" ${SLOT} style="display:contents">${TIMED}</div>
      <div ${SLOT}>${TIMED}<dialog style="${lit("modal")}outline:0"></dialog></div>
      <div ${SLOT} style="position:absolute"><div id="deep"></div></div>
      <div style="${g.place("keeps its room", 60)}width:100px;display:flex">
        <div ${SLOT} style="width:40px">${TIMED}</div><div style="flex:1;background:#fff"></div></div>
      <div style="${g.place("a tween of clip-path", (n) => (n >= 2 && n < 4 ? (n - 1) * 25 : 0))}">
        <div class="wiped" ${SLOT} style="width:100px;height:6px;background:#fff">${TIMED}</div></div>
      <div ${SLOT}>${TIMED}<div style="${lit("an animation", (n) => (n === 3 ? 10 : 0))}animation:grow 1s linear"></div>
        <svg width="0" height="0"><linearGradient id="paint"><stop stop-color="#fff"/></linearGradient>
          <symbol id="shown"><rect width="100" height="6" fill="#fff" visibility="visible"/></symbol></svg></div>
    </div>
    <svg style="${g.place("its gradient", 100)}"><rect width="100" height="6" fill="url(#paint)"/></svg>
    <svg style="${g.place("its symbol", 100)}"><use href="#shown"/></svg>`;
  const script = `tl.to(".wiped", { clipPath: "inset(0px 0px 0px 0px)", duration: 0.4, ease: "none" }, 0.1);
    for (const host of document.querySelectorAll(".shadow"))
      host.attachShadow({ mode: "closed" }).innerHTML = '<div style="height:6px;background:#fff;visibility:visible"></div>';
    document.querySelector("dialog").showModal();
    const root = deep.attachShadow({ mode: "closed" });
    root.innerHTML = '<div popover="manual" style="${lit("a popover in a shadow")}margin:0;padding:0;border:0;visibility:visible"></div>';
    for (const popover of [root.firstChild, ...document.querySelectorAll("[popover]")]) popover.showPopover()`;
  const page = g.film(body, withTimeline(script, { duration: 0.5 }));
  g.assertIn(await render(place, makeFilm(place, { ...GSAP, "index.html": page })), 5);
});
