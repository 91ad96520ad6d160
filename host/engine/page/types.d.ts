// What the classic scripts, the modules and the film share through `window`.

interface Clock {
  realNow(): number;
  sleep(milliseconds: number): Promise<void>;
  hasLoadTimers(): boolean;
  moveTo(seconds: number): void;
  runCallbacks(): void;
}

interface Prelude {
  /** In a render FFmpeg decodes the media. In a preview the browser plays it. */
  mode: "render" | "preview";
  /** Whatever would make the video differ from what the film says. */
  problems: string[];
  animations: Set<Animation>;
  pendingFetches: number;
  /** The gains that scripts have set. */
  volumes: WeakMap<HTMLMediaElement, number>;
  stills: WeakMap<object, HTMLImageElement>;
  /** The browser's own methods, which the film no longer reaches. */
  media: { play(this: HTMLMediaElement): Promise<void>; setVolume(element: HTMLMediaElement, gain: number): void };
  film?: Promise<import("./film.js").Film>;
}

/** A GSAP timeline, or anything else that can be put at a time. */
interface Timeline {
  duration(): number;
  totalDuration?(): number;
  totalTime?(seconds: number, quiet: boolean): unknown;
  seek?(seconds: number, quiet: boolean): unknown;
  pause?(): unknown;
  paused?(): boolean;
}

interface Window {
  __motionbox: Prelude;
  __motionboxClock: Clock;
  __timelines: Record<string, Timeline | undefined>;
  __hyperframes: { getVariables(): object };
  __hf: { buildReady?: Record<string, unknown> };
  gsap?: { globalTimeline: { getChildren(nested: boolean, tweens: boolean, timelines: boolean): Timeline[] } };
}
