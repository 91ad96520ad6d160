// Renaming a project, and removing one.
import { Refusal, ask } from "../api.js";
import { control, part } from "../dom.js";
import { reasonOf } from "../messages.js";
import { say } from "../words.js";

/** @typedef {{ projectId: string, title: string }} Named */

/** Shows a dialog, which stays until its `work` has succeeded. @param {string} id @param {() => Promise<unknown>} work */
function showDialog(id, work) {
  const [dialog, fault, submit] = [
    /** @type {HTMLDialogElement} */ (part(id)),
    part(`${id}-error`),
    control(`${id}-submit`),
  ];
  fault.textContent = "";
  part(`${id}-cancel`).onclick = () => dialog.close();
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await work();
      dialog.close();
    } catch (error) {
      const isExporting = error instanceof Refusal && error.code === "EXPORT_BUSY";
      fault.textContent = isExporting
        ? say("It is being exported. Wait for the export to end, or cancel it first.")
        : reasonOf(error);
    }
    submit.disabled = false;
  };
  dialog.showModal();
}

/** @param {Named} project @param {() => unknown} onDone */
export function askForTitle({ projectId, title }, onDone) {
  const field = control("rename-title");
  field.value = title;
  showDialog("rename", () => ask("projects/rename", { projectId, title: field.value }).then(onDone));
  field.select();
}

/** @param {Named} project @param {() => unknown} onDone */
export function askToRemove({ projectId, title }, onDone) {
  part("remove-title").textContent = title;
  showDialog("remove", () => ask("projects/remove", { projectId }).then(onDone));
}
