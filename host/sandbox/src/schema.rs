//! Checking a value against a tool's schema, with errors that name the field.

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use serde_json::{Map, Value};

/// The most problems that one error lists.
const SHOWN: usize = 5;

#[derive(Debug)]
pub(crate) struct Schema(Validator);

#[derive(Debug)]
pub(crate) struct Mismatch {
    /// The first field that is wrong, such as `files[0].path`.
    pub field: String,
    pub message: String,
}

impl Schema {
    pub fn compile(schema: &Map<String, Value>) -> anyhow::Result<Self> {
        let validator = jsonschema::draft202012::new(&Value::Object(schema.clone()));
        validator.map(Self).map_err(|error| anyhow::anyhow!("its schema is invalid: {error}"))
    }

    pub fn check(&self, value: &Value) -> Result<(), Mismatch> {
        let problems = self.0.iter_errors(value).flat_map(|error| {
            let path = error.instance_path().into_iter().fold(String::new(), |path, segment| match segment {
                LocationSegment::Property(name) => child(&path, &name),
                LocationSegment::Index(index) => format!("{path}[{index}]"),
            });
            match error.kind() {
                ValidationErrorKind::AdditionalProperties { unexpected } => unexpected
                    .iter()
                    .map(|name| (child(&path, name), "is not a field of this tool".to_owned()))
                    .collect(),
                ValidationErrorKind::Required { property } => {
                    vec![(child(&path, property.as_str().unwrap_or_default()), "is required".to_owned())]
                }
                ValidationErrorKind::Enum { options } => vec![(path, format!("must be one of {options}"))],
                // The value is left out of the message, since it may be megabytes long.
                _ => vec![(path, error.masked_with("").to_string().trim().to_owned())],
            }
        });
        let problems: Vec<(String, String)> = problems.take(SHOWN).collect();
        let Some((field, _)) = problems.first() else { return Ok(()) };
        let sentences: Vec<String> = problems.iter().map(|(field, problem)| format!("{field} {problem}")).collect();
        Err(Mismatch { field: field.clone(), message: sentences.join("; ") })
    }
}

fn child(path: &str, name: &str) -> String {
    let name: String = name.chars().take(100).collect();
    if path.is_empty() { name } else { format!("{path}.{name}") }
}
