// What the Studio's server, and the film's frame, tell the page.

/** Left, top, width and height, in the film's pixels. */
type Box = [number, number, number, number];

/** A point in the project's history, as a write must quote it. */
interface Head {
  versionId: string;
  versionNumber: number;
  revision: string;
}

interface LintFinding {
  severity: string;
  file: string;
  line: number;
  message: string;
  fix: string;
}

interface Variable {
  id: string;
  type?: string;
  label?: string;
  description?: string;
  default?: any;
  min?: number;
  max?: number;
  step?: number;
  unit?: string;
  options?: any[];
  group?: string;
}

interface Description {
  kind: "home" | "project" | "folder" | "view";
  title: string;
  url: string | null;
  width: number;
  height: number;
  /** Such as `1920x1080`. */
  ownSize?: string | null;
  findings: LintFinding[];
  variables: Variable[];
  entries: string[];
  filesUrl: string;
  project: (Head & { projectId: string; directory: string }) | null;
  projectError: { code: string; message: string } | null;
}

/** The variable behind an element's text, and how that text looks. */
interface Binding {
  id: string;
  file: string;
  value: string | number;
  /** Whether a host gives it a value, so that its default does not show. */
  isOverridden: boolean;
  box: Box;
  fontSize: number;
  fontWeight: string;
  textAlign: string;
}

interface Picked {
  /** Null while it cannot be seen. */
  box: Box | null;
  tag: string;
  name: string;
  className: string;
  region: string | null;
  target: string | null;
  text: string;
  selector: string;
  source: SourcePlace | null;
  html: string;
  variables: Record<string, unknown>;
  binding: Binding | null;
}

/** Where a film is, and whether it runs on at its own speed. */
interface Moment {
  frame: number;
  playing?: boolean;
}
