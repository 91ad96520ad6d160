// One asset in the Assets tab.
import { fill, iconButton, make } from "../dom.js";
import { copy, mention } from "../messages.js";
import { say, sayBytes } from "../words.js";
import { assetUrl } from "./library.js";
import { specimen, thumbnailOf } from "./thumbnail.js";

/** @typedef {import("./library.js").Asset} Asset */

/** @param {Asset} asset @param {string} name @param {HTMLElement} thumbnail @returns {HTMLElement} */
function playButton({ path, kind }, name, thumbnail) {
  const label = say("Try {name}", { name });
  const button = make("button", { className: "try", title: label, ariaLabel: label }, thumbnail);
  /** @type {HTMLMediaElement | null} It is there only while it plays, as a browser allows few at once. */
  let media = null;
  const stop = () => {
    media?.remove();
    media = null;
  };
  button.onblur = stop;
  button.onclick = () => {
    if (media) return stop();
    const refuse = () => (stop(), mention(say("This browser cannot play {name} by itself.", { name })));
    const own = make(kind === "video" ? "video" : "audio", { src: assetUrl(path), onended: stop, onerror: refuse });
    // It would play the sound of footage whose picture it cannot decode.
    own.onloadeddata = () => own instanceof HTMLVideoElement && own.videoWidth === 0 && refuse();
    media = button.appendChild(own);
    own.play().catch(() => {});
  };
  return button;
}

/** @param {Asset} asset @returns {HTMLElement} */
export function assetCard(asset) {
  const { path, kind, bytes } = asset;
  const start = path.lastIndexOf("/") + 1;
  const name = path.slice(start);
  const details = make("div", "", make("p", "dim", sayBytes(bytes)));
  const thumbnail = thumbnailOf(asset, ({ width, height, duration, family, style, face, isUnreadable }) => {
    const facts = [
      family && (style && style !== "Regular" ? `${family} ${style}` : family),
      width && `${width}×${height}`,
      kind !== "image" && duration && say("{seconds} s", { seconds: duration.toFixed(1) }),
      sayBytes(bytes),
    ];
    fill(
      details,
      face && specimen("The quick brown fox jumps over 0123456789", face),
      make("p", "dim", facts.filter(Boolean).join(" · ")),
      isUnreadable && make("p", "bad", say("{name} cannot be read.", { name })),
    );
  });
  return make(
    "li",
    "asset",
    kind === "video" || kind === "audio" ? playButton(asset, name, thumbnail) : thumbnail,
    make("div", "", make("p", "text", make("span", "dim", path.slice(0, start)), name), details),
    iconButton("copy", say("Copy its path"), () => copy(path)),
  );
}
