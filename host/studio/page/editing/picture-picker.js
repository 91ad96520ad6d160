// Choosing one of the film's pictures, or uploading one, for an image variable.
import { addAsset, listAssets } from "../assets/library.js";
import { thumbnailOf } from "../assets/thumbnail.js";
import { coalesced } from "../api.js";
import { fill, make, showList } from "../dom.js";
import { icon } from "../icons.js";
import { reasonOf, tell, tellUnread } from "../messages.js";
import { state } from "../state.js";
import { say } from "../words.js";

/** How many more pictures each click on the last tile shows. */
const PAGE = 23;

/** Only what a URL would misread is escaped, so that the source stays readable. @param {string} path */
const urlOf = (path) => path.replace(/[%#?]|^[^/]*:/g, encodeURIComponent);

/**
 * @param {string} label The variable's.
 * @param {(url: string) => void} choose
 * @returns {{ opener: HTMLElement, drawer: HTMLElement, show: (url: string) => void }}
 */
export function picturePicker(label, choose) {
  const name = say("Choose a picture for {label}", { label });
  const opener = make("button", { type: "button", className: "picture", title: name, ariaLabel: name });
  const grid = make("div", "pictures");
  const chooser = make("input", { type: "file", accept: "image/*,.heic,.heif", hidden: true });
  const drawer = make("div", { className: "drawer", hidden: true }, grid, chooser);
  /** @type {import("../assets/library.js").Asset[]} */
  let pictures = [];
  /** @type {string | null} */
  let chosen = null;
  let [wanted, listedAt] = [PAGE, state.head];

  /** @param {boolean} isOpen */
  function open(isOpen) {
    [drawer.hidden, opener.ariaExpanded] = [!isOpen, String(isOpen)];
    if (isOpen) load();
  }
  /** @param {string} path */
  const pick = (path) => (open(false), opener.focus(), choose(urlOf(path)));
  /** @param {import("../assets/library.js").Asset | string} item */
  function tile(item) {
    if (item === "upload")
      return make("button", { type: "button", onclick: () => chooser.click() }, icon("upload"), say("Upload"));
    if (typeof item === "string")
      return make("button", { type: "button", onclick: () => ((wanted += PAGE), draw()) }, icon("plus"), say("More"));
    const { path } = item;
    return make(
      "button",
      { type: "button", className: "picture", title: path, value: path, onclick: () => pick(path) },
      thumbnailOf(item),
      make("span", "name", path.split("/").at(-1)),
    );
  }
  function draw() {
    showList(grid, ["upload", ...pictures.slice(0, wanted), ...(pictures.length > wanted ? ["more"] : [])], tile);
    for (const one of grid.querySelectorAll("button"))
      if (one.value)
        one.ariaPressed = String([one.value, urlOf(one.value)].includes(chosen?.replace(/^\.?\//, "") ?? ""));
  }
  const load = coalesced(async () => {
    listedAt = state.head;
    await listAssets().then((all) => (pictures = all.filter(({ kind }) => kind === "image")), tellUnread);
    draw();
  });

  opener.onclick = () => open(Boolean(drawer.hidden));
  drawer.onkeydown = (event) => event.key === "Escape" && (event.stopPropagation(), open(false), opener.focus());
  chooser.onchange = async () => {
    const [file] = chooser.files ?? [];
    const bar = drawer.appendChild(make("progress", { value: 0, ariaLabel: file.name }));
    chooser.value = "";
    try {
      const path = await addAsset(file, (share) => (bar.value = share || 0));
      if ((await listAssets()).some((one) => one.path === path && one.kind === "image")) pick(path);
      else tell("picture", { title: say("{name} is not a picture", { name: file.name }) });
    } catch (error) {
      tell("picture", { title: say("{name} was not added", { name: file.name }), text: reasonOf(error) });
    }
    bar.remove();
  };
  open(false);
  return {
    opener,
    drawer,
    show(url) {
      if (!drawer.hidden && listedAt !== state.head) load();
      if (url === chosen) return;
      chosen = url;
      // The page loads pictures only from the film.
      const isOwn = url !== "" && !/^([a-z][\w+.-]*:|\/\/)/i.test(url);
      const src = `${state.film?.filesUrl}${url.replace(/^\.?\//, "")}`;
      const picture = isOwn && make("img", { src, alt: "" });
      if (picture) picture.onerror = () => picture.replaceWith(icon("img"));
      fill(opener, picture || icon("img"));
      if (!drawer.hidden) draw();
    },
  };
}
