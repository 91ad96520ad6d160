//! Checking a value against a tool's schema, with errors that name the field.

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use motionbox_registry::Descriptor;
use serde_json::{Map, Value};

/// The most problems that one error lists.
const SHOWN: usize = 5;

#[derive(Debug)]
pub(crate) struct Schema(Validator);

#[derive(Debug)]
pub(crate) struct Schemas {
    pub input: Schema,
    pub output: Option<Schema>,
}

impl Schemas {
    pub fn compile(descriptor: &Descriptor) -> anyhow::Result<Self> {
        let output = descriptor.output_schema.as_deref().map(Schema::compile).transpose()?;
        Ok(Self { input: Schema::compile(&descriptor.input_schema)?, output })
    }

    /// A client refuses the whole list of tools over one malformed description.
    pub fn vet(descriptor: &Descriptor) -> anyhow::Result<()> {
        for schema in descriptor.output_schema.iter().chain([&descriptor.input_schema]) {
            anyhow::ensure!(
                schema.get("type").is_some_and(|kind| kind == "object"),
                "a schema's type must be \"object\""
            );
            let mut properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
            anyhow::ensure!(properties.all(|(_, own)| own.is_object()), "a property's schema must be an object");
        }
        for (name, value) in &descriptor.annotations {
            let is_right =
                if name == "title" { value.is_string() } else { !name.ends_with("Hint") || value.is_boolean() };
            anyhow::ensure!(is_right, "the annotation {name:?} has the wrong type");
        }
        Self::compile(descriptor).map(drop)
    }
}

#[derive(Debug)]
pub(crate) struct Mismatch {
    /// The first field that is wrong, such as `files[0].path`.
    pub field: String,
    pub message: String,
}

impl Schema {
    fn compile(schema: &Map<String, Value>) -> anyhow::Result<Self> {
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
