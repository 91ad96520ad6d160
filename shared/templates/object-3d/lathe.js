// Draws turned parts in WebGL, lit as in a photographer's studio.
//
// A part has `profile` and `colour`, and may have `metallic`, `rough` and `glow` (each from 0 to 1),
// `ribs` or `holes` (how many flutes or perforations go round its wall) and `offset` (its distance from the axis).

/**
 * @typedef {object} Pose
 * @property {number} x @property {number} y The object's middle, in the canvas's pixels.
 * @property {number} size Pixels to one unit of a profile.
 * @property {number} spin @property {number} tilt @property {number} roll @property {number} light In radians.
 * @property {number} ambient From 0 in a dark room to 1 in a bright one.
 * @property {Record<string, number>} lifts How far each part has moved along the axis.
 */

const SIDES = 96;
const DISTANCE = 11;

const VERTEX_SHADER = `#version 300 es
in vec3 position, normal;
uniform mat3 turn;
uniform vec3 shift, place;
uniform vec2 lens, centre;
out vec3 local, localNormal, seen;
void main() {
  local = position;
  localNormal = normal;
  seen = turn * (position + shift) + place;
  gl_Position = vec4(seen.xy * lens - centre * seen.z, -1.1 * seen.z - 2.1, -seen.z);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 local, localNormal, seen;
uniform mat3 turn, lights;
uniform vec3 colour, rim, bounce;
uniform float ambient, metallic, rough, glow, ribs, holes;
out vec4 pixel;

const vec3 KEY = normalize(vec3(-.75, .35, .55)), TOP = normalize(vec3(.25, .75, -.6)), EDGE = normalize(vec3(.9, -.1, -.35));

// A tall soft box, whose edge blurs on a rough surface.
float softBox(vec3 ray, vec3 at, float size) {
  return 1. - smoothstep(size - rough * .5, size + rough * .7, length((ray - at) * vec3(1., .25, 1.)));
}

float fourth(float x) { return x * x * x * x; }

void main() {
  vec3 n = normalize(localNormal), eye = normalize(-seen);
  vec2 outward = normalize(local.xz + 1e-6);
  float grain = length(fwidth(local)), wall = abs(dot(n.xz, outward)), face = smoothstep(.9, .98, n.y), hole = 0.;

  if (wall > .85 && ribs + holes > 0.) {
    float angle = atan(outward.y, outward.x), strength = smoothstep(.85, .98, wall);
    if (ribs > 0.) {
      // Flutes bend the normal, and fade where they would be finer than a pixel.
      n = normalize(n + vec3(-n.z, 0., n.x) * sin(angle * ribs) * .55 * strength * (1. - smoothstep(.5, 1.6, grain * ribs)));
    } else {
      // Holes lie in staggered rows.
      vec2 cell = vec2(angle, local.y * 1.15) * holes / 6.2832;
      float row = floor(cell.y), soft = grain * holes * .07 + .01, away = length(fract(cell + vec2(row * .5, 0.)) - .5);
      hole = step(abs(row + 1.), holes * .11) * (1. - smoothstep(.27 - soft, .27 + soft, away));
    }
  }

  n = turn * n;
  vec3 ray = lights * reflect(-eye, n), facing = lights * n;
  vec3 reflected = 3.2 * softBox(ray, KEY, .3) + 1.3 * softBox(ray, TOP, .2) + 3.5 * rim * softBox(ray, EDGE, .26)
    + mix(bounce * .25 + .03, vec3(.3), smoothstep(-.7, .9, ray.y)) * (1. + ambient);
  if (face * metallic > 0.) {
    // The face of turned metal shows spokes of light, across its grooves.
    float across = abs(dot(turn * vec3(-outward.y, 0., outward.x), normalize((KEY * lights + eye) * vec3(1., .4, .4))));
    reflected = mix(reflected, vec3(.07 + 1.1 * fourth(1. - across) + .25 * fourth(fourth(across))), face * metallic * .92);
  }
  vec3 diffuse = .85 * max(dot(facing, KEY), 0.) + .25 * max(dot(facing, TOP), 0.) + .5 * rim * max(dot(facing, EDGE), 0.) + .05 + .13 * ambient;
  vec3 headOn = mix(vec3(.04), colour, metallic);
  vec3 fresnel = headOn + (1. - headOn) * fourth(1. - clamp(dot(n, eye), 0., 1.)) * .7 * (1. - rough);
  vec3 light = (colour * diffuse * (1. - metallic) + reflected * fresnel) * (1. - .93 * hole);

  // A filmic curve, then a gamma of 2, which is quicker than sRGB.
  light = light * (2.51 * light + .03) / (light * (2.43 * light + .59) + .14);
  pixel = vec4(sqrt(clamp(mix(light, colour * 1.15, glow), 0., 1.)), 1.);
}`;

/** Any CSS colour as linear [r, g, b]. */
function linearOf(colour) {
  const context = document.createElement("canvas").getContext("2d");
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((value) => (value / 255) ** 2);
}

