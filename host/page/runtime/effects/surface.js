// The one WebGL context on which grades and video effects are drawn. A page may have only about sixteen.

/** @typedef {number | number[] | WebGLTexture} Uniform */

/** How many of the picture's pixels there are to a CSS pixel. A preview has the export's size on any screen. */
export const pixelRatio = () => (window.__motionbox.setup.mode === "render" ? devicePixelRatio : 1);

const VERTEX = `#version 300 es
out vec2 uv;
void main() {
  uv = vec2(gl_VertexID == 1 ? 2 : 0, gl_VertexID == 2 ? 2 : 0);
  gl_Position = vec4(uv * 2. - 1., 0, 1);
}`;

/** `random` is the same on every driver, as it uses only integers. */
const PREAMBLE = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler3D;
in vec2 uv;
out vec4 pixel;
float random(ivec3 cell) {
  uint bits = 0u;
  for (int axis = 0; axis < 3; axis++) {
    bits = (bits ^ uint(cell[axis])) + 0x9e3779b9u;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
    bits ^= bits >> 16;
  }
  return float(bits >> 8) / 16777215.;
}
`;

class Surface {
  canvas = new OffscreenCanvas(1, 1);
  #gl;
  /** @type {Map<string, WebGLProgram>} By source. */
  #programs = new Map();
  /** @type {Map<WebGLTexture, number>} Those that live until `release`, each with its kind. */
  #textures = new Map();

  constructor() {
    const gl = this.canvas.getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.#gl = gl;
    /** The longest side that can be drawn. */
    this.limit = Number(gl.getParameter(gl.MAX_TEXTURE_SIZE));
  }

  /** @param {number} kind @returns {WebGLTexture} A new one, which is bound. */
  #texture(kind) {
    const gl = this.#gl;
    const texture = gl.createTexture();
    gl.bindTexture(kind, texture);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(kind, name, gl.LINEAR);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R])
      gl.texParameteri(kind, name, gl.CLAMP_TO_EDGE);
    this.#textures.set(texture, kind);
    return texture;
  }

  /** @param {TexImageSource} source @param {boolean} isPremultiplied @returns {WebGLTexture} Its rows run upwards. */
  picture(source, isPremultiplied) {
    const gl = this.#gl;
    const texture = this.#texture(gl.TEXTURE_2D);
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, isPremultiplied);
    try {
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
    } finally {
      for (const name of [gl.UNPACK_FLIP_Y_WEBGL, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL]) gl.pixelStorei(name, false);
    }
    return texture;
  }

  /** @param {number} width @param {number} height @returns {WebGLTexture} A transparent one. */
  blank(width, height) {
    const gl = this.#gl;
    const texture = this.#texture(gl.TEXTURE_2D);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, width, height);
    return texture;
  }

  /** @param {Float32Array} entries Of four numbers each. @returns {WebGLTexture} One row. */
  table(entries) {
    const gl = this.#gl;
    const texture = this.#texture(gl.TEXTURE_2D);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA16F, entries.length / 4, 1, 0, gl.RGBA, gl.FLOAT, entries);
    return texture;
  }

  /** @param {Uint8Array} entries Of four bytes each. @param {number} side @returns {WebGLTexture} */
  cube(entries, side) {
    const gl = this.#gl;
    const texture = this.#texture(gl.TEXTURE_3D);
    gl.texImage3D(gl.TEXTURE_3D, 0, gl.RGBA8, side, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, entries);
    return texture;
  }

  /** @param {string} source @returns {WebGLProgram} */
  #program(source) {
    const gl = this.#gl;
    let program = this.#programs.get(source);
    if (program) return program;
    program = gl.createProgram();
    let log = "";
    for (const kind of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, kind === gl.VERTEX_SHADER ? VERTEX : source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL refused a shader: ${log}`);
    this.#programs.set(source, program);
    return program;
  }

  /** @param {Uniform} value @returns {string} Its type in GLSL. */
  #typeOf(value) {
    if (typeof value === "number") return "float";
    if (Array.isArray(value)) return `vec${value.length}`;
    return this.#textures.get(value) === this.#gl.TEXTURE_3D ? "sampler3D" : "sampler2D";
  }

  /**
   * Runs a shader over a whole picture.
   * @param {string} shader Its functions, which set `pixel` from `uv`.
   * @param {Record<string, Uniform>} uniforms Each is declared for it.
   * @param {[number, number]} size
   * @param {WebGLTexture} [target] Without one, it draws on the canvas.
   */
  draw(shader, uniforms, [width, height], target) {
    const [gl, { canvas }, entries] = [this.#gl, this, Object.entries(uniforms)];
    const declared = entries.map(([name, value]) => `uniform ${this.#typeOf(value)} ${name};\n`);
    const program = this.#program(PREAMBLE + declared.join("") + shader);
    gl.useProgram(program);
    let unit = 0;
    for (const [name, value] of entries) {
      const place = gl.getUniformLocation(program, name);
      if (typeof value === "number") gl.uniform1f(place, value);
      else if (Array.isArray(value)) Reflect.get(gl, `uniform${value.length}fv`).call(gl, place, value);
      else {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(Number(this.#textures.get(value)), value);
        gl.uniform1i(place, unit++);
      }
    }
    const buffer = target ? gl.createFramebuffer() : null;
    gl.bindFramebuffer(gl.FRAMEBUFFER, buffer);
    if (target) gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
    else if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.deleteFramebuffer(buffer);
    const isWhole = target || (gl.drawingBufferWidth === width && gl.drawingBufferHeight === height);
    if (gl.getError() !== gl.NO_ERROR || gl.isContextLost() || !isWhole)
      throw new Error(`WebGL could not draw ${width} by ${height} pixels`);
  }

  /** @param {Uint8Array} bytes Takes the canvas's pixels, from the bottom row up. */
  read(bytes) {
    const gl = this.#gl;
    gl.readPixels(0, 0, this.canvas.width, this.canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    if (gl.isContextLost()) throw new Error("WebGL lost its context");
  }

  /** Frees every texture. */
  release() {
    for (const texture of this.#textures.keys()) this.#gl.deleteTexture(texture);
    this.#textures.clear();
  }
}

/** @type {Surface | undefined} */
let shared;

/** @template T @param {(surface: Surface) => T} work Its textures last until it returns. @returns {T} */
export function withSurface(work) {
  const surface = (shared ??= new Surface());
  try {
    return work(surface);
  } finally {
    surface.release();
  }
}

/** @typedef {Surface} SharedSurface */
