// Kinds of edit, and films that are made of them. Each kind is a tile in two versions, which look different.
// A tile shows from 0.5 s to 2 s of its scene, so never on a segment's first or last frame.
import { film } from "./media.mjs";

const BOX = '<p class="§a">Ab</p>';
const PAIR = '<div class="§a"><p class="§b">Ab</p></div>';
const ROW = '<p class="§a">Ab</p><p class="§b">Cd</p>';
const svg = (inside) => `<svg width="60" height="60">${inside}</svg>`;
const rect = (attributes = "") => `<rect class="§b" width="40" height="40" ${attributes}/>`;
const sprite = (inside) => `<svg xmlns="http://www.w3.org/2000/svg"><g id="i">${inside}</g></svg>`;
/** A clip that never shows. */
const hidden = (inside, style = "position: absolute") =>
  `<div class="§h" data-start="90" data-duration="1" style="${style}">${inside}</div>`;
/** The runtime leaves a hidden clip in the flow if it holds another. */
const NESTED = '<i data-start="90" data-duration="1"></i>';
const gradient = (colour, id = "§g") =>
  `<linearGradient id="${id}"><stop class="§s" stop-color="${colour}"/></linearGradient>`;
const face = (name) => `@font-face { font-family: §; src: local("${name}") }`;
const FACES = ['<style>@import "§i.css";</style>', `<style>${face("DejaVu Sans Mono Bold")}</style>`];
const play = (keyframes, target = "a", more = "") =>
  `${target}.animate(${keyframes}, { delay: start * 1000, duration: 2500, fill: "both", ${more} })`;

/**
 * Each takes `c`, a colour, and `or(first, second)`, which depend on the version. `§` becomes a name of the tile's own.
 * `variable` is the default of the film's variable `§v`. A script has the elements `a`, `b`, `h` and `s` by their
 * classes, and `at(seconds, work)`, for which `soon(work)` says 1 and `then(work)` 1.5.
 */
