// Comments as om's own Studio logs them, and a film to make them on.
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fill, film } from "./media.mjs";

const BOX =
  '<p data-om-id="box" style="position:absolute;left:200px;top:100px;width:40px;height:40px;margin:0;background:lime"></p>';

/** Red, then blue from 0.5 s, under a green box on line 6. */
export const PAGE = film(`${fill("red", 0, 0.5)}\n${fill("blue", 0.5, 0.5)}\n${BOX}`, {
  root: { engine: "hyperframes" },
});

export const logOf = (folder) => join(folder, ".om/inbox.jsonl");
export const events = (folder) =>
  readFileSync(logOf(folder), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

let count = 0;

/** Logs a comment on the box at 0.7 s, and returns its id. */
export function comment(folder, fields) {
  const id = `c${(++count).toString(16).padStart(6, "0")}`;
  const place = { t: 0.7, x: 220, y: 120, target: "box", scene: "second", element: BOX, variables: null };
  mkdirSync(join(folder, ".om"), { recursive: true });
  const event = { type: "comment", id, at: new Date().toISOString(), text: "Make it bigger", ...place, ...fields };
  appendFileSync(logOf(folder), `${JSON.stringify(event)}\n`);
  return id;
}
