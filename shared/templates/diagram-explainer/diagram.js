// Draws each element with class="diagram" as an isometric model of its .node elements, with a camera that frames the
// .route of each scene as a packet travels it. It goes after kit.js, and diagram.css has the looks.
/* global kit */
(() => {
  /** @typedef {[number, number]} Point */
  /** @typedef {{ x: number, y: number, scale: number }} Shot */

  /** Each is a stroked path in a box of 24 by 24. */
  const ICONS = {
    screen: "M3 4h18v12H3zM8 21h8M12 16v5",
    shield: "M12 2l8 3v7c0 5-4 8-8 10-4-2-8-5-8-10V5zM8.5 12l2.5 2.5 4.5-5",
    bolt: "M13 2 4 14h7l-1 8 10-13h-7z",
    code: "M7 7l-5 5 5 5M17 7l5 5-5 5M14 4l-4 16",
    table: "M3 4h18v16H3zM3 10h18M3 15h18M10 4v16",
    person: "M12 3a4 4 0 1 0 .01 0M4 21a8 7 0 0 1 16 0",
    mail: "M3 5h18v14H3zM3 7l9 7 9-7",
    file: "M6 3h8l5 5v13H6zM13 3v6h6",
    cloud: "M7 19a5 5 0 0 1-1-10 6 6 0 0 1 12 1 4.5 4.5 0 0 1-1 9z",
  };
  /** A shape is a superellipse of this power and radius. Its side is a shade darker from each of these x on. */
  const SHAPES = {
    box: { power: 9, radius: 0.52, shades: [-14, -5, 5, 14] },
    disc: { power: 2, radius: 0.62, shades: [-45, -5, 35, 65] },
  };
  const [THICKNESS, LAYER] = [30, 38];

  /** @param {number} share @returns {number} */
  const clamp = (share) => Math.min(1, Math.max(0, share));
  /** @param {number} a @param {number} b @param {number} share @returns {number} */
  const mix = (a, b, share) => a + (b - a) * share;
  /** @param {number} share @returns {number} */
  const smooth = (share) => (1 - Math.cos(clamp(share) * Math.PI)) / 2;
  /** @param {Point} cell @returns {Point} */
  const project = ([x, y]) => [(x - y) * 104, (x + y) * 60];

  /** @param {Element} parent @param {string} tag @param {Record<string, string | number>} [attributes] @returns {SVGElement} */
  function draw(parent, tag, attributes = {}) {
    const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
    return shape;
  }

  /** @param {{ power: number, radius: number }} shape @returns {Point[]} From its right edge, round its front. */
  const outlineOf = ({ power, radius }) =>
    Array.from({ length: 96 }, (_, n) => {
      const parts = [Math.cos, Math.sin].map((part) => part(((n - 12) * Math.PI) / 48));
      const reach = radius / (Math.abs(parts[0]) ** power + Math.abs(parts[1]) ** power) ** (1 / power);
      return project(parts.map((part) => part * reach));
    });

  /** @param {Point[]} edge @returns {string} The wall that stands on it. */
  const wallOf = (edge) => `M${[...edge, ...edge.toReversed().map(([x, y]) => [x, y - THICKNESS])].join("L")}Z`;

  /** Stacks a node's slabs. @param {HTMLElement} element */
  function build(element) {
    const { cell, shape = "box", layers = 1, icon } = element.dataset;
    const [x, y] = project(cell.split(",").map(Number));
    const outline = outlineOf(SHAPES[shape]);
    const front = outline.slice(0, 49);
    const svg = draw(element, "svg");
    element.style.cssText = `left: ${x}px; top: ${y}px; z-index: ${Math.round(y) + 5000}`;
    const pad = draw(svg, "path", { class: "pad", d: `M${outline.join("L")}Z`, transform: "scale(1.32)" });
    const pulse = draw(svg, "path", { class: "pulse", d: pad.getAttribute("d") });
    const shadow = draw(svg, "path", { class: "shadow" });
    const slabs = Array.from({ length: Number(layers) }, () => {
      const slab = draw(svg, "g");
      draw(slab, "path", { class: "side", d: wallOf(front) });
      for (const from of SHAPES[shape].shades)
        draw(slab, "path", { class: "shade", d: wallOf(front.filter(([left]) => left >= from)) });
      draw(slab, "path", { class: "top", d: pad.getAttribute("d"), transform: `translate(0 ${-THICKNESS})` });
      return slab;
    });
    const transform = `translate(0 ${-THICKNESS}) scale(3.3 2.5) translate(-12 -12)`;
    draw(slabs.at(-1), "path", { class: "icon", d: ICONS[icon] ?? "", transform });
    /** The light is on the left, so the shadow is the outline drawn out to the right. @param {number} length */
    const cast = (length) =>
      shadow.setAttribute("d", `M${outline.map(([left, down]) => [left + (left > 0 ? length : 0), down]).join("L")}Z`);
    return { element, cell: cell.split(",").map(Number), x, y, slabs, pulse, cast, arrivals: [] };
  }

  /** @param {HTMLElement} diagram */
  function animate(diagram) {
    const root = diagram.closest(".kit");
    const world = kit.add(diagram, "div", "world");
    const floor = draw(world, "svg");
    const nodes = kit.all(".node", diagram).map((element) => build(world.appendChild(element)));
    const { start: zero } = kit.span(diagram.closest("[data-start], [data-composition-id]"));

    /** @param {string} text Such as "a > b > c". */
    const routeOf = (text) =>
      text.split(">").map((name) => {
        const node = nodes.find(({ element }) => element.dataset.node === name.trim());
        if (!node) throw new Error(`"${text}": no node is named "${name.trim()}"`);
        return node;
      });
    /** The way along the grid. It turns the same corner in both directions. */
    const pathOf = (a, b) => {
      const [first, second] = nodes.indexOf(a) < nodes.indexOf(b) ? [a, b] : [b, a];
      return `M${a.x} ${a.y}L${project([second.cell[0], first.cell[1]])}L${b.x} ${b.y}`;
    };
    /** @returns {Shot} */
    const shotOf = (subjects) => {
      const [xs, ys] = [subjects.map(({ x }) => x), subjects.map(({ y }) => y)];
      const [left, right] = [Math.min(...xs) - 150, Math.max(...xs) + 150];
      const [top, bottom] = [Math.min(...ys) - 160, Math.max(...ys) + 150];
      const scale = Math.min(diagram.offsetWidth / Math.max(560, right - left), diagram.offsetHeight / (bottom - top));
      return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
    };

    const lines = Array.from({ length: 49 }, (_, n) => n - 20.5).map(
      (n) => `M${project([n, -21])}L${project([n, 28])}M${project([-21, n])}L${project([28, n])}`,
    );
    draw(floor, "path", { class: "grid", d: lines.join("") });
    const ways = kit
      .list(diagram.querySelector(".links")?.textContent ?? "")
      .map(routeOf)
      .flatMap((route) => route.slice(1).map((node, n) => pathOf(route[n], node)));
    const roads = ways.map((d) => draw(floor, "path", { class: "road", d, pathLength: 1 }));
    const dashes = draw(floor, "path", { class: "dashes", d: ways.join("") });

    const scenes = kit.all(".route", root).map((data) => {
      const { start, end } = kit.span(data.closest("[data-start], [data-composition-id]"));
      const route = routeOf(data.textContent);
      const isWhole = data.classList.contains("whole");
      const lead = Number(data.dataset.lead ?? 0.5);
      const seconds = Math.max(0.1, (end - start - lead - (isWhole ? 1.6 : 0.8)) / Math.max(1, route.length - 1));
      route.forEach((node, n) => node.arrivals.push({ at: start + lead + (n - 0.25) * seconds, end, isWhole }));
      const hops = route.slice(1).map((node, n) => ({
        at: start + lead + n * seconds,
        trail: draw(floor, "path", { class: "trail", d: pathOf(route[n], node), pathLength: 1 }),
      }));
      return { start, end, isWhole, seconds, hops, subjects: isWhole ? nodes : route };
    });
    const packet = draw(floor, "g", { class: "packet" });
    draw(packet, "ellipse", { rx: 24, ry: 13 });
    const ball = draw(packet, "circle", { r: 24 });

    addEventListener("hf-seek", ({ detail: { time } }) => {
      const age = time - zero;
      const shot = shotOf(nodes);
      const focus = new Map(nodes.map((node) => [node, 1]));
      shot.scale *= 1 + 0.3 * (1 - clamp(age / 2.6)) ** 3;
      packet.style.visibility = "hidden";
      for (const { start, end, isWhole, seconds, hops, subjects } of scenes) {
        const [share, aim] = [smooth((time - start + 0.3) / 0.9), shotOf(subjects)];
        aim.scale *= mix(0.93, 1, clamp((time - start) / (end - start)));
        for (const key of Object.keys(shot)) shot[key] = mix(shot[key], aim[key], share);
        for (const node of nodes) focus.set(node, mix(focus.get(node), Number(subjects.includes(node)), share));
        for (const { at, trail } of hops) {
          const along = (time - at) / seconds;
          trail.style.strokeDashoffset = 1 - clamp(along);
          trail.style.opacity = along <= 0 ? 0 : isWhole ? 1 : clamp((end - time) / 0.3);
          if (along < 0 || along >= 1) continue;
          const { x, y } = trail.getPointAtLength(along * trail.getTotalLength());
          packet.style.visibility = "";
          packet.setAttribute("transform", `translate(${x} ${y})`);
          ball.setAttribute("cy", -22 - 46 * Math.abs(Math.cos(along * Math.PI * 3)) * Math.sin(along * Math.PI));
        }
      }
      world.style.transform = `scale(${shot.scale}) translate(${-shot.x}px, ${-shot.y}px)`;
      roads.forEach(
        ({ style }, n) => (style.strokeDashoffset = 1 - smooth((age + 0.5 - (1.6 * n) / roads.length) / 0.7)),
      );
      dashes.style.cssText = `stroke-dashoffset: ${-40 * age}; opacity: ${clamp((age - 1.4) / 0.4)}`;

      nodes.forEach((node, n) => {
        const arrival = node.arrivals.findLast(({ at }) => at <= time);
        const since = arrival ? time - arrival.at : 60;
        const lit = node.arrivals.map(({ at, end, isWhole }) =>
          Math.min(clamp((time - at) / 0.15), isWhole ? 1 : clamp((end - time) / 0.3)),
        );
        const jump = Math.abs(Math.sin(since * 7)) * Math.exp(-since * 4.5);
        const landed = (layer) => clamp((age + 1.1 - (2 * n) / nodes.length - 0.14 * layer) / 0.55);
        node.element.style.setProperty("--lit", Math.max(0, ...lit));
        node.element.style.setProperty("--named", clamp(focus.get(node) * 2 - 1) * landed(1));
        node.slabs.forEach((slab, layer) => {
          const height = layer * LAYER * mix(0.82, 1, focus.get(node)) + 44 * jump * (layer + 0.6);
          slab.setAttribute("transform", `translate(0 ${-height - 260 * (1 - landed(layer)) ** 3})`);
          slab.style.opacity = clamp(landed(layer) * 4);
        });
        node.cast(node.slabs.reduce((sum, _, layer) => sum + 34 * landed(layer), 0));
        node.pulse.setAttribute("transform", `scale(${1.3 + 1.5 * (1 - (1 - clamp(since)) ** 3)})`);
        node.pulse.style.opacity = 1 - clamp(since / 0.8);
      });
    });
  }

  kit.all(".kit .diagram:not(:has(.world))").forEach(animate);
  kit.typeset();
})();
