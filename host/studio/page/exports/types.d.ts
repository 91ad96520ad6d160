// Exports, as the server has them.

/** What an export was asked for. */
interface ExportOrder {
  entry: string;
  format: string;
  quality: string;
  audio?: string;
  transparent?: boolean | null;
  fps?: string | null;
  range?: { start: number | null; end: number | null };
  variables?: Record<string, unknown>;
  size?: string | null;
  scale?: number | null;
  batch?: { total: number } | null;
}

interface ExportJob {
  id: string;
  versionNumber: number;
  createdAt: string;
  order: ExportOrder;
  expected: { width: number; height: number; fps: number; duration: number | null } | null;
  state: string;
  stage: string;
  progress: number;
  /** How many exports are before it. */
  queuePlace?: number;
  secondsLeft?: number | null;
  /** Of a batch: how many videos it has made, and at its end where they are. */
  videosDone?: number | null;
  folder?: string;
  /** These are there for as long as its video is. */
  downloadUrl?: string;
  path?: string;
  bytes?: number;
  /** Why a plain folder's `out/`, or the place that an agent named, has no copy. */
  copyError?: { code: string; message: string } | null;
  error?: { code: string; message: string };
}
