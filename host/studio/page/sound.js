// The film's sound: the very mix of an export, which the server makes after each save.
import { BASE, Refusal, answerOf } from "./api.js";
import { make, part } from "./dom.js";
import { dismiss, reasonOf, tell } from "./messages.js";
import { ENTRY, state, watch } from "./state.js";
import { say } from "./words.js";

/** Sound that is further than this from the picture, in seconds, is sought. */
const LOST = 0.5;
/** The server must play a film through to mix it, so for one of more seconds than this it first makes a draft. */
const LONG = 20;

const audio = document.body.appendChild(Object.assign(new Audio(), { id: "sound", preload: "auto" }));
const note = make("span", { id: "sound-note", className: "chip", role: "status", hidden: true });
part("mute").before(note);

/** @typedef {{ player: unknown, work: AbortController, isDone: boolean, failure?: unknown }} Mixing */
/** @type {Mixing | undefined} */
let mixing;
/** @type {string | null} */
let lastDraft = null;
let lastTime = 0;

/**
 * @param {number} time The picture's.
 * @param {{ isPlaying: boolean, hasJumped: boolean }} how
 * @returns {number} How many seconds the sound is behind. Sound that does not move is never waited for.
 */
export function followSound(time, { isPlaying, hasJumped }) {
  if (!isPlaying || !audio.hasAttribute("src") || time >= audio.duration) return (audio.pause(), 0);
  const [lag, hasMoved] = [time - audio.currentTime, audio.currentTime !== lastTime && !audio.seeking];
  const isOff = audio.paused || hasJumped || (!audio.seeking && Math.abs(lag) > LOST);
  if (isOff) audio.currentTime = time;
  // A browser may refuse until the person has clicked.
  if (audio.paused) audio.play().catch(() => {});
  lastTime = audio.currentTime;
  return hasMoved && !isOff ? lag : 0;
}

/** @param {string | null} hash A mix that has not changed plays on. */
function use(hash) {
  const source = hash && `${BASE}/sound/${hash}`;
  if (source === audio.getAttribute("src")) return;
  if (source) audio.src = source;
  else audio.removeAttribute("src");
  audio.load();
}

function draw() {
  const isWanted = state.speed === 1 && !state.isMuted;
  audio.muted = state.isMuted;
  if (state.speed !== 1) audio.pause();
  Object.assign(note, { hidden: !isWanted || mixing?.isDone !== false, textContent: say("Mixing the sound…") });
  if (!isWanted || !mixing?.failure) return;
  tell("sound", { title: say("The sound cannot be played"), text: reasonOf(mixing.failure) });
  mixing.failure = undefined;
}

/** @param {boolean} draft @param {AbortSignal} signal @returns {Promise<string | null>} The mix's hash. */
async function mix(draft, signal) {
  const response = await fetch(`${BASE}/sound?${new URLSearchParams({ entry: ENTRY, draft: String(draft) })}`, {
    signal,
  });
  return answerOf(response.status, await response.text());
}

async function prepare() {
  const { player } = state;
  if (!player || mixing?.player === player || document.hidden) return;
  mixing?.work.abort();
  mixing = undefined;
  dismiss("sound");
  if (!player.mayHaveSound) return (use(null), draw());
  /** @type {Mixing} */
  const own = { player, work: new AbortController(), isDone: false };
  mixing = own;
  draw();
  try {
    const draft = player.duration > LONG ? await mix(true, own.work.signal) : null;
    if (draft !== null && draft !== lastDraft) use(draft);
    lastDraft = draft;
    use(await mix(false, own.work.signal));
  } catch (failure) {
    if (own.work.signal.aborted) return;
    // A server that has gone is shown elsewhere, and its last mix may play on.
    if (failure instanceof Refusal) {
      own.failure = failure;
      use((lastDraft = null));
    }
  }
  own.isDone = true;
  draw();
}

watch(["player", "frame"], prepare);
watch(["speed", "isMuted", "lang"], draw);
document.addEventListener("visibilitychange", prepare);
