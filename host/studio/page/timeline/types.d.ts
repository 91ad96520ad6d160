// The film's scenes and clips, as its frame tells them.

interface Interval {
  start: number;
  end: number;
}

interface NamedInterval extends Interval {
  name: string;
}

interface Scene extends NamedInterval {
  /** Its place among the clips. Null if only a label marks it. */
  clip: number | null;
}

/** With the element's place among the start tags of its file. */
type WrittenPlace = SourcePlace & { index: number };

interface Clip extends NamedInterval {
  kind: string;
  selector: string;
  /** Null if a script made or timed it. */
  place: WrittenPlace | null;
  /** The place among the clips of the composition that it lies in. */
  host: number | null;
  /** The time that its `data-start` counts from. */
  origin: number;
  /** Null unless it plays a source or a timeline. */
  inPoint: number | null;
  rate: number;
  depth: number;
  /** The path of the file that is heard. */
  sound: string | null;
  loops: boolean;
}

interface Outline {
  clips: Clip[];
  scenes: Scene[];
  root?: WrittenPlace | null;
  /** The variables of sub-compositions. */
  values: { file: string; id: string; value: unknown }[];
  /** The film's length after an edit that does not show yet. */
  length?: number;
}

/** What can be dragged: a clip, a scene that a label marks, or the film itself. */
interface Subject extends NamedInterval, Pick<Clip, "origin" | "inPoint" | "rate"> {
  path: string;
  id: string;
  /** Its place among the clips. */
  clip: number | null;
  /** The same thing in the film that shows by now. */
  find: () => Subject | null;
}

/** The edge that is held, or the whole. */
type Grip = "move" | "front" | "back";

/** What the server says that a retime would do: by how much each clip moves in its composition. */
interface RetimePlan {
  clips: { file: string; index: number; start: number; end: number; content: number; isDropped: boolean }[];
  lengths: Record<string, number>;
}