// prettier-ignore
export const DESCRIBED = {
  text: (c) => ({ html: `<p>${c}</p>` }),
  "bound text": (c) => ({ html: '<p data-var-text="§v"></p>', variable: c }),
  variable: (c) => ({ html: BOX, css: ".§a { color: var(--§v) }", variable: c }),
  "variable of a sprite": (c) => ({ html: svg('<use href="§.svg#i"/>'), files: { "§.svg": sprite(rect('style="fill: var(--§v)"')) }, variable: c }),
  "rule for a sprite's variable": (c) => ({ html: svg('<use class="§a" href="§.svg#i"/>'), css: `#§ { --§x: ${c} }`, files: { "§.svg": sprite(rect('style="fill: var(--§x)"')) } }),
  "variable of an imported shorthand": (c) => ({ html: BOX, head: '<style>@import "§i.css";</style>', files: { "§i.css": ".§a { background: var(--§v); background-size: cover }" }, variable: c }),
  "name in a shorthand": (c) => ({ html: BOX, css: `.§a { --red: red; --blue: blue; background: var(--${c}); background-size: cover }` }),
  "name in an inline shorthand": (c) => ({ html: `<p style="--red: red; --blue: blue; background: var(--${c}); background-size: cover">Ab</p>` }),
  "variable in an attribute": (c) => ({ html: svg(rect('fill="var(--§v)"')), variable: c }),
  "hidden clip with no box": (c, or) => ({ html: hidden(or("a", "a<br>b"), "display: contents; position: absolute") + BOX }),
  "hidden clip in the flow": (c, or) => ({ html: hidden(NESTED + or("a", "a<br>b"), "") + BOX }),
  "hidden float": (c, or) => ({ html: hidden(NESTED + or("a", "aaa"), "float: left") + BOX }),
  "hidden flex item": (c, or) => ({ html: hidden(NESTED + or("a", "aaa"), "") + BOX, css: "#§ { display: flex }" }),
  "hidden grid item": (c, or) => ({ html: hidden(NESTED, `order: ${or(0, 1)}`) + BOX, css: "#§ { display: grid; grid: 20px 20px / auto }" }),
  "hidden shape in a group": (c, or) => ({ html: svg(`<g class="§a">${rect()}<rect style="position: absolute; opacity: 0" width="${or(41, 60)}" height="9"/></g>`), css: ".§a { transform-box: fill-box; translate: 30% }" }),
  "hidden clip in a table": (c, or) => ({ html: `<div class="§a">${or("", hidden(""))}<p class="§b">Ab</p></div>`, css: ".§a { display: table; border-spacing: 9px } .§b { display: table-row }" }),
  "visible child": (c) => ({ html: `<div class="§a"><p class="§b">${c}</p></div>`, css: ".§a { position: absolute; visibility: hidden } .§b { visibility: visible; display: contents }" }),
  "visible pseudo-element": (c) => ({ html: PAIR, css: `.§a { position: absolute; visibility: hidden } .§b::after { content: "${c}"; visibility: visible }` }),
  "clear element with no box": (c) => ({ html: `<p style="display: contents; position: absolute; opacity: 0">${c}</p>` }),
  "new property": (c, or) => ({ html: '<b class="§a">Ab</b>', css: `.§a { ${or("", "font-weight: normal")} }` }),
  "all: unset": (c, or) => ({ html: '<u class="§a">Ab</u>', css: `.§a { all: ${or("revert", "unset")} }` }),
  "order of layers": (c, or) => ({ html: BOX, css: `@layer ${or("§x, §y", "§y, §x")}; @layer §x { .§a { color: red } } @layer §y { .§a { color: blue } }` }),
  "nested rule": (c) => ({ html: PAIR, css: `.§a { & > .§b { @media screen { color: ${c} } } }` }),
  "scoped rule": (c) => ({ html: PAIR, css: `@scope (.§a) { :scope > p { text-shadow: 2px 2px ${c} } }` }),
  "escaped selector": (c) => ({ html: '<p class="§::a,&" title="a::b, c">Ab</p>', css: `.§\\:\\:a\\,\\&[title="a::b, c"] { outline: solid ${c} }` }),
  "pseudo-element": (c) => ({ html: BOX, css: `i, #§ > ::before { content: "x"; border: solid ${c} }` }),
  "attr()": (c) => ({ html: `<p class="§a" data-word="${c}"></p>`, css: ".§a::before { content: attr(data-word) }" }),
  marker: (c) => ({ html: "<ul><li>Ab</ul>", css: `#§ ::marker { color: ${c} }` }),
  counter: (c, or) => ({ html: hidden(or("<b></b>", "<b></b><b></b>")) + BOX, css: "#§ { counter-reset: n } #§ b { counter-increment: n } .§a::before { content: counter(n) }" }),
  "numbered list": (c, or) => ({ html: `<ol>${hidden(or("", "<li>a</li>"))}<li>Ab</ol>` }),
  "depth of quotes": (c, or) => ({ html: `${hidden(or("", "<b></b>"))}<q>Ab</q>`, css: "#§ b::before { content: open-quote }" }),
  "@counter-style": (c, or) => ({ html: '<ul class="§a"><li>Ab</ul>', css: `@counter-style § { system: cyclic; symbols: "${or(1, 2)}" } .§a { list-style: § }` }),
  "@font-face": (c, or) => ({ html: BOX, css: `${face(or("DejaVu Sans Mono", "DejaVu Sans Mono Bold"))} .§a { font-family: § }` }),
  "order of imported faces": (c, or) => ({ html: BOX, css: ".§a { font-family: § }", head: or(FACES, FACES.toReversed()).join(""), files: { "§i.css": face("DejaVu Sans Mono") } }),
  "@property": (c) => ({ html: BOX, css: `@property --§x { syntax: "<color>"; inherits: false; initial-value: ${c} } .§a { color: var(--§x) }` }),
  ":has()": (c, or) => ({ html: hidden(or("", "<b></b>")) + BOX, css: "#§:has(b) .§a { color: red }" }),
  ":nth-child()": (c, or) => ({ html: or("", hidden("")) + BOX, css: ".§a:nth-child(2) { color: red }" }),
  "container query": (c, or) => ({ html: PAIR, css: `.§a { container-type: inline-size } @container (width > ${or(9, 900)}px) { .§b { color: red } }` }),
  "style query": (c) => ({ html: PAIR, css: "@container style(--§v: red) { .§b { color: red } }", variable: c }),
  "gradient in a hidden clip": (c) => ({ html: hidden(svg(gradient(c))) + svg(rect('fill="url(#§g)"')) }),
  "gradient of a gradient": (c) => ({ html: hidden(svg(gradient(c))) + svg(`<linearGradient id="§f" href="#§g"/>${rect()}`), css: ".§b { fill: url(#§f) }" }),
  "colour that a hidden gradient inherits": (c) => ({ html: hidden(svg(gradient("currentColor"))) + svg(rect('fill="url(#§g)"')), css: `.§h { color: ${c} }` }),
  "earlier gradient of one name": (c, or) => ({ html: hidden(svg(gradient("red", or("§f", "§g")))) + svg(gradient("blue") + rect('fill="url(#§g)"')) }),
  "gradient that is not displayed": (c, or) => ({ html: hidden(svg(gradient("red")), `position: absolute; display: ${or("block", "none")}`) + svg(rect('fill="url(#§g) blue"')) }),
  "filter in a hidden clip": (c) => ({ html: hidden(svg(`<filter id="§f"><feFlood flood-color="${c}"/></filter>`)) + BOX, css: ".§a { filter: url(#§f) }" }),
  symbol: (c) => ({ html: `<svg style="display: none"><symbol id="§y">${rect(`fill="${c}"`)}</symbol></svg>${svg('<use href="#§y"/>')}` }),
  "rule that only a clone shows": (c, or) => ({ html: `<svg style="display: none" fill="red"><symbol id="§y">${rect()}</symbol></svg>${svg('<use href="#§y" fill="blue"/>')}`, css: `.§b { fill: ${or("red", "inherit")} }` }),
  "currentcolor that is inherited": (c, or) => ({ html: svg(rect('color="blue"')), css: `#§ svg { color: red; fill: ${or("red", "currentcolor")} }` }),
  "line height that is inherited": (c, or) => ({ html: PAIR, css: `.§a { font-size: 10px; line-height: ${or("20px", 2)} } .§b { font-size: 20px }` }),
  "native button": (c, or) => ({ html: '<button class="§a">Ab</button>', css: `.§a { ${or("", "background-color: buttonface")} }` }),
  "colour scheme": (c, or) => ({ html: "<button>Ab</button>", head: `<meta name="color-scheme" content="${or("light", "dark")}">` }),
  picture: (c) => ({ html: `<picture><source srcset="§${c}.svg"><img width="40" height="40"></picture>`, files: { [`§${c}.svg`]: sprite(rect(`fill="${c}"`)) } }),
  keyframes: (c) => ({ html: BOX, css: `.§a { animation: § 3s both } @keyframes § { to { color: ${c} } }` }),
  "variable of keyframes": (c) => ({ html: BOX, css: ".§a { animation: § 3s both } @keyframes § { to { background: var(--§v) } }", variable: c }),
  "keyframes of a variable": (c) => ({ html: PAIR, css: `.§a { animation: § 1.5s both } @keyframes § { from { --§x: lime } to { --§x: ${c} } } .§b { color: var(--§x) }` }),
  "keyframes of a pseudo-element": (c) => ({ html: BOX, css: `.§a::after { content: "x"; animation: § 3s both } @keyframes § { to { border: solid ${c} } }` }),
  "animate()": (c, or) => ({ html: BOX, script: play(`{ translate: ["0", "${or(9, 30)}px"] }`) }),
  "animated shorthand": (c) => ({ html: BOX, script: play(`{ border: ["4px solid lime", "4px solid ${c}"] }`) }),
  "dashes that are inherited": (c, or) => ({ html: svg(`<g class="§a"><g>${rect()}</g></g>`), css: `.§a { stroke: red; stroke-width: 9; stroke-dasharray: 9 } .§b { stroke-dashoffset: ${or(0, "inherit")} }`, script: "a.style.strokeDashoffset = 0; soon(() => (a.style.strokeDashoffset = 5))" }),
  "later animation of a pseudo-element": (c, or) => ({ html: BOX, css: `.§a::after { content: "x" }`, script: `soon(() => ${play(`{ opacity: [0.1, ${or(0.2, 0.9)}] }`, "a", 'pseudoElement: "::after"')})` }),
  "later keyframes": (c) => ({ html: BOX, script: `const one = ${play("{ opacity: [1, 1] }")}; soon(() => one.effect.setKeyframes({ color: ["${c}", "${c}"] }))` }),
  "cancelled animation": (c) => ({ html: BOX, css: `.§a { color: ${c} }`, script: `const one = ${play('{ color: ["lime", "lime"] }')}; soon(() => one.cancel())` }),
  transition: (c) => ({ html: BOX, css: ".§a { transition: color 2s }", script: `soon(() => (a.style.color = "${c}"))` }),
  "later text": (c, or) => ({ html: BOX, script: `soon(() => (a.firstChild.data = "${or("bA", "Ab")}"))` }),
  "later element": (c) => ({ html: BOX, script: `soon(() => (a.innerHTML = '<b style="color: ${c}">Ab</b>'))` }),
  "later parent": (c) => ({ html: ROW, css: `.§a { color: ${c} }`, script: "soon(() => a.append(b))" }),
  "later return to the page": (c) => ({ html: BOX, css: `.§on { color: ${c} }`, script: 'const top = a.parentNode; at(0.5, () => (a.className = "§on")); soon(() => (a.remove(), queueMicrotask(() => queueMicrotask(() => top.append(Object.assign(a, { className: "" })))))); then(() => (a.className = "§on"))' }),
  "later class of a sibling": (c) => ({ html: ROW, css: `.§on + .§b { color: ${c} }`, script: 'soon(() => a.classList.add("§on"))' }),
  "later attribute in a hidden clip": (c) => ({ html: hidden(BOX) + '<p class="§b">Cd</p>', css: `#§:has([data-on]) .§b { color: ${c} }`, script: 'soon(() => (a.dataset.on = ""))' }),
  "later emptiness": (c) => ({ html: hidden("a") + BOX, css: `.§h:empty + .§a { color: ${c} }`, script: 'soon(() => (h.textContent = ""))' }),
  "later tick in a hidden box": (c) => ({ html: `<input class="§b" type="checkbox" hidden>${BOX}`, css: `:checked + .§a { color: ${c} }`, script: "soon(() => (b.checked = true))" }),
  "later direction": (c, or) => ({ html: `<div dir="auto">${hidden("a")}<p>1 2</p></div>`, script: `soon(() => (h.textContent = "${or("b", "א")}"))` }),
  "later style that a selector reads": (c) => ({ html: ROW, css: `.§a[style*="top"] + .§b { color: ${c} }`, script: 'soon(() => (a.style.top = "0"))' }),
  "later variable": (c) => ({ html: PAIR, css: ".§b { color: var(--§x) }", script: `soon(() => a.style.setProperty("--§x", "${c}"))` }),
  "later variable of a sprite": (c) => ({ html: `<div class="§a">${svg('<use href="§.svg#i"/>')}</div>`, files: { "§.svg": sprite(rect('style="fill: var(--§x)"')) }, script: `soon(() => a.style.setProperty("--§x", "${c}"))` }),
  "later place": (c, or) => ({ html: '<p class="§a" style="position: relative; left: 0; transform: none">Ab</p>', script: `soon(() => (a.style.left = "${or(1, 9)}px")); then(() => (a.style.transform = "scale(2)"))` }),
  "later colour that is inherited": (c, or) => ({ html: PAIR, css: `.§a { width: 0 } .§b { width: 40px; background-color: ${or("red", "inherit")} }`, script: 'a.style.backgroundColor = "red"; soon(() => (a.style.backgroundColor = "blue"))'  }),
  "later opacity": (c) => ({ html: `<div class="§a" style="position: absolute; opacity: 0"><p class="§b">Ab</p></div>`, script: `then(() => (a.style.opacity = 1)); soon(() => (b.style.backgroundColor = "${c}"))` }),
  "later visibility": (c) => ({ html: PAIR, css: `.§a { position: absolute; visibility: hidden; color: ${c} }`, script: 'soon(() => (b.style.visibility = "visible"))' }),
  "animated visibility": (c) => ({ html: PAIR, css: `.§a { position: absolute; visibility: hidden; color: ${c} }`, script: play('{ visibility: ["hidden", "visible"] }', "b", 'easing: "steps(2)"') }),
  "later scale": (c, or) => ({ html: `<div class="§a" style="scale: 0">${hidden(NESTED + or("a", "a<br>b"), "")}Ab</div>`, script: "soon(() => (a.style.scale = 1))" }),
  "later size of a container": (c) => ({ html: PAIR, css: `.§a { container-type: inline-size } @container (width < 50px) { .§b { color: ${c} } }`, script: 'soon(() => (a.parentNode.style.width = "40px"))' }),
  "later scroll": (c, or) => ({ html: '<p class="§a"></p>', css: '.§a { height: 20px; overflow: hidden } .§a::before { content: "a\\a b"; white-space: pre }', script: `soon(() => (a.scrollTop = ${or(0, 9)}))` }),
  "later rule": (c) => ({ html: BOX, head: '<style id="§t"></style>', script: `soon(() => window.§t.sheet.insertRule(".§a { color: ${c} }"))` }),
  "later value of a rule": (c) => ({ html: BOX, head: '<style id="§t">.§a { --red: red; --blue: blue; background: var(--no); background-size: cover }</style>', script: `const { style } = window.§t.sheet.cssRules[0]; soon(() => Object.assign(style, { background: "var(--${c})", backgroundSize: "cover" }))` }),
  "later sheet": (c) => ({ html: BOX, head: `<style>.§a { color: ${c} }</style><style id="§t">.§a { color: lime }</style>`, script: "soon(() => (window.§t.sheet.disabled = true))" }),
  "later stop of a hidden gradient": (c) => ({ html: hidden(svg(gradient("lime"))) + svg(rect('fill="url(#§g)"')), script: `soon(() => (s.style.stopColor = "${c}"))` }),
  "later transform attribute": (c, or) => ({ html: svg(rect()), script: `soon(() => b.setAttribute("transform", "rotate(${or(9, 30)})"))` }),
  "later class of a shape": (c) => ({ html: svg(rect()), css: `.§on { fill: ${c} }`, script: 'soon(() => (b.className.baseVal = "§on"))' }),
  "later typed style": (c) => ({ html: BOX, script: `soon(() => a.attributeStyleMap.set("color", "${c}"))` }),
  canvas: (c) => ({ html: '<canvas class="§a"></canvas>', script: `soon(() => Object.assign(a.getContext("2d"), { fillStyle: "${c}" }).fillRect(0, 0, 40, 40))` }),
  "background of a canvas": (c) => ({ html: '<canvas class="§a"></canvas>', css: `.§a { background: ${c} }`, script: 'soon(() => a.getContext("2d").fillRect(0, 0, 9, 9))' }),
  "later length of a shape": (c, or) => ({ html: svg(rect('rx="1"')), script: `soon(() => (b.rx.baseVal.value = ${or(1, 15)}))` }),
};

