// The shader of a grade. It holds only the steps that the grade uses, since most renders run it on the processor.
import { TABLE_SIZE, hueTable, levelTable } from "./curves.js";

/** @typedef {import("./grade-settings.js").Grade} Grade */
/** @typedef {import("./surface.js").SharedSurface} Surface */
/** @typedef {[string, Record<string, import("./surface.js").Uniform>]} Step Statements that change `c`, and their uniforms. */

/**
 * All that decides a graded picture, apart from its source.
 * @typedef {object} Job
 * @property {Grade} grade
 * @property {import("./cube.js").Cube} [cube]
 * @property {number} [frame] For grain.
 * @property {number} [split] The share of the box, from its left, that is left ungraded.
 * @property {import("./fit.js").Fit} [fit] For the steps that depend on a pixel's place.
 */

const LUMA = [0.2126, 0.7152, 0.0722];

const FUNCTIONS = `
float luma(vec3 c) { return dot(c, vec3(${LUMA})); }
float top(vec3 c) { return max(c.r, max(c.g, c.b)); }
float chroma(vec3 c) { return top(c) - min(c.r, min(c.g, c.b)); }
vec3 toHsv(vec3 c) {
  float value = top(c), range = chroma(c);
  if (range < 1e-6) return vec3(0, 0, value);
  float sixths = value == c.r ? (c.g - c.b) / range : value == c.g ? 2. + (c.b - c.r) / range : 4. + (c.r - c.g) / range;
  return vec3(fract(sixths / 6.), range / value, value);
}
vec3 toRgb(vec3 hsv) {
  vec3 pure = clamp(abs(fract(hsv.x + vec3(3, 2, 1) / 3.) * 6. - 3.) - 1., 0., 1.);
  return hsv.z * mix(vec3(1), pure, hsv.y);
}
vec3 saturated(vec3 c, float by) { return mix(vec3(luma(c)), c, 1. + by); }
vec4 entry(sampler2D table, float x) { return texture(table, vec2((x * ${TABLE_SIZE - 1}. + .5) / ${TABLE_SIZE}., .5)); }
float beyond(float excess, float softness) { return excess <= 1e-5 ? 0. : smoothstep(0., softness + 1e-5, excess); }
float inside(float x, vec3 range) { return 1. - beyond(max(range.x - x, x - range.y), range.z); }
`;

/** @param {Record<string, number>} settings @returns {number[]} What their temperature and tint add. */
const castOf = ({ temperature, tint }) => [
  0.08 * temperature + 0.04 * tint,
  -0.08 * tint,
  -0.08 * temperature + 0.04 * tint,
];

/** @param {Record<string, number>} adjust @returns {Step[]} */
function adjusting(adjust) {
  const { exposure, shadows, highlights, whites, blacks, contrast, vibrance, saturation } = adjust;
  /** @type {(Step | 0)[]} */
  const steps = [
    ["c *= gain; y = luma(c);", { gain: 2 ** exposure }],
    (shadows || highlights) && [
      "c += .35 * (tones.x * (1. - smoothstep(0., .65, y)) + tones.y * smoothstep(.35, 1., y));",
      { tones: [shadows, highlights] },
    ],
    [
      "c = ((c - ends.x) / (ends.y - ends.x) + tinge - .5) * contrast + .5;",
      { ends: [0.18 * blacks, 1 - 0.18 * whites], tinge: castOf(adjust), contrast: 1 + contrast },
    ],
    vibrance && [
      `float skin = smoothstep(.02, .18, c.r - c.g) * smoothstep(0., .16, c.g - c.b) * smoothstep(.18, .82, luma(c));
      c = saturated(c, vibrance * (1. - .72 * chroma(c)) * (1. - .45 * skin));`,
      { vibrance },
    ],
    saturation && ["c = saturated(c, saturation);", { saturation }],
  ];
  return steps.filter((step) => step !== 0);
}

/** @param {Record<string, number>} wheel @returns {number[]} What it adds at its full weight. */
function pushOf({ hue, amount, level }) {
  const pure = [0, 120, 240].map((own) => {
    const away = Math.abs(((((hue - own + 180) % 360) + 360) % 360) - 180);
    return Math.min(1, Math.max(0, 2 - away / 60));
  });
  const luma = pure.reduce((sum, value, channel) => sum + value * LUMA[channel], 0);
  const longest = Math.max(...pure.map((value) => Math.abs(value - luma)));
  return pure.map((value) => (0.18 * amount * (value - luma)) / longest + 0.25 * level);
}

/** @param {Grade["secondaries"][number]} secondary @param {number} n @returns {Step} */
function correcting({ hue, saturation, luma, change }, n) {
  const rangeOf = (/** @type {Record<string, number>} */ { min, max, softness }) => [min, max, softness];
  return [
    `{
      vec3 seen = clamp(c, 0., 1.), hsv = toHsv(seen);
      float away = abs(fract(hsv.x - hue${n}.x + .5) - .5);
      float key = hue${n}.y >= .5 ? 1. : hsv.y < .001 ? 0. : 1. - beyond(away - hue${n}.y, hue${n}.z);
      key *= inside(hsv.y, saturation${n}) * inside(luma(seen), luma${n});
      c = mix(c, saturated(toRgb(hsv + vec3(change${n}.x, 0, 0)), change${n}.y) + change${n}.z + tinge${n}, key);
    }`,
    {
      [`hue${n}`]: [hue.center, hue.range, hue.softness].map((degrees) => degrees / 360),
      [`saturation${n}`]: rangeOf(saturation),
      [`luma${n}`]: rangeOf(luma),
      [`change${n}`]: [change.hueShift / 360, change.saturation, change.luma],
      [`tinge${n}`]: castOf(change),
    },
  ];
}

