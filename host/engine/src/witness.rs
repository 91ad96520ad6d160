//! [`Witness`]: a browser that draws none of the video. It plays the film once, by the other capture path where there
//! are two, for stills to verify against, for its sound and its text, and to find what need not be rendered.

use crate::cache::sha256;
use crate::inspector::Inspector;
use crate::page::Page;
use crate::picture::{Picture, Screenshot};
use crate::thumbnail::Thumbnail;
use crate::verify::Stills;
use crate::{Expected, Result};
use motionbox_film::Finding;
use std::collections::BTreeSet;
use std::ops::Range;

pub(crate) struct Witness {
    picture: Picture,
    inspector: Inspector,
    stills: Stills,
}

impl Witness {
    pub fn new(page: &mut Page<'_>, expected: &Expected) -> Result<Self> {
        let inspector = Inspector::watch(page, Some(expected.first..expected.first + expected.frames))?;
        Ok(Self { picture: Picture::new(expected), inspector, stills: Stills::new() })
    }

    /// Pictures a segment's first and last frames, and gives a hash of their pixels.
    pub fn visit(&mut self, page: &mut Page<'_>, span: &Range<u32>) -> Result<String> {
        let mut hashes = String::new();
        for frame in BTreeSet::from([span.start, span.end - 1]) {
            self.inspector.play_to(page, frame)?;
            page.show(frame)?;
            let shot = page.with_pixels(Screenshot::copy_of)?;
            self.picture.fill(&shot.pixels())?;
            self.stills.insert(frame, self.picture.thumbnail(Thumbnail::FINE));
            self.inspector.frame(page, frame, &shot)?;
            hashes += &sha256(&self.picture.bytes);
        }
        page.drop_stills().map(|()| hashes)
    }

    pub fn testify(self, page: &mut Page<'_>) -> Result<(Stills, Vec<Finding>)> {
        Ok((self.stills, self.inspector.findings(page)?))
    }
}
