//! [`Native`]: the store outside a component.

use crate::Host;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Debug)]
pub struct Native;

impl Host for Native {
    type Dir = motionbox_files::Folder;

    fn now() -> u64 {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
    }

    fn sleep(milliseconds: u32) {
        std::thread::sleep(Duration::from_millis(milliseconds.into()));
    }

    fn new_id() -> String {
        uuid::Uuid::new_v4().to_string()
    }
}
