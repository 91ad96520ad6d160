//! [`Levels`]: how loud a finished sound is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// As EBU R 128 measures them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Levels {
    /// Integrated loudness. Silence, and a sound under 0.4 s, has none.
    pub lufs: Option<f64>,
    /// In dBTP.
    pub true_peak: f64,
}

impl Levels {
    /// What a mix that is brought to a loudness keeps to: in LU of it, and in dBTP.
    pub const TOLERANCE: f64 = 0.5;
    pub const MAX_PEAK: f64 = -1.0;
}
