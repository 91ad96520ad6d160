//! Which answers are worth asking for again, and after how long.

use std::time::{Duration, SystemTime};

/// A server that asks for more patience than this has refused.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The pause before retry number `retry`, counted from 0, or none if the answer is final. The statuses are npm's.
pub(crate) fn pause(status: u16, retry_after: Option<&str>, retry: u32, now: SystemTime) -> Option<Duration> {
    if !matches!(status, 408 | 420 | 429 | 500..) {
        return None;
    }
    let until = |date| Some(httpdate::parse_http_date(date).ok()?.duration_since(now).unwrap_or_default());
    match retry_after.and_then(|text| text.parse().ok().map(Duration::from_secs).or_else(|| until(text))) {
        Some(asked) => (asked <= LONGEST_PAUSE).then_some(asked),
        None => Some(Duration::from_secs(4_u64.saturating_pow(retry)).min(LONGEST_PAUSE)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(status: u16, retry_after: Option<&str>, retry: u32) -> Option<u64> {
        pause(status, retry_after, retry, SystemTime::UNIX_EPOCH).map(|pause| pause.as_secs())
    }

    #[test]
    fn only_a_passing_fault_is_retried() {
        assert_eq!([408, 429, 500, 502, 503, 504].map(|status| seconds(status, None, 0)), [Some(1); 6]);
        assert_eq!([200, 302, 400, 401, 403, 404].map(|status| seconds(status, Some("1"), 0)), [None; 6]);
    }

    #[test]
    fn pauses_grow_up_to_a_minute() {
        assert_eq!([0, 1, 2, 3, 99].map(|retry| seconds(503, None, retry)), [1, 4, 16, 60, 60].map(Some));
    }

    #[test]
    fn the_servers_own_pause_is_kept_unless_it_is_too_long() {
        let asked = ["0", "60", "61", "Thu, 01 Jan 1970 00:00:07 GMT", "soon"];
        assert_eq!(asked.map(|text| seconds(429, Some(text), 1)), [Some(0), Some(60), None, Some(7), Some(4)]);
    }
}
