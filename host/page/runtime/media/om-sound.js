// The sound that an om film declares with `OM.sfx` and `OM.music`, played by our own effects and beds where om has
// written no soundtrack.

/**
 * @typedef {{ name: string, at: number, gain?: number, note?: number }} Hit
 * @typedef {{ src?: string, start?: number, fade?: number, style?: string, product?: string, seed?: number, bpm?: number }} Music
 */

/** The level of om's soundtracks, in LUFS. */
const LOUDNESS = -14;
const FADE_SECONDS = 1.25;

/** @type {Record<string, string>} om's effects that have another name here. */
const EFFECTS = {
  boing: "pop",
  count: "typing",
  draw: "swipe",
  hit: "impact",
  paper: "swipe",
  reverse: "riser",
  slide: "swipe",
  stamp: "impact",
  subdrop: "drop",
  thud: "impact",
  type: "typing",
  whip: "swipe",
};
/** @type {Record<string, number>} A hit's time is that of its peak, which comes so many seconds in. */
const LEADS = { whoosh: 0.35, swipe: 0.09, riser: 2 };
/** The semitones of a major scale. */
const SCALE = [0, 2, 4, 5, 7, 9, 11];

/** om's styles and kinds of product, by the mood that is nearest. */
const MOODS = {
  calm: ["ambient", "calm", "guofeng", "lofi", "piano"],
  inspiring: ["acoustic", "cinematic", "explainer", "hardware"],
  playful: ["chiptune", "creative", "cute", "game", "mallet", "pizzicato"],
  tech: ["ai", "data", "devtool", "pulse", "synthwave"],
};

/** @returns {{ hits: Hit[], music: Music }} Nothing, if om has made the soundtrack. */
function declared() {
  const found = document.getElementById("om-sound") ? undefined : window.__om?.sound?.();
  return { hits: found?.hits ?? [], music: found?.music ?? {} };
}

/** @returns {boolean} Whether there is a written score or a narration, which only om can put in a soundtrack. */
export const needsOm = () => !document.getElementById("om-sound") && !!document.querySelector("#om-score, #om-cues");

/** @returns {number | null} */
export const omLoudness = () => (Object.keys(declared().music).length > 0 ? LOUDNESS : null);

/** In the head, it matches none of the film's rules. @param {Record<string, unknown>} data */
function addClip(data) {
  const clip = document.head.appendChild(document.createElement("audio"));
  for (const [name, value] of Object.entries(data)) if (value !== undefined) clip.dataset[name] = String(value);
  return clip;
}

/** @param {Hit} hit */
function addEffect({ name, at, gain, note = 1 }) {
  const [sfx, degree] = [Object.hasOwn(EFFECTS, name) ? EFFECTS[name] : name, Math.round(note) - 1];
  const rate = 2 ** (Math.floor(degree / 7) + (SCALE.at(degree % 7) ?? 0) / 12);
  const start = at - (LEADS[sfx] ?? 0) / rate;
  const timing = { start: Math.max(0, start), mediaStart: Math.max(0, -start) * rate, playbackRate: rate };
  addClip({ sfx, volume: gain, ...timing }).preservesPitch = false;
}

/** @param {Music} music @param {number} length */
function addMusic({ src, start, fade = FADE_SECONDS, style, product, seed, bpm }, length) {
  if (src) {
    const points = [
      { t: Math.max(0, length - fade), v: 1 },
      { t: length, v: 0 },
    ];
    const automation = JSON.stringify({ version: 1, lanes: [{ target: "volume", points }] });
    addClip({ start: 0, mediaStart: start, duck: 12, automation }).src = src;
    return;
  }
  const [mood = "upbeat"] = Object.entries(MOODS).find(([, names]) => names.includes(style ?? product ?? "")) ?? [];
  // The film cuts on the beats that om.js counts.
  const beat = window.OM?.beat?.(1);
  addClip({ music: mood, start: 0, duck: 12, seed, bpm: bpm ?? (beat ? 60 / beat : undefined) });
}

/** @param {number} length The film's. */
export function addOmSound(length) {
  const { hits, music } = declared();
  hits.forEach(addEffect);
  if (Object.keys(music).length > 0) addMusic(music, length);
}
