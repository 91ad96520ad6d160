// How the text of one frame is cut off, covered or written over. Whether that lasts is for `inspect/tracks.js`.
import { FRAME, area, around, heightOf, isLayer, meet, shared, totalArea, widthOf, within } from "./boxes.js";
import { depthsAt } from "./stack.js";
import { allows, quote, quoteOf } from "./survey.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./parts.js").Part} Part */
/** @typedef {import("./stack.js").Reading} Reading */
/** @typedef {import("./survey.js").Words} Words */

/**
 * @typedef {object} Fault
 * @property {string} code
 * @property {keyof Box} [side] Where the text is cut.
 * @property {Element} [other] What it collides with.
 * @property {number} harm About the share of its passage that is lost.
 * @property {number[]} marks In ems from the text's corner. They move as the text passes what cuts it.
 * @property {() => string} describe
 * @property {"read" | "seen"} [unless] What makes it a device of the film, if it happens at any time.
 */

/** @typedef {{ reading: Reading, faults: Fault[], isCovered: boolean }} Judged */

/** @type {(keyof Box)[]} */
const SIDES = ["left", "top", "right", "bottom"];
/** @param {keyof Box} side */
const isAcross = (side) => side === "left" || side === "right";

/** @param {Words} words @param {Box} bounds @param {keyof Box} side @returns {number} How far it reaches outside. */
const overhang = ({ box }, bounds, side) => (bounds[side] - box[side]) * (side === "left" || side === "top" ? 1 : -1);

/** @param {Words} words @param {keyof Box} side @returns {number} The overhang that may be no ink at all. */
function slack({ size, lineCount, isAskew }, side) {
  // Ink is measured for all lines together, and the last may have no descender.
  return Math.max(2, size * (isAskew ? 0.5 : lineCount > 1 && !isAcross(side) ? 0.25 : 0.07));
}

/**
 * @param {Words} words
 * @param {Box} bounds
 * @param {keyof Box} side
 * @param {string} code
 * @param {string} what
 * @returns {Fault}
 */
function cut(words, bounds, side, code, what) {
  const { box, size, passage } = words;
  const amount = overhang(words, bounds, side);
  const whole = (isAcross(side) ? widthOf : heightOf)(around(passage.pieces.map((piece) => piece.box)));
  const marks = [(bounds[side] - (isAcross(side) ? box.left : box.top)) / size];
  return { code, side, harm: amount / whole, marks, describe: () => what.replace("#", String(Math.round(amount))) };
}

/** @param {Part} part @returns {boolean} Whether it is a view that has come close, or a wide one that pans. */
const isCamera = ({ isTransformed, box }) =>
  isTransformed && isLayer(box) && (widthOf(box) > 1.25 * FRAME.right || heightOf(box) > 1.25 * FRAME.bottom);

/** @param {Words} words @param {Part} clipper @param {keyof Box} side @returns {boolean} */
function isCutOnPurpose({ part, text, lineCount }, clipper, side) {
  const inner = part.below(clipper);
  const { overflowX, overflowY } = clipper.style;
  const endsInDots = (/** @type {Part} */ { style }) =>
    isAcross(side) ? style.textOverflow === "ellipsis" : style.webkitLineClamp !== "none";
  if ([clipper, ...inner].some(endsInDots) || (overflowX !== overflowY && overflowY === "auto")) return true;
  if (["auto", "scroll"].includes(isAcross(side) ? overflowX : overflowY) || clipper.element.scrollTop > 0) return true;
  // A list that scrolls, or the reel of a counter.
  const isReel = inner.some(({ shift, box }) => shift !== 0 && heightOf(box) > 1.5 * heightOf(clipper.box));
  return !isAcross(side) && (isReel || (lineCount > 4 && /^[\d ]+$/.test(text)));
}

