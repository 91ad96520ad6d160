// Shader transitions. The film loads their library, which draws two scenes on a canvas each and mixes them on a third.
import { paintersOf } from "./element-picture.js";
import { allowCopies, copyScene } from "./scene-copy.js";
import { pixelRatio } from "./surface.js";

const prelude = window.__motionbox;
const { setup } = prelude;

const MIXER = "__hf-page-side-compositor";

/** @type {HTMLCanvasElement[] | undefined} The library's two, which would show under the film. */
let stages;

/** @returns {HTMLElement[]} */
function allScenes() {
  const ids = (window.__hf.transitions ?? []).flatMap(({ fromScene, toScene }) => [fromScene, toScene]);
  return [...new Set(ids)].flatMap((id) => document.getElementById(id) ?? []);
}

/** Has the library's canvases hold as many pixels as the frame. @returns {HTMLCanvasElement[]} The scenes' two. */
function fitCanvases() {
  const mixer = document.getElementById(MIXER);
  const found = [...document.querySelectorAll(`#${MIXER} ~ canvas[layoutsubtree]`)].slice(0, 2);
  if (!(mixer instanceof HTMLCanvasElement) || found.length < 2) {
    if (window.__hf.transitions?.some(({ shader }) => shader))
      prelude.problems.push("HyperShader cannot draw its shaders here: it needs WebGL, and version 0.8 of its library");
    return [];
  }
  allowCopies();
  const [width, height] = [setup.width, setup.height].map((side) => Math.round(side * pixelRatio()));
  Object.assign(mixer, { width, height }).getContext("webgl")?.viewport(0, 0, width, height);
  return found.map((element) => {
    const stage = /** @type {HTMLCanvasElement} */ (element);
    const [across, down] = [width / stage.width, height / stage.height];
    Object.assign(stage, { width, height }).getContext("2d")?.scale(across, down);
    Object.assign(stage.style, { width: `${setup.width}px`, height: `${setup.height}px`, display: "none" });
    return stage;
  });
}

/**
 * The library's crossfade thins both scenes, so the page shows through them. Under a solid scene, the old one stays whole.
 * @param {number} now
 */
function holdFading(now) {
  for (const { fromScene, toScene, shader, time, duration } of window.__hf.transitions ?? []) {
    const [from, to] = [fromScene, toScene].map((id) => document.getElementById(id));
    if (shader || !from || !to || now < time || now >= time + duration - 1e-6) continue;
    const isOver = from.compareDocumentPosition(to) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (isOver && getComputedStyle(to).backgroundColor.startsWith("rgb(")) from.style.opacity = "1";
  }
}

/** Tells the library the frame's time. @param {number} time */
export function seekTransitions(time) {
  if (!window.__hf.transitions) return;
  stages ??= fitCanvases();
  window.__hf.seek?.(time);
  holdFading(time);
  isMixing = Boolean(window.__hf_page_composite_pending);
}

let isMixing = false;
/** Whether a shader draws the frame that was last reached. */
export const isInTransition = () => isMixing;

/** @param {Element} element @returns {boolean} Whether a shader may show it, even if the page does not. */
export const mayBeMixed = (element) => isMixing && allScenes().some((scene) => scene.contains(element));

/**
 * Lets the library clone its two scenes, and gives it empty boxes for them.
 * @returns {Promise<{ scene: HTMLElement, stage: HTMLCanvasElement }[]>}
 */
async function chooseScenes() {
  const boxes = new Map(allScenes().map((scene) => [scene, document.createElement("div")]));
  for (const [scene, box] of boxes) scene.cloneNode = () => box;
  try {
    await window.__hf_page_composite_prepare();
  } finally {
    for (const scene of boxes.keys()) Reflect.deleteProperty(scene, "cloneNode");
  }
  return [...boxes].flatMap(([scene, { parentElement: stage }]) =>
    stage instanceof HTMLCanvasElement ? { scene, stage } : [],
  );
}

/** Draws the frame that was last reached, which is in a transition. */
export async function mixScenes() {
  try {
    const chosen = await chooseScenes();
    for (const { stage } of chosen) stage.style.display = "block";
    const painters = await paintersOf(await Promise.all(chosen.map(({ scene, stage }) => copyScene(scene, stage))));
    for (const [index, { stage }] of chosen.entries()) {
      const context = /** @type {CanvasRenderingContext2D} */ (stage.getContext("2d"));
      const drawElementImage = () => {
        context.save();
        context.resetTransform();
        painters[index](context);
        context.restore();
      };
      Object.assign(context, { drawElementImage });
    }
    if (chosen.length !== 2 || !window.__hf_page_composite_resolve()) throw new Error("its library drew nothing");
  } catch (error) {
    prelude.problems.push(`a transition of HyperShader failed: ${error instanceof Error ? error.message : error}`);
  } finally {
    for (const stage of stages ?? []) {
      stage.replaceChildren();
      stage.style.display = "none";
    }
  }
}
