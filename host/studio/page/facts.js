// A film's script can send anything in the runtime's name, so every answer from its frame is rebuilt from checked parts.

const MAX_ITEMS = 500;
const MAX_SECONDS = 7200;
const KINDS = ["part", "video", "audio", "img"];

/** @param {unknown} value @param {number} [limit] @returns {string} */
export const textOf = (value, limit = 240) => (typeof value === "string" ? value.slice(0, limit).toWellFormed() : "");

/** @param {unknown} value @param {number} least @param {number} most @returns {number} */
export const numberOf = (value, least, most) =>
  Math.max(least, Math.min(most, typeof value === "number" && Number.isFinite(value) ? value : 0));

/** @param {unknown} value @returns {any[]} */
export const listOf = (value) => (Array.isArray(value) ? value.slice(0, MAX_ITEMS).filter(Boolean) : []);

/** @param {unknown} value @returns {number} */
const timeOf = (value) => numberOf(value, 0, MAX_SECONDS);

/** @param {any} value @returns {string | number | boolean} A font or an image may be an object. */
function scalarOf(value) {
  return typeof value === "boolean" || Number.isFinite(value)
    ? value
    : textOf(value?.name ?? value?.url ?? value, 8000);
}

/** @param {unknown} value @returns {Box | null} */
function boxOf(value) {
  return Array.isArray(value) ? /** @type {Box} */ ([0, 1, 2, 3].map((at) => numberOf(value[at], -1e5, 1e5))) : null;
}

/** @param {any} value @returns {SourcePlace | null} */
const placeOf = (value) =>
  textOf(value?.file) ? { file: textOf(value.file), line: Math.floor(numberOf(value.line, 1, 1e9)) } : null;

/** @param {any} value @returns {Binding | null} */
function bindingOf(value) {
  const box = boxOf(value?.box);
  if (!box) return null;
  return {
    id: textOf(value.id),
    file: textOf(value.file),
    value: Number.isFinite(value.value) ? value.value : textOf(value.value, 1e6),
    isOverridden: value.isOverridden === true,
    box,
    fontSize: numberOf(value.fontSize, 1, 2000),
    fontWeight: textOf(value.fontWeight, 4),
    textAlign: textOf(value.textAlign, 10),
  };
}

/** @param {any} value @returns {Picked | null} */
export function pickedOf(value) {
  if (!textOf(value?.tag)) return null;
  const variables = Object.entries(value.variables ?? {}).slice(0, 50);
  return {
    box: boxOf(value.box),
    tag: textOf(value.tag, 40),
    name: textOf(value.name, 100),
    className: textOf(value.className, 100),
    region: textOf(value.region, 200) || null,
    target: textOf(value.target, 200) || null,
    text: textOf(value.text),
    selector: textOf(value.selector, 1000),
    source: placeOf(value.source),
    html: textOf(value.html, 600),
    variables: Object.fromEntries(variables.map(([id, one]) => [textOf(id), scalarOf(one)])),
    binding: bindingOf(value.binding),
  };
}

/** @param {any} value @returns {NamedInterval} */
const spanOf = ({ name, start, end }) => ({ name: textOf(name, 100), start: timeOf(start), end: timeOf(end) });

/** @param {any} value @returns {number | null} */
const indexOf = (value) => (Number.isSafeInteger(value) && value >= 0 ? value : null);

/** @param {any} value @returns {WrittenPlace | null} */
function writtenPlaceOf(value) {
  const [place, index] = [placeOf(value), indexOf(value?.index)];
  return place && index !== null ? { ...place, index } : null;
}

/** @param {any} value @returns {Clip} */
function clipOf(value) {
  return {
    ...spanOf(value),
    kind: KINDS.includes(value.kind) ? value.kind : "element",
    selector: textOf(value.selector, 1000),
    place: value.isScripted === false ? writtenPlaceOf(value.place) : null,
    host: indexOf(value.host),
    sound: textOf(value.sound, 1000) || null,
    loops: value.loops === true,
    origin: timeOf(value.origin),
    inPoint: typeof value.inPoint === "number" ? numberOf(value.inPoint, 0, 1e6) : null,
    rate: numberOf(value.rate, 0.1, 10),
    depth: numberOf(value.depth, 0, 20),
  };
}

/** @param {any} value @returns {Outline} */
export const outlineOf = (value) => ({
  clips: listOf(value?.clips).map(clipOf),
  scenes: listOf(value?.scenes).map((one) => ({ ...spanOf(one), clip: indexOf(one.clip) })),
  root: writtenPlaceOf(value?.root),
  values: listOf(value?.values).map((one) => ({
    file: textOf(one.file),
    id: textOf(one.id),
    value: scalarOf(one.value),
  })),
});
