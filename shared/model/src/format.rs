//! What an export can be asked for: its [`Format`], its [`Quality`] and its [`Sound`].
//!
//! A doc comment on a variant would enter the tools' schemas, so the command line's help is in attributes.

use crate::{Code, FrameRate, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    #[cfg_attr(feature = "cli", value(help = "H.264 and AAC"))]
    Mp4,
    #[cfg_attr(feature = "cli", value(help = "VP9 and Opus, with alpha where the film paints nothing"))]
    Webm,
    #[cfg_attr(feature = "cli", value(help = "256 colours, and no sound"))]
    Gif,
    #[cfg_attr(feature = "cli", value(help = "ProRes and PCM, with alpha likewise"))]
    Mov,
    #[cfg_attr(feature = "cli", value(help = "A PNG for each frame and a WAV, with alpha likewise"))]
    Png,
}

impl Format {
    /// Of the one file that holds it.
    pub fn extension(self) -> &'static str {
        ["mp4", "webm", "gif", "mov", "zip"][self as usize]
    }

    /// The one that a file's name says, in any letter case.
    pub fn of_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        let all = [Self::Mp4, Self::Webm, Self::Gif, Self::Mov, Self::Png];
        all.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    /// What a video is called in a scratch folder. Until it is saved, a PNG sequence is the frames of a MOV.
    pub fn scratch_name(self) -> String {
        format!("film.{}", if self == Self::Png { Self::Mov } else { self }.extension())
    }

    pub fn can_have_alpha(self) -> bool {
        [Self::Webm, Self::Mov, Self::Png].contains(&self)
    }

    /// Whether its bit rate can be chosen.
    pub fn can_shrink(self) -> bool {
        [Self::Mp4, Self::Webm].contains(&self)
    }

    /// The rate that was asked for, else the film's `own`. A browser slows down a GIF of over 50 frames a second.
    pub fn rate(self, own: FrameRate, asked: Option<FrameRate>) -> Result<FrameRate> {
        match asked {
            Some(rate) if self == Self::Gif && rate.per_second() > 50.0 => {
                Err(Code::InvalidArgument.with("a GIF has at most 50 frames a second"))
            }
            Some(rate) => Ok(rate),
            None if self == Self::Gif => Ok(own.divided(own.num.div_ceil(50 * own.den))),
            None => Ok(own),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    Draft,
    #[default]
    Standard,
    High,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Sound {
    #[cfg_attr(feature = "cli", value(help = "Fail unless something is audible"))]
    Required,
    #[cfg_attr(feature = "cli", value(help = "No sound track"))]
    Silent,
    #[default]
    #[cfg_attr(feature = "cli", value(help = "A sound track if the film has sound"))]
    Optional,
}
