//! Hashes, times and identifiers.

use crate::Host;

/// RFC 3339, in UTC, to the millisecond.
pub fn timestamp(nanoseconds: u64) -> String {
    format!("{:.3}", jiff::Timestamp::from_nanosecond(nanoseconds.into()).expect("64 bits of nanoseconds are in range"))
}

/// Only a UUID is ever used as a file's name.
pub(crate) fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
}

/// A UUID that ends with its record's number, so that finding the record needs no index.
pub(crate) fn numbered_id<H: Host>(number: u32) -> String {
    format!("{}{number:08x}", &H::new_id()[..28])
}

pub(crate) fn number_in(id: &str) -> Option<u32> {
    u32::from_str_radix(is_uuid(id).then(|| &id[28..])?, 16).ok()
}
