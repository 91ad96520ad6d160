// What the scripts that deal with video and sound share. Times are film seconds, unless they are said to be the file's.

interface MediaFacts {
  duration: number;
  videoWidth: number;
  videoHeight: number;
  hasAlpha: boolean;
}

/** What an element was told to play. All but `urls` comes once it has been opened. */
interface MediaFile {
  urls: string[];
  chosenUrl?: string;
  /** By which the host knows it. */
  url?: string;
  facts?: MediaFacts;
  failure?: unknown;
  /** Whether scripts have been told that it has loaded, and who waits for that. */
  isAnnounced?: boolean;
  waiting?: ((value?: unknown) => void)[];
}

/** What the film's timing says of an element. `from` and `loopFrom` are the file's times. */
interface Schedule {
  start: number;
  end: number;
  from: number;
  loopFrom: number;
  rate: number;
  /** In place of the rate. */
  ramp?: Ramp;
}

/** A speed that follows a lane. */
interface Ramp {
  /** How many of the file's seconds are played between two times. */
  between(from: number, to: number): number;
  /** When so many have been played. */
  after(from: number, played: number): number;
  line(): [number, number][];
}

/** A stretch that is played without a jump or a change of speed. */
interface MediaRun extends Schedule {
  file: MediaFile;
  loops: boolean;
  keepsPitch: boolean;
}

interface Deck {
  element: HTMLMediaElement;
  /** The same in every load of the film. */
  id: number;
  file: MediaFile;
  /** Null for an element that only scripts play. */
  schedule: Schedule | null;
  /** Where a script last put the playhead. */
  move: { at: number; from: number; isPaused: boolean } | null;
  /** What scripts have set. `from` is where they sought it to during the load. */
  chosen: { volume?: number; muted?: boolean; rate?: number; from?: number };
  /** All that it has played, and last what it is playing. */
  runs: MediaRun[];
  /** Those that scripts have yet to be sent. */
  events: string[];
  readonly rate: number;
  loops: boolean;
  autoplays: boolean;
  isSeeking: boolean;
  /** Whether a script has ever played it, and whether one has paused its present file. */
  wasPlayed: boolean;
  wasPaused: boolean;
  /** Whether the first that a script did with it was to play it, after the film had begun. */
  isPlayedLate: boolean;
  /** From when its sound goes through Web Audio. */
  routedAt: number;
  /** The picture of its present time, or of an earlier one if that is missing. */
  still?: { url: string; picture?: HTMLImageElement; share?: number; isMissing: boolean };
  frameCallbacks?: Map<number, VideoFrameRequestCallback>;
  /** Begins again if its sources have changed. */
  reload(always?: boolean): void;
  /** The file's time. It goes on past the file's end, where a video holds its last frame. */
  position(time: number, run?: MediaRun): number;
  /** When it reaches the file's end. */
  endsAt(): number;
  isScheduledOff(time: number): boolean;
  isPaused(time: number): boolean;
  /** Does what a script asks, unless the film's timing has the element off. */
  steer(change: { from?: number; isPaused?: boolean; rate?: number }): void;
  /** Brings `runs` up to date. */
  record(): void;
}

/** What stands behind an `AudioContext` in a render. */
interface Recording {
  context: OfflineAudioContext;
  state: string;
  /** When it was running. */
  spans: { start: number; end: number }[];
  /** The media elements that play into it. */
  feeds: { deck: Deck; node: GainNode }[];
  reachedAt: number;
  /** The context's own time. */
  timeAt(time: number): number;
  enter(state: string): Promise<void>;
  runTo(time: number): Promise<void>;
  finish(): Promise<AudioBuffer>;
}

interface MediaHub {
  decks: Map<Element, Deck>;
  /** The URLs of narration, effects and music. */
  made: WeakMap<Element, string>;
  deckOf(element: HTMLMediaElement): Deck;
  hasBegun: boolean;
  /** The frame's. */
  time: number;
  /** When what a script is doing happens, which in a timer is before the frame. */
  now(): number;
  /** The element with the browser's own members, which the film no longer reaches. */
  real(element: HTMLMediaElement): HTMLMediaElement;
  /** The browser's own getters of a video's width and height. */
  realSizes: (() => number)[];
  /** What the browser is given in place of something that a script draws: for a video, its still. */
  drawable(source: unknown): unknown;
  /** Keeps the browser's own media events from the film. */
  mask(target: EventTarget): void;
  /** Told when the browser has loaded an element's file itself. */
  onMetadata?(element: HTMLMediaElement): void;
  /** Leaves an element to the scripts, unless it has timing of its own. */
  takeOver?(deck: Deck): void;
  recordings: Recording[];
}

/** What one load of a film has found out, and the next must know from its start. */
interface Lessons {
  /** The ids of the decks that have no timing and that a script starts. Absent until that has been looked for. */
  played?: number[];
  /** The ids of the decks whose pictures a script draws. */
  drawn: number[];
  length?: number;
}
