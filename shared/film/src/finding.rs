//! [`Finding`]: one thing that is wrong with a film.

use serde::Serialize;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The film would not render as written. Blocks preview and export.
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// The film time, in seconds, of a finding in the running page.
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

/// A line of a file, where findings are made.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
}

impl Place<'_> {
    pub fn finding(self, severity: Severity, code: &'static str, message: String, fix: &str) -> Finding {
        Finding {
            severity,
            code,
            file: self.file.to_owned(),
            line: self.line,
            time: None,
            message,
            fix: fix.to_owned(),
        }
    }

    pub fn error(self, code: &'static str, message: String, fix: &str) -> Finding {
        self.finding(Severity::Error, code, message, fix)
    }

    pub fn warning(self, code: &'static str, message: String, fix: &str) -> Finding {
        self.finding(Severity::Warning, code, message, fix)
    }
}
