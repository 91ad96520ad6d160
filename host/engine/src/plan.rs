//! [`Plan`]: the video that a render must produce, cut into segments.

use crate::frame_log::frame_log_name;
use crate::options::Options;
use crate::system::font_set;
use motionbox_browser::Graphics;
use motionbox_cache::key_of;
use motionbox_film::Variables;
use motionbox_media::segment_name;
use motionbox_model::{Code, Result, VideoSpec};
use motionbox_page::{Inputs, Page};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Long enough to pay for an encoder's start, and short enough that an edit leaves most of them alone.
const SEGMENT_FRAMES: u32 = 75;
/// Each also pays for a seek in the footage.
const FOOTAGE_SEGMENT_FRAMES: u32 = 150;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// It is all that another machine needs, besides the film's files, to draw a segment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    /// The versions of the programs that touch a pixel.
    pub motionbox: String,
    pub chromium: String,
    pub ffmpeg: String,
    pub graphics: Graphics,
    /// The level of an encoder in hardware, if one stands in for x264.
    pub hardware_encoder: Option<u8>,
    /// Only a plan for other machines has it.
    pub(crate) system: Option<System>,
    pub entry: String,
    pub variables: Variables,
    pub options: Options,
    pub expected: VideoSpec,
    /// The film's frames, in order, covering the video once.
    pub segments: Vec<Range<u32>>,
    /// What the film loaded as it started.
    pub(crate) inputs: Inputs,
}

/// What else must be the same on every machine that draws a part of one video.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct System {
    /// A hash of the installed ones.
    fonts: String,
    locale: String,
    h264: Option<String>,
}

impl System {
    pub fn of(page: &mut Page<'_>) -> Result<Self> {
        let h264 = page.film.tools.ffmpeg.build()?.h264().ok().map(|encoder| encoder.encoder().to_owned());
        Ok(Self { fonts: font_set(), locale: page.locale()?, h264 })
    }
}

impl Plan {
    /// Refuses a machine that would draw otherwise than the one that planned.
    pub(crate) fn check_machine(&self, page: &mut Page<'_>) -> Result<()> {
        let Some(planned) = &self.system else { return Ok(()) };
        let (own, ffmpeg) = (System::of(page)?, &page.film.tools.ffmpeg.build()?.version);
        let [own_h264, h264] = [&own, planned].map(|system| system.h264.as_deref().unwrap_or("none"));
        let pairs = [
            ("Chromium", page.tab.product(), &*self.chromium),
            ("FFmpeg", ffmpeg, &self.ffmpeg),
            ("H.264 encoder", own_h264, h264),
            ("set of fonts", &own.fonts, &planned.fonts),
            ("locale", &own.locale, &planned.locale),
        ];
        pairs.into_iter().find(|(_, own, planned)| own != planned).map_or(Ok(()), |(what, own, planned)| {
            let remedy = "Give every machine the same, or plan on one that is like this one.";
            Err(Code::NodeMismatch
                .with(format!("this machine's {what} is {own}, and the plan's is {planned}. {remedy}")))
        })
    }

    /// For a page that has just loaded.
    pub(crate) fn of(page: &mut Page<'_>, options: &Options, expected: VideoSpec, workers: u32) -> Result<Self> {
        let length = if page.has_footage() { FOOTAGE_SEGMENT_FRAMES } else { SEGMENT_FRAMES };
        Ok(Self {
            motionbox: VERSION.to_owned(),
            chromium: page.tab.product().to_owned(),
            ffmpeg: page.film.tools.ffmpeg.build()?.version.clone(),
            graphics: page.film.graphics()?,
            hardware_encoder: None,
            system: None,
            entry: page.film.entry.to_owned(),
            variables: page.film.values.clone(),
            options: *options,
            expected,
            segments: split(&expected, length, workers),
            inputs: page.tab.server.inputs(),
        })
    }

    /// The same for all plans that make the same segment of the same pictures, wherever in their films those lie.
    pub(crate) fn encoding_key(&self) -> String {
        let video = VideoSpec { first: 0, frames: 0, ..self.expected };
        key_of(&(
            &self.motionbox,
            &self.chromium,
            &self.ffmpeg,
            &self.graphics,
            self.hardware_encoder,
            self.options.quality,
            self.options.blur,
            self.options.lays_footage(),
            video,
        ))
    }

    /// Of a segment's video and its frame log, in a render's folder.
    pub(crate) fn segment_files(&self, index: usize) -> [String; 2] {
        [segment_name(&self.expected, index), frame_log_name(index)]
    }
}

/// Segments begin at multiples of `length`, wherever the video begins and ends, so that other exports share them.
/// They are shorter if a worker would have none.
pub(crate) fn split(&VideoSpec { first, frames, .. }: &VideoSpec, length: u32, workers: u32) -> Vec<Range<u32>> {
    let (length, end) = (length.min(frames.div_ceil(workers)), first + frames);
    let starts = first / length..end.div_ceil(length);
    starts.map(|index| (index * length).max(first)..((index + 1) * length).min(end)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use motionbox_model::{Format, FrameRate};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn segments_cover_every_frame_once(frames in prop_oneof![1u32..40, 1u32..864_000], first in 0u32..99, workers in 1u32..=16) {
            let segments = split(&VideoSpec { width: 2, height: 2, rate: FrameRate::default(), first, frames, format: Format::Mp4, has_alpha: false }, SEGMENT_FRAMES, workers);
            prop_assert!(segments.iter().all(|part| !part.is_empty() && part.len() <= SEGMENT_FRAMES as usize));
            prop_assert!(segments.iter().cloned().flatten().eq(first..first + frames));
        }
    }
}
