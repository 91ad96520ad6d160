// Line icons on a 16-pixel grid.

/** @type {Record<string, string>} */
const PATHS = {
  play: "M5 3v10l8-5z",
  pause: "M4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z",
  back: "M4 3.5v9M12 3.5 6.5 8l5.5 4.5z",
  forward: "M12 3.5v9M4 3.5 9.5 8 4 12.5z",
  loop: "M2.5 7.5V7a3 3 0 0 1 3-3H13M11 2l2 2-2 2M13.5 8.5V9a3 3 0 0 1-3 3H3M5 14l-2-2 2-2",
  sound: "M2 6v4h2.5L8 13V3L4.5 6zM10.5 6a3 3 0 0 1 0 4M12.5 4a6 6 0 0 1 0 8",
  muted: "M2 6v4h2.5L8 13V3L4.5 6zM11 6l3.5 4M14.5 6 11 10",
  select: "M3 2.5 13 7l-4.3 1.7L7 13z",
  comment: "M2.5 13.5V8A5.5 5.5 0 1 1 8 13.5z",
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7.5a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  panel: "M2 3h12v10H2zM10 3v10",
  lanes: "M2 4h7M6 8h8M3.5 12H10",
  grid: "M2.5 2.5h4.3v4.3H2.5zM9.2 2.5h4.3v4.3H9.2zM2.5 9.2h4.3v4.3H2.5zM9.2 9.2h4.3v4.3H9.2z",
  keys: "M1.5 4h13v8h-13zM4.5 6.7h0M6.8 6.7h0M9.2 6.7h0M11.5 6.7h0M5.5 9.5h5",
  download: "M8 2.5V10M5 7l3 3 3-3M3 13h10",
  upload: "M8 10.5V3M5 6l3-3 3 3M3 13h10",
  copy: "M5.5 5.5h8v8h-8zM3 10.5h-.5v-8h8V3",
  sliders: "M2.5 5h5M10.5 5h3M2.5 11h3M8.5 11h5M10.5 3v4M5.5 9v4",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3.2l2 1.3",
  img: "M2 3h12v10H2zM2 11l3.5-3.5L10 12M9 10.5l2-2 3 3M10.5 5.8h0",
  video: "M1.5 4h9v8h-9zM10.5 7l4-2.2v6.4l-4-2.2",
  font: "M3.5 13 8 3l4.5 10M5 9.7h6",
  rename: "M2.5 13.5l.7-3L11 2.7 13.3 5l-7.8 7.8zM9.5 4.2l2.3 2.3",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9M6.7 7v4M9.3 7v4",
  audio: "M2.5 7v2M5.3 4.5v7M8 2.5v11M10.7 5.5v5M13.5 7v2",
  part: "M8 2.5 14 6 8 9.5 2 6zM2 9.7l6 3.5 6-3.5",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  warning: "M8 2.5 14.2 13H1.8zM8 6.8v2.4M8 11.1h0",
  spark: "M8 2l1.5 4.5L14 8l-4.5 1.5L8 14 6.5 9.5 2 8l4.5-1.5z",
};

/** @param {string} name @returns {SVGElement} */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  path.setAttribute("d", PATHS[name] ?? "");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.ariaHidden = "true";
  svg.append(path);
  return svg;
}

for (const element of document.querySelectorAll("[data-icon]")) {
  element.prepend(icon(element.getAttribute("data-icon") ?? ""));
}
