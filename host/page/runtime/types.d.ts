// What the classic scripts, the modules and the film share through `window`.

/** What the host read from the source before any script ran. */
interface Setup {
  /** In a render FFmpeg decodes the media. In a preview the browser plays it. */
  mode: "render" | "preview";
  /** Where om differs from HyperFrames. `Rules` of `dialect.rs` says what each means. */
  rules: Record<"loadsAsWritten" | "timesOnlyMedia" | "hasPlainMedia" | "hasOmApi", boolean> &
    Record<"hasFlatTimelines" | "hasFlatAnimations" | "hasOmBlur", boolean> & { epochMs: number; stuckMs: number };
  entry: string;
  width: number;
  height: number;
  /** The width and the height that it was written for. */
  ownSize: [number, number];
  /** The samples of motion blur that the export asks for, in place of the film's own. */
  blur: number | null;
  num: number;
  den: number;
  duration: number | null;
  clearsBackground: boolean;
  /** Each sub-composition's file, by its host's `data-composition-src`. */
  parts: Record<string, { file: string; html: string } | undefined>;
  declared: Declaration[];
  /** The request's values. */
  values: Values;
  /** The files whose scripts register a timeline. */
  registering: string[];
  hasScripts: boolean;
  drawsOnCanvas: boolean;
  /** Whether its own scripts call any `play()`. */
  callsPlay: boolean;
  hasShadows: boolean;
}

interface Declaration {
  id: string;
  type?: string;
  default?: unknown;
}

type Values = Record<string, any>;

interface SourcePlace {
  file: string;
  line: number;
}

/** Something in the running page that looks wrong. */
interface PageFinding extends SourcePlace {
  code: string;
  message: string;
}

interface Prelude {
  setup: Setup;
  /** The top level's variables. */
  values: Values;
  /** Whatever would make the video differ from what the film says. */
  problems: string[];
  /** What a problem calls the file at a URL: its path in the film. */
  nameOf(url: string): string;
  findRoot(): Element | null;
  /** Has what was as large as the frame follow it, if the film is laid out at another size than its own. */
  fitFrame?: () => void;
  pendingFetches: number;
  /** What `OM.ready` was given and nobody has waited for yet. */
  holds: unknown[];
  lessons: Lessons;
  /** Whether what has been shown so far lacked a lesson, so that the film must be loaded again with them. */
  mustReload: boolean;
  /** The name for the frame of that load. */
  nextName(): string;
  /** Has the results of some methods pass through `change`. */
  after(owner: any, names: string[], change: (result: any, self: any) => unknown): void;
  work: {
    /** Makes a promise part of the frame. */
    track<T>(work: Promise<T>): Promise<T>;
    /** Holds the frame until the function that it gives is called. */
    hold(): (() => void) | undefined;
    /** Waits until scripts have nothing queued, and says whether they had. */
    finish(): Promise<boolean>;
  };
  /** Whether the picture may depend on more than the page's elements and styles show. */
  isOpaque: boolean;
  /** The sheets whose rules a script could change. */
  openedSheets: WeakSet<CSSStyleSheet>;
  /** Reads them without opening the sheet. */
  rulesOf(sheet: CSSStyleSheet): CSSRuleList;
  /** Where each element was written. */
  places: WeakMap<Element, SourcePlace & { index: number }>;
  /** Moves the host's line marks under a node into `places`. */
  notePlaces(top: ParentNode, file: string): void;
  /** Resolves when the browser's own `load` event comes. */
  loaded: Promise<unknown>;
  media: MediaHub;
  /** Only a render follows them. */
  canvases?: Canvases;
  /** The names that the running sub-composition's script sees in place of the globals. */
  scope?: Record<string, unknown>;
  film?: Promise<import("./film.js").Film>;
}

/** A GSAP timeline, or anything else that can be put at a time. */
interface Timeline {
  duration?(): number;
  totalDuration?(): number;
  totalTime?(seconds: number, quiet: boolean): unknown;
  seek?(seconds: number, quiet: boolean): unknown;
  pause?(): unknown;
  paused?(): boolean;
  labels?: Record<string, number>;
}

interface Window {
  __motionbox: Prelude;
  __motionboxClock: Clock;
  __motionboxSetup: Setup;
  __timelines: Record<string, Timeline | undefined>;
  __hyperframes: Record<string, unknown>;
  __hf: {
    buildReady?: Record<string, unknown>;
    seek?(seconds: number): unknown;
    transitions?: ShaderTransition[];
    colorGrading?: Record<string, unknown>;
  };
  /** Libraries and the lists in which films register their players. */
  [name: `__${string}`]: any;
  gsap?: any;
  lottie?: any;
  anime?: any;
  THREE?: any;
  OM?: any;
}
