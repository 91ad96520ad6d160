// Turns the templates of the installed HyperFrames package into films.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../hyperframes.mjs";
import { listSources } from "./files.mjs";

const TEMPLATES = join(PACKAGE, "dist", "templates");
const PREFIX = "template-";

/**
 * What `hyperframes init` takes from the user's footage.
 * @type {Record<string, string | undefined>}
 */
const PLACEHOLDERS = {
  __VIDEO_SRC__: "assets/talk.mp4",
  __AUDIO_SRC__: "assets/talk.mp4",
  __VIDEO_DURATION__: "3",
};

/** A picture on the web has no npm package, so both engines get a local one instead. */
const REMOTE_PICTURE = /https:\/\/[^\s"')]+\.png/g;

/** @returns {Map<string, string>} The folder of each template, by its name as a film. */
export function findTemplates() {
  const names = readdirSync(TEMPLATES).filter((name) => existsSync(join(TEMPLATES, name, "index.html")));
  return new Map(names.sort().map((name) => [PREFIX + name, join(TEMPLATES, name)]));
}

/**
 * @param {string} template A template's folder.
 * @param {string} film The folder to make.
 * @returns {void}
 */
export function fillTemplate(template, film) {
  cpSync(template, film, { recursive: true });
  for (const source of listSources(film)) {
    const text = readFileSync(source, "utf8").replace(/\b__[A-Z_]+__\b/g, (placeholder) => {
      const value = PLACEHOLDERS[placeholder];
      if (!value) throw new Error(`${source} has the unknown placeholder ${placeholder}.`);
      return value;
    });
    writeFileSync(source, text.replace(REMOTE_PICTURE, "assets/texture.png"));
  }
}
