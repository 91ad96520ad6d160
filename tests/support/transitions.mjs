// Films with shader transitions.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { film } from "./media.mjs";
import { ROOT } from "./place.mjs";
import { GSAP, withTimeline } from "./render.mjs";

const LIBRARY = readFileSync(join(ROOT, "node_modules/@hyperframes/shader-transitions/dist/index.global.js"));

export const SHADERS = `domain-warp ridged-burn whip-pan sdf-iris ripple-waves gravitational-lens cinematic-zoom
  chromatic-split glitch swirl-vortex thermal-distortion flash-through-white cross-warp-morph light-leak`.split(/\s+/);

/** The files of a film of 160 by 90, whose scenes `#s0` and on are red, blue and lime in turn. */
export function withShaders(contents, transitions, script = "") {
  const scenes = contents.map((_, at) => `s${at}`);
  const body = contents.map((html, at) => {
    const style = `position:absolute;inset:0;background:${["red", "blue", "lime"][at % 3]};opacity:${at ? 0 : 1}`;
    return `<div id="s${at}" class="scene" style="${style}">${html}</div>`;
  });
  const { time, duration = 0.7 } = transitions.at(-1);
  const build = `${script}; HyperShader.init({ ...${JSON.stringify({ bgColor: "#000", scenes, transitions })}, timeline: tl })`;
  const options = withTimeline(build, {
    width: 160,
    height: 90,
    fps: 10,
    duration: (time + duration + 0.2).toFixed(1),
  });
  const head = `${options.head}<script src="shaders.min.js"></script>`;
  return { ...GSAP, "shaders.min.js": LIBRARY, "index.html": film(body.join("\n"), { ...options, head }) };
}
