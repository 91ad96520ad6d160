// The film's scenes and clips, for the Studio's timeline.
import { allClips } from "../composition/clips.js";
import { mounts } from "../composition/mounts.js";
import { nameOf, selectorOf } from "./pick.js";
import { registered } from "../animation/timelines.js";
import { inPoint, playbackRate, readTime } from "../composition/timing.js";

/** @typedef {import("../film.js").Film} Film */

const prelude = window.__motionbox;
const { hasFlatTimelines } = prelude.setup.rules;
const TIMING = ["data-start", "data-duration", "data-end", "data-media-start", "data-playback-start"];
const MAX_CLIPS = 500;

/** @param {HTMLElement} element @returns {string} */
function labelOf(element) {
  const source = element.getAttribute("src") ?? element.querySelector(":scope > source")?.getAttribute("src");
  const text = element.textContent?.trim().replace(/\s+/g, " ").slice(0, 60);
  const file = source?.startsWith("data:") ? "" : source?.split("/").at(-1);
  return nameOf(element) || file || text || element.classList[0] || element.localName;
}

/** @param {string | null} text @returns {string | null} A time that has a unit as plain seconds, and all else as it is. */
const inSeconds = (text) => (text && /[s:]/i.test(text) ? String(readTime(text) ?? text) : text);

/** @param {Element} element @returns {number} How many clips are around it. */
function depthOf(element) {
  const above = element.parentElement?.closest("[data-start]");
  return above ? depthOf(above) + 1 : 0;
}

/** @param {Film} film @param {{ name: string, start: number, end: number, isHost: boolean, isTop: boolean }[]} clips */
function scenesOf(film, clips) {
  const [first] = registered().values();
  const own = registered().get(film.parts().root.dataset.compositionId ?? "");
  const labels = Object.entries((hasFlatTimelines ? first : (own ?? first))?.labels ?? {})
    .filter(([name]) => name.startsWith("scene:"))
    .sort((a, b) => a[1] - b[1]);
  if (labels.length > 0) {
    return labels.map(([name, start], at) => ({ name: name.slice(6), start, end: labels[at + 1]?.[1] ?? film.length }));
  }
  const top = clips.filter(({ isTop }) => isTop);
  const all = top.some(({ isHost }) => isHost) ? top.filter(({ isHost }) => isHost) : top;
  // What lasts the whole film is a backdrop or an overlay.
  const parts = all.filter(({ start, end }) => start > 0 || end < film.length);
  return (parts.length > 0 ? parts : all).map(({ name, start, end }) => ({ name, start, end }));
}

/** @param {Film} film */
export function outline(film) {
  const { root, timing, sources } = film.parts();
  const elements = [...new Set([...allClips(root), ...sources.map(({ element }) => element), ...mounts.keys()])];
  const clips = elements
    .filter((element) => element instanceof HTMLElement)
    .filter((element) => element !== root && !element.hasAttribute("data-hidden"))
    .slice(0, MAX_CLIPS)
    .map((element) => {
      const source = sources.find((one) => one.element === element);
      const isHost = element.hasAttribute("data-composition-id");
      const isSound = element instanceof HTMLAudioElement;
      const end = timing.end(element);
      const around = timing.host(element);
      return {
        name: labelOf(element),
        kind: isHost ? "part" : element.matches("audio, video, img") ? element.localName : "element",
        selector: selectorOf(element),
        place: prelude.places.get(element) ?? null,
        isScripted: window.__motionboxStudio.retimed.has(element),
        attributes: Object.fromEntries(TIMING.map((name) => [name, inSeconds(element.getAttribute(name))])),
        start: timing.start(element),
        end: Number.isFinite(end) ? end : film.length,
        origin: around && element.dataset.hfMediaStartBasis !== "global" ? timing.zero(around) : 0,
        inPoint: source || isHost ? inPoint(element) : null,
        rate: playbackRate(element),
        depth: depthOf(element),
        isHost,
        isTop: !isSound && (isHost ? around === root : element.parentElement === root),
      };
    });
  const values = [...mounts.values()].flatMap(({ file, values, host }) =>
    host.hasAttribute("data-variable-values") ? [] : Object.entries(values).map(([id, value]) => ({ file, id, value })),
  );
  return { clips, scenes: scenesOf(film, clips), values };
}
