// Keeps watch on a film's text as it plays. The host calls these exports.
import { fontFindings, noteFonts } from "./fonts.js";
import { layoutFaults } from "./layout.js";
import { letterings } from "./lettering.js";
import { endHitTests, forgetStacking, readingsOf } from "./stack.js";
import { Survey } from "./survey.js";
import { Tracks } from "./tracks.js";
import { resourcesLoaded } from "../dom/resources.js";

const { num, den } = window.__motionbox.setup;
/** In frames: how long before and after those that are judged the text is followed. */
const [LEAD, TRAIL] = [(4 * num) / den, num / den];
/** In glances. */
const STACKING_LASTS = 6;

/** @type {{ start: number, end: number }[]} */
let ranges = [];
/** @type {Tracks} */
let tracks;
/** @type {{ frame: number, judged: import("./layout.js").Judged[] }} The last glance. */
let glanced = { frame: -1, judged: [] };

/** @param {number} frame */
const isJudged = (frame) => ranges.some(({ start, end }) => frame >= start && frame < end);

/** @param {number} frame */
function look(frame) {
  const survey = new Survey();
  if (isJudged(frame)) noteFonts(survey, frame);
  try {
    return layoutFaults(readingsOf(survey, (frame * den) / num));
  } finally {
    endHitTests();
  }
}

/**
 * @param {typeof ranges} frames Those in which faults are reported.
 * @param {number} step The frames from one glance to the next.
 * @param {import("../film.js").Film} film
 */
export function watch(frames, step, film) {
  const last = Math.max(0, Math.ceil((film.length * num) / den - 1e-3) - 1);
  [ranges, tracks] = [frames, new Tracks(step, last)];
  film.onFrame = async (frame) => {
    const isEdge = frame === last || ranges.some(({ start, end }) => frame === start || frame === end - 1);
    if (frame % step !== 0 && !isEdge) return;
    if (!ranges.some(({ start, end }) => frame >= start - LEAD && frame < end + TRAIL)) {
      if (glanced.judged.length > 0) tracks.add(frame, (glanced.judged = []), false);
      return;
    }
    await resourcesLoaded();
    if (frame % (step * STACKING_LASTS) === 0) forgetStacking();
    glanced = { frame, judged: look(frame) };
    tracks.add(frame, glanced.judged, isJudged(frame));
  };
}

/** The texts that stood calm at the last glance, by which the host decides whether it needs a picture. */
export const settledTexts = () => letterings(glanced.judged, tracks, false);

/** The texts whose contrast the host measures in a picture. @param {number} frame The one that shows. */
export const texts = (frame) => letterings(frame === glanced.frame ? glanced.judged : look(frame), tracks, true);

/** Ends the watch. */
export const verdict = () => ({ ...tracks.end(), ...fontFindings() });
