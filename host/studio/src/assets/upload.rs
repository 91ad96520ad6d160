//! Taking a file from the page into the film.

use crate::opened::Opened;
use crate::rejection::Answer;
use axum::Json;
use axum::body::HttpBody;
use axum::extract::{Query, Request};
use motionbox_child::Scratch;
use motionbox_model::Code;
use motionbox_project::{MAX_FILE_BYTES, Role};
use serde::Deserialize;
use serde_json::{Value, json};
use std::pin::Pin;
use tokio::io::AsyncWriteExt;

#[derive(Deserialize)]
pub(super) struct Upload {
    name: String,
}

/// The body is the file, which goes to disk as it comes.
pub(super) async fn upload(opened: Opened, Query(Upload { name }): Query<Upload>, request: Request) -> Answer<Value> {
    opened.project()?;
    let (mut body, scratch, mut size) = (request.into_body(), Scratch::new()?, 0);
    let check = |size: u64| match size <= MAX_FILE_BYTES {
        true => Ok(()),
        false => Err(Code::LimitExceeded.with(format!("a file has at most {MAX_FILE_BYTES} bytes."))),
    };
    check(body.size_hint().lower())?;
    let path = scratch.path().join("upload");
    let mut file = tokio::fs::File::create(&path).await?;
    while let Some(frame) = std::future::poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
        let bytes = frame.map_err(std::io::Error::other)?.into_data().unwrap_or_default();
        size += bytes.len() as u64;
        check(size)?;
        file.write_all(&bytes).await?;
    }
    file.flush().await?;
    let id = uuid::Uuid::new_v4().to_string();
    let item = json!({ "itemId": id, "sourcePath": path, "name": name });
    let arguments = json!({ "projectId": opened.project, "requestId": Role::Person.request_id(&id), "items": [item] });
    let mut result = opened.call("motion_import_assets", arguments).await?;
    // The person knows the file by its own name, and not by that of our copy.
    if let Some(Value::String(message)) = result.pointer_mut("/items/0/error/message") {
        *message = message.replace(&*path.to_string_lossy(), &name);
        result["items"][0]["error"]["path"] = name.into();
    }
    Ok(Json(result))
}
