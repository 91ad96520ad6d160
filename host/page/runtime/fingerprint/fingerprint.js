// All that decides a frame's pixels, apart from the pictures, fonts and footage that the page loaded: what the browser
// computed and laid out. Two frames with the same fingerprint look the same. One that cannot be described is opaque.
import { COST, affordsFrame, refill, spend } from "./budget.js";
import { Changes } from "./changes.js";
import { Description, idIn } from "./description.js";
import { currentStyles } from "./styles.js";
import { moving } from "../pictures/picture-files.js";
import { resourcesLoaded } from "../dom/resources.js";

/** @typedef {import("./description.js").Parts} Parts */

/**
 * @typedef {object} Fingerprint
 * @property {Parts} layout
 * @property {Parts} paint
 * @property {Parts} shots
 * @property {Parts} boxes As they were when `layout` last changed. They follow from it, and are a check on that.
 */

const prelude = window.__motionbox;
const range = document.createRange();

/** @type {Changes | undefined} */
let changes;
/** @type {Fingerprint | undefined} */
let last;

function forget() {
  changes?.stop();
  changes = undefined;
}

prelude.forgetFrames = () => {
  forget();
  refill();
  last = undefined;
};

/** @returns {boolean} Whether something has the focus, is selected, lies over the page or is an anchor. */
const hasOtherState = () =>
  document.activeElement !== document.body ||
  location.hash !== "" ||
  getSelection()?.type === "Range" ||
  document.querySelector('dialog[open], [popover]:popover-open, [style*="anchor-name" i]') !== null;

/** @param {(Element | Text)[]} nodes @returns {Parts} */
function boxesOf(nodes) {
  /** @type {Parts} */
  const parts = [];
  for (const node of nodes) {
    if (node instanceof Text) range.selectNodeContents(node);
    for (const { x, y, width, height } of (node instanceof Text ? range : node).getClientRects())
      parts.push(x, y, width, height);
    parts.push(null);
  }
  spend(nodes.length * COST.box);
  return parts;
}

/**
 * @param {Map<Element, unknown>} footage What each video shows.
 * @returns {Promise<Fingerprint | null>} Null for an opaque frame.
 */
export async function fingerprint(footage) {
  if (prelude.isOpaque || hasOtherState()) return (forget(), null);
  if (!affordsFrame()) return null;
  // A frame that is only replayed must be laid out as one that is painted.
  await resourcesLoaded();
  const styles = await currentStyles();
  if (changes?.styles !== styles || prelude.isRestyled) forget();
  prelude.isRestyled = false;
  if (styles.isOpaque) return null;
  changes ??= new Changes(styles);
  changes.apply();
  const { layout, paint, shots, nodes, urls, isOpaque } = new Description(changes, footage);
  if (isOpaque) return null;
  const before = last?.layout;
  const stands = before?.length === layout.length && layout.every((part, index) => part === before[index]);
  const found = (last = { layout, paint, shots, boxes: last && stands ? last.boxes : boxesOf(nodes) });
  for (const url of urls) if (url && idIn(url) === null && (await moving(url).catch(() => true))) return null;
  return found;
}
