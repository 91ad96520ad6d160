// What `data-color-grading` says, as a grade with every setting in its range.
import { numberIn, quoted } from "./report.js";

/** @typedef {import("./curves.js").Points} Points */
/** @typedef {NonNullable<ReturnType<typeof gradeOf>>} Grade */

const ADJUSTMENTS = "exposure contrast highlights shadows whites blacks temperature tint vibrance saturation".split(
  " ",
);

/** In hundredths: the adjustments in their order, then the vignette. */
const PRESETS = new Map([
  ["neutral", []],
  ["warm-daylight", [6, 7, -6, 8, 0, 0, 18, 0, 0, 8]],
  ["clean-studio", [0, 8, -8, 6, 0, 0, -8, 3, 0, 4]],
  ["skin-soft", [4, -3, -12, 12, 0, 0, 8, 2, 0, 4]],
  ["food-pop", [6, 10, 0, 6, 0, 0, 14, 0, 10, 18]],
  ["night-lift", [8, 8, -18, 20, 0, -8, 0, 0, 0, 4, 12]],
  ["muted-editorial", [-2, 8, -8, 6, 0, -5, -3, 0, 0, -12, 10]],
  ["vintage-wash", [3, -12, -10, 16, -4, 8, 13, 0, -8, -8, 18]],
  ["mono-clean", [0, 12, -4, 4, 0, -8, 0, 0, 0, -100]],
  ["mono-fade", [0, -4, -6, 10, 0, 12, 0, 0, 0, -100, 8]],
  ["soft-boost", [6, -4, -14, 16, 0, 0, 0, 0, 8, 10]],
  ["bright-pop", [12, 12, 0, 0, 8, -4, 0, 0, 8, 14]],
  ["deep-contrast", [-3, 20, -8, -8, 0, -12, 0, 0, 0, 6]],
]);

/** HyperFrames' stylised looks, and the presets that are made of them. */
const LOOKS =
  `crtCurvature pixelate blur kuwahara tapeDamage chromaBleed chromaticAberration digitalGlitch filmArtifacts
  monoScreen engraving crosshatch halftone twoInkPrint dither ascii bloom scanlines`.split(/\s+/);
const STYLISED = ["creator-camcorder", "vhs-playback", "home-movie-8mm", "editorial-halftone", "two-ink-print"];
const ANIMATED_LOOKS = ["blur", "bloom", "kuwahara", "pixelate", "ascii", "dither"];
const [MAX_POINTS, MAX_SECONDARIES] = [16, 4];

/** @param {unknown} value @param {Values} variables @returns {unknown} With each `$name` and `${name}` replaced. */
function filled(value, variables) {
  if (Array.isArray(value)) return value.map((item) => filled(item, variables));
  if (value && typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, variables)]));
  const [, braced, bare] = /^\$(?:\{([\w.-]+)\}|([\w.-]+))$/.exec(typeof value === "string" ? value.trim() : "") ?? [];
  const name = braced ?? bare;
  if (name && !Object.hasOwn(variables, name)) throw new Error(`the film has no variable ${quoted(name)}`);
  return name ? variables[name] : value;
}

