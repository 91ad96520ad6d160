//! The host's bindings of `wit/`, and how our errors cross them.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "generated")]

use motionbox::host::types::{self, Error, Fault};
use motionbox_model::{Applied, FileError};
use wasmtime::component::ResourceTableError;

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "plugin",
    imports: { default: trappable },
    exports: { default: async },
    trappable_error_type: { "motionbox:host/types.error" => crate::bindings::Refusal },
    with: {
        "motionbox:host/files.dir": crate::handles::Dir,
        "motionbox:host/files.file": crate::handles::File,
        "motionbox:host/files.lock": motionbox_files::Lock,
        "motionbox:host/files.destination": crate::handles::Destination,
    },
});

/// Either an error that the guest can handle, or a trap that ends its call.
#[derive(Debug)]
pub enum Refusal {
    Guest(Error),
    Trap(wasmtime::Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Guest(error)
    }
}

impl From<wasmtime::Error> for Refusal {
    fn from(trap: wasmtime::Error) -> Self {
        Self::Trap(trap)
    }
}

impl From<ResourceTableError> for Refusal {
    fn from(error: ResourceTableError) -> Self {
        match error {
            ResourceTableError::Full => Self::Trap(wasmtime::format_err!("it passed its limit of open handles")),
            other => Self::Trap(other.into()),
        }
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        Self::Guest(match error {
            FileError::Denied(message) => Error::Denied(message),
            FileError::NotFound(message) => Error::NotFound(message),
            FileError::Exists(message) => Error::Exists(message),
            FileError::Busy(message) => Error::Busy(message),
            FileError::NoSpace(message) => Error::NoSpace(message),
            FileError::OverLimit(message) => Error::OverLimit(message),
            FileError::Other(message) => Error::Other(message),
        })
    }
}

impl From<motionbox_model::Error> for Refusal {
    fn from(error: motionbox_model::Error) -> Self {
        Error::Failed(Fault { code: error.code.to_string(), message: error.message }).into()
    }
}

impl From<motionbox_model::Error> for types::Failure {
    fn from(motionbox_model::Error { code, message, applied, details }: motionbox_model::Error) -> Self {
        let applied = [types::Applied::No, types::Applied::Yes, types::Applied::Unknown][applied as usize];
        let details = (!details.is_empty()).then(|| serde_json::Value::Object(*details).to_string());
        Self { code: code.to_string(), message, applied, details }
    }
}

impl From<types::Failure> for motionbox_model::Error {
    fn from(types::Failure { code, message, applied, details }: types::Failure) -> Self {
        let applied = match applied {
            types::Applied::No => Applied::No,
            types::Applied::Yes => Applied::Yes,
            types::Applied::Unknown => Applied::Unknown,
        };
        let details = details.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        Self { code: code.into(), message, applied, details }
    }
}
