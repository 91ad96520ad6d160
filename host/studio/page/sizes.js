// The switch that lays the film out in another shape.
import { control, make, showList } from "./dom.js";
import { SIZE, query, state, watch } from "./state.js";

const SHAPES = [
  [16, 9],
  [9, 16],
  [1, 1],
  [4, 5],
];
const choice = control("size");

/** @param {string} size @returns {number[]} */
const sidesOf = (size) => size.split("x").map(Number);

/** @param {string} own @returns {string[]} The usual shapes, with its short side. */
function shapesLike(own) {
  const short = Math.min(...sidesOf(own));
  const sides = SHAPES.map((shape) => shape.map((side) => 2 * Math.round((short * side) / Math.min(...shape) / 2)));
  return sides.filter((both) => Math.max(...both) <= 7680).map((both) => both.join("x"));
}

/** @param {string} size @returns {string} */
function nameOf(size) {
  const [width, height] = sidesOf(size);
  const shape = SHAPES.find(([across, down]) => Math.abs((width * down) / (height * across) - 1) < 0.01);
  return shape?.join(":") ?? `${width}×${height}`;
}

watch(["film"], () => {
  const own = state.film?.ownSize;
  choice.hidden = !own;
  if (!own) return;
  const shown = SIZE ?? own;
  const others = shapesLike(own).filter((size) => nameOf(size) !== nameOf(own));
  showList(choice, [...new Set([own, ...others, shown])], (value) =>
    make("option", { value, selected: value === shown, title: value.replace("x", "×") }, nameOf(value)),
  );
});

choice.addEventListener("change", () => {
  if (choice.value === state.film?.ownSize) query.delete("size");
  else query.set("size", choice.value);
  location.search = String(query);
});
