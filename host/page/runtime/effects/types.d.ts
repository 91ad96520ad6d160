// What the effects share through the prelude.

interface Prelude {
  /** Whether the browser has `drawElementImage`. */
  drawsElements?: boolean;
}

/** An entry of `__hf.transitions`. */
interface ShaderTransition {
  fromScene: string;
  toScene: string;
  shader?: string;
  time: number;
  duration: number;
}
