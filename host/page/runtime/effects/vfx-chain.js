// What an element's `data-vfx-chain` says, and the elements that it draws on.
import { mounts } from "../composition/mounts.js";
import { numberIn, quoted } from "./report.js";
import { KINDS } from "./vfx-nodes.js";

/** @typedef {{ kind: import("./vfx-nodes.js").Kind, numbers: Record<string, number>, other?: HTMLElement }} VfxNode */
/** @typedef {{ nodes: VfxNode[], input?: HTMLElement }} Chain */

export const VFX = "data-vfx-chain";

/** @param {Element} element @returns {string[]} An id that two mounted files share is changed in one. */
const idsOf = (element) => [element.id, element.getAttribute("data-hf-authored-id") ?? ""].filter(Boolean);

/** @param {Element} host @returns {HTMLElement | undefined} The `.hf-vfx-in` that the film gives it. */
export function inputOf(host) {
  const isOwn = (/** @type {Element} */ one) => {
    const id = one.getAttribute("data-vfx-for");
    return one.matches("canvas.hf-vfx-src") && (id === null ? one.parentElement === host : idsOf(host).includes(id));
  };
  const canvas = [...host.children, ...(host.parentElement?.children ?? [])].find(isOwn);
  if (!canvas) return undefined;
  const input = canvas.querySelector(":scope > .hf-vfx-in");
  if (!(input instanceof HTMLElement)) throw new Error("a canvas.hf-vfx-src has no child of the class hf-vfx-in");
  if (!canvas.hasAttribute("layoutsubtree")) throw new Error("a canvas.hf-vfx-src lacks the attribute layoutsubtree");
  return input;
}

/** @param {Element} host @param {string} id @returns {HTMLElement} An input, or else another chain's host. */
function named(host, id) {
  const selector = `[id="${CSS.escape(id)}"], [data-hf-authored-id="${CSS.escape(id)}"]`;
  // One in its own file comes first.
  let scope = host.parentElement;
  while (scope && !(mounts.has(scope) && scope.querySelector(selector))) scope = scope.parentElement;
  const element = (scope ?? /** @type {Document} */ (host.getRootNode())).querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`no element has the id ${quoted(id)}`);
  const inner = element.matches("canvas.hf-vfx-src") && element.querySelector(":scope > .hf-vfx-in");
  const found = inner || inputOf(element) || (element.hasAttribute(VFX) && element);
  if (!(found instanceof HTMLElement))
    throw new Error(`${quoted(id)} has no canvas.hf-vfx-src, and no chain of its own`);
  return found;
}

/** @param {Element} host @param {any} node @returns {VfxNode} */
function nodeOf(host, node) {
  const [{ type, id }, params] = [node ?? {}, node?.params ?? {}];
  const kind = KINDS.get(type);
  if (!kind) throw new Error(`there is no effect ${quoted(type)}; use one of ${[...KINDS.keys()].join(", ")}`);
  if (typeof id !== "string" || id === "") throw new Error(`a node of the type ${type} has no id`);
  const style = getComputedStyle(host);
  const numbers = Object.entries(kind.numbers).map(([name, range]) => {
    const animated = kind.animated.includes(name) && style.getPropertyValue(`--vfx-${id}-${name}`).trim();
    const value = animated ? animated.replace(/px$|deg$|%$/, "") : params[name];
    const given = /^(true|false)$/.test(String(value)) ? Number(String(value) === "true") : value;
    return [name, numberIn(given, `${name} of the node ${quoted(id)}`, ...range)];
  });
  const target = String((kind.names && params[kind.names]) ?? "").replace(/^#/, "");
  if (kind.needsOther && !target) throw new Error(`the node ${quoted(id)} needs the id of its ${kind.names}`);
  return { kind, numbers: Object.fromEntries(numbers), other: target ? named(host, target) : undefined };
}

/** @param {Element} host @returns {Chain} As it is in this frame. What cannot be drawn throws. */
export function chainOf(host) {
  let chain;
  try {
    chain = JSON.parse(host.getAttribute(VFX) ?? "");
  } catch (cause) {
    throw new Error(`it is not JSON (${/** @type {Error} */ (cause).message})`, { cause });
  }
  if (chain?.version !== 1 || !Array.isArray(chain.nodes)) throw new Error('it must be {"version": 1, "nodes": [...]}');
  /** @type {any[]} */
  const enabled = chain.nodes.filter((/** @type {any} */ node) => node?.enabled !== false);
  const [nodes, input] = [enabled.map((node) => nodeOf(host, node)), inputOf(host)];
  if (!input && nodes.length > 0 && !nodes[0].kind.isGenerator)
    throw new Error('it has no input; put that in <canvas layoutsubtree class="hf-vfx-src"><div class="hf-vfx-in">');
  return { nodes, input };
}
