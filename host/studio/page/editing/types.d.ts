// Versions, as the server has them.

interface HistoryEntry extends Head {
  createdAt: string;
  source: string;
  role?: "person" | "undo" | "redo" | "merge";
  restoredVersionNumber?: number;
  summary: string;
  restorable: boolean;
  unavailableFiles: string[];
}

/** A write that replaced some of the person's edits. */
interface Dispute {
  versionNumber: number;
  places: { label: string; yours: unknown; theirs: unknown }[];
  /** How many places are not listed. */
  more: number;
}

/** Where the history stands. */
interface Standing {
  head: Head;
  canUndo: boolean;
  canRedo: boolean;
  /** If the newest version is a merge, the write as it came. */
  unmergedVersionId: string | null;
  disputes: Dispute[];
}
