// Turns the film sources in films/ into folders that can be rendered.
// The tests import this module without installing the benchmark's packages, so it uses only Node's built-ins.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {"launch" | "particles" | "footage" | "object" | "talk"} FilmName */

/** @type {readonly FilmName[]} */
export const FILM_NAMES = ["launch", "particles", "footage", "object", "talk"];

/** The benchmark's own copy. */
export const GSAP = fileURLToPath(new URL("node_modules/gsap/dist/gsap.min.js", import.meta.url));

const BT709 = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"];

/** macOS has no fontconfig unless it was installed. Verdana is its closest font to DejaVu Sans. */
const MACOS_FONT = "/System/Library/Fonts/Supplemental/Verdana.ttf";

/**
 * Copies a film into `dir` and adds what it loads: GSAP, a font, footage and music.
 * @param {FilmName} name
 * @param {string} dir Created if it is missing.
 * @param {string} gsapPath The path of a gsap.min.js.
 * @returns {string} The absolute path of the film's folder.
 */
export function prepareFilm(name, dir, gsapPath) {
  const folder = resolve(dir, name);
  if (name === "object") {
    for (const file of ["index.html", "lathe.js"])
      copy(new URL(`films/object/${file}`, import.meta.url), join(folder, file));
    return folder;
  }
  copy(new URL(`films/${name}/index.html`, import.meta.url), join(folder, "index.html"));
  copy(gsapPath, join(folder, "vendor", "gsap.min.js"));
  copy(findFont(), join(folder, "vendor", "sans.ttf"));
  if (name === "footage") generateMedia(join(folder, "assets"));
  if (name === "talk") generateTalk(join(folder, "assets"));
  return folder;
}

/**
 * What is rendered where no time is compared: to choose a worker count, and for memory and fidelity.
 * @param {FilmName} name
 * @param {string} folder
 * @returns {{ sample: string, parts: number }} The film's folder, or that of the first of so many like parts of it.
 */
export function sampleOf(name, folder) {
  if (name !== "talk") return { sample: folder, parts: 1 };
  const [sample, page] = [`${folder}-sample`, readFileSync(join(folder, "index.html"), "utf8")];
  cpSync(folder, sample, { recursive: true });
  writeFileSync(join(sample, "index.html"), page.replaceAll('data-duration="60"', 'data-duration="12"'));
  return { sample, parts: 5 };
}

/**
 * Copies a file's bytes but not its mode, so that the copy of a read-only font can be overwritten.
 * @param {string | URL} from
 * @param {string} to
 * @returns {void}
 */
function copy(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  writeFileSync(to, readFileSync(from));
}

/** @returns {string} The path of DejaVu Sans, or of the closest installed font. */
function findFont() {
  const match = spawnSync("fc-match", ["-f", "%{file}", "DejaVu Sans"], { encoding: "utf8" });
  if (match.status === 0 && match.stdout) return match.stdout;
  if (existsSync(MACOS_FONT)) return MACOS_FONT;
  throw new Error("fc-match found no font. Install fontconfig and DejaVu Sans (Debian: fontconfig fonts-dejavu-core).");
}

/**
 * Writes the video and the music of the `footage` film.
 * @param {string} dir
 * @returns {void}
 */
function generateMedia(dir) {
  mkdirSync(dir, { recursive: true });
  const encoder = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-g", "60"];
  const shot = ["-vf", "scale=out_color_matrix=bt709", ...encoder, ...BT709, join(dir, "shot.mp4")];
  synthesize("testsrc2=s=1920x1080:r=30:d=12", shot);
  synthesize("sine=f=330:r=48000:d=10", ["-ac", "2", join(dir, "music.wav")]);
}

/**
 * Writes a minute as a phone records it, in 4K H.264 at 40 Mbit/s: a shape that sways before a wall, with a sensor's noise.
 * @param {string} dir
 * @returns {void}
 */
function generateTalk(dir) {
  mkdirSync(dir, { recursive: true });
  const [part, head] = [join(dir, "part.mp4"), "lt(hypot((X/SW-240-12*sin(PI*T))/70,(Y/SH-140)/95),1)"];
  const scene = `geq=lum='90+X/8+12*sin(X/3)*sin(Y/4)+50*${head}':cb='132-20*${head}':cr='124+26*${head}'`;
  const source = `nullsrc=s=480x270:r=30:d=2,format=yuv420p,${scene},scale=3840:2160,noise=c0s=5:c0f=t`;
  synthesize(source, [
    "-c:v",
    "libx264",
    "-preset",
    "veryfast",
    "-b:v",
    "40M",
    "-maxrate",
    "40M",
    "-bufsize",
    "10M",
    "-g",
    "30",
    ...BT709,
    part,
  ]);
  const looped = ["-stream_loop", "29", "-i", part, "-c:v", "copy", "-ac", "2", join(dir, "phone.mp4")];
  synthesize("anoisesrc=d=60:c=pink:a=0.3:seed=1,tremolo=f=3:d=1", looped);
  rmSync(part);
}

/**
 * @param {string} source An FFmpeg lavfi source.
 * @param {string[]} output FFmpeg's output options, then the file.
 * @returns {void}
 */
function synthesize(source, output) {
  execFileSync("ffmpeg", ["-v", "error", "-y", "-f", "lavfi", "-i", source, ...output]);
}