/** These leave frames that cannot be described. */
// prettier-ignore
export const OPAQUE = {
  "pixels of a canvas": (c, or) => ({ html: '<canvas class="§a"></canvas>', script: `soon(() => a.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(400).fill(${or(99, 199)}), 10), 0, 0))` }),
  "value of a field": (c) => ({ html: '<input class="§a">', script: `soon(() => (a.value = "${c}"))` }),
  meter: (c, or) => ({ html: `<meter value="${or(0.2, 0.6)}"></meter>` }),
  "hidden anchor": (c, or) => ({ html: hidden(or("a", "aaa"), "position: absolute; anchor-name: --§") + BOX, css: ".§a { position: absolute; left: anchor(--§ right) }" }),
  "first line": (c) => ({ html: BOX, css: `.§a::first-line { color: ${c} }` }),
  "animation of a shape from a hidden clip": (c) => ({ html: hidden(svg(`<set href="#§r" attributeName="fill" to="${c}"/>`)) + svg(rect('id="§r"')) }),
};

/** These look the same in both versions, and must be known to. */
// prettier-ignore
export const IDLE = {
  "text of a hidden clip": (c) => ({ html: hidden(c) + BOX }),
  "variable of a hidden clip": (c) => ({ html: hidden(BOX), css: ".§a { color: var(--§v) }", variable: c }),
  "rule for a hidden clip": (c, or) => ({ html: hidden(BOX), css: `.§a { ${or("", "letter-spacing: 2px")} }` }),
  "another hidden clip": (c, or) => ({ html: `${BOX}\n${or("", `${hidden("<canvas></canvas>")}\n`)}` }),
  "text of a hidden clip beside a list": (c) => ({ html: `${hidden(c)}<ol><li>Ab</ol>` }),
  "later style in a hidden clip": (c) => ({ html: hidden(BOX), script: `soon(() => (a.style.color = "${c}"))` }),
  "what a canvas has drawn over": (c) => ({ html: '<canvas class="§a"></canvas>', script: `const pen = a.getContext("2d"); pen.fillText("${c}", 9, 9); pen.fillRect(0, 0, 300, 150)` }),
  "backdrop of a hidden clip": (c, or) => ({ html: BOX + hidden("", `position: absolute; inset: 0; backdrop-filter: invert(${or(0, 1)})`) }),
};

