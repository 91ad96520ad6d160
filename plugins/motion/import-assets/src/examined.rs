//! [`Examined`]: a source that has been copied, and what it was found to be.

use motionbox_project::{Blob, Specs};

pub struct Examined {
    pub blob: Blob,
    pub mime_type: &'static str,
    pub extension: &'static str,
    pub specs: Specs,
}
