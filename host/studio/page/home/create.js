// The dialog that plays a template and makes a project.
import { ask } from "../api.js";
import { control, part } from "../dom.js";
import { isOffline, reasonOf, tell } from "../messages.js";
import { say } from "../words.js";
import { linkTo } from "./cards.js";
import { playTemplate } from "./template-player.js";

/**
 * @typedef {object} Template
 * @property {string} templateId
 * @property {string} kind
 * @property {string} title
 * @property {string} summary
 * @property {boolean} [isBuiltIn]
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [duration]
 * @property {Record<string, { title?: string, summary?: string }>} [translations] By language.
 */

const dialog = /** @type {HTMLDialogElement} */ (part("create"));
/** @type {Template | null} What the dialog makes a project of. */
let chosen = null;
/** @type {{ requestId: string, isOpening: boolean } | null} From Create until the project's page has taken over. */
let attempt = null;
/** Aborted when the dialog closes. */
let showing = new AbortController();

/** @param {typeof attempt} next */
function setAttempt(next) {
  attempt = next;
  control("create-submit").disabled = next !== null;
  part("create-submit").textContent = next ? say("Creating…") : say("Create");
}

/** @param {Template | null} template */
export function offer(template) {
  chosen = template;
  showing.abort();
  showing = new AbortController();
  setAttempt(null);
  part("create-source").textContent = template?.title ?? "";
  part("create-summary").textContent = template?.summary ?? "";
  part("create-error").textContent = "";
  part("trial").hidden = !template;
  dialog.showModal();
  if (template) playTemplate(template.templateId, showing.signal);
}

/** The server removes the project, whether it has been made yet or not. */
function cancel() {
  if (!attempt) return;
  const { requestId, isOpening } = attempt;
  setAttempt(null);
  if (isOpening) window.stop();
  ask("projects/cancel", { requestId }).catch((error) => {
    if (!isOffline(error)) tell("create", { title: say("The new project was not removed"), text: reasonOf(error) });
  });
}

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const title = control("create-title").value.trim();
  const requirements = control("create-brief").value.trim() || title;
  const source = !chosen
    ? { projectType: "natural_language" }
    : chosen.kind === "template"
      ? { projectType: "template", templateId: chosen.templateId }
      : { projectType: "reference_video", referenceVideoId: chosen.templateId };
  const own = { requestId: crypto.randomUUID(), isOpening: false };
  setAttempt(own);
  part("create-error").textContent = "";
  try {
    const order = { requestId: own.requestId, title, requirements, ...source };
    const { url } = await ask("projects/create", order);
    if (attempt !== own) return;
    own.isOpening = true;
    location.assign(linkTo(url));
  } catch (error) {
    if (attempt !== own) return;
    setAttempt(null);
    part("create-error").textContent = reasonOf(error);
  }
});
// A dialog tells of its closing only later, and the answer may come between.
part("create-cancel").addEventListener("click", () => (cancel(), dialog.close()));
dialog.addEventListener("cancel", cancel);
dialog.addEventListener("close", () => dialog.open || (cancel(), showing.abort()));
// Going back to this page must not find a dialog whose Cancel removes the project.
window.addEventListener("pagehide", () => (setAttempt(null), dialog.close()));
