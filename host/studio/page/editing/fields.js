// The control for each type of variable.
import { isComposing, make, onLeave } from "../dom.js";
import { picturePicker } from "./picture-picker.js";
import { textOf, tidied } from "./values.js";

/**
 * @typedef {object} Field
 * @property {HTMLElement[]} controls
 * @property {HTMLElement} [drawer] What opens under them.
 * @property {(value: any) => void} show
 */
/**
 * @typedef {object} Listener
 * @property {(value: unknown) => void} type The value is on its way.
 * @property {() => void} commit
 * @property {() => void} drop
 */

/** @param {HTMLInputElement | HTMLTextAreaElement} input @param {unknown} value Setting it would move the caret. */
function setText(input, value) {
  if (input.value !== String(value ?? "")) input.value = String(value ?? "");
}

/**
 * Enter or leaving saves, and Escape drops.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {() => unknown} read
 * @param {Listener} listener
 */
export function wireText(input, read, { type, commit, drop }) {
  // A value that was refused is only sent again when the person asks, and not by their clicking elsewhere.
  let isNew = false;
  const save = () => ((isNew = false), commit());
  input.oninput = () => ((isNew = true), type(read()));
  input.onkeydown = (event) => {
    if (isComposing(event) || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") drop();
    else save();
  };
  onLeave(input, () => isNew && save());
}

/** @param {HTMLInputElement | HTMLSelectElement} input @param {() => unknown} read @param {Listener} listener */
function wireChoice(input, read, { type, commit }) {
  input.oninput = () => type(read());
  input.onchange = () => (type(read()), commit());
}

/** @param {Variable} variable @param {string} id @param {Listener} listener @returns {Field} */
function textField(variable, id, listener) {
  const input = make("textarea", { id, rows: 1, spellcheck: false });
  // A font or an image may be an object, whose other fields are kept.
  const key = variable.type === "font" ? "name" : "url";
  /** @type {object | null} */
  let around = null;
  wireText(input, () => (around ? { ...around, [key]: input.value } : input.value), listener);
  return {
    controls: [input],
    show(value) {
      around = value && typeof value === "object" ? value : null;
      setText(input, around ? value[key] : value);
    },
  };
}

/** @param {Variable} variable @param {string} id @param {Listener} listener @returns {Field} */
function numberField({ min, max, step, unit, label }, id, listener) {
  const limits = { min: String(min ?? ""), max: String(max ?? "") };
  const input = make("input", { id, type: "number", step: "any", ...limits });
  const fine = Number(max) - Number(min) > 20 ? 1 : 0.01;
  const slider = make("input", {
    type: "range",
    ariaLabel: String(label ?? ""),
    ...limits,
    step: String(step ?? fine),
  });
  wireText(input, () => (input.value === "" ? "" : input.valueAsNumber), listener);
  wireChoice(slider, () => slider.valueAsNumber, listener);
  const isBounded = typeof min === "number" && typeof max === "number";
  return {
    controls: [...(isBounded ? [slider] : []), input, ...(unit ? [make("span", "dim", String(unit))] : [])],
    show(value) {
      if (input.valueAsNumber !== value) setText(input, value);
      setText(slider, value);
    },
  };
}

const palette = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {Variable} variable @param {string} id @param {Listener} listener @returns {Field} */
function colourField(variable, id, listener) {
  const { label } = variable;
  const swatch = make("input", { type: "color", ariaLabel: String(label ?? "") });
  const input = make("input", { id, className: "mono", spellcheck: false });
  wireChoice(swatch, () => swatch.value, listener);
  wireText(input, () => input.value, listener);
  return {
    controls: [swatch, input],
    show(value) {
      setText(input, value);
      // A canvas gives any opaque CSS colour back in the form that the swatch needs.
      palette.fillStyle = String(tidied(variable, value));
      if (palette.fillStyle.startsWith("#")) swatch.value = palette.fillStyle;
    },
  };
}

/** @param {Variable} variable @param {string} id @param {Listener} listener @returns {Field} */
function imageField(variable, id, listener) {
  const text = textField(variable, id, listener);
  /** @type {unknown} */
  let shown;
  const { opener, drawer, show } = picturePicker(String(variable.label), (url) => {
    listener.type(shown && typeof shown === "object" ? { ...shown, url } : url);
    listener.commit();
  });
  return {
    controls: [opener, ...text.controls],
    drawer,
    show: (value) => (text.show((shown = value)), show(textOf(value?.url ?? value))),
  };
}

/** @param {Variable} _variable @param {string} id @param {Listener} listener @returns {Field} */
function checkField(_variable, id, listener) {
  const input = make("input", { id, type: "checkbox" });
  wireChoice(input, () => input.checked, listener);
  return { controls: [input], show: (value) => (input.checked = String(value) === "true") };
}

/** @param {Variable} variable @param {string} id @param {Listener} listener @returns {Field} */
function choiceField({ options }, id, listener) {
  const all = (Array.isArray(options) ? options : []).map((one) => (one?.value === undefined ? { value: one } : one));
  const select = make("select", { id }, ...all.map(({ value, label }) => make("option", "", String(label ?? value))));
  wireChoice(select, () => all[select.selectedIndex].value, listener);
  return { controls: [select], show: (value) => (select.selectedIndex = all.findIndex((one) => one.value === value)) };
}

const FIELDS = new Map(
  Object.entries({
    number: numberField,
    color: colourField,
    boolean: checkField,
    enum: choiceField,
    image: imageField,
  }),
);

/** @param {Variable} variable @param {string} id The main control's. @param {Listener} listener @returns {Field} */
export const fieldFor = (variable, id, listener) =>
  (FIELDS.get(variable.type ?? "") ?? textField)(variable, id, listener);
