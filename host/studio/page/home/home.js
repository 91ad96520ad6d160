// The project list and the template gallery.
import { ask, coalesced, write } from "../api.js";
import { control, emptyState, make, part, showList } from "../dom.js";
import { setting } from "../kept.js";
import { reasonOf, tellUnread } from "../messages.js";
import { query, state, watch } from "../state.js";
import { say, sayDate } from "../words.js";

/** @typedef {{ projectId: string, title: string, createdAt: string, url: string }} Listed */
/** @typedef {{ templateId: string, kind: string, title: string, summary: string, tags: string[], width?: number, height?: number, duration?: number }} Template */

const PAGE = 12;
const dialog = /** @type {HTMLDialogElement} */ (part("create"));
/** @type {Listed[] | null} */
let projects = null;
let wanted = PAGE;
/** @type {Template[] | null} */
let templates = null;
/** @type {Template | null} What the dialog makes a project of. */
let chosen = null;

/** Keeps this page's loopback name, under which the browser has its drafts. @param {string} url @returns {string} */
function linkTo(url) {
  const kept = new URLSearchParams([...query].filter(([name]) => name !== "entry"));
  return `${new URL(url, location.href).pathname}${kept.size > 0 ? `?${kept}` : ""}`;
}

/** @param {string} search @returns {AsyncGenerator<Listed>} */
async function* listProjects(search) {
  for (let cursor = ""; ;) {
    const fields = Object.entries({ cursor, query: search }).filter(([, value]) => value);
    const page = await ask(`projects?${new URLSearchParams(fields)}`);
    yield* page.projects;
    if (!(cursor = page.nextCursor)) return;
  }
}

/** @param {string} title @param {string} seed @returns {HTMLElement} A card of type, in a hue of its own. */
function lettering(title, seed) {
  const element = make("span", { className: "lettering", ariaHidden: "true" }, title);
  element.style.setProperty(
    "--hue",
    String([...seed].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0)),
  );
  return element;
}

/** @param {Listed} project @returns {HTMLElement} */
function projectCard({ projectId, title, createdAt, url }) {
  const isOpen = projectId === state.film?.project?.projectId;
  return make(
    "a",
    { className: "project", href: linkTo(url) },
    lettering([...title][0], projectId),
    make("span", "", make("strong", "excerpt", title), make("span", "dim", sayDate(createdAt))),
    isOpen && make("span", "chip", say("Open now")),
  );
}

/** @param {Template | null} template */
function offer(template) {
  chosen = template;
  part("create-source").textContent = template?.title ?? "";
  part("create-error").textContent = "";
  dialog.showModal();
}

/** @param {Template} template @returns {HTMLElement} */
function templateCard(template) {
  const { templateId, kind, title, summary, width, height, duration } = template;
  const poster = make("img", {
    src: `/page/home/posters/${encodeURIComponent(templateId)}.jpg`,
    alt: "",
    loading: "lazy",
  });
  poster.onerror = () => poster.replaceWith(lettering(title, templateId));
  const facts = [
    kind !== "template" && say("Reference video"),
    width && `${width}×${height}`,
    duration && `${duration} s`,
  ];
  return make(
    "button",
    { className: "template", onclick: () => offer(template) },
    make("span", "poster", poster),
    make("strong", "", title),
    make("span", { className: "summary", title: summary }, summary),
    make("span", "dim", facts.filter(Boolean).join(" · ")),
  );
}

function draw() {
  const search = control("search").value.trim().toLowerCase();
  const none = () =>
    search
      ? emptyState("grid", say("Nothing matches"), say("Try another word."))
      : emptyState(
          "grid",
          say("No projects yet"),
          say("Start from a template below, or ask your agent to make a film."),
        );
  if (projects) {
    const items = projects.length > 0 ? projects.slice(0, wanted) : [null];
    showList(
      part("projects"),
      items,
      (one) => (one ? projectCard(one) : none()),
      (one) => one ?? search,
    );
  }
  part("more-projects").hidden = (projects?.length ?? 0) <= wanted;
  const matching = (templates ?? []).filter(({ title, summary, tags }) =>
    `${title} ${summary} ${tags}`.toLowerCase().includes(search),
  );
  showList(part("templates"), templates && search && matching.length === 0 ? [null] : matching, (one) =>
    one ? templateCard(one) : none(),
  );
}

const load = coalesced(async () => {
  try {
    const found = [];
    for await (const project of listProjects(control("search").value.trim())) if (found.push(project) > wanted) break;
    projects = found;
    draw();
    if (templates) return;
    const catalogue = await ask("templates");
    templates = catalogue.templates;
    part("catalogue-warning").textContent = catalogue.warning ?? "";
    draw();
  } catch (error) {
    tellUnread(error);
  }
});

/** Goes back to the project that was open when the last server stopped. */
async function resume() {
  const projectId = setting("resume");
  if (!projectId) return;
  setting("resume", null);
  for await (const project of listProjects(""))
    if (project.projectId === projectId) return location.replace(linkTo(project.url));
}

part("create-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const title = control("create-title").value.trim();
  const source = !chosen
    ? { projectType: "natural_language" }
    : chosen.kind === "template"
      ? { projectType: "template", templateId: chosen.templateId }
      : { projectType: "reference_video", referenceVideoId: chosen.templateId };
  control("create-submit").disabled = true;
  try {
    const requirements = control("create-brief").value.trim() || title;
    location.assign(linkTo((await write("motion_create_project", { title, requirements, ...source })).previewUrl));
  } catch (error) {
    part("create-error").textContent = reasonOf(error);
  }
  control("create-submit").disabled = false;
});
part("create-cancel").addEventListener("click", () => dialog.close());
part("new-project").addEventListener("click", () => offer(null));
part("search").addEventListener("input", () => ((wanted = PAGE), load()));
part("more-projects").addEventListener("click", () => ((wanted += PAGE), load()));

let isShown = false;
watch(["film", "isHomeOpen"], () => {
  const [was, isHome] = [isShown, state.film?.kind === "home"];
  isShown = isHome || state.isHomeOpen;
  document.body.classList.toggle("at-home", isShown);
  if (isShown && !was) load();
  if (isHome && !was) resume().catch(tellUnread);
});
watch(["lang"], draw);
