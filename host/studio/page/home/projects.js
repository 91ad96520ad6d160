// The list of projects.
import { BASE, ask, coalesced } from "../api.js";
import { onSight } from "../assets/on-sight.js";
import { control, emptyState, iconButton, make, part, showList } from "../dom.js";
import { setting } from "../kept.js";
import { tellUnread } from "../messages.js";
import { state, watch } from "../state.js";
import { say, sayDate } from "../words.js";
import { lettering, linkTo, nothingMatches } from "./cards.js";
import { askForTitle, askToRemove } from "./project-dialogs.js";

/**
 * @typedef {object} Listed
 * @property {string} projectId
 * @property {string} title Empty if its record is damaged.
 * @property {string} url
 * @property {string | null} changedAt
 * @property {string | null} stamp Of the film as it is now.
 * @property {string | null} thumbnail The stamp of the film that its thumbnail shows.
 * @property {{ state: string, percent: number, isCurrent: boolean } | null} export
 */

const PAGE = 12;
const whenSeen = onSight(1);
/** @type {{ projects: Listed[], total: number, query: string } | null} */
let found = null;
let wanted = PAGE;
/** @type {Map<string, HTMLImageElement>} By project, so that a card that is drawn again does not blink. */
const pictures = new Map();
/** @type {Map<string, string>} By project, the stamp of the last film that could not be drawn. */
const undrawn = new Map();

/** @param {Listed} project @returns {HTMLElement} */
function thumbnailOf({ projectId, title, stamp, thumbnail }) {
  const box = make("span", "poster", lettering([...title][0] ?? "?", projectId));
  if (thumbnail) {
    const picture = pictures.get(projectId) ?? make("img", { alt: "", loading: "lazy" });
    const src = `${BASE}/projects/thumbnail?${new URLSearchParams({ projectId, thumbnail })}`;
    if (picture.getAttribute("src") !== src) picture.src = src;
    pictures.set(projectId, picture);
    box.replaceChildren(picture);
  }
  if (stamp && stamp !== thumbnail && stamp !== undrawn.get(projectId)) {
    // A film with errors keeps the picture that it had. Its own page tells of them.
    whenSeen(box, () =>
      ask("projects/thumbnail", { projectId }).then(loadProjects, () => undrawn.set(projectId, stamp)),
    );
  }
  return box;
}

/** @param {Listed["export"]} job @returns {HTMLElement} */
function exportChip(job) {
  if (!job) return make("span", "chip", say("Not exported"));
  if (job.state === "failed") return make("span", "chip bad", say("Export failed"));
  if (job.state !== "completed") return make("span", "chip working", say("Exporting {percent}%", job));
  return job.isCurrent
    ? make("span", "chip done", say("Exported"))
    : make("span", "chip pending", say("Changed since export"));
}

/** @param {Listed} project @returns {HTMLElement} */
function card(project) {
  const { projectId, changedAt, url } = project;
  const title = project.title || say("Damaged project");
  const named = { projectId, title };
  const rename = iconButton("rename", say("Rename {title}", named), () => askForTitle(named, loadProjects));
  const remove = iconButton("trash", say("Remove {title}", named), () => askToRemove(named, loadProjects));
  // With ids, they keep the focus when the card is drawn again.
  [rename.id, remove.id] = [`rename-${projectId}`, `remove-${projectId}`];
  const isOpen = projectId === state.film?.project?.projectId;
  const facts = make(
    "span",
    "facts",
    changedAt && make("time", { className: "dim", dateTime: changedAt }, sayDate(changedAt)),
    changedAt && exportChip(project.export),
    isOpen && make("span", "chip working", say("Open now")),
  );
  const words = make("span", "", make("strong", "text", title), facts);
  return make(
    "div",
    "project",
    make("a", { id: `open-${projectId}`, href: linkTo(url) }, thumbnailOf(project), words),
    make("span", "", rename, remove),
  );
}

function draw() {
  if (!found) return;
  const { projects, total, query } = found;
  const help = say("Start from a template below, or ask your agent to make a film.");
  showList(
    part("projects"),
    projects.length > 0 ? projects : [null],
    (one) => (one ? card(one) : query ? nothingMatches() : emptyState("grid", say("No projects yet"), help)),
    (one) => one ?? query,
  );
  part("more-projects").hidden = total === projects.length;
  part("more-projects").textContent = say("Show more ({count} left)", { count: total - projects.length });
}

export const loadProjects = coalesced(async () => {
  const query = control("search").value.trim();
  const fields = new URLSearchParams({ query, limit: String(wanted) });
  await ask(`projects?${fields}`).then((answer) => (found = { ...answer, query }), tellUnread);
  draw();
});

export function searchProjects() {
  wanted = PAGE;
  loadProjects();
}

/** Goes back to the project that was open when the last server stopped. */
export async function resume() {
  const projectId = setting("resume");
  if (!projectId) return;
  setting("resume", null);
  /** @type {Listed[]} */
  const all = (await ask("projects").catch(tellUnread))?.projects ?? [];
  const project = all.find((one) => one.projectId === projectId);
  if (project) location.replace(`${project.url}${location.search}${location.hash}`);
}

part("more-projects").addEventListener("click", () => ((wanted += PAGE), loadProjects()));
watch(["lang"], draw);
