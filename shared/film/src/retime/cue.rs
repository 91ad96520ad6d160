//! [`Cue`]: a time that a script or a style holds for an animation, and how to write another in its place.

use std::ops::Range;

/// A number as a person would write it.
pub(super) fn written(value: f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

/// Some text of a file that stands for a number of seconds.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Spot {
    pub file: String,
    pub bytes: Range<usize>,
    pub form: Form,
    /// How many of its units make a second.
    pub scale: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Form {
    /// A number, with this value.
    Number(f64),
    /// The end of a sum, which takes one more term.
    Sum,
    /// The offset in one of GSAP's relative positions, such as the `+=0.5` of `intro+=0.5`.
    Offset(f64),
    /// The end of a GSAP call that has no position.
    Absent,
}

impl Spot {
    /// The text that stands for so many seconds more.
    pub fn shifted(&self, seconds: f64) -> String {
        let change = seconds * self.scale;
        let signed = |value: f64| (if value < 0.0 { '-' } else { '+' }, written(value.abs()));
        match self.form {
            Form::Number(value) => written(value + change),
            Form::Sum => format!(" {} {}", signed(change).0, signed(change).1),
            Form::Offset(value) => format!("{}={}", signed(value + change).0, signed(value + change).1),
            Form::Absent => format!(", \"{}={}\"", signed(change).0, signed(change).1),
        }
    }
}

/// A named number, such as `const OUTRO = 15`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Constant {
    pub spot: Spot,
    /// How often the scripts read it.
    pub reads: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Time {
    pub seconds: f64,
    /// None if it cannot be rewritten.
    pub spot: Option<Spot>,
    /// One that it is a sum of.
    pub constant: Option<Constant>,
}

/// What a cue's time counts from.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Anchor {
    #[default]
    Composition,
    /// The start of the film, even in a sub-composition.
    Film,
    /// The start of the clip with this index.
    Clip(usize),
    /// The start or the end of the earlier cue with this index.
    Start(usize),
    End(usize),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Motion {
    Enters,
    Leaves,
    #[default]
    Other,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cue {
    pub file: String,
    pub line: u32,
    /// In the composition, whatever its anchor. None if it cannot be worked out.
    pub time: Option<Time>,
    pub anchor: Anchor,
    pub length: Option<Time>,
    /// The elements that it may animate. Empty if they are not known.
    pub targets: Vec<usize>,
    pub motion: Motion,
    /// It starts several animations, whose own times count from it.
    pub is_group: bool,
    /// Its time comes from lengths that are only estimated.
    pub is_estimate: bool,
    pub is_style: bool,
    /// It is code that reads the times of clips, and so follows all but a trim.
    pub reads_clips: bool,
    pub label: Option<String>,
}
