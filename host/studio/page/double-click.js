// A button that acts once. The second half of a double click would press it again, or whatever has taken its place.

let isGuarded = false;

/** @param {MouseEvent} event */
function swallowSecond(event) {
  if (event.detail < 2) isGuarded = false;
  if (!isGuarded) return;
  event.preventDefault();
  event.stopPropagation();
}

window.addEventListener("click", swallowSecond, true);
window.addEventListener("dblclick", swallowSecond, true);

/** @param {() => unknown} work @returns {() => void} A click's handler. */
export const once = (work) => () => {
  isGuarded = true;
  work();
};