/** @param {Surface} surface @param {Job} job @returns {Step[]} Those that `intensity` scales. */
function colouring(surface, { grade, cube }) {
  const { adjust, wheels, curves, hueCurves, secondaries, lutIntensity } = grade;
  const steps = adjusting(adjust);
  if (wheels.some(({ amount, level }) => amount || level)) {
    const [dark, middle, light] = wheels.map(pushOf);
    steps.push([
      `y = luma(c);
      float low = 1. - smoothstep(0., .6, y), high = smoothstep(.4, 1., y);
      c += low * dark + (1. - low - high) * middle + high * light;`,
      { dark, middle, light },
    ]);
  }
  if (curves.flat().length > 0) {
    steps.push([
      `c = clamp(c, 0., 1.);
      c = vec3(entry(curves, c.r).a, entry(curves, c.g).a, entry(curves, c.b).a);
      c = vec3(entry(curves, c.r).r, entry(curves, c.g).g, entry(curves, c.b).b);`,
      { curves: surface.table(levelTable(curves)) },
    ]);
  }
  if (hueCurves.flat().length > 0) {
    steps.push([
      `c = clamp(c, 0., 1.);
      y = luma(c);
      vec3 hsv = toHsv(c), by = entry(hueCurves, hsv.x).xyz;
      c = toRgb(vec3(hsv.x + by.x / 360., clamp(hsv.y * (1. + by.y), 0., 1.), hsv.z));
      c += y + by.z - luma(c);`,
      { hueCurves: surface.table(hueTable(hueCurves)) },
    ]);
  }
  steps.push(...secondaries.map(correcting), ["c = clamp(c, 0., 1.);", {}]);
  if (cube) {
    const { entries, side, least, most } = cube;
    steps.push([
      `vec3 cell = clamp((c - least) / (most - least), 0., 1.) * (side - 1.) + .5;
      c = mix(c, texture(cube, cell / side).rgb, cubeShare);`,
      { cube: surface.cube(entries, side), side, least, most, cubeShare: lutIntensity },
    ]);
  }
  return steps;
}

/** @param {Job} job @returns {Step[]} Those that depend on a pixel's place. */
function finishing({ grade: { details }, frame, split, fit }) {
  if (!fit) return [];
  const { vignette, vignetteMidpoint, vignetteFeather, vignetteRoundness, grain, grainSize, grainRoughness } = details;
  /** @type {Step[]} */
  const steps = [
    ["vec2 at = picture.xy + vec2(uv.x, 1. - uv.y) * picture.zw;", { picture: fit.picture, box: fit.box }],
  ];
  if (frame !== undefined) {
    steps.push([
      `float coarse = random(ivec3(floor(at / grain.y), 2. * frame)) - random(ivec3(floor(at / grain.y), -1. - frame));
      float fine = random(ivec3(floor(at), 2. * frame + 1.)) - .5;
      y = luma(c);
      float midtone = smoothstep(0., .55, y) * (1. - .65 * smoothstep(.8, 1., y));
      c += grain.x * (.18 + .82 * midtone) * (.04 * (1. + .35 * grain.z) * coarse + .06 * grain.z * fine);`,
      { grain: [grain, 1 + 5 * grainSize, grainRoughness], frame },
    ]);
  }
  if (vignette > 0) {
    const start = 0.22 + 0.86 * vignetteMidpoint;
    steps.push([
      `vec2 offset = pow(abs(2. * at - box) / min(box.x, box.y) + 1e-6, vec2(vignette.w));
      c *= 1. - .75 * vignette.x * smoothstep(vignette.y, vignette.z, pow(offset.x + offset.y, 1. / vignette.w));`,
      { vignette: [vignette, start, start + 0.08 + 0.64 * vignetteFeather, 4.9 - 3.1 * vignetteRoundness] },
    ]);
  }
  if (split !== undefined) steps.push(["if (at.x < split * box.x) c = given.rgb;", { split }]);
  return steps;
}

/**
 * Draws a graded picture on the surface's canvas. Its colours are not premultiplied.
 * @param {Surface} surface
 * @param {TexImageSource} source
 * @param {[number, number]} size
 * @param {Job} job
 */
export function drawGraded(surface, source, size, job) {
  /** @type {Step[]} */
  const steps = [
    ["vec4 given = texture(source, uv); vec3 c = given.rgb; float y;", { source: surface.picture(source, false) }],
    ...colouring(surface, job),
    ["c = mix(given.rgb, c, intensity);", { intensity: job.grade.intensity }],
    ...finishing(job),
  ];
  const body = steps.map(([statements]) => statements).join("\n");
  const uniforms = Object.assign({}, ...steps.map(([, own]) => own));
  surface.draw(`${FUNCTIONS}void main() {\n${body}\npixel = vec4(c, given.a);\n}`, uniforms, size);
}
