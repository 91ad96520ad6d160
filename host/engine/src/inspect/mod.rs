//! Looking at a film without exporting it, and at a video without judging it: `check`, `look` and `qa`.

pub mod check;
mod legibility;
pub mod qa;
pub mod stills;
pub mod text;
