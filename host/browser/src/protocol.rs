//! The parts of Chromium's replies and events that are read, under the protocol's own names.

use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_model::{Code, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

/// A reply, which has an `id`, or an event, which has a `method`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Message {
    pub id: Option<u64>,
    pub session_id: Option<String>,
    pub method: String,
    #[serde(alias = "params")]
    pub result: Option<Box<RawValue>>,
    pub error: Option<Refusal>,
}

impl Message {
    /// The result of a reply to `method`, or the parameters of that event.
    pub fn content<T: DeserializeOwned>(&self, method: &str) -> Result<T> {
        if let Some(Refusal { message }) = &self.error {
            return Err(Code::RenderFailed.with(format!("Chromium refused {method}: {message:?}")));
        }
        serde_json::from_str(self.result.as_deref().map_or("{}", RawValue::get))
            .map_err(|error| Code::RenderFailed.with(format!("Chromium's {method} cannot be read: {error}")))
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Base64(pub Vec<u8>);

impl TryFrom<String> for Base64 {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Refusal {
    pub message: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Version {
    /// Such as `Chrome/156.0.8078.4`.
    pub product: String,
    pub user_agent: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Targets {
    pub target_infos: Vec<Target>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Target {
    pub target_id: String,
    pub r#type: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Attached {
    pub session_id: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Screenshot {
    pub data: Base64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Evaluated {
    pub result: RemoteObject,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    pub value: Value,
    /// Of an exception, its stack.
    pub description: Option<String>,
    pub object_id: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Node {
    pub node_id: u64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Fonts {
    pub fonts: Vec<Font>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Font {
    pub family_name: String,
    pub glyph_count: f64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RequestPaused {
    pub request_id: String,
    pub request: Request,
    pub resource_type: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Request {
    pub url: String,
    pub method: String,
    pub post_data_entries: Vec<PostData>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PostData {
    pub bytes: Base64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Navigated {
    pub frame_id: String,
    pub error_text: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct World {
    pub execution_context_id: u64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ResourceTree {
    pub frame_tree: FrameResources,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FrameResources {
    pub resources: Vec<Resource>,
}

/// A file that a page has loaded.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resource {
    pub url: String,
    /// Such as `Stylesheet`, `Font` or `Image`.
    pub r#type: String,
    pub mime_type: String,
    pub content_size: f64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ResourceContent {
    pub content: String,
    pub base64_encoded: bool,
}
