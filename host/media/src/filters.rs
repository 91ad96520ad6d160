//! [`Corrections`]: the filters that make footage upright, progressive and SDR.

use crate::Video;
use crate::ffmpeg::{Ffmpeg, Line, TONE_TABLE};
use motionbox_model::Result;

/// Each filter ends with a comma, or is empty.
pub(crate) struct Corrections {
    /// It needs every frame, so it comes before any are dropped.
    pub fields: &'static str,
    pub picture: String,
    /// For the `in_color_matrix` of the `scale` that follows.
    pub matrix: &'static str,
}

impl Video {
    /// Players take such footage for BT.709, where FFmpeg would take it for BT.601.
    pub(crate) fn is_untagged_hd(&self) -> bool {
        self.matrix == "unknown" && self.width.min(self.height) > 576
    }

    /// The options that its decoding needs, which come before the input.
    pub(crate) fn add_decoder(&self, command: &mut Line<'_>) {
        command.args(self.alpha_decoder()).arg("-copyts");
        // A recorded call changes its size as it goes. New filters at each change would lose frames.
        if ["vp8", "vp9"].contains(&self.codec.as_str()) {
            command.args(["-reinit_filter", "0"]);
        }
    }

    /// If they need a table, `command` gets its folder to work in.
    pub(crate) fn corrections(&self, ffmpeg: &Ffmpeg, command: &mut Line<'_>) -> Result<Corrections> {
        let matrix = if self.is_untagged_hd() || self.matrix == "bt709" { "bt709" } else { "auto" };
        let fields = if self.is_interlaced { "yadif=deint=interlaced," } else { "" };
        let mut picture = match self.mirror {
            Some(filter) if !ffmpeg.build()?.mirrors() => format!("{filter},"),
            _ => String::new(),
        };
        if let Some(colours) = self.colours() {
            command.current_dir(ffmpeg.tone_table(colours)?);
            let matrix = if self.matrix == "unknown" && colours.is_bt2020() { "bt2020" } else { matrix };
            let pixels = if self.has_alpha { "gbrap16le" } else { "gbrp16le" };
            picture += &format!(
                "scale=flags=accurate_rnd+full_chroma_int:in_color_matrix={matrix},format={pixels},lut3d={TONE_TABLE},"
            );
        }
        Ok(Corrections { fields, picture, matrix })
    }
}
