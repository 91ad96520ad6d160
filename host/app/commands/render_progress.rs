//! A render's progress on stderr.

use crate::output::wants_json;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motionbox_engine::{Progress, Reporter};
use motionbox_jobs::Watcher;
use motionbox_model::VideoSpec;
use serde_json::json;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// Shows a bar on a terminal, and lines if `verbose`.
pub fn with_progress<T>(verbose: bool, work: impl FnOnce(Reporter<'_>) -> T) -> Result<T> {
    let began = Instant::now();
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len} frames, {elapsed}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let last_line = AtomicU64::new(0);
    let report = |Progress { stage, frames_done, expected, .. }| {
        expected.inspect(|expected| bar.set_length(expected.frames.into()));
        bar.set_position(bar.position().max(frames_done.into()));
        bar.set_message(stage.to_string());
        let (Some(expected), seconds) = (expected.filter(|_| verbose), began.elapsed().as_secs()) else { return };
        let last = last_line.fetch_max(seconds / 2 + 1, Ordering::Relaxed);
        let VideoSpec { width, height, rate, frames, .. } = expected;
        if last == 0 && !wants_json() {
            bar.suspend(|| {
                eprintln!("film     {width}x{height}, {}s at {rate} fps = {frames} frames", expected.seconds())
            });
        }
        if last <= seconds / 2 {
            let speed = f64::from(frames_done) / began.elapsed().as_secs_f64();
            let line = format!("frame    {frames_done}/{frames}  {speed:.1} fps");
            bar.suspend(|| eprintln!("{}", if wants_json() { json!({ "progress": line }).to_string() } else { line }));
        }
    };
    Ok(work(&report))
}

/// The same for a batch, with a line for each video.
pub fn with_batch_progress<T>(verbose: bool, work: impl FnOnce(Watcher<'_>) -> T) -> Result<T> {
    /// The bar's steps in one video.
    const STEPS: f64 = 100.0;
    let style = ProgressStyle::with_template("{msg} videos {wide_bar} {elapsed}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let last_line = AtomicU64::new(0);
    let watch = |_, wanted: usize, done: f64| {
        bar.set_length((wanted as f64 * STEPS) as u64);
        bar.set_position((done * STEPS) as u64);
        bar.set_message(format!("{}/{wanted}", done as u64));
        if verbose && last_line.fetch_max(done as u64, Ordering::Relaxed) < done as u64 {
            bar.suspend(|| eprintln!("video    {}/{wanted}", done as u64));
        }
        true
    };
    Ok(work(&watch))
}
