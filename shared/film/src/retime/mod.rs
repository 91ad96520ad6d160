//! Moving, trimming and lengthening a clip in a film's source, with all that should follow it. docs/timing.md has the rules.
//!
//! [`clips`] reads one composition, [`scenes`] says what belongs to what, and [`plan`] where each clip goes. [`script`]
//! and [`style`] find the times that animations hold, and [`follow`] moves them. [`editor`] does so from file to file.

mod bindings;
mod clips;
mod code;
mod cue;
mod editor;
mod follow;
mod page;
mod plan;
mod scenes;
mod script;
mod selector;
mod style;
mod terms;
#[cfg(test)]
mod tests;
mod values;
mod write;

pub use terms::{Retime, Retimed, Shifted};

use crate::Source;
use editor::Editor;
use motionbox_model::{Code, Error, Result};
use page::Refusal;

/// Each reads its files again.
const MAX_ITEMS: usize = 100;

/// Applies `items` in order. `pages` are the film's HTML files, and `seconds_of` gives the length of a media file.
pub fn retime(
    source: &dyn Source,
    pages: &[String],
    seconds_of: &dyn Fn(&str) -> Option<f64>,
    items: &[Retime],
) -> Result<Retimed> {
    if items.len() > MAX_ITEMS {
        let count = items.len();
        return Err(Code::LimitExceeded
            .with(format!("retime has {count} items, and the limit is {MAX_ITEMS}. Send them in several edits.")));
    }
    let mut editor = Editor::new(source, pages, seconds_of);
    let is_move = |item: &Retime| item.duration.is_none() && item.ripple != Some(true);
    let mut done = 0;
    for run in items.chunk_by(|a, b| is_move(a) && is_move(b) && a.path == b.path) {
        let refused = |index: usize, Refusal { field, reason, problem }| {
            Error::invalid(&format!("retime[{}].{field}", done + index), &problem).with("reason", reason)
        };
        if !editor.move_together(run).map_err(|refusal| refused(0, refusal))? {
            for (index, item) in run.iter().enumerate() {
                editor.apply(item).map_err(|refusal| refused(index, refusal))?;
            }
        }
        done += run.len();
    }
    Ok(editor.finish())
}
