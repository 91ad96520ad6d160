//! How long a tool may wait.

use crate::Result;
use motionbox_sdk::connection;

/// The seconds that were asked for, or fewer where the client would cut the call off first.
pub fn allowed_wait(asked: f64) -> Result<f64> {
    let limit = connection::get("max-wait-seconds")?.and_then(|text| text.parse().ok());
    Ok(limit.map_or(asked, |limit| asked.min(limit)))
}
