//! [`Page`]: part of a list, and the cursor that continues it.

use motionbox_model::{Error, sha256};

pub const PAGE_SIZE: usize = 5;

#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

/// A cursor is the number of the next item and a hash of that item's id and the list's filter. One that was made
/// up, or comes from another list, does not match.
pub(crate) fn issue(number: u32, id: &str, filter: &str) -> String {
    format!("{number}.{}", &sha256(format!("{id} {filter}"))[..16])
}

pub(crate) fn number(cursor: &str) -> Option<u32> {
    cursor.split_once('.')?.0.parse().ok()
}

pub(crate) fn unknown() -> Error {
    Error::invalid(
        "cursor",
        "was not issued for this list. Pass nextCursor unchanged, with the same filters, or leave it out.",
    )
}
