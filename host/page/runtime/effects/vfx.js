// Video effects: drawing each element's chain on its `canvas.hf-vfx-out`.
import { adopt, makeSheet } from "../dom/sheets.js";
import { paintersOf } from "./element-picture.js";
import { marked } from "./marked.js";
import { report } from "./report.js";
import { pixelRatio, withSurface } from "./surface.js";
import { VFX, chainOf } from "./vfx-chain.js";
import { SHARED_FUNCTIONS } from "./vfx-nodes.js";

/** @typedef {import("./vfx-chain.js").Chain} Chain */
/** @typedef {import("./element-picture.js").Painter} Painter */

const { setup } = window.__motionbox;

const COPY = "void main() { pixel = texture(source, uv); }";

/** Without a transform of its own, Chromium draws a canvas that lies in an input at that input's corner. */
const placing = makeSheet("@layer motionbox-vfx { .hf-vfx-in canvas { scale: 1 } }");

const hosts = marked(VFX);
/** @type {Map<Element, Chain>} Those of the frame last reached. */
const chains = new Map();
/** @type {WeakMap<Element, HTMLCanvasElement>} */
const outputs = new WeakMap();

/** @param {Element} host @returns {HTMLCanvasElement} */
function outputOf(host) {
  let canvas = host.querySelector(":scope > canvas.hf-vfx-out");
  if (!canvas) {
    const style = "position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none";
    canvas = host.appendChild(Object.assign(document.createElement("canvas"), { className: "hf-vfx-out", style }));
  }
  return /** @type {HTMLCanvasElement} */ (canvas);
}

/** Reads each chain as it is in this frame. */
export function planVfx() {
  const before = [...chains.keys()];
  chains.clear();
  for (const host of hosts()) {
    try {
      adopt(host.getRootNode(), placing);
      chains.set(host, chainOf(host));
      outputs.set(host, outputOf(host));
    } catch (error) {
      report(host, VFX, error);
    }
  }
  for (const host of before) if (!chains.has(host)) outputs.get(host)?.getContext("2d")?.reset();
}

export const hasVfx = () => chains.size + hosts().length > 0;

/** @param {Element} host @returns {boolean} */
function isSeen(host) {
  const holder = window.__motionbox.drawsElements ? null : host.closest("canvas");
  return Boolean((holder ?? outputs.get(host))?.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
}

export const showsVfx = () => [...chains.keys()].some(isSeen);

/** @param {Chain} chain @returns {HTMLElement[]} The elements that it draws on. */
const sourcesOf = ({ input, nodes }) =>
  [...new Set([input, ...nodes.map(({ other }) => other)])].filter((one) => one !== undefined);

/** @param {Element} host @returns {number[]} In CSS pixels. */
function sizeOf(host) {
  const style = getComputedStyle(host);
  const own = [
    host.clientWidth || Number.parseFloat(style.width),
    host.clientHeight || Number.parseFloat(style.height),
  ];
  const canvas = outputs.get(host);
  return [own[0] || canvas?.clientWidth || 1, own[1] || canvas?.clientHeight || 1];
}

/**
 * An element can be drawn only on the canvas that holds it, which is left empty and of its own size.
 * @template T
 * @param {HTMLElement} input
 * @param {Painter} painter
 * @param {[number, number]} size
 * @param {(canvas: HTMLCanvasElement) => T} use
 * @returns {T}
 */
function withPicture(input, painter, [width, height], use) {
  const canvas = /** @type {HTMLCanvasElement} */ (input.parentElement);
  const own = { width: canvas.width, height: canvas.height };
  try {
    painter(/** @type {CanvasRenderingContext2D} */ (Object.assign(canvas, { width, height }).getContext("2d")));
    return use(canvas);
  } finally {
    Object.assign(canvas, own);
  }
}

/** @param {Element} host @param {Chain} chain @param {Map<HTMLElement, Painter>} painters @param {number} frame */
function draw(host, { input, nodes }, painters, frame) {
  const size = sizeOf(host);
  const pixels = /** @type {[number, number]} */ (size.map((side) => Math.max(1, Math.round(side * pixelRatio()))));
  withSurface((surface) => {
    /** @param {HTMLElement} element */
    const textureOf = (element) => {
      const [painter, output] = [painters.get(element), outputs.get(element)];
      if (painter) return withPicture(element, painter, pixels, (canvas) => surface.picture(canvas, true));
      return output ? surface.picture(output, true) : surface.blank(1, 1);
    };
    let source = input ? textureOf(input) : surface.blank(1, 1);
    if (nodes.length === 0) surface.draw(COPY, { source }, pixels);
    for (const [index, { kind, numbers, other }] of nodes.entries()) {
      const target = index < nodes.length - 1 ? surface.blank(...pixels) : undefined;
      const clock = { frame, time: (frame * setup.den) / setup.num };
      const uniforms = { ...numbers, ...clock, size, source, other: other ? textureOf(other) : source };
      surface.draw(SHARED_FUNCTIONS + kind.shader, uniforms, pixels, target);
      source = target ?? source;
    }
    const output = Object.assign(outputOf(host), { width: pixels[0], height: pixels[1] });
    output.getContext("2d")?.drawImage(surface.canvas, 0, 0);
  });
}

/** Draws the chains of the frame last reached, each after those that it draws on. @param {number} frame */
export async function paintVfx(frame) {
  /** @type {Map<Element, Element[]>} With the hosts that must come first. */
  const due = new Map([...chains.keys()].filter(isSeen).map((host) => [host, []]));
  for (const [host, earlier] of due) {
    const sources = sourcesOf(/** @type {Chain} */ (chains.get(host)));
    earlier.push(...[...chains.keys()].filter((other) => sources.some((source) => source.contains(other))));
    for (const other of earlier) if (!due.has(other)) due.set(other, []);
  }
  while (due.size > 0) {
    const ready = [...due].filter(([, earlier]) => !earlier.some((other) => due.has(other))).map(([host]) => host);
    const [first] = due.keys();
    if (ready.length === 0) return report(first, VFX, "it draws on its own result");
    const sources = ready.flatMap((host) => sourcesOf(/** @type {Chain} */ (chains.get(host))));
    const inputs = [...new Set(sources)].filter((one) => one.matches("canvas > .hf-vfx-in"));
    let host = ready[0];
    try {
      const painters = new Map((await paintersOf(inputs)).map((painter, at) => [inputs[at], painter]));
      for (host of ready) draw(host, /** @type {Chain} */ (chains.get(host)), painters, frame);
    } catch (error) {
      return report(host, VFX, error);
    }
    for (const done of ready) due.delete(done);
  }
}
