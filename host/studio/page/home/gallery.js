// The gallery of templates.
import { ask, coalesced } from "../api.js";
import { control, make, part, showList } from "../dom.js";
import { icon } from "../icons.js";
import { tellUnread } from "../messages.js";
import { state, watch } from "../state.js";
import { say } from "../words.js";
import { lettering, nothingMatches } from "./cards.js";
import { offer } from "./create.js";

/** @typedef {import("./create.js").Template} Template */

/** @type {Template[] | null} Those that the search finds. */
let templates = null;
/** @type {"asked" | "whole" | "partial" | null} How the online catalogue has answered. */
let catalogue = null;

/** @param {Template} template @returns {Template} In the page's language, as far as it has that. */
function translated(template) {
  const all = Object.entries(template.translations ?? {});
  const own = template.translations?.[state.lang] ?? all.find(([tag]) => tag.startsWith(`${state.lang}-`))?.[1];
  return { ...template, title: own?.title || template.title, summary: own?.summary || template.summary };
}

/** @param {Template} template @returns {HTMLElement} */
function card(template) {
  const { templateId, isBuiltIn, kind, title, summary, width, height, duration } = template;
  const poster = isBuiltIn
    ? make("img", { src: `/page/home/posters/${templateId}.jpg`, alt: "", loading: "lazy" })
    : lettering(title, templateId);
  const facts = [
    kind !== "template" && say("Reference video"),
    width && `${width}×${height}`,
    duration && say("{seconds} s", { seconds: duration }),
  ];
  return make(
    "button",
    { className: "template", onclick: () => offer(template) },
    make("span", "poster", poster, make("span", "play-badge", icon("play"))),
    make("strong", "text", title),
    make("span", { className: "summary", title: summary }, summary),
    make("span", "dim", facts.filter(Boolean).join(" · ")),
  );
}

function draw() {
  part("catalogue-state").textContent =
    catalogue === "asked"
      ? say("Looking for more…")
      : catalogue === "partial"
        ? say("Some online templates could not be loaded.")
        : "";
  if (!templates) return;
  const shown = templates.length > 0 ? templates.map(translated) : [null];
  showList(part("templates"), shown, (one) => (one ? card(one) : nothingMatches()));
}

export const loadTemplates = coalesced(async () => {
  const fields = new URLSearchParams({ query: control("search").value });
  await ask(`templates?${fields}`).then((answer) => (templates = answer.templates), tellUnread);
  draw();
});

/** What is already known shows meanwhile. */
export async function refreshCatalogue() {
  if (catalogue === "asked") return;
  catalogue = "asked";
  const answer = await ask("templates/refresh", {}).catch(() => null);
  catalogue = answer?.isWhole ? "whole" : "partial";
  await loadTemplates();
}

watch(["lang"], draw);
