/** What is known of a canvas that has a context. */
interface Surface {
  canvas: HTMLCanvasElement;
  /** The buffers that lack what a replay left undrawn, as WebGL's bits. */
  stale: number;
  /** The frame in which all that it held was last drawn over. */
  wipedIn: number;
  /** The same for the same pixels, or null if they are not known. */
  content(): string | null;
}

interface Canvases {
  /** How many frames have begun. */
  frame: number;
  beginFrame(isReplay: boolean): void;
  surfaceOf(canvas: unknown): Surface | undefined;
  /** Whether a call that draws on these buffers is to be left out. If so, they are stale from then on. */
  skips(surface: Surface, buffers: number): boolean;
  /** For anything whose pixels a script is about to use. */
  read(source: unknown): void;
  /** For the frame that is about to be painted. */
  requireShown(): void;
  contentOf(canvas: HTMLCanvasElement): string | null;
}

interface Lessons {
  /** Whether a canvas shows, or is read, after a frame that did not draw it afresh. */
  keepsCanvases?: boolean;
}
