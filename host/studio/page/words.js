// The page's languages. The English text is the key.
import { setting } from "./kept.js";
import { query, state, update } from "./state.js";
import { CHINESE } from "./words-zh.js";

/** @param {string} text @param {Record<string, unknown>} [fields] Fills each `{name}`. @returns {string} */
export function say(text, fields = {}) {
  const pattern = state.lang === "zh" && Object.hasOwn(CHINESE, text) ? CHINESE[text] : text;
  return pattern.replace(/\{(\w+)\}/g, (_, name) => String(fields[name]));
}

/** @param {number} seconds @returns {string} */
export const sayTime = (seconds) => `${seconds.toFixed(2)} s`;

/** @param {number} bytes @returns {string} */
export const sayBytes = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** @param {string} iso @returns {string} The time of day, with the date unless that is today. */
export function sayDate(iso) {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return "";
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(state.lang, { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
}

/** The markup's own English, by element: its text under `data-say`, and its labels. */
const marked = [...document.querySelectorAll("[data-say], [aria-label], [placeholder]")].map((element) => ({
  element,
  text: element.hasAttribute("data-say") ? element.textContent : null,
  label: element.getAttribute("aria-label"),
  placeholder: element.getAttribute("placeholder"),
}));

/** Names a control, with its key in the tooltip. @param {Element} element @param {string} label */
export function nameControl(element, label) {
  const key = element.getAttribute("data-key");
  element.ariaLabel = label;
  if (element.matches("button")) element.setAttribute("title", key ? `${label} (${key})` : label);
}

/** @param {string} lang */
function speak(lang) {
  update({ lang });
  document.documentElement.lang = lang === "zh" ? "zh-CN" : "en";
  for (const { element, text, label, placeholder } of marked) {
    if (text) element.textContent = say(text);
    if (label) nameControl(element, say(label));
    if (placeholder) element.setAttribute("placeholder", say(placeholder));
  }
}

export function switchLanguage() {
  speak(state.lang === "zh" ? "en" : "zh");
  setting("lang", state.lang);
  if (!query.has("lang")) return;
  query.set("lang", state.lang);
  history.replaceState(null, "", `?${query}`);
}

speak((query.get("lang") ?? setting("lang") ?? navigator.language).startsWith("zh") ? "zh" : "en");
