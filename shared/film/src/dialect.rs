//! [`Dialect`]: whose rules a film was written for, and every way in which om's differ from HyperFrames'.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    HyperFrames,
    /// huashu-motion's.
    Om,
}

/// Lint, the engine and the page runtime ask these, and never which dialect a film has.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// Of a root that declares none.
    pub default_size: (u32, u32),
    /// A length is rounded to the nearest frame, and not up.
    pub rounds_length: bool,
    /// The page is not restyled, laid out or given fonts, and its scripts run where they stand.
    pub loads_as_written: bool,
    /// A WebM or MOV has alpha only when that is asked for.
    pub is_opaque: bool,
    /// `data-start` counts only on video and audio, and a clip's parents do not hide it.
    pub times_only_media: bool,
    /// Every registered timeline is sought to the film's time, after the clock has moved.
    pub has_flat_timelines: bool,
    /// An animation counts from 0 if a timeline starts it, and never from the start of its clip.
    pub has_flat_animations: bool,
    /// Media has no fades, no scripted volume and no scene to follow, and a timed clip never loops.
    pub has_plain_media: bool,
    /// A mix that would clip is limited, and not turned down.
    pub limits_mix: bool,
    /// Scripts get `OM` and om's variables, and `console.error` fails the film.
    pub has_om_api: bool,
    /// Motion blur's samples begin as the shutter opens, and their levels are averaged, not their light.
    pub has_om_blur: bool,
    /// A source frame this much after the wanted time, in seconds, still counts as being at it. WebM rounds times to
    /// milliseconds, and with less than half of one a third of its frames would come late.
    pub footage_slack: f64,
    /// What `Date.now()` gives on the first frame.
    pub epoch_ms: u64,
    /// In real time. A frame that is held for so long may be waiting for a timer, which film time would never reach.
    pub stuck_ms: u32,
}

impl Dialect {
    pub fn rules(self) -> Rules {
        let is_om = self == Self::Om;
        Rules {
            default_size: if is_om { (1920, 1080) } else { (1080, 1920) },
            rounds_length: is_om,
            loads_as_written: is_om,
            is_opaque: is_om,
            times_only_media: is_om,
            has_flat_timelines: is_om,
            has_flat_animations: is_om,
            has_plain_media: is_om,
            limits_mix: is_om,
            has_om_api: is_om,
            has_om_blur: is_om,
            footage_slack: if is_om { 0.001 } else { 0.000_51 },
            // Noon on 1 January 2026.
            epoch_ms: if is_om { 1_767_268_800_000 } else { 0 },
            stuck_ms: if is_om { 2000 } else { 10_000 },
        }
    }
}