/** A 3 by 3 matrix, column by column, that turns about y, then x, then z. */
function rotation(spin, tilt, roll) {
  const turn = (a, b, angle) => [a * Math.cos(angle) - b * Math.sin(angle), a * Math.sin(angle) + b * Math.cos(angle)];
  return [0, 1, 2].flatMap((axis) => {
    let [x, y, z] = [0, 1, 2].map((index) => Number(index === axis));
    [z, x] = turn(z, x, spin);
    [y, z] = turn(y, z, tilt);
    [x, y] = turn(x, y, roll);
    return [x, y, z];
  });
}

/** A profile with its corners rounded: [radius, height, and the direction along it] for each point. */
function outlineOf(profile) {
  return profile.flatMap(([r, h, corner = 0], i) => {
    const [before, after] = [profile[i - 1], profile[i + 1]].map((other, side) => {
      if (!other) return null;
      const length = Math.hypot(other[0] - r, other[1] - h) * (side ? 1 : -1);
      return [(other[0] - r) / length, (other[1] - h) / length];
    });
    if (!before || !after) return [[r, h, ...(before ?? after)]];
    return (corner > 0.05 ? [0, 0.25, 0.5, 0.75, 1] : [0, 1]).map((u) => [
      ...[r, h].map((value, k) => value + corner * (after[k] * u * u - before[k] * (1 - u) ** 2)),
      ...[0, 1].map((k) => before[k] * (1 - u) + after[k] * u),
    ]);
  });
}

/** The positions, normals and triangles of a profile turned about the y axis. */
function meshOf(profile) {
  const [position, normal, triangles] = [[], [], []];
  outlineOf(profile).forEach(([r, h, dr, dh], row) => {
    for (let side = 0; side < SIDES; side++) {
      const [x, z] = [Math.sin, Math.cos].map((wave) => wave((side / SIDES) * 2 * Math.PI));
      position.push(r * x, h, r * z);
      normal.push(dh * x, -dr, dh * z);
      const [here, next] = [side, (side + 1) % SIDES].map((index) => row * SIDES + index);
      if (row > 0) triangles.push(here - SIDES, next - SIDES, next, here - SIDES, next, here);
    }
  });
  return { position, normal, triangles };
}

/** `rim` is the colour of the light from behind, and `bounce` that of the floor. */
function createStage(canvas, parts, { rim, bounce }) {
  const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  gl.enable(gl.CULL_FACE);

  function set(uniforms) {
    for (const [name, value] of Object.entries(uniforms)) {
      const [location, values] = [gl.getUniformLocation(program, name), [value].flat()];
      if (values.length === 9) gl.uniformMatrix3fv(location, false, values);
      else gl[`uniform${values.length}fv`](location, values);
    }
  }
  set({ rim: linearOf(rim), bounce: linearOf(bounce) });

  // The widest come first, so what they hide is not shaded.
  const radiusOf = ([, { profile }]) => Math.max(...profile.map(([radius]) => radius));
  const widestFirst = Object.entries(parts).sort((a, b) => radiusOf(b) - radiusOf(a));
  const meshes = widestFirst.map(([id, part]) => {
    const { profile, colour, metallic = 0, rough = 0.4, glow = 0, ribs = 0, holes = 0, offset = 0 } = part;
    const { triangles, ...attributes } = meshOf(profile);
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    for (const [name, values] of Object.entries(attributes)) {
      const location = gl.getAttribLocation(program, name);
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(values), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    }
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(triangles), gl.STATIC_DRAW);
    const material = { colour: linearOf(colour), metallic, rough, glow, ribs, holes };
    return { id, vertices, count: triangles.length, offset, material };
  });

  /** @param {Pose} pose */
  function draw({ x, y, size, spin, tilt, roll, light, ambient, lifts }) {
    const { width, height } = canvas;
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    set({ turn: rotation(spin, tilt, roll), lights: rotation(light, 0, 0), place: [0, 0, -DISTANCE], ambient });
    set({ lens: [width, height].map((side) => (2 * size * DISTANCE) / side) });
    set({ centre: [(2 * x) / width - 1, 1 - (2 * y) / height] });
    for (const { id, vertices, count, offset, material } of meshes) {
      set({ ...material, shift: [offset, lifts[id], 0] });
      gl.bindVertexArray(vertices);
      gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_SHORT, 0);
    }
  }

  return {
    show: draw,
    /**
     * @param {string} id @param {Pose} pose @param {number} side 1 for the part's right edge, and -1 for its left.
     * @returns {number[]} Where that is on the canvas.
     */
    edgeOf(id, { x, y, size, tilt, roll, lifts }, side) {
      const radius = radiusOf([id, parts[id]]);
      const heights = parts[id].profile.flatMap(([r, height]) => (r === radius ? height : []));
      const middle = (Math.min(...heights) + Math.max(...heights)) / 2 + lifts[id];
      const turn = rotation(0, tilt, roll);
      const [right, up, near] = [0, 1, 2].map((axis) => turn[axis] * radius * side + turn[3 + axis] * middle);
      const scale = (size * DISTANCE) / (DISTANCE - near);
      return [x + right * scale, y - up * scale];
    },
  };
}

window.createStage = createStage;
