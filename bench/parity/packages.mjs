// Fetches npm packages, and swaps a film's CDN URLs for local copies of the same files.
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { timeProcess } from "../measure.mjs";
import { listSources, WORK } from "./files.mjs";

const CDN_URL = /https:\/\/(cdn\.jsdelivr\.net\/npm|unpkg\.com|cdnjs\.cloudflare\.com\/ajax\/libs)\/([^\s"'`)<>]+)/g;

/**
 * cdnjs serves one folder of each library's npm package.
 * @type {Record<string, string | undefined>}
 */
const CDNJS_FOLDERS = { gsap: "dist", "lottie-web": "build/player" };

/**
 * @param {string} file For example "gsap@3.14.2/dist/gsap.min.js".
 * @returns {Promise<string>} The path of that file in the unpacked package.
 */
export async function fetchPackageFile(file) {
  const [, spec, path] = /^((?:@[\w.-]+\/)?[\w.-]+@[\w.-]+)\/(.+)$/.exec(file) ?? [];
  if (!spec) throw new Error(`"${file}" must name a package, its version and a file in it.`);
  const dir = join(WORK, "packages", spec.replace("/", "+"));
  if (!existsSync(dir)) await unpack(spec, dir);
  return join(dir, path);
}

/**
 * Copies every CDN file that the film names into its vendor/ folder, and points the film there.
 * @param {string} film A folder, changed in place.
 * @returns {Promise<void>}
 */
export async function vendorCdnFiles(film) {
  for (const source of listSources(film)) {
    const text = readFileSync(source, "utf8");
    for (const [, cdn, path] of text.matchAll(CDN_URL)) {
      const file = packageFileOf(cdn, path);
      cpSync(await fetchPackageFile(file), join(film, "vendor", file), { recursive: true });
    }
    // An import map accepts a relative URL only with a leading "./".
    writeFileSync(
      source,
      text.replace(CDN_URL, (_, cdn, path) => `./vendor/${packageFileOf(cdn, path)}`),
    );
  }
}

/**
 * @param {string} cdn
 * @param {string} path The rest of the URL.
 * @returns {string} The same file as "package@version/path".
 */
function packageFileOf(cdn, path) {
  if (!cdn.startsWith("cdnjs")) return path;
  const [library, version, ...file] = path.split("/");
  const folder = CDNJS_FOLDERS[library];
  if (!folder) throw new Error(`Add "${library}" to CDNJS_FOLDERS in bench/parity/packages.mjs.`);
  return [`${library}@${version}`, folder, ...file].join("/");
}

/**
 * @param {string} spec
 * @param {string} dir Appears only once it is complete.
 * @returns {Promise<void>}
 */
async function unpack(spec, dir) {
  const scratch = `${dir}.partial`;
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(join(scratch, "package"), { recursive: true });
  const { stdout } = await timeProcess("npm", ["pack", spec, "--json", "--pack-destination", scratch]);
  await timeProcess("tar", ["-xzf", JSON.parse(stdout)[0].filename, "-C", "package", "--strip-components=1"], {
    cwd: scratch,
  });
  renameSync(join(scratch, "package"), dir);
  rmSync(scratch, { recursive: true });
}
