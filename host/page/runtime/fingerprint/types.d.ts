// What the describing of frames shares through the prelude.

interface Prelude {
  /** Whether, since the frame last described, a script has changed styles in a way that no observer is told of. */
  isRestyled?: boolean;
  /** Drops all that is remembered of earlier frames, so that the next one gets a full look. */
  forgetFrames?(): void;
}
