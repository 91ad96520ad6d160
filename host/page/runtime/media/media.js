// All of a film's video and audio elements, wherever they are: finding them, and bringing them to a time.
import * as footage from "./footage.js";
import { nameMadeSounds, orderSpeech } from "./made.js";
import { MediaClip } from "./media-clip.js";
import * as playback from "./playback.js";
import { timeAttribute } from "../composition/timing.js";

/** @typedef {import("../composition/timing.js").Timing} Timing */

const prelude = window.__motionbox;
const { media, lessons, setup } = prelude;
const player = setup.mode === "render" ? footage : playback;

const LOADED = ["durationchange", "loadedmetadata", "loadeddata", "canplay", "canplaythrough"];

/** @type {Map<Deck, MediaClip>} */
const clips = new Map();

/** @returns {MediaClip[]} Those that have something to play. */
export const mediaClips = () => [...clips.values()].filter(({ deck }) => deck.runs.some(({ file }) => file.facts));

/** @param {Element} element @returns {MediaClip | undefined} */
export const clipOf = (element) => clips.get(/** @type {Deck} */ (media.decks.get(element)));

/** @param {Deck} deck */
async function open({ element, file }) {
  try {
    Object.assign(file, await player.open(element, file.urls));
  } catch (failure) {
    file.failure = failure;
  }
}

/** Finds the elements and the sources that are new, and opens them. @param {() => Timing} timingNow */
export async function openMedia(timingNow) {
  nameMadeSounds(timingNow);
  for (const root of prelude.roots())
    for (const element of root.querySelectorAll("video, audio"))
      media.deckOf(/** @type {HTMLMediaElement} */ (element));
  const opening = [];
  for (const deck of media.decks.values()) {
    const { element } = deck;
    // It has gone with its frame's page.
    if (!element.ownerDocument.defaultView) {
      deck.steer({ isPaused: true });
      continue;
    }
    const clip = clips.get(deck) ?? new MediaClip(deck);
    clips.set(deck, clip);
    deck.reload();
    if (!media.hasBegun) clip.isOfPage = element.getRootNode() === document;
    if (element.controls) element.controls = false;
    if (element.hasAttribute("autoplay")) [deck.autoplays, media.real(element).autoplay] = [true, false];
    if ((timeAttribute(element, "data-duration") ?? 1) <= 0) element.dataset.hidden ??= "";
    else if (deck.file.urls.length > 0 && !deck.file.facts && !deck.file.failure) opening.push(deck);
  }
  if (setup.mode === "render" && opening.length > 0) await orderSpeech(opening.flatMap(({ file }) => file.urls));
  await Promise.all(opening.map(open));
}

media.takeOver = (deck) => {
  const clip = clips.get(deck);
  if (!clip?.isByDefault || deck.autoplays) return;
  const isKnownInTime = !lessons.played && isRehearsing;
  if (clip.isVideo && !isKnownInTime)
    prelude.problems.push("a library starts a <video> that has been playing since 0; give it a data-start");
  found.push(deck.id);
  Object.assign(clip, { isOfPage: false });
  Object.assign(deck, { schedule: null, runs: [] });
};

let isRehearsing = false;
/** @type {number[]} */
const found = [];

/**
 * An element without a start plays from 0, unless a script starts it later. Only playing the film can tell.
 * @param {() => Promise<void>} play
 */
export async function rehearse(play) {
  const isInDoubt = mediaClips().some(({ isByDefault, deck }) => isByDefault && !deck.autoplays && !deck.wasPlayed);
  if (lessons.played || !setup.callsPlay || !isInDoubt) return;
  isRehearsing = true;
  await play();
  lessons.played = found;
  prelude.mustReload = true;
}

/** @param {MediaClip} clip @param {number} time @returns {boolean} Whether there was anything to tell. */
function tell({ deck, element, told }, time) {
  const { file } = deck;
  if (!file.facts) return false;
  const queued = deck.events.splice(0);
  const early = queued.filter((type) => ["emptied", "loadstart"].includes(type));
  const types = [...early, ...(file.isAnnounced ? [] : LOADED), ...queued.filter((type) => !early.includes(type))];
  const [isPaused, endsAt, position] = [deck.isPaused(time), deck.endsAt(), element.currentTime];
  const hasEnded = time + 1e-6 >= endsAt;
  if (media.hasBegun || !deck.schedule) {
    const isOver = hasEnded && !told.hasEnded && !(deck.move?.isPaused ?? false);
    if (told.isPaused && (!isPaused || isOver)) types.push("play", "playing");
    if (position !== told.position && !types.includes("timeupdate")) types.push("timeupdate");
    if (isOver || (isPaused && !told.isPaused)) types.push("pause");
    if (isOver) types.push("ended");
    Object.assign(told, { isPaused, hasEnded, position });
  }
  [file.isAnnounced, deck.isSeeking] = [true, false];
  for (const type of types) {
    // What follows an end begins at that end, and not at the next frame.
    moment = type === "ended" ? Math.min(time, endsAt) : undefined;
    element.dispatchEvent(new Event(type));
  }
  moment = undefined;
  for (const resolve of file.waiting?.splice(0) ?? []) resolve();
  return types.some((type) => type !== "timeupdate");
}

/** @type {number | undefined} */
let moment;
let isInCallbacks = false;
media.now = () => moment ?? (isInCallbacks ? Math.min(media.time, window.__motionboxClock.now()) : media.time);

/** Runs timers, each of which acts on media at the time that it was due. @param {() => unknown} run */
export async function onTimersTime(run) {
  isInCallbacks = true;
  try {
    await run();
  } finally {
    isInCallbacks = false;
  }
}

/**
 * Brings each element to the frame's time, and sends its events.
 * @param {() => Timing} timingNow
 * @param {{ isPainted: boolean, isPlaying: boolean }} how
 * @returns {Promise<boolean>} Whether scripts may have answered with changes.
 */
export async function followTime(timingNow, how) {
  await openMedia(timingNow);
  if (clips.size === 0) return false;
  const [all, timing] = [[...clips.values()].filter(({ element }) => element.ownerDocument.defaultView), timingNow()];
  for (const clip of all) clip.update(timing);
  const opened = all.filter(({ deck }) => deck.file.facts);
  await player.show(opened, timing, media.time, how);
  const told = opened.map((clip) => tell(clip, media.time));
  return [...told, player.runFrameCallbacks(opened)].includes(true);
}

/** Fails if anything cannot be played. Until a frame is whole, a script may yet replace it. */
export function checkMedia() {
  for (const { deck, element } of clips.values()) {
    if (deck.file.failure) throw deck.file.failure;
    const isRead = [...element.textTracks].some(({ mode }) => mode !== "disabled");
    if (isRead || element.querySelector("track[default]"))
      throw new Error("a <track> of subtitles is not supported; write its cues as clips");
  }
}
