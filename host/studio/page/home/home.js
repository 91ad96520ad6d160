// When the project list and the template gallery show, and how they follow the server.
import { control, part } from "../dom.js";
import { play } from "../playhead.js";
import { state, update, watch } from "../state.js";
import { offer } from "./create.js";
import { follower } from "./follow.js";
import { loadTemplates, refreshCatalogue } from "./gallery.js";
import { loadProjects, resume, searchProjects } from "./projects.js";

let [isShown, isGone] = [false, false];

const followList = follower("projects/changes", loadProjects);

const followOwnProject = follower("project/changes", (/** @type {{ title?: string, isGone?: boolean }} */ now) => {
  const { film } = state;
  if (film && now.title && now.title !== film.title) update({ film: { ...film, title: now.title } });
  if (!now.isGone) return;
  isGone = true;
  play(0);
  show();
});

function show() {
  const [was, isHome, isOnline] = [isShown, state.film?.kind === "home", state.link === "online"];
  isShown = isHome || isGone || state.isHomeOpen;
  document.body.classList.toggle("at-home", isShown);
  document.body.classList.toggle("gone", isGone);
  followList(isOnline && isShown);
  followOwnProject(isOnline && (state.film?.kind ?? "project") === "project");
  if (!isShown || was) return;
  loadTemplates();
  refreshCatalogue();
  if (isHome) resume();
}

control("search").addEventListener("input", () => (searchProjects(), loadTemplates()));
part("new-project").addEventListener("click", () => offer(null));
watch(["film", "isHomeOpen", "link"], show);