/** The ways in which a tile's rules reach the page. */
export const CARRIERS = {
  "<style>": (css) => ({ head: `<style>${css}</style>` }),
  "<link>": (css) => ({ head: '<link rel="stylesheet" href="§.css">', files: { "§.css": css } }),
  "@import": (css) => ({ head: '<style>@import "§.css";</style>', files: { "§.css": css } }),
  "@import into a layer": (css) => ({ head: '<style>@import "§.css" layer(§l);</style>', files: { "§.css": css } }),
  "@media": (css) => ({ head: `<style>@media screen { ${css} }</style>` }),
  "an adopted sheet": (css) => ({
    script: `const sheet = new CSSStyleSheet(); sheet.replaceSync(${JSON.stringify(css)}); document.adoptedStyleSheets.push(sheet)`,
  }),
};

/** Only a test's own browser can answer for this. */
export const FOREIGN = (css) => ({
  head: '<link rel="stylesheet" href="https://other.invalid/§.css">',
  files: { "§.css": css },
});

/** The files of a film. A tile is `{ kind, version, scene, carrier }`, and a scene has up to three. */
export function filmOf(tiles, { start = 0.5, duration = 1.5 } = {}) {
  const [files, variables, heads, scripts, scenes] = [{}, [], [], [], []];
  for (const [index, { kind, version, scene = 0, carrier = CARRIERS["<style>"] }] of tiles.entries()) {
    const or = (...both) => both[version];
    const own = { ...DESCRIBED, ...OPAQUE, ...IDLE }[kind](or("red", "blue"), or);
    const named = JSON.stringify([own.css === undefined ? {} : carrier(own.css), own]).replaceAll("§", `k${index}`);
    const [carried, tile] = JSON.parse(named);
    Object.assign(files, carried.files, tile.files);
    heads.push(carried.head, tile.head);
    if (tile.variable) variables.push({ id: `k${index}v`, type: "string", label: "V", default: tile.variable });
    (scenes[scene] ??= []).push(`<div id="k${index}" class="tile">${tile.html}</div>`);
    scripts.push(`tile("k${index}", ${2.5 * scene}, ({ a, b, h, s, start, at, soon, then }) => {
      ${carried.script ?? ""}; ${tile.script ?? ""} });`);
  }
  const head = `<style>@layer base {
    body { background: #fff; font: 16px "DejaVu Sans" } section { inset: 0; display: flex }
    p, ol, ul { margin: 0 } ol, ul { padding-left: 24px } .tile { position: relative; flex: none; width: 64px }
  }</style>${heads.join("")}`;
  const after = `<script>
    function tile(id, start, build) {
      const at = (time, work) => addEventListener("hf-seek", ({ detail }) => {
        if (detail.time >= start + time) work = void work?.();
      });
      const parts = [..."abhs"].map((name) => [name, document.querySelector("." + id + name)]);
      build({ ...Object.fromEntries(parts), start, at, soon: (work) => at(1, work), then: (work) => at(1.5, work) });
    }
    ${scripts.join("\n")}</script>`;
  const body = scenes.map(
    (inside, index) =>
      `<section data-start="${2.5 * index + start}" data-duration="${duration}">${inside.join("")}</section>`,
  );
  const root = { width: 192, height: 64, duration: 2.5 * scenes.length, fonts: "local" };
  const html = `<html data-composition-variables='${JSON.stringify(variables)}'>`;
  return { ...files, "index.html": film(body.join("\n"), { root, head, after }).replace("<html>", html) };
}
