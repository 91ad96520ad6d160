// The header: what is open, and what is going on.
import { control, make, part, showList } from "./dom.js";
import { runningExport } from "./exports/jobs.js";
import { ENTRY, hasProject, query, state, watch } from "./state.js";
import { say } from "./words.js";

const { classList } = document.body;

/** @returns {[string, string]} The most pressing thing: a class for its colour, and its words. */
function status() {
  /** @param {string} wanted */
  const count = (wanted) => state.comments.filter(({ status }) => status === wanted).length;
  const [job, waiting] = [runningExport(), count("pending")];
  if (state.link === "offline") return ["bad", say("The server has stopped")];
  if (state.link === "connecting") return ["idle", say("Connecting")];
  if (state.saving > 0) return ["working", say("Saving…")];
  if (state.saved) return ["done", say("Saved as v{number}", { number: state.saved })];
  if (job) return ["working", say("Exporting {percent}%", { percent: Math.floor(job.progress * 100) })];
  if (count("working") > 0) return ["working", say("Agent working")];
  if (waiting > 0)
    return ["pending", waiting === 1 ? say("1 comment waiting") : say("{count} comments waiting", { count: waiting })];
  return ["done", say("Live")];
}

watch(["link", "saving", "saved", "exports", "comments", "unsent", "lang"], () => {
  const [className, textContent] = status();
  if (part("status").textContent !== textContent) Object.assign(part("status"), { className, textContent });
  classList.toggle("offline", state.link === "offline");
  const count = state.unsent.length;
  part("unsent-count").textContent = count > 0 ? say("Unsent comments: {count}", { count }) : "";
});

watch(["film", "player", "head", "lang"], () => {
  const { film, player, head } = state;
  part("language").textContent = state.lang === "zh" ? "EN" : "中文";
  if (!film) return;
  document.title = part("title").textContent = film.kind === "home" ? "motionbox" : film.title;
  document.body.dataset.kind = film.kind;
  classList.toggle("editable", hasProject());
  part("version").textContent = head ? `v${head.versionNumber}` : "";
  part("format").textContent = player
    ? `${player.film.width}×${player.film.height} · ${Number(player.fps.toFixed(2))} fps · ${Number(player.duration.toFixed(2))} s`
    : "";
  const entries = film.kind === "home" ? [] : [...new Set([...film.entries, ENTRY])];
  showList(part("entry"), entries, (value) => make("option", { value, selected: value === ENTRY }, value));
  part("entry").hidden = entries.length < 2;
});

part("entry").addEventListener("change", () => {
  query.set("entry", control("entry").value);
  location.search = String(query);
});
