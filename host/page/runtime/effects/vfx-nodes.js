// The kinds of node in a `data-vfx-chain`: the parameters and the shader of each.
//
// A shader has its parameters as uniforms, and `source`, `other`, `size`, `time` and `frame`. Lengths are CSS pixels
// from the bottom left corner, and colours are premultiplied.

/**
 * @typedef {object} Kind
 * @property {Record<string, [usual: number, least?: number, most?: number]>} numbers A boolean counts as 0 or 1.
 * @property {string[]} animated Those that `--vfx-NODE-PARAM` sets.
 * @property {string} [names] The parameter with the id of the element that is `other`.
 * @property {boolean} [needsOther]
 * @property {boolean} [isGenerator] Whether it has no input.
 * @property {string} shader
 */

export const SHARED_FUNCTIONS = `
const float TURN = 6.28318530718;
float luma(vec4 c) { return dot(c.rgb, vec3(.299, .587, .114)); }
vec4 shifted(vec2 by) {
  vec2 at = uv + by / size;
  return at == clamp(at, 0., 1.) ? texture(source, at) : vec4(0);
}
`;

/** @type {Map<string, Kind>} */
export const KINDS = new Map();

KINDS.set("wave-warp", {
  numbers: { height: [10], width: [40, 1], direction: [90], speed: [1], phase: [0] },
  animated: ["height", "width", "phase"],
  shader: `void main() {
    float angle = radians(direction), along = dot(uv * size, vec2(sin(angle), -cos(angle)));
    float wave = sin(TURN * fract(along / width + phase / 360. + fract(speed * time)));
    pixel = shifted(height * wave * vec2(cos(angle), sin(angle)));
  }`,
});

KINDS.set("displacement-map", {
  numbers: { useH: [1], useV: [2], maxH: [5], maxV: [5] },
  animated: ["maxH", "maxV"],
  names: "map",
  shader: `float level(vec4 c, int use) {
    return use >= 1 && use <= 4 ? c[use - 1] : use >= 5 && use <= 8 ? luma(c) : use == 9 ? 1. : .5;
  }
  void main() {
    vec4 c = texture(other, uv);
    pixel = shifted((2. * vec2(level(c, int(useH)), level(c, int(useV))) - 1.) * vec2(maxH, maxV));
  }`,
});

KINDS.set("luma-matte", {
  numbers: { mode: [1, 1, 4] },
  animated: [],
  names: "matte",
  needsOther: true,
  shader: `void main() {
    vec4 c = texture(other, uv);
    float share = int(mode) <= 2 ? c.a : luma(c);
    pixel = texture(source, uv) * (int(mode) % 2 == 0 ? 1. - share : share);
  }`,
});

KINDS.set("noise", {
  numbers: { amount: [0, 0, 400], useColorNoise: [0, 0, 1], clipping: [1, 0, 1] },
  animated: ["amount"],
  shader: `float speck(int channel) { return random(ivec3(uv * size, 3 * int(frame) + channel)) - .5; }
  void main() {
    vec4 c = texture(source, uv);
    vec3 specks = useColorNoise > 0. ? vec3(speck(0), speck(1), speck(2)) : vec3(speck(0));
    vec3 noisy = c.rgb / max(c.a, 1e-6) + specks * amount / 100., kept = clamp(noisy, 0., 1.);
    pixel = vec4(clipping > 0. ? kept : mix(kept, fract(noisy), step(.002, abs(noisy - kept))), 1) * c.a;
  }`,
});

KINDS.set("fractal-noise", {
  numbers: {
    noiseType: [3, 1, 4],
    scale: [100, 1],
    complexity: [6, 1, 20],
    subInfluence: [70, 0],
    subScaling: [56, 10],
    contrast: [100, 0],
    brightness: [0],
    invert: [0, 0, 1],
    evolution: [0],
    randomSeed: [0],
    opacity: [100, 0, 100],
  },
  animated: ["evolution", "opacity"],
  isGenerator: true,
  shader: `float layer(vec2 at, int seed) {
    ivec2 cell = ivec2(floor(at));
    vec2 t = fract(at);
    int kind = int(noiseType);
    t = kind == 1 ? vec2(0) : kind == 2 ? t : kind == 3 ? t * t * (3. - 2. * t) : t * t * t * (t * (6. * t - 15.) + 10.);
    float low = mix(random(ivec3(cell, seed)), random(ivec3(cell + ivec2(1, 0), seed)), t.x);
    return mix(low, mix(random(ivec3(cell + ivec2(0, 1), seed)), random(ivec3(cell + 1, seed)), t.x), t.y);
  }
  void main() {
    vec2 at = uv * size / scale;
    float turns = evolution / 360., onward = smoothstep(0., 1., fract(turns)), sum = 0., total = 0., weight = 1.;
    for (int octave = 0; octave < int(complexity); octave++) {
      int seed = (int(randomSeed) * 32 + octave) * 4096 + int(floor(turns));
      float value = layer(at, seed);
      if (onward > 0.) value = mix(value, layer(at, seed + 1), onward);
      sum += weight * value;
      total += weight;
      weight *= subInfluence / 100.;
      at *= 100. / subScaling;
    }
    float grey = clamp((sum / total - .5) * contrast / 100. + .5 + brightness / 100., 0., 1.);
    pixel = vec4(vec3(invert > 0. ? 1. - grey : grey), 1) * opacity / 100.;
  }`,
});