/** @param {unknown} value A preset's name, JSON, or what that holds. @returns {Values | null} */
function parsed(value) {
  if (typeof value !== "string") return value && typeof value === "object" ? value : null;
  const text = value.trim();
  if (!/^[{["]|^(null)?$/.test(text)) return { preset: text };
  try {
    return parsed(JSON.parse(text));
  } catch {
    return null;
  }
}

/** @param {unknown} value @param {string} name @returns {Values} */
function section(value, name) {
  if (value === undefined || value === null) return {};
  if (typeof value !== "object" || Array.isArray(value))
    throw new Error(`${name} must be an object, not ${quoted(value)}`);
  return value;
}

/**
 * @param {unknown} value
 * @param {string} name
 * @param {Record<string, [number, number, number]>} fields Each one's default, least and most.
 * @returns {Record<string, number>}
 */
function numbers(value, name, fields) {
  const given = section(value, name);
  const read = Object.entries(fields).map(([key, range]) => [key, numberIn(given[key], `${name}.${key}`, ...range)]);
  return Object.fromEntries(read);
}

/** @param {unknown} value @param {string} name @param {number} fewest @param {(pair: number[]) => number[]} fit @returns {Points} */
function pointsOf(value, name, fewest, fit) {
  if (value === undefined || value === null || (Array.isArray(value) && value.length === 0)) return [];
  const arePairs = Array.isArray(value) && value.every((pair) => Array.isArray(pair) && pair.length === 2);
  if (!arePairs || value.length < fewest || value.length > MAX_POINTS)
    throw new Error(`${name} must be ${fewest} to ${MAX_POINTS} pairs of numbers`);
  const pairs = value.map((pair) => fit(pair.map((/** @type {unknown} */ one) => numberIn(one ?? "", name, 0))));
  return [...new Map(pairs.map(([x, y]) => [x, y]))].sort(([a], [b]) => a - b);
}

/** @param {number} value @param {number} least @param {number} most */
const within = (value, least, most) => Math.min(most, Math.max(least, value));
/** @param {number} degrees */
const turned = (degrees) => ((degrees % 360) + 360) % 360;

/** @param {unknown} value @param {number} index */
function secondaryOf(value, index) {
  const name = `secondaries[${index}]`;
  const { key, correction, enabled } = section(value, name);
  if (enabled === false) return [];
  const keys = section(key, `${name}.key`);
  const [saturation, luma] = ["saturation", "luma"].map((part) =>
    numbers(keys[part], `${name}.key.${part}`, { min: [0, 0, 1], max: [1, 0, 1], softness: [0.05, 0, 0.5] }),
  );
  const hue = numbers(keys.hue, `${name}.key.hue`, {
    center: [0, -1e6, 1e6],
    range: [180, 0, 180],
    softness: [0, 0, 180],
  });
  /** @type {[number, number, number]} */
  const signed = [0, -1, 1];
  const changes = { saturation: signed, luma: signed, temperature: signed, tint: signed };
  return {
    hue,
    saturation,
    luma,
    change: numbers(correction, `${name}.correction`, { hueShift: [0, -180, 180], ...changes }),
  };
}

/** @param {unknown} name @returns {number[]} */
function presetOf(name) {
  if (STYLISED.includes(String(name))) throw new Error(`the preset ${quoted(name)} is not supported`);
  const preset = PRESETS.get(String(name || "neutral"));
  if (!preset) throw new Error(`there is no preset ${quoted(name)}; use one of ${[...PRESETS.keys()].join(", ")}`);
  return preset.map((hundredths) => hundredths / 100);
}

/**
 * @param {string} text The attribute's.
 * @param {Values} variables The film's.
 * @param {(name: string) => string | undefined} animated Reads `--hf-color-grading-NAME`.
 * @returns Null for no grade. What cannot be drawn throws.
 */
export function gradeOf(text, variables, animated) {
  const given = /** @type {Values | null} */ (filled(parsed(filled(text, variables)), variables));
  if (!given || Array.isArray(given) || given.enabled === false) return null;
  const preset = presetOf(given.preset);
  const effects = section(given.effects, "effects");
  for (const look of LOOKS) {
    const amount = (ANIMATED_LOOKS.includes(look) && animated(look)) || effects[look];
    if (numberIn(amount, `effects.${look}`, 0) > 0) throw new Error(`the effect ${quoted(look)} is not supported`);
  }
  const adjusted = { ...section(given.adjust, "adjust") };
  adjusted.exposure = animated("exposure") ?? adjusted.exposure;
  const limits = ADJUSTMENTS.map((name, at) => [name, [preset[at] ?? 0, ...(name === "exposure" ? [-2, 2] : [-1, 1])]]);
  const [wheels, curves, hueCurves] = ["wheels", "curves", "hueCurves"].map((name) => section(given[name], name));
  const secondaries = given.secondaries ?? [];
  if (!Array.isArray(secondaries)) throw new Error("secondaries must be a list");
  const lut = typeof given.lut === "string" ? { src: given.lut } : section(given.lut, "lut");
  if (typeof (lut.src ?? "") !== "string") throw new Error(`lut.src must be a path, not ${quoted(lut.src)}`);
  return {
    intensity: numberIn(animated("intensity") ?? given.intensity, "intensity", 1, 0, 1),
    adjust: numbers(adjusted, "adjust", Object.fromEntries(limits)),
    wheels: ["shadows", "midtones", "highlights"].map((name) =>
      numbers(wheels[name], `wheels.${name}`, { hue: [0, -1e6, 1e6], amount: [0, 0, 1], level: [0, -1, 1] }),
    ),
    curves: ["red", "green", "blue", "master"].map((name) =>
      pointsOf(curves[name], `curves.${name}`, 2, (pair) => pair.map((level) => within(level, 0, 1))),
    ),
    hueCurves: Object.entries({ hueVsHue: 180, hueVsSaturation: 1, hueVsLuma: 1 }).map(([name, most]) =>
      pointsOf(hueCurves[name], `hueCurves.${name}`, 3, ([x, y]) => [turned(x), within(y, -most, most)]),
    ),
    secondaries: secondaries.slice(0, MAX_SECONDARIES).flatMap(secondaryOf),
    details: numbers(given.details, "details", {
      vignette: [preset[ADJUSTMENTS.length] ?? 0, 0, 1],
      vignetteMidpoint: [0.5, 0, 1],
      vignetteFeather: [0.65, 0, 1],
      vignetteRoundness: [0, -1, 1],
      grain: [0, 0, 1],
      grainSize: [0.25, 0, 1],
      grainRoughness: [0.5, 0, 1],
    }),
    /** @type {string} */
    lut: lut.src?.trim() ?? "",
    lutIntensity: numberIn(animated("lut-intensity") ?? lut.intensity, "lut.intensity", 1, 0, 1),
  };
}
