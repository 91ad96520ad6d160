//! [`Request`]: a call with an effect, remembered so that a retry never has it twice.

use crate::record;
use motionbox_files::Files;
use motionbox_model::{Applied, Code, Error, Result, sha256};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    id: String,
    fingerprint: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    fingerprint: String,
    /// None if recovery met a conflict, so that the request was neither wholly done nor undone.
    result: Option<Value>,
}

impl Entry {
    pub fn unsettled(self) -> Self {
        Self { result: None, ..self }
    }
}

impl Request {
    /// The order of the arguments' keys does not matter.
    pub fn new(id: &str, tool: &str, arguments: &Value) -> Self {
        let mut arguments = arguments.clone();
        arguments.sort_all_objects();
        Self { id: id.to_owned(), fingerprint: sha256(record::bytes(&(tool, arguments))) }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The file that holds its whole result, from its project's folder.
    pub fn record_path(&self) -> String {
        self.path(crate::layout::HISTORY)
    }

    /// Its entry in the ledger under `folder`.
    pub(crate) fn path(&self, folder: &str) -> String {
        format!("{folder}/requests/{}.json", sha256(&self.id))
    }

    pub(crate) fn entry(&self, result: &impl Serialize) -> Entry {
        let result = serde_json::to_value(result).expect("results have only string keys");
        Entry { fingerprint: self.fingerprint.clone(), result: Some(result) }
    }

    /// The first result of this request, if it was made before.
    pub(crate) fn replay<T: DeserializeOwned>(&self, dir: &impl Files, folder: &str) -> Result<Option<T>> {
        let path = self.path(folder);
        let Some(entry) = record::find::<Entry>(dir, &path)? else { return Ok(None) };
        if entry.fingerprint != self.fingerprint {
            let message = format!(
                "requestId {:?} was already used with other input. Use a new requestId for a new request.",
                self.id
            );
            return Err(Code::RequestIdConflict.with(message));
        }
        let Some(result) = entry.result else {
            let message = format!(
                "request {:?} was interrupted, and its files were changed before it could finish. Read the project, then send what is still needed with a new requestId.",
                self.id
            );
            return Err(Error { applied: Applied::Unknown, ..Code::RequestStateUnknown.with(message) });
        };
        T::deserialize(result).map(Some).map_err(|error| record::damaged(dir, &path, &format!("is damaged: {error}")))
    }
}
