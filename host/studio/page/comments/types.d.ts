// Comments, as the server has them.

/** A comment as it is sent. */
interface Remark {
  id: string;
  text: string;
  t?: number | null;
  /** The frame that showed, and the film's rate then. */
  frame?: number;
  fps?: number;
  x?: number | null;
  y?: number | null;
  target?: string | null;
  scene?: string | null;
  element?: string | null;
  variables?: Record<string, unknown> | null;
  selector?: string | null;
  source?: SourcePlace | null;
  entry?: string | null;
  /** What the film was laid out at, if not its own size. */
  size?: string;
  versionId?: string | null;
}

interface CommentRecord extends Remark {
  created: string;
  status: "unsent" | "pending" | "working" | "done" | "cancelled";
  thread: { who: "agent" | "user"; text: string; at: string }[];
  note?: string | null;
  /** Where the element was, if it has gone. */
  removedFrom?: SourcePlace;
  /** A reply or a cancellation that the server does not have yet. */
  change?: { verb: "cancel" | "reopen"; request: string };
}
