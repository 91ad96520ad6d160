// The Assets tab: the film's pictures, video, sound and fonts, and adding to them.
import { coalesced } from "../api.js";
import { control, emptyState, make, part, showList } from "../dom.js";
import { reasonOf, tell, tellUnread } from "../messages.js";
import { hasProject, state, update, watch } from "../state.js";
import { say } from "../words.js";
import { assetCard } from "./card.js";
import { addAsset, listAssets } from "./library.js";

const PAGE = 50;
const [chooser, search, kindChoice] = [control("files"), control("asset-search"), control("asset-kind")];
/** @type {import("./library.js").Asset[] | null} Those that the search finds. */
let assets = null;
let wanted = PAGE;
/** @type {string[]} The paths of what was added from this page, newest first. They lead the list. */
let added = [];

function draw() {
  if (!assets) return;
  const isFiltered = Boolean(search.value || kindChoice.value);
  /** @param {{ path: string }} asset */
  const rank = ({ path }) => (added.includes(path) ? added.indexOf(path) : added.length);
  const { compare } = new Intl.Collator(state.lang, { numeric: true });
  const found = assets
    .filter(({ kind }) => !kindChoice.value || kind === kindChoice.value)
    .sort((one, other) => rank(one) - rank(other) || compare(one.path, other.path));
  const help = say("Drop pictures, video, sound or fonts here. Then tell the agent where they go.");
  const none = () =>
    isFiltered
      ? emptyState("img", say("Nothing matches"), say("Try another word."))
      : emptyState("img", say("No assets yet"), help);
  showList(
    part("assets"),
    found.length > 0 ? found.slice(0, wanted) : [null],
    (one) => (one ? assetCard(one) : none()),
    (one) => one ?? isFiltered,
  );
  part("asset-filter").hidden = assets.length === 0 && !isFiltered;
  part("more-assets").hidden = found.length <= wanted;
  part("more-assets").textContent = say("Show more ({count} left)", { count: found.length - wanted });
}

const load = coalesced(async () => {
  if (state.tab !== "assets" || !state.isPanelOpen || !hasProject()) return;
  await listAssets(search.value).then((found) => (assets = found), tellUnread);
  draw();
});

/** @param {File[]} files */
async function add(files) {
  update({ tab: "assets", isPanelOpen: true });
  const rows = files.map(({ name }) => {
    const bar = make("progress", { value: 0, ariaLabel: name });
    return { bar, row: part("uploads").appendChild(make("li", "", make("p", "excerpt", name), bar)) };
  });
  for (const [at, file] of files.entries()) {
    try {
      added = [await addAsset(file, (share) => (rows[at].bar.value = share || 0)), ...added];
      search.value = kindChoice.value = "";
      load();
    } catch (error) {
      tell(`upload/${file.name}`, { title: say("{name} was not added", { name: file.name }), text: reasonOf(error) });
    }
    rows[at].row.remove();
  }
}

part("upload").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  add([...(chooser.files ?? [])]);
  chooser.value = "";
});
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover" && hasProject());
    if (type === "drop" && hasProject()) add([...event.dataTransfer.files]);
  });
}
search.addEventListener("input", () => ((wanted = PAGE), load()));
kindChoice.addEventListener("change", () => ((wanted = PAGE), draw()));
part("more-assets").addEventListener("click", () => ((wanted += PAGE), draw()));
watch(["film", "head", "tab", "isPanelOpen"], load);
watch(["lang"], draw);
