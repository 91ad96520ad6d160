//! [`Place`]: where lint makes its findings.

use motionbox_model::{Finding, Severity};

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
            code: code.into(),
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
