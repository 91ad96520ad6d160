// The Assets tab: the project's pictures, video and sound, and adding to them.
import { coalesced, read } from "../api.js";
import { control, emptyState, iconButton, make, part, showList } from "../dom.js";
import { icon } from "../icons.js";
import { copy, reasonOf, tell, tellUnread } from "../messages.js";
import { hasProject, state, update, watch } from "../state.js";
import { say, sayBytes } from "../words.js";
import { addAsset } from "./library.js";

/** @typedef {{ path: string, mimeType: string, bytes: number, specs: { width?: number, height?: number, duration?: number } }} Asset */

const chooser = control("files");
/** @type {Asset[]} */
let assets = [];

/** @param {Asset} asset @returns {HTMLElement} */
function card({ path, mimeType, bytes, specs: { width, height, duration } }) {
  const src = `${state.film?.filesUrl.replace(/\/$/, "")}/${path.split("/").map(encodeURIComponent).join("/")}`;
  const [kind] = mimeType.split("/");
  const name = path.split("/").at(-1);
  const preview =
    kind === "image"
      ? make("img", { src, alt: "", loading: "lazy" })
      : make(kind === "video" ? "video" : "audio", { src, preload: kind === "video" ? "metadata" : "none" });
  const thumb = make(
    preview instanceof HTMLMediaElement ? "button" : "div",
    "thumb",
    kind === "audio" && icon("audio"),
    preview,
  );
  if (preview instanceof HTMLMediaElement) {
    thumb.ariaLabel = thumb.title = say("Try {name}", { name });
    thumb.onclick = () => (preview.paused ? preview.play().catch(() => {}) : preview.pause());
    thumb.onblur = () => preview.pause();
    preview.onplay = preview.onpause = () => thumb.classList.toggle("sounding", !preview.paused);
  }
  const facts = [
    width && `${width}×${height}`,
    kind !== "image" && duration && `${duration.toFixed(1)} s`,
    sayBytes(bytes),
  ];
  return make(
    "li",
    "asset",
    thumb,
    make(
      "div",
      "",
      make("p", { className: "excerpt", title: path }, name),
      make("p", "dim", facts.filter(Boolean).join(" · ")),
    ),
    iconButton("copy", say("Copy its path"), () => copy(path)),
  );
}

function draw() {
  const help = say("Drop pictures, video or sound here. Then tell the agent where they go.");
  showList(part("assets"), assets.length > 0 ? assets : [null], (one) =>
    one ? card(one) : emptyState("img", say("No assets yet"), help),
  );
}

const load = coalesced(async () => {
  if (state.tab !== "assets" || !state.isPanelOpen || !hasProject()) return;
  await read("motion_get_project", { include: ["assets"] }).then((result) => (assets = result.assets), tellUnread);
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
      await addAsset(file, (share) => (rows[at].bar.value = share || 0));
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
watch(["head", "tab", "isPanelOpen"], load);
watch(["lang"], draw);
