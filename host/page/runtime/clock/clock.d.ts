// What `clock.js`, and the scripts that put things on its time, share through `window`.

type View = Window & typeof globalThis;
type Root = Document | ShadowRoot;

/** Something that the clock takes along. Times are in milliseconds of film. */
interface Follower {
  /** When it next has something to tell the film. */
  due?(): number;
  /** Takes in what the film's scripts have done, as of `time`. */
  look?(time: number, isOfTimelines: boolean): void;
  /** Goes to the clock's time. */
  advance?(): void;
  /** Calls the film back, and resolves to whether it did. `isLast` is set once the animation frames have run. */
  tell?(isLast: boolean): Promise<boolean> | undefined;
  /** Called before the animation frames are run. */
  frame?(hasAny: boolean): void;
  stepLoad?(horizon: number): void;
}

interface Clock {
  realNow(): number;
  /** Film time in seconds. While a timer or an animation's event runs, it is when that was due. */
  now(): number;
  milliseconds(): number;
  hasStarted(): boolean;
  /** In milliseconds. */
  nextDue(): number;
  randomBits(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Resolves once all microtasks have run, and with `user-visible` the tasks that are queued too. */
  turn(priority?: "user-blocking" | "user-visible"): Promise<void>;
  /** The browser's own `requestAnimationFrame`. */
  beforePaint(callback: () => void): void;
  painted(): Promise<void>;
  /** Runs the load's next timer if its time has come, and says whether one is due by `horizon` milliseconds. */
  stepLoad(horizon: number): boolean;
  /** Has all that the load began count from 0. */
  endLoad(): void;
  moveTo(seconds: number): void;
  /** Runs the timers and events up to the time that was moved to, each at its own time. */
  catchUp(): Promise<void>;
  /** As `catchUp`, and then runs the queued animation frames. */
  runCallbacks(): Promise<void>;
  /** Ends a frame: runs all that still happens at this instant, and says whether there was anything. */
  settle(): Promise<boolean>;
  /** Waits with the clock stopped. If nothing is loading and the wait goes on, the frame's own timers run early. */
  wait(promise: Promise<unknown>, isLoading: () => boolean | Promise<boolean>): Promise<void>;
  follow(follower: Follower): void;
  /** Has a function called with this window, and with each that is adopted. */
  eachView(adopter: (view: View) => void): void;
  /** Puts a frame's window on film time. */
  adopt(view: View): void;
  /** Replaces a method, getter or setter, if the browser has it. */
  wrap(
    owner: any,
    name: string,
    part: "value" | "get" | "set",
    wrapper: (self: any, args: any[], real: (...args: any[]) => any) => unknown,
  ): void;
}

/** An animation's timing, in milliseconds. */
interface Span {
  delay: number;
  duration: number;
  active: number;
  end: number;
  iterationStart: number;
}

/** An animation as the film sees it. The browser's own stays paused. */
interface Track {
  animation: Animation;
  kind: "animation" | "transition" | "script";
  /** The start time and hold time of Web Animations. */
  start: number | null;
  hold: number | null;
  rate: number;
  span: Span;
  /** Gives the start time, until a script or a style moves the animation. It is null from then on. */
  origin?: (() => number) | null;
  /** The stack of the script that paused it during the load, if that is all it did. */
  pausedBy?: string;
  target: Element | null;
  pseudo: string | null;
  /** Of a CSS animation's keyframes, or a transition's property. */
  name: string;
  /** As of its last CSS event. */
  phase: "idle" | "before" | "active" | "after";
  iteration: number;
  /** Whether the film waits for its end. */
  isHeard: boolean;
  time(): number | null;
  /** Whether it shows otherwise at some time between these two of the film. */
  moves(from: number, to: number): boolean;
  /** Puts the browser's animation at the film's time, or at that of a sample of motion blur. */
  draw(sample?: number): void;
  state(): AnimationPlayState;
  cancel(isQuiet?: boolean): void;
  finished(): Promise<Animation>;
  /** Tells the film that it has finished. */
  announceEnd(): void;
}

interface Prelude extends Motion {}

/** What the classic scripts after `prelude.js` add. */
interface Motion {
  /** The film's documents and shadow roots that are in the page. */
  roots(): Root[];
  addRoot(root: Root): void;
  /** Has a function called with each root, and again when `document.open` has dropped its listeners. */
  eachRoot(visit: (root: Root) => void): void;
  /** Has a function called with each such element of any root, whenever elements have been added there. */
  eachElement(selector: string, visit: (element: any) => void): void;
  /** The types of event that the film listens for anywhere. */
  heard: Set<string>;
  /** Listens in the capture phase, without counting as the film. */
  listen(target: EventTarget, type: string, listener: (event: Event) => void): void;
  /** Makes the markup's closed shadow roots open. */
  openShadows(html: string): string;
  /** Those that are not idle. */
  tracks: Set<Track>;
  /** Stops the animations that the browser has begun. */
  capture(): void;
  /** The film's rules for where animations count from. They come with the end of the load. */
  placing?: {
    originOf(track: Track, birth: number, isOfTimelines: boolean): () => number;
    /** Says whether the animation has only gone with its clip. */
    cancelled(track: Track, time: number): boolean;
  };
  /** Ends the load, and takes stock of its animations. */
  beginAnimations(): void;
  cssEvents: {
    /** Those since the last call. `time` is null for an animation that is not under way. */
    since(track: Track, time: number | null): Event[];
    /** The animation's own time of its next one that the film listens for. */
    next(track: Track, time: number): number | undefined;
  };
}

interface Window {
  /** In a worker, what its maker tells it. */
  __motionboxWorker?: {
    /** Of the film's script. */
    url: string;
    /** The runtime's folder. */
    runtime: string;
    /** In seconds. Null during the load. */
    time: number | null;
    /** Makes its random numbers its own. */
    salt: number;
  };
  /** The canvases whose pictures belong to an element, each with what takes a picture there. */
  __motionboxScreens: Map<OffscreenCanvas, (picture: ImageBitmap) => void>;
}
