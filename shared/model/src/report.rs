//! What is said of a film, and of the video made from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// An error blocks preview and export.
    pub severity: Severity,
    pub code: String,
    pub file: String,
    pub line: u32,
    /// In seconds, for a finding in the running page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    pub message: String,
    pub fix: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = self.time.map(|time| format!("at {time:.2} s, ")).unwrap_or_default();
        write!(f, "{}:{}: {when}{} ({}). {}", self.file, self.line, self.message, self.code, self.fix)
    }
}

/// How the video plays. It never fails an export.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Qa {
    /// Whether no finding is a fault.
    pub passed: bool,
    /// Flashes, dead time, hard cuts and their like, faults first. At most 30.
    pub findings: Vec<Remark>,
    pub findings_total: usize,
    /// The mean change from frame to frame, of 255, in each second; or in each of 60 equal parts of a longer video.
    pub motion: Vec<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub code: String,
    pub is_fault: bool,
    /// In seconds of the video.
    pub time: Option<f64>,
    pub message: String,
}
