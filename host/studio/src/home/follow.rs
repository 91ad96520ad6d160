//! A socket that tells a page of a value that any process may change.

use axum::extract::WebSocketUpgrade;
use axum::extract::ws::Message;
use axum::response::Response;
use serde_json::Value;
use std::sync::Arc;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(500);

/// Sends what `look` gives, at first and whenever it differs. It may wait on the disk.
pub(super) fn follow(socket: WebSocketUpgrade, look: impl Fn() -> Value + Send + Sync + 'static) -> Response {
    socket.max_message_size(1024).on_upgrade(async move |mut page| {
        let (look, mut told) = (Arc::new(look), None);
        loop {
            let (look, start) = (Arc::clone(&look), Instant::now());
            let Ok(now) = tokio::task::spawn_blocking(move || look().to_string()).await else { return };
            if told.replace(now.clone()).is_none_or(|was| was != now) && page.send(Message::text(now)).await.is_err() {
                return;
            }
            // What takes long to look at is looked at less often, so that following stays cheap.
            let heard = tokio::time::timeout(PAUSE.max(start.elapsed() * 10), page.recv()).await;
            if heard.is_ok_and(|message| !matches!(message, Some(Ok(_)))) {
                return;
            }
        }
    })
}
