//! [`VideoSpec`]: the picture that an export must have.

use crate::{Code, Format, FrameRate, Result};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct VideoSpec {
    /// Rounded up to even, as 4:2:0 needs.
    pub width: u32,
    pub height: u32,
    pub rate: FrameRate,
    /// The film's frame that the video begins with.
    pub first: u32,
    pub frames: u32,
    pub format: Format,
    pub has_alpha: bool,
}

impl VideoSpec {
    /// Keeps the frames from the one that shows at `start` up to `end`, in seconds.
    pub fn within(self, start: Option<f64>, end: Option<f64>) -> Result<Self> {
        let (first, last) =
            (self.rate.frame_at(start.unwrap_or(0.0)), end.map_or(self.frames, |end| self.rate.frames_in(end)));
        let (length, start) = (self.seconds(), start.unwrap_or(0.0));
        if !(start >= 0.0
            && end.is_none_or(|end| end > start)
            && first < last
            && last <= self.frames + 1
            && first < self.frames)
        {
            let end = end.unwrap_or(length);
            return Err(Code::InvalidArgument
                .with(format!("{start} s to {end} s is not a range of the film, which lasts {length} s")));
        }
        Ok(Self { first, frames: last.min(self.frames) - first, ..self })
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width as usize, self.height as usize)
    }

    pub fn seconds(&self) -> f64 {
        self.rate.time_of(self.frames)
    }
}
