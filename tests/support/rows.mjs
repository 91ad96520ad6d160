// A film for batches, whose first second is the same in every row.
import { fill, film } from "./media.mjs";

const declare = (...variables) => `data-composition-variables='${JSON.stringify(variables)}'`;

/** Its second half is `tint`, which only its sub-composition declares. The name `boom` makes its script fail. */
export const CARD = {
  "index.html": film(
    `${fill("#fff", 0, 1)}<div data-composition-id="card" data-composition-src="card.html" data-start="1" data-duration="1" style="inset: 0"></div>`,
    {
      root: { width: 160, height: 90, fps: 5, duration: 2, fonts: "local" },
      after: '<script>if (__hyperframes.getVariables().name === "boom") throw new Error("it went off")</script>',
    },
  ).replace("<html>", `<html ${declare({ id: "name", type: "string", default: "Nobody" })}>`),
  "card.html": `<template><div data-composition-id="card" data-no-timeline ${declare(
    { id: "tint", type: "color", default: "#000" },
    { id: "name", type: "string", default: "" },
  )} style="background: var(--tint)"><p data-var-text="name" style="margin: 0; padding: 50px 20px 0; font: 16px sans-serif; color: #fff; background: #000; background-clip: content-box; white-space: pre"></p></div></template>`,
};
