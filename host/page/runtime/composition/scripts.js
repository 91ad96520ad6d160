// Runs the scripts that the host held back: the entry's, then each sub-composition's, then modules.
import { mounts } from "./mounts.js";
import { scopeOf } from "./scope.js";

const prelude = window.__motionbox;

/** @param {HTMLScriptElement} script @returns {boolean} Whether a browser would run it after the parse. */
const isLate = (script) => script.type === "motionbox/module" || (script.defer && script.src !== "");

/**
 * The scripts' text as one, each on the lines that it has in its file.
 * @param {HTMLScriptElement[]} scripts
 * @returns {string}
 */
function joined(scripts) {
  let line = 1;
  const texts = scripts.map((script, index) => {
    const gap = Math.max(index === 0 ? 0 : 1, (prelude.places.get(script)?.line ?? 1) - line);
    line += gap + script.text.split("\n").length - 1;
    return `${"\n".repeat(gap)};${script.text}`;
  });
  return texts.join("");
}

/** @param {string} text @param {HTMLScriptElement} from @param {string} [type] */
function runText(text, from, type = "") {
  const file = encodeURI(prelude.places.get(from)?.file ?? prelude.setup.entry);
  const script = Object.assign(document.createElement("script"), { type, async: false });
  script.text = `${text}\n//# sourceURL=${file}`;
  document.head.appendChild(script).remove();
}

/** @type {Set<string>} */
const loaded = new Set();

/** @param {HTMLScriptElement} held @returns {Promise<unknown>} */
function runFile(held) {
  const script = document.createElement("script");
  for (const { name, value } of held.attributes)
    script.setAttributeNode(Object.assign(document.createAttribute(name), { value }));
  Object.assign(script, { type: held.type === "motionbox/module" ? "module" : "", async: false });
  if (loaded.has(script.src)) return Promise.resolve();
  loaded.add(script.src);
  if (held.isConnected) held.replaceWith(script);
  else document.head.append(script);
  return new Promise((resolve) => ["load", "error"].forEach((type) => script.addEventListener(type, resolve)));
}

/** @returns {Promise<void>} */
export async function runScripts() {
  for (const { src, type } of document.scripts) if (src && !type.startsWith("motionbox/")) loaded.add(src);
  const own = [...document.scripts].filter(({ type }) => type.startsWith("motionbox/"));
  const all = [...own, ...[...mounts.values()].flatMap(({ scripts }) => scripts)];
  for (const { text } of all.filter(({ type }) => type === "importmap")) {
    document.head.append(Object.assign(document.createElement("script"), { type: "importmap", text }));
  }
  const classic = all.filter((script) => script.type === "motionbox/classic" && !isLate(script));
  /** @type {HTMLScriptElement[]} Neighbours run as one script, so one may call a function of the next. */
  const run = [];
  const flush = () => run.length > 0 && runText(joined(run), run.splice(0)[0]);
  for (const script of classic) {
    if (script.isConnected && script.hasAttribute("src")) flush();
    if (script.hasAttribute("src")) await runFile(script);
    else if (script.isConnected) run.push(script);
  }
  // Inline scripts are moved to the end of the body, so they may rely on a deferred library.
  for (const script of all.filter((script) => script.type === "motionbox/classic" && isLate(script)))
    await runFile(script);
  flush();
  for (const mount of mounts.values()) {
    for (const script of mount.scripts.filter((one) => one.type === "motionbox/classic" && !one.hasAttribute("src"))) {
      prelude.scope = scopeOf(mount);
      const names = Object.keys(prelude.scope).join();
      runText(`(({${names}}) => { (function () {${joined([script])}\n}).call(window) })(__motionbox.scope)`, script);
    }
  }
  const modules = all.filter(({ type }) => type === "motionbox/module");
  for (const script of modules) {
    if (script.hasAttribute("src")) await runFile(script);
    else runText(joined([script]), script, "module");
  }
  // An inline module has no load event, but scripts run in the order in which they were added.
  if (modules.length > 0)
    await runFile(Object.assign(document.createElement("script"), { src: "data:text/javascript," }));
}

/** Tells the film that its page has loaded. */
export function announceLoad() {
  document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
  document.dispatchEvent(new Event("readystatechange"));
  window.dispatchEvent(new Event("load"));
}
