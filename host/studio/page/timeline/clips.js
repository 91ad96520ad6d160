// The clips and the scenes on the timeline, which can be moved and trimmed with the pointer or the keys.
import { make } from "../dom.js";
import { icon } from "../icons.js";
import { select } from "../picking.js";
import { goToTime, now } from "../playhead.js";
import { ENTRY, hasProject, state } from "../state.js";
import { say, sayTime } from "../words.js";
import { drag } from "./drag.js";
import { isOn } from "./modes.js";
import { dragged } from "./retime.js";
import { retime } from "./saving.js";

/** @param {number} at Its place in the outline. @returns {Subject | null} */
function clipSubject(at) {
  const clip = state.outline.clips[at];
  if (!clip?.place) return null;
  const { file, index } = clip.place;
  function find() {
    const { clips } = state.outline;
    const alike = clips.filter((one) => one.name === clip.name && one.place?.file === file);
    const twin = alike.length === 1 ? alike[0] : alike.find((one) => one.selector === clip.selector);
    return twin ? clipSubject(clips.indexOf(twin)) : null;
  }
  return { ...clip, path: file, id: `@${index}`, clip: at, find };
}

/** @param {string} name @returns {Subject | null} */
function labelSubject(name) {
  const scene = state.outline.scenes.find((one) => one.name === name);
  const fixed = { path: ENTRY, id: `scene:${name}`, origin: 0, inPoint: null, rate: 1 };
  return scene ? { ...scene, ...fixed, find: () => labelSubject(name) } : null;
}

/** @param {Subject} subject @param {Grip[]} grips @param {KeyboardEvent} event */
function nudge(subject, grips, event) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const wanted = event.altKey && direction ? "move" : { "[": "front", "]": "back" }[event.key];
  const grip = grips.find((one) => one === wanted);
  if (!grip || !state.player) return;
  event.preventDefault();
  const [{ fps }, ripples] = [state.player, isOn("ripple")];
  const edge = direction ? (Math.round(subject.start * fps) + direction * (event.shiftKey ? fps : 1)) / fps : now();
  retime({ subject, grip, span: dragged(subject, grip, edge, { fps, ripples }), ripples });
}

/**
 * An element outlives the outline that it was drawn from, for as long as its clip stays the same.
 * @param {HTMLElement} element
 * @param {() => Subject | null} current
 * @param {Grip[]} grips
 */
function makeFree(element, current, grips) {
  if (!hasProject() || !current()) return;
  element.classList.toggle("free", grips.includes("move"));
  for (const grip of grips.filter((one) => one !== "move")) {
    element.appendChild(make("span", `grip ${grip}`)).dataset.grip = grip;
  }
  element.onpointerdown = (event) => {
    const wanted = (event.target instanceof HTMLElement && event.target.dataset.grip) || "move";
    const [subject, grip] = [current(), grips.find((one) => one === wanted)];
    if (subject && grip) drag(element, subject, grip, event);
  };
  element.onkeydown = (event) => {
    const subject = current();
    if (subject) nudge(subject, grips, event);
  };
}

/** @param {Clip} clip @param {number} at Its place in the outline. @returns {HTMLElement} */
export function clipElement({ name, kind, place, start, end, selector }, at) {
  const where = place ? `${place.file}:${place.line}` : say("A script sets its timing, so it cannot be dragged.");
  const element = make(
    "button",
    { id: `clip-${at}`, className: `clip ${kind}`, title: `${name}\n${sayTime(start)} – ${sayTime(end)}\n${where}` },
    !place ? icon("lock") : kind !== "element" && icon(kind),
    make("span", "excerpt", name),
  );
  element.dataset.selector = selector;
  element.onclick = () => select({ selector });
  element.ondblclick = () => goToTime(start);
  makeFree(element, () => clipSubject(at), ["move", "front", "back"]);
  return element;
}

/** @param {Scene} scene @param {number} at Its place in the outline. @returns {HTMLElement} */
export function sceneElement({ name, start, clip }, at) {
  const properties = { id: `scene-${at}`, className: "scene", title: name, onclick: () => goToTime(start) };
  const element = make("button", properties, make("span", "excerpt", name));
  if (clip === null) makeFree(element, () => labelSubject(name), ["back"]);
  else makeFree(element, () => clipSubject(clip), ["move", "front", "back"]);
  return element;
}
