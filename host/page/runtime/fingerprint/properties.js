// What has to be known of CSS properties in order to read few of them.

const PLACES = ["top", "right", "bottom", "left", "width", "height"];
const PAINTS = [
  ...["opacity", "transform", "translate", "rotate", "scale", "transform-origin"],
  ...["clip-path", "filter", "background-color", "box-shadow", "offset-distance", "stroke-dashoffset"],
];
/** No other property's computed value depends on these. */
export const NARROW = [...PLACES, ...PAINTS];
/** The one that is inherited unasked. */
export const INHERITED = "stroke-dashoffset";
/** How many of them, from the first, move boxes. */
export const PLACING = PLACES.length;

/** For these `getComputedStyle` gives the result of layout. */
export const LAID_OUT =
  /^(top|right|bottom|left|width|height|(block|inline)-size|(inset|margin|padding)-.*|transform|(transform|perspective)-origin|grid-template-(rows|columns))$/;

/** One value of these can mean another to each heir, as `currentcolor` or a line height without a unit does. */
export const RELATIVE =
  /^(color|font-size|line-height|fill|stroke|text-shadow|(-webkit-)?text-(fill|stroke|emphasis)-color)$/;

/** These draw nothing themselves. */
export const UNSEEN = /^(--|animation|transition|cursor$|caret-|pointer-events$|user-select$)/;

/** @param {string} css @returns {boolean} Whether it may name an element or a file. */
export const mayRefer = (css) => /(url|var|attr|if|--[\w-]*)\(/i.test(css);

const { style: scratch } = document.createElement("div");
/** @type {Map<string, string[]>} */
const expansions = new Map();

/** @param {string} name @returns {string[]} None if it is no property. */
export function longhandsOf(name) {
  let longhands = expansions.get(name);
  if (!longhands) {
    scratch.cssText = "";
    scratch.setProperty(name, "inherit");
    expansions.set(name, (longhands = [...scratch]));
  }
  return longhands;
}