/** @param {Words} words @returns {boolean} Whether the flow of the text before it has pushed it out of sight. */
function isPushedOut({ part, passage }) {
  const isInFlow = (/** @type {Part} */ one) => !one.isPlaced && !one.isMoved;
  if (passage.pieces.some(({ seen }) => seen.length > 0)) {
    return part.below(passage.part).every((one) => isInFlow(one) && one.clips[0]?.part !== one);
  }
  const { parent } = passage.part;
  if (!parent || parent.isPage || !part.below(parent).every(isInFlow)) return false;
  const { left, top, right, bottom } = parent.box;
  const isAboutTheFrame = right - left < 1.5 * FRAME.right && bottom - top < 1.5 * FRAME.bottom;
  return isAboutTheFrame && area(shared(parent.box, shared(parent.opening, FRAME))) > area(parent.box) / 2;
}

/** @param {Words} words @returns {Fault[]} */
function cuts(words) {
  const { part, seen, size } = words;
  // Other text that is wholly out of sight is waiting there.
  if (seen.length === 0 && !isPushedOut(words)) return [];
  const { plate } = part;
  const faults = SIDES.flatMap((side) => {
    const least = slack(words, side);
    const outside = overhang(words, FRAME, side);
    const clip = part.clips.find(({ box }) => overhang(words, box, side) > Math.max(least, outside + 1));
    if (clip) {
      const isMeant = part.isMasked || isCutOnPurpose(words, clip.part, side);
      return isMeant ? [] : [cut(words, clip.box, side, "text-clipped", "is cut off by # px by a box around it")];
    }
    if (outside > least) {
      return part.lineage.some(isCamera) ? [] : [cut(words, FRAME, side, "text-cut", "reaches # px outside the frame")];
    }
    if (!plate || overhang(words, plate.box, side) <= least + size / 5 || !meet(plate.box, words.box)) return [];
    const isMoved = part.below(plate).some(({ isPlaced, shift }) => isPlaced || shift !== 0);
    return isMoved ? [] : [cut(words, plate.box, side, "text-clipped", "runs # px out of the box behind it")];
  });
  return seen.length > 0 ? faults : faults.map((fault) => ({ ...fault, unless: "seen" }));
}

/**
 * @param {Words} words
 * @param {Box[]} lost
 * @param {Element} other
 * @returns {Pick<Fault, "other" | "harm" | "marks">}
 */
function loss({ box, size, passage }, lost, other) {
  const all = around(lost);
  const marks = SIDES.map((side) => (all[side] - (isAcross(side) ? box.left : box.top)) / size);
  return { other, marks, harm: totalArea(lost) / totalArea(passage.pieces.flatMap(({ ink }) => ink)) };
}

/** @param {Reading} reading @returns {Fault | undefined} */
function cover({ words, above }) {
  const { seen, size, part } = words;
  for (const { element, box, opening, paint } of above) {
    // A pointer or an icon.
    const isSmall = Math.max(widthOf(box), heightOf(box)) < Math.max(2.5 * size, FRAME.right / 25);
    if (paint.density < 0.5 || (isSmall && !element.textContent?.trim())) continue;
    const lost = within(seen, shared(box, opening)).filter((one) => heightOf(one) > 0.3 * size);
    const share = totalArea(lost) / totalArea(seen);
    if (lost.reduce((sum, one) => sum + widthOf(one), 0) < 0.7 * size && share < 0.5) continue;
    const text = element.textContent?.trim().replace(/\s+/g, " ");
    const isPanel = area(box) > area(FRAME) / 6;
    const takesItsPlace = !text || (part.plate && area(shared(box, part.plate.box)) > 0.9 * area(part.plate.box));
    const name = `<${element.localName}${element.id ? ` id="${element.id}"` : ""}>`;
    return {
      ...loss(words, lost, element),
      code: "text-covered",
      describe: () => `is covered by ${name}${text ? `, which says ${quote(text)}` : ""}`,
      unless: isPanel || (share > 0.9 && takesItsPlace) ? "read" : undefined,
    };
  }
  return undefined;
}

