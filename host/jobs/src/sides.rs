//! [`Sides`]: the files that go beside a video.

use motionbox_engine::{Options, Rendered};
use motionbox_media::Ffmpeg;
use motionbox_model::{Result, SubtitleFormat};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sides {
    /// `jpg` or `png`.
    pub poster: Option<String>,
    pub captions: Option<SubtitleFormat>,
}

impl Sides {
    pub(crate) fn extensions(&self) -> impl Iterator<Item = &str> {
        self.poster.as_deref().into_iter().chain(self.captions.map(SubtitleFormat::extension))
    }

    /// The content of each, in the order of their extensions.
    pub(crate) fn make(&self, ffmpeg: &Ffmpeg, video: &Rendered, options: &Options) -> Result<Vec<Vec<u8>>> {
        let poster = self.poster.iter().map(|extension| {
            let time = options.poster_time(&video.report.expected)?;
            Ok(video.poster(ffmpeg, time, extension)?.read_range(0, u64::MAX)?)
        });
        poster.chain(self.captions.map(|format| Ok(format.write(&video.report.subtitles).into_bytes()))).collect()
    }
}
