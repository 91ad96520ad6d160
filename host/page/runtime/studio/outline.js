// The film's scenes and clips, for the Studio's timeline.
import { allClips } from "../composition/clips.js";
import { mounts } from "../composition/mounts.js";
import { nameOf, selectorOf } from "./pick.js";
import { registered } from "../animation/timelines.js";
import { inPoint, playbackRate } from "../composition/timing.js";

/** @typedef {import("../film.js").Film} Film */

const prelude = window.__motionbox;
const { hasFlatTimelines } = prelude.setup.rules;
const MAX_CLIPS = 500;
const [SCENE, OVERLAY] = [
  "scene|slide|shot|chapter",
  "caption|subtitle|cue|overlay|watermark|transition|background|backdrop|bg|grain",
].map((words) => new RegExp(`(?<!\\p{L})(${words})s?(?!\\p{L})`, "iu"));

/** @param {HTMLElement} element @returns {string} */
function labelOf(element) {
  const source = element.getAttribute("src") ?? element.querySelector(":scope > source")?.getAttribute("src");
  const text = element.textContent?.trim().replace(/\s+/g, " ").slice(0, 60);
  const file = source?.startsWith("data:") ? "" : source?.split("/").at(-1);
  const { say, music, sfx } = element.dataset;
  return (
    nameOf(element) || say?.slice(0, 60) || music || sfx || file || text || element.classList[0] || element.localName
  );
}

/** @param {import("../media/media-clip.js").MediaClip} source @returns {string | null} The path of a file that is heard. */
function soundOf({ deck: { file }, gain }) {
  const [url, top] = [
    new URL(file.chosenUrl ?? file.urls[0] ?? "about:blank", location.href),
    new URL(".", location.href),
  ];
  if (gain.isMuted || !url.href.startsWith(top.href)) return null;
  try {
    return decodeURIComponent(url.pathname.slice(top.pathname.length));
  } catch {
    return null;
  }
}

/** @param {Element} element @returns {number} How many clips are around it. */
function depthOf(element) {
  const above = element.parentElement?.closest("[data-start]");
  return above ? depthOf(above) + 1 : 0;
}

/** @param {Element} clip @returns {number} How much it looks like a scene. `rank` of retime's scenes.rs agrees. */
function rankOf(clip) {
  const [id, classes] = [`${clip.id} ${clip.getAttribute("data-composition-id") ?? ""}`, clip.className];
  if (OVERLAY.test(id)) return -1;
  if (SCENE.test(`${id} ${classes}`)) return 2;
  if (OVERLAY.test(classes)) return -1;
  return clip.matches("section, [data-composition-id]") ? 2 : Number(clip.matches("video"));
}

/** @param {Film} film @param {{ name: string, start: number, end: number, at: number, rank: number, isTop: boolean }[]} clips */
function scenesOf(film, clips) {
  const [first] = registered().values();
  const own = registered().get(film.parts().root.dataset.compositionId ?? "");
  const labels = Object.entries((hasFlatTimelines ? first : (own ?? first))?.labels ?? {})
    .filter(([name]) => name.startsWith("scene:"))
    .sort((a, b) => a[1] - b[1]);
  if (labels.length > 0) {
    return labels.map(([label, start], at) => {
      const name = label.slice("scene:".length);
      const clip = clips.find((one) => one.isTop && one.name === name)?.at;
      return { name, start, end: labels[at + 1]?.[1] ?? film.length, clip };
    });
  }
  const top = clips.filter(({ isTop }) => isTop);
  const best = Math.max(0, ...top.map(({ rank }) => rank));
  const all = top.filter(({ rank }) => rank === best);
  // What lasts the whole film is a backdrop or an overlay.
  const parts = all.filter(({ start, end }) => start > 0 || end < film.length);
  return (parts.length > 0 ? parts : all).map(({ name, start, end, at }) => ({ name, start, end, clip: at }));
}

/** @param {Film} film */
export function outline(film) {
  const { root, timing, sources } = film.parts();
  const elements = [...new Set([...allClips(root), ...sources.map(({ element }) => element), ...mounts.keys()])];
  const shown = elements
    .filter((element) => element instanceof HTMLElement)
    .filter((element) => element !== root && !element.closest("[data-hidden]"))
    .slice(0, MAX_CLIPS);
  /** @param {Element | null | undefined} clip @returns {number} One without an end lasts as long as what is around it. */
  const endOf = (clip) => {
    const end = clip ? timing.end(clip) : film.length;
    return Number.isFinite(end) ? end : endOf(clip?.parentElement?.closest("[data-start]"));
  };
  const clips = shown.map((element, at) => {
    const source = sources.find((one) => one.element === element);
    const isHost = element.hasAttribute("data-composition-id");
    const isSound = element instanceof HTMLAudioElement;
    const around = timing.host(element);
    return {
      name: labelOf(element),
      kind: isHost ? "part" : element.matches("audio, video, img") ? element.localName : "element",
      selector: selectorOf(element),
      place: prelude.places.get(element) ?? null,
      isScripted: window.__motionboxStudio.retimed.has(element),
      start: timing.start(element),
      end: endOf(element),
      origin: around && element.dataset.hfMediaStartBasis !== "global" ? timing.zero(around) : 0,
      inPoint: source || isHost ? inPoint(element) : null,
      rate: playbackRate(element),
      depth: depthOf(element),
      host: shown.findIndex((one) => one === around),
      sound: source ? soundOf(source) : null,
      loops: element.hasAttribute("loop"),
      at,
      rank: rankOf(element),
      isTop: !isSound && (isHost ? around === root : element.parentElement === root),
    };
  });
  const values = [...mounts.values()].flatMap(({ file, values, host }) =>
    host.hasAttribute("data-variable-values") ? [] : Object.entries(values).map(([id, value]) => ({ file, id, value })),
  );
  return { clips, scenes: scenesOf(film, clips), values, root: prelude.places.get(root) ?? null };
}
