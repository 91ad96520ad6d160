// What the mix does to a clip, to a group of clips, and to the whole film.
import { numberAttribute } from "../composition/timing.js";
import { Gain } from "./gain.js";
import { lanesOf, placed } from "./lanes.js";

/** @typedef {import("./lanes.js").Line} Line */

/**
 * The `Strip` of `score.rs`.
 * @typedef {{ volume: Line, chain?: string, lanes: Record<string, Line>, gains: Line[], duck: number | null }} Strip
 */

/** @param {HTMLElement} element @param {number} zero When its lanes' time is 0. @param {Line[]} lines @returns {Strip} */
export function stripOf(element, zero, [volume, ...gains]) {
  const lanes = [...lanesOf(element)].filter(([target]) => target.startsWith("fx."));
  return {
    volume,
    chain: element.dataset.fxChain,
    lanes: Object.fromEntries(lanes.map(([target, line]) => [target, placed(line, zero)])),
    gains,
    // Effects and music are no speech.
    duck: numberAttribute(element, "data-duck") ?? (element.matches("[data-sfx], [data-music]") ? 0 : null),
  };
}

/** A group's or the root's, whose volume comes after its chain. @param {HTMLElement} element @returns {Strip} */
export const busOf = (element) => stripOf(element, 0, [[], ...Gain.ofBus(element)]);

/** @returns {HTMLElement[]} */
export const allGroups = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("hf-audio-group")]);

/** @param {HTMLElement} element @returns {number | undefined} Its group's place. One in its own file comes first. */
export function groupOf(element) {
  const [name, groups] = [element.dataset.audioGroup, allGroups()];
  const named = name ? groups.filter((group) => [group.id, group.dataset.hfAuthoredId].includes(name)) : [];
  const group = named.find((one) => element.closest("[data-composition-id]")?.contains(one)) ?? named[0];
  return group && groups.indexOf(group);
}
