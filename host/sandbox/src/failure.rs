//! [`Failure`]: a failed call, in the one form that clients get.

use crate::bindings::motionbox::host::types;
use serde_json::{Map, Value, json};

pub use types::Applied;

#[derive(Debug, Clone)]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub applied: Applied,
    pub details: Box<Map<String, Value>>,
}

impl Failure {
    /// A failure that has had no effect.
    pub fn refusal(code: &str, message: String) -> Self {
        Self { code: code.to_owned(), message, applied: Applied::No, details: Box::default() }
    }

    pub fn parse_arguments(text: &str) -> Result<Map<String, Value>, Self> {
        serde_json::from_str(text)
            .map_err(|error| Self::refusal("INVALID_ARGUMENT", format!("the arguments must be a JSON object: {error}")))
    }

    pub fn to_json(&self) -> Value {
        let applied = match self.applied {
            Applied::No => json!(false),
            Applied::Yes => json!(true),
            Applied::Unknown => json!("unknown"),
        };
        let mut error = json!({ "code": self.code, "message": self.message, "applied": applied });
        for (name, value) in self.details.iter() {
            if error.get(name).is_none() {
                error[name] = value.clone();
            }
        }
        json!({ "error": error })
    }
}

impl From<Failure> for types::Failure {
    fn from(Failure { code, message, applied, details }: Failure) -> Self {
        Self { code, message, applied, details: (!details.is_empty()).then(|| Value::Object(*details).to_string()) }
    }
}

impl From<types::Failure> for Failure {
    fn from(types::Failure { code, message, applied, details }: types::Failure) -> Self {
        let details = details.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        Self { code, message, applied, details }
    }
}
