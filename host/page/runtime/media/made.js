// Sounds that the host makes: narration, effects and music. Each has a URL, as a file would.
import { numberAttribute } from "../composition/timing.js";
import { valuesAt } from "../composition/variables.js";
import { hostUrl } from "../host.js";
import { mounts } from "../composition/mounts.js";

const { media, problems, lessons } = window.__motionbox;

/** @type {Record<string, number>} Beats a minute. */
const TEMPOS = { calm: 76, upbeat: 120, inspiring: 100, playful: 112, tech: 116, tense: 92 };

/** @param {HTMLElement} element @returns {number | undefined} That of a bed of music. */
export const tempoOf = (element) =>
  element.dataset.music === undefined
    ? undefined
    : (numberAttribute(element, "data-bpm") ?? TEMPOS[element.dataset.music.trim().toLowerCase()] ?? 100);

/** @param {HTMLElement} element @param {string} text @returns {string} With each `{variable}` filled in. */
function filled(element, text) {
  const values = valuesAt(element, mounts);
  return text.replace(/\{([^{}\s]+)\}/g, (whole, id) => {
    const problem = `data-say has ${whole}, which is no variable that holds text or a number`;
    if (["string", "number"].includes(typeof values[id])) return String(values[id]);
    if (!problems.includes(problem)) problems.push(problem);
    return id;
  });
}

/** @param {string} kind @param {Record<string, unknown>} fields @returns {string} */
function urlOf(kind, fields) {
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `${location.origin}/.motionbox/${kind}?${new URLSearchParams(given)}`;
}

/** @param {HTMLElement} element @param {number} [seconds] A bed's length. @returns {string} */
export function madeUrl(element, seconds) {
  const { say, voice = "", speed, sfx, music, seed } = element.dataset;
  if (say !== undefined)
    return urlOf("say", { text: filled(element, say), voice: filled(element, voice).trim(), speed });
  if (sfx !== undefined) return urlOf("sfx", { name: sfx });
  return urlOf("music", { mood: music, bpm: tempoOf(element), seed, seconds: seconds?.toFixed(3) });
}

/** A bed without a length of its own lasts to the film's end, so it waits until that is known. @param {() => import("../composition/timing.js").Timing} timingNow */
export function nameMadeSounds(timingNow) {
  for (const element of /** @type {NodeListOf<HTMLAudioElement>} */ (
    document.querySelectorAll("audio:is([data-say], [data-sfx], [data-music])")
  )) {
    const timing = "music" in element.dataset ? timingNow() : null;
    const seconds = timing ? Math.min(timing.limit(element), lessons.length ?? Infinity) - timing.start(element) : 1;
    if (seconds > 0.01 && seconds < Infinity) media.made.set(element, madeUrl(element, seconds));
  }
}

/** Tells the host of all the narration among these, before it is asked for any. @param {string[]} urls */
export function orderSpeech(urls) {
  const spoken = urls.filter((url) => url.startsWith(urlOf("say", {})));
  return Promise.all(spoken.map((url) => fetch(hostUrl("order", { url }))));
}