/** @param {Words} words @returns {Fault | undefined} If its lines are written over each other. */
function crowding(words) {
  const { ink, lineCount, part, box } = words;
  if (lineCount < 2 || part.angle !== 0 || heightOf(box) > (1 + 0.62 * (lineCount - 1)) * heightOf(ink[0]))
    return undefined;
  return { code: "text-overlap", harm: 0.5, marks: [], describe: () => "has lines that overlap each other" };
}

/** @param {Words} words @param {Words} other @returns {Fault | undefined} */
function overlap(words, other) {
  // The same words twice are a shadow or an outline.
  if (words.passage === other.passage || words.text === other.text || !meet(words.box, other.box)) return undefined;
  const lost = words.seen.flatMap((line) => {
    const isDeep = (/** @type {Box} */ one) =>
      heightOf(shared(line, one)) > Math.min(heightOf(line), heightOf(one)) / 3;
    return within(other.seen.filter(isDeep), line);
  });
  if (lost.reduce((sum, one) => sum + widthOf(one), 0) < 0.4 * Math.min(words.size, other.size)) return undefined;
  if ((words.part.isShaped || other.part.isShaped) && depthsAt(lost[0], [words.part, other.part]).includes(-1))
    return undefined;
  if (quoteOf(words) === quoteOf(other)) return undefined;
  return {
    ...loss(words, lost, other.part.element),
    code: "text-overlap",
    describe: () => `overlaps ${quoteOf(other)}`,
  };
}

/** @param {Words} words @returns {Part | undefined} The bar that it is written on, as a caption or a lower third is. */
function barOf({ part, size }) {
  const ground = part.lineage.find(({ paint }) => paint.density >= 0.5);
  return ground && ground.angle === 0 && heightOf(ground.box) < 6 * size && !isLayer(ground.box) ? ground : undefined;
}

/**
 * @param {Words} words
 * @param {Part | undefined} own Its bar.
 * @param {Words} other
 * @param {Part} bar The other's.
 * @returns {Fault | undefined} If it, or its bar, lies across the edge of a bar that it has nothing to do with.
 */
function straddle(words, own, other, bar) {
  if (!meet(own?.box ?? words.box, bar.box) || words.part.lineage.includes(bar)) return undefined;
  const common = bar.lineage.find((one) => words.part.lineage.includes(one));
  if (common && !isLayer(common.box)) return undefined;
  const boxes = own ? within([own.box], own.opening) : words.seen;
  const lost = within(boxes, shared(bar.box, bar.opening));
  const isDeep = (/** @type {Box} */ one) => Math.min(widthOf(one), heightOf(one)) > 0.4 * words.size;
  if (!lost.some(isDeep) || totalArea(lost) > 0.85 * Math.min(totalArea(boxes), area(bar.box))) return undefined;
  if (bar.isShaped && depthsAt(lost[0], [bar])[0] < 0) return undefined;
  const describe = () => `overlaps the box of ${quoteOf(other)}`;
  return { ...loss(words, lost, bar.element), code: "text-overlap", harm: 0.02, describe };
}

/** @param {Reading[]} readings @returns {Judged[]} */
export function layoutFaults(readings) {
  const judged = readings.map((reading) => {
    const { words } = reading;
    const covered = words.isAskew ? undefined : cover(reading);
    const faults = allows(words, "overflow") ? [] : cuts(words);
    if (covered && !allows(words, "occlusion")) faults.push(covered);
    return { reading, faults, isCovered: Boolean(covered) };
  });
  const open = judged.filter(({ reading: { words }, isCovered }) => {
    return !isCovered && words.seen.length > 0 && !words.isAskew && !words.part.isMasked && !allows(words, "overlap");
  });
  const texts = open.map(({ reading }) => reading.words);
  const bars = texts.map(barOf);
  for (const [index, words] of texts.entries()) {
    let fault = crowding(words);
    for (let at = 0; at < index && !fault; at++) fault = overlap(words, texts[at]);
    for (let at = 0; at < (bars[index] ? index : texts.length) && !fault; at++) {
      const bar = bars[at];
      fault = bar && straddle(words, bars[index], texts[at], bar);
    }
    if (fault) open[index].faults.push(fault);
  }
  return judged;
}
