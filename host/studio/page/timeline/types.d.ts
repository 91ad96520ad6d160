// The film's scenes and clips, as its frame tells them.

interface Scene {
  name: string;
  start: number;
  end: number;
}

interface Clip extends Scene {
  kind: string;
  selector: string;
  /** Null if a script made or timed it. */
  place: (SourcePlace & { index: number }) | null;
  attributes: Record<string, string | null>;
  /** The time that its `data-start` counts from. */
  origin: number;
  /** Null unless it plays a source or a timeline. */
  inPoint: number | null;
  rate: number;
  depth: number;
}

interface Outline {
  clips: Clip[];
  scenes: Scene[];
  /** The variables of sub-compositions. */
  values: { file: string; id: string; value: unknown }[];
}
