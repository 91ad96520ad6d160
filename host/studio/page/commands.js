// What the buttons and the keys do, and the state that the buttons show.
import { copyUnsent } from "./comments/comments.js";
import { closeComposer } from "./comments/composer.js";
import { control, fill, part } from "./dom.js";
import { redo, undo } from "./editing/history.js";
import { icon } from "./icons.js";
import { play, step, toggleLoop, togglePlay } from "./playhead.js";
import { hasProject, query, state, update, watch } from "./state.js";
import { zoomBy } from "./timeline/timeline.js";
import { nameControl, say, switchLanguage } from "./words.js";

const { classList } = document.body;
const tabs = [...part("tabs").querySelectorAll("button")];

/** By the id of the button. */
export const commands = {
  play: togglePlay,
  "step-back": () => step(-1),
  "step-forward": () => step(1),
  loop: toggleLoop,
  mute: () => update({ isMuted: !state.isMuted }),
  "select-tool": () => update({ tool: "select" }),
  "comment-tool": () => hasProject() && update({ tool: "comment" }),
  "zoom-out": () => zoomBy(0.5),
  "zoom-in": () => zoomBy(2),
  "show-clips": () => (part("show-clips").ariaPressed = String(!classList.toggle("no-clips"))),
  "show-panel": () => update({ isPanelOpen: !state.isPanelOpen }),
  "show-home": () => (play(0), update({ isHomeOpen: !state.isHomeOpen })),
  "show-keys": () => part("keys").togglePopover(),
  language: switchLanguage,
  "copy-unsent": copyUnsent,
  undo,
  redo,
};

export function clear() {
  if (state.isHomeOpen) return update({ isHomeOpen: false });
  closeComposer();
  update({ activeComment: null });
}

for (const [id, command] of Object.entries(commands)) {
  if (!part(id).hasAttribute("popovertarget")) part(id).addEventListener("click", () => command());
}

for (const [at, tab] of tabs.entries()) {
  tab.addEventListener("click", () => update({ tab: tab.value }));
  tab.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || !tab.matches(":focus-visible")) return;
    event.preventDefault();
    const next = tabs[(at + direction + tabs.length) % tabs.length];
    next.focus();
    next.click();
  });
}

classList.toggle("embedded", query.has("embedded"));
if (query.has("embedded")) commands["show-clips"]();

watch(["tab", "isPanelOpen", "isHomeOpen", "tool", "loops"], () => {
  for (const tab of tabs) {
    const isChosen = tab.value === state.tab;
    Object.assign(tab, { ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 });
    part(`${tab.value}-panel`).hidden = !isChosen;
  }
  classList.toggle("panel-open", state.isPanelOpen);
  const pressed = {
    "show-panel": state.isPanelOpen,
    "show-home": state.isHomeOpen,
    "select-tool": state.tool === "select",
    "comment-tool": state.tool === "comment",
    loop: state.loops,
  };
  for (const [id, isPressed] of Object.entries(pressed)) part(id).ariaPressed = String(isPressed);
});

watch(["speed", "isMuted", "player", "lang"], () => {
  const { speed, isMuted, player } = state;
  fill(part("play"), icon(speed === 0 ? "play" : "pause"));
  nameControl(part("play"), speed === 0 ? say("Play") : say("Pause"));
  fill(part("mute"), icon(isMuted ? "muted" : "sound"));
  part("mute").ariaPressed = String(isMuted);
  part("speed").textContent = speed === 0 || speed === 1 ? "" : `${speed}×`.replace("-", "−");
  for (const id of ["play", "step-back", "step-forward"]) control(id).disabled = player === null;
});

watch(["frame", "player"], () => {
  if (!state.player) return;
  part("now").textContent = (state.frame / state.player.fps).toFixed(2);
  part("length").textContent = ` / ${state.player.duration.toFixed(2)} s`;
});
