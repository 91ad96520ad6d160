// Turns the film sources in films/ into folders that can be rendered.
// The tests import this module without installing the benchmark's packages, so it uses only Node's built-ins.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** @typedef {"launch" | "particles" | "footage"} FilmName */

/** @type {readonly FilmName[]} */
export const FILM_NAMES = ["launch", "particles", "footage"];

/** macOS has no fontconfig unless it was installed. Verdana is its closest font to DejaVu Sans. */
const MACOS_FONT = "/System/Library/Fonts/Supplemental/Verdana.ttf";

/**
 * Copies the three films into `dir` and adds what they load: GSAP, a font, footage and music.
 * @param {string} dir Created if it is missing.
 * @param {string} gsapPath The path of a gsap.min.js.
 * @returns {Record<FilmName, string>} The absolute path of each film's folder.
 */
export function prepareFilms(dir, gsapPath) {
  const folders = {
    launch: resolve(dir, "launch"),
    particles: resolve(dir, "particles"),
    footage: resolve(dir, "footage"),
  };
  const font = findFont();
  for (const name of FILM_NAMES) {
    copy(new URL(`films/${name}/index.html`, import.meta.url), join(folders[name], "index.html"));
    copy(gsapPath, join(folders[name], "vendor", "gsap.min.js"));
    copy(font, join(folders[name], "vendor", "sans.ttf"));
  }
  generateMedia(join(folders.footage, "assets"));
  return folders;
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
  const bt709 = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"];
  const shot = ["-vf", "scale=out_color_matrix=bt709", ...encoder, ...bt709, join(dir, "shot.mp4")];
  synthesize("testsrc2=s=1920x1080:r=30:d=12", shot);
  synthesize("sine=f=330:r=48000:d=10", ["-ac", "2", join(dir, "music.wav")]);
}

/**
 * @param {string} source An FFmpeg lavfi source.
 * @param {string[]} output FFmpeg's output options, then the file.
 * @returns {void}
 */
function synthesize(source, output) {
  execFileSync("ffmpeg", ["-v", "error", "-y", "-f", "lavfi", "-i", source, ...output]);
}
