// A video's Download link. A side panel may drop a download without a word, and a page cannot tell that it has. So a
// click also shows the other ways to the file.
import { button, make } from "../dom.js";
import { icon } from "../icons.js";
import { writeClipboard } from "../messages.js";
import { query } from "../state.js";
import { say } from "../words.js";

/** Holds the id of a job whose video the page downloads as it opens. */
const ASKED = "download";

/** A tab may not download what a sandboxed panel points it at, so it gets the Studio, which then asks itself. @param {string} id */
function tabFor(id) {
  const url = new URL(location.href);
  url.searchParams.delete("embedded");
  url.searchParams.set(ASKED, id);
  return url;
}

/** @returns {string | null} The job that this tab was opened for, the first time that it is asked. */
export function takeAskedDownload() {
  const id = query.get(ASKED);
  query.delete(ASKED);
  if (id) history.replaceState(null, "", `?${query}`);
  return id;
}

/** @param {string} id @param {string} url @param {string} path @returns {HTMLElement} */
function otherWays(id, url, path) {
  const status = make("p", { role: "status" }, say("No download? Some panels block them. Get the video another way:"));
  /** @param {string} text @param {string} done @param {string} refused */
  const copy = async (text, done, refused) => (status.textContent = (await writeClipboard(text)) ? done : refused);
  const place = say("The video is at {path}", { path });
  const copyLink = () => copy(url, say("Copied. Paste it into your browser."), place);
  const openTab = () =>
    window.open(tabFor(id)) ?? (status.textContent = say("This panel opens no tabs. Copy the link instead."));
  return make(
    "div",
    "other-ways",
    status,
    window.top !== window && button(say("Open in a tab"), openTab, "small"),
    button(say("Copy link"), copyLink, "small"),
    button(say("Copy file path"), () => copy(path, say("Copied"), place), "small"),
  );
}

/** @param {ExportJob} job One that has its video. @returns {HTMLElement} For its row. */
export function downloadLink({ id, downloadUrl, path = "" }) {
  const properties = { id: `download-${id}`, className: "button small", href: downloadUrl, download: "" };
  const link = make("a", properties, icon("download"), say("Download"));
  link.addEventListener("click", () => {
    const [old, ways] = [document.querySelector(".other-ways"), otherWays(id, link.href, path)];
    link.parentElement?.append(ways);
    old?.remove();
    ways.scrollIntoView({ block: "nearest" });
  });
  return link;
}
