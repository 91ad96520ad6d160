// Dismissible messages over the stage.
import { Refusal } from "./api.js";
import { button, iconButton, make, part } from "./dom.js";
import { reasonOf, withoutKeys } from "./reasons.js";
import { say } from "./words.js";

export { reasonOf };

/**
 * @typedef {object} Message
 * @property {string} title
 * @property {string} [text]
 * @property {string[]} [paths]
 * @property {[string, () => unknown]} [action] A button's label, and what it does.
 * @property {boolean} [isBrief] Whether it goes by itself.
 */

const BRIEF_MS = 3000;

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/** @param {string} topic */
export function dismiss(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}

/** @param {string} topic A newer message replaces the one of its topic. @param {Message} message */
export function tell(topic, { title, text, paths = [], action, isBrief = false }) {
  dismiss(topic);
  const content = make(
    "div",
    "",
    make("strong", "", title),
    text && make("p", "", withoutKeys(text)),
    paths.length > 0 && make("ul", "", ...paths.map((path) => make("li", "", path))),
    action && button(action[0], () => (dismiss(topic), action[1]())),
  );
  const close = !isBrief && iconButton("close", say("Dismiss"), () => dismiss(topic));
  const properties = isBrief ? { className: "message brief", role: "status" } : { className: "message", role: "alert" };
  const element = make("div", properties, content, close);
  shown.set(topic, part("messages").appendChild(element));
  if (isBrief) setTimeout(() => element.isConnected && dismiss(topic), BRIEF_MS);
}

/** @param {string} title */
export const mention = (title) => tell("brief", { title, isBrief: true });

/** @param {unknown} error @returns {boolean} */
export const isOffline = (error) => error instanceof Refusal && error.code === "OFFLINE";

/** For a read. A server that has gone is shown elsewhere. @param {unknown} error */
export function tellUnread(error) {
  if (!isOffline(error)) tell("read", { title: say("The project could not be read"), text: reasonOf(error) });
}

/** @param {string} text @returns {Promise<boolean>} Whether the browser allowed it. */
export async function writeClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A side panel is seldom granted the clipboard, but a click in it may still copy.
    /** @param {ClipboardEvent} event */
    const supply = (event) => (event.clipboardData?.setData("text/plain", text), event.preventDefault());
    document.addEventListener("copy", supply);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return isCopied;
  }
}

/** @param {string} text */
export async function copy(text) {
  if (await writeClipboard(text)) mention(say("Copied"));
  else tell("copy", { title: say("The browser did not allow copying. Select the text here."), text });
}
