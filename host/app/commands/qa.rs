//! `motionbox qa`.

use super::say;
use crate::cli::QaArgs;
use anyhow::{Context, Result, ensure};
use motionbox_engine::{Remark, Run};
use motionbox_files::{Folder, OpenFile};
use serde_json::json;
use std::path::{Path, PathBuf};

fn newest_video(folder: &Path) -> Option<PathBuf> {
    let videos = std::fs::read_dir(folder).ok()?.flatten().filter_map(|entry| {
        let (path, facts) = (entry.path(), entry.metadata().ok()?);
        let is_video = ["mp4", "mov", "webm"]
            .iter()
            .any(|kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
        (is_video && facts.len() > 0).then_some((facts.modified().ok()?, path))
    });
    videos.max().map(|(_, path)| path)
}

pub fn qa(args: &QaArgs) -> Result<()> {
    ensure!(args.sheet.is_none_or(|rate| rate > 0.0), "--sheet takes a number above 0");
    let given = std::path::absolute(&args.path)?;
    let (path, sheets) = if given.is_dir() {
        let none = || format!("nothing rendered yet — {} holds no video", given.join("out").display());
        (newest_video(&given.join("out")).with_context(none)?, given.join(".om/sheets"))
    } else {
        (given.clone(), given.with_file_name("sheets"))
    };
    let (file, stem) = (OpenFile::at(&path)?, path.file_stem().unwrap_or_default().to_string_lossy());
    let folder = args.sheet.map(|_| Folder::create(&sheets)).transpose()?;
    let wanted = folder.as_ref().zip(args.sheet).map(|(folder, rate)| (folder, &*stem, rate));
    let mut review =
        motionbox_engine::review(&Run::new(&args.engine.settings()?)?, &file, &path.to_string_lossy(), wanted)?;
    review.motion.seam.checked = args.is_loop;
    let motion = &review.motion;
    if args.json {
        let mut report = serde_json::to_value(&review)?;
        (report["file"], report["findings"]) = (json!(path), json!(motion.remarks()));
        if args.sheet.is_some() {
            let entry =
                |(name, from, to): &(String, f64, f64)| json!({ "file": sheets.join(name), "from": from, "to": to });
            report["sheets"] = review.sheets.iter().map(entry).collect();
        }
        return Ok(say(serde_json::to_string_pretty(&report)?)?);
    }
    say(format_args!(
        "{}: {}x{}, {} s at {} fps",
        path.display(),
        review.width,
        review.height,
        motion.duration,
        motion.fps
    ))?;
    let remarks = motion.remarks();
    for Remark { code, is_fault, time, message } in &remarks {
        let when = time.map(|time| format!(" at {time:.2} s")).unwrap_or_default();
        say(format_args!("{} {code}{when}: {message}", if *is_fault { "✗" } else { "·" }))?;
    }
    if remarks.iter().all(|remark| !remark.is_fault) {
        say("✓ no flashes, long dead time or empty opening")?;
    }
    let top = motion.motion.per_second.iter().fold(1.0, |a: f64, &b| a.max(b));
    let bar = |value: &f64| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(value / top * 7.0).round() as usize];
    say(format_args!(
        "· motion each second: {}  (mean {})",
        motion.motion.per_second.iter().map(bar).collect::<String>(),
        motion.motion.mean
    ))?;
    review.sheets.iter().try_for_each(|(name, ..)| Ok(say(format_args!("· sheet {}", sheets.join(name).display()))?))
}
