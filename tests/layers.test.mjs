// The walls of docs/architecture.md: imports run one way between crates, between a crate's modules, and between scripts.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/place.mjs";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const find = (...patterns) => globSync(patterns, { cwd: ROOT });
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Each circle of a graph, as its nodes in order. */
function cycles(graph) {
  const [found, done] = [[], new Set()];
  const visit = (node, path) => {
    if (path.includes(node)) found.push([...path.slice(path.indexOf(node)), node].join(" → "));
    else if (!done.has(node)) for (const next of graph.get(node) ?? []) visit(next, [...path, node]);
    done.add(node);
  };
  for (const node of graph.keys()) visit(node, []);
  return found;
}

/** Every path that some Rust code names, with `a::{b, c}` as `a::b` and `a::c`. */
function pathsIn(code) {
  const group = /((?:\w+::)*)\{([^{}]*)\}/;
  const flatten = (tree) => {
    const flat = tree.replace(group, (_, start, list) => list.replace(/(?<=^|,)\s*(?=\w)/g, start));
    return flat === tree ? tree : flatten(flat);
  };
  const paths = code.replace(/\buse ([^;]*);/g, (_, tree) => flatten(tree)).match(/\b\w+(::\w+)+/g);
  return (paths ?? []).map((path) => path.split("::"));
}

/** Which modules each module of a crate uses. A name that a parent only passes on counts for the module that has it. */
function moduleGraph(sources) {
  const modules = new Map();
  for (const [file, text] of Object.entries(sources)) {
    const code = text.replace(/"(?:[^"\\]|\\.)*"|'"'|\/\/.*/g, "").replace(/#\[cfg\(test\)\]\nmod tests \{[^]*/, "");
    const exports = /^pub(?:\(crate\))? use [^;]*;/gm;
    const name = `/${file}`.replace(/(\/(lib|main|mod))?\.rs$/, "");
    modules.set(name, {
      passed: pathsIn(code.match(exports)?.join("") ?? ""),
      used: pathsIn(code.replace(exports, "")),
    });
  }
  const owner = (from, [first, ...rest]) => {
    if (first === "crate") return owner("", rest);
    if (first === "super") return owner(from.replace(/\/\w+$/, ""), rest);
    if (modules.has(`${from}/${first}`)) return owner(`${from}/${first}`, rest);
    const passed = modules.get(from).passed.find((path) => path.at(-1) === first);
    if (!passed) return from;
    return ["crate", "super"].includes(passed[0]) || modules.has(`${from}/${passed[0]}`) ? owner(from, passed) : null;
  };
  const others = (name, { used }) => new Set(used.map((path) => owner(name, path)).filter((other) => other !== name));
  return new Map([...modules].map(([name, module]) => [name, others(name, module)]));
}

test("each crate of the map uses only those in the rows above it", () => {
  const rows = captures(/^\| Crate [^]*?\n\n/m.exec(read("docs/architecture.md"))[0], /^\| (`.*?) \|/gm);
  const folders = rows.flatMap((row, level) => captures(row, /`(.*?)`/g).map((folder) => ({ folder, level })));
  const manifests = find("{host,shared}/*/Cargo.toml");
  assert.deepEqual(folders.map(({ folder }) => folder).sort(), [...manifests.map(dirname), "host/app"].sort());
  const levels = new Map(folders.map(({ folder, level }) => [basename(folder), level]));
  for (const manifest of manifests) {
    const own = basename(dirname(manifest));
    // The model can speak the SDK's errors, and the SDK uses no crate of ours.
    const used = captures(read(manifest), /^motionbox-(\w+)/gm).filter((name) => name !== "sdk");
    const lower = used.filter((name) => !(levels.get(name) < levels.get(own)));
    assert.deepEqual(lower, [], `${own} uses a crate that is not above it`);
  }
});

test("no two modules of a crate import each other", () => {
  const roots = find("{host,shared,plugins}/**/src/lib.rs", "host/app/main.rs").map(dirname);
  const found = roots.flatMap((root) => {
    const files = globSync("**/*.rs", { cwd: join(ROOT, root) }).filter((file) => !file.endsWith("tests.rs"));
    const graph = moduleGraph(Object.fromEntries(files.map((file) => [file, read(join(root, file))])));
    return cycles(graph).map((cycle) => `${root}: ${cycle}`);
  });
  assert.deepEqual([roots.length > 30, found], [true, []]);
});

test("a circle is found through a re-export, a group, a parent's own item or a bare path", () => {
  const found = (lib, a, b) => cycles(moduleGraph({ "lib.rs": `mod a;\nmod b;\n${lib}`, "a.rs": a, "b.rs": b }));
  const exports = "pub use {a::A, b::{B, C}};";
  assert.deepEqual(found(exports, "use crate::{C, b::B};", "// crate::A"), []);
  assert.deepEqual(found(exports, "use crate::{\n  C,\n};", "fn f() { super::a::g() }"), ["/a → /b → /a"]);
  assert.deepEqual(found("fn run() { a::go() }", "use crate::run;", ""), [" → /a → "]);
});

test("no two scripts of the page runtime or the Studio import each other", () => {
  const imports = (file) => captures(read(file), /^(?:import|export|\}) [^;]*?"(\.[^"]*)";$/gm);
  const files = find("host/page/runtime/**/*.js", "host/studio/page/*.js");
  const graph = new Map(files.map((file) => [file, imports(file).map((other) => join(dirname(file), other))]));
  assert.ok(graph.get("host/page/runtime/load.js").includes("host/page/runtime/film.js"));
  assert.deepEqual(cycles(graph), []);
});
