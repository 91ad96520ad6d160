//! Refusing input whose fields do not go together.

use motionbox_model::{Error, Result};
use motionbox_sdk as sdk;

/// For a field that only some uses of a tool need. `when` is such as "with action record_review".
pub fn required<T>(value: Option<T>, field: &str, when: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(field, &format!("is required {when}.")))
}

/// Refuses fields that this use of the tool would otherwise ignore.
pub fn refuse_fields(fields: &[&str], when: &str) -> Result<()> {
    match fields.iter().find(|field| sdk::arguments().get(field).is_some()) {
        Some(field) => Err(Error::invalid(field, &format!("does not apply {when}. Leave it out."))),
        None => Ok(()),
    }
}
