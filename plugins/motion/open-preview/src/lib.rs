//! `motion_open_preview`.

mod input;
mod open;
mod output;
mod record;

use input::{Action, Input};
use motionbox_model::{Error, Result};
use motionbox_sdk::{Annotations, Tool, export_tool};
use output::Output;

pub struct OpenPreview;
export_tool!(OpenPreview);

impl Tool for OpenPreview {
    const NAME: &str = input::NAME;
    const DESCRIPTION: &str = "Lints the film, and returns the URL of a live page that plays it and reloads on each save. It opens no browser: present the URL to the user. Pass stills to get frames as PNG files that you can look at. Action record_display stores what the host showed, and record_review stores a review by eye or ear.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(input: Input) -> Result<Output> {
        match input.action.unwrap_or(Action::Open) {
            Action::Open => open::open(&input),
            Action::RecordDisplay => record::display(input),
            Action::RecordReview => record::review(input),
        }
    }
}
