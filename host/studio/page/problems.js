// Lint's findings and the running film's errors, in a drawer under the stage.
import { sendComment } from "./comments/comments.js";
import { make, part, showList } from "./dom.js";
import { mention, reasonOf } from "./messages.js";
import { ENTRY, state, watch } from "./state.js";
import { say } from "./words.js";

const drawer = /** @type {HTMLDetailsElement} */ (part("findings"));

/** @returns {{ isError: boolean, place?: string, text: string, fix?: string }[]} */
function all() {
  const { findings = [], projectError } = state.film ?? {};
  return [
    ...findings.map(({ severity, file, line, message, fix }) => {
      return { isError: severity === "error", place: `${file}:${line}`, text: message, fix };
    }),
    ...(state.failure ?? state.problems).map((text) => ({ isError: true, text })),
    ...(projectError
      ? [{ isError: true, text: say("Editing and comments are off: {reason}", { reason: reasonOf(projectError) }) }]
      : []),
  ];
}

let errorsSeen = "";
watch(["film", "failure", "problems", "lang"], () => {
  const problems = all();
  const errors = problems.filter(({ isError }) => isError);
  const warnings = problems.length - errors.length;
  drawer.hidden = problems.length === 0;
  drawer.classList.toggle("has-errors", errors.length > 0);
  // Only new errors open it, so that it stays shut once the person has shut it.
  if (JSON.stringify(errors) !== errorsSeen) drawer.open = errors.length > 0;
  errorsSeen = JSON.stringify(errors);
  part("findings-count").textContent = [
    errors.length > 0 && (errors.length === 1 ? say("1 error") : say("{count} errors", { count: errors.length })),
    warnings > 0 && (warnings === 1 ? say("1 warning") : say("{count} warnings", { count: warnings })),
    state.failure && state.player && say("Showing the last version that loaded"),
  ]
    .filter(Boolean)
    .join(" · ");
  showList(part("problems"), problems, ({ isError, place, text, fix }) =>
    make(
      "li",
      isError ? "error" : "warning",
      place && make("span", "place", `${place} `),
      text,
      fix && make("span", "dim", ` — ${fix}`),
    ),
  );
});

part("report").addEventListener("click", () => {
  const lines = all().map(({ place, text }) => (place ? `${place}: ${text}` : text));
  const text = [say("Please fix these:"), ...lines].join("\n").slice(0, 8000).toWellFormed();
  sendComment({ text, entry: ENTRY, versionId: state.head?.versionId });
  mention(say("Added as a comment"));
});
