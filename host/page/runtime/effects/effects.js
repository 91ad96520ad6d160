// Grades, video effects and shader transitions. Each frame that is reached is planned, so that a replay loads, checks
// and describes what playing does. Only one that is shown is painted.
import { hasGrades, paintGrades, planGrades, showsGradedVideo } from "./grading.js";
import { isInTransition, mixScenes, seekTransitions } from "./transitions.js";
import { hasVfx, paintVfx, planVfx, showsVfx } from "./vfx.js";

/** @param {number} frame @param {number} time */
export async function planEffects(frame, time) {
  seekTransitions(time);
  if (hasGrades()) await planGrades(frame);
  if (hasVfx()) planVfx();
}

/** Whether the frame last reached has pixels that no description tells. */
export const hasOpaqueEffects = () => isInTransition() || showsVfx();

/** Whether they read the pictures of its videos, so that the page must have those as stills. */
export const effectsNeedStills = () => hasOpaqueEffects() || showsGradedVideo();

/** A scene may hold video effects, and those a graded picture. @param {number} frame */
export async function paintEffects(frame) {
  await paintGrades();
  await paintVfx(frame);
  if (isInTransition()) await mixScenes();
}
