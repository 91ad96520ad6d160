//! `motionbox share`.

use crate::args::EngineArgs;
use crate::output::answer;
use anyhow::{Context, Result, ensure};
use clap::Args;
use motionbox_files::{Files, OpenFile};
use motionbox_media::{Gif, probe, write_gif};
use motionbox_project::{newest_output, walk};
use serde_json::json;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

const MAX_GIF_BYTES: u64 = 10_000_000;
/// The seconds taken from the start, and from the end.
const OPENING: f64 = 10.0;
const ENDING: f64 = 1.6;

#[derive(Debug, Args)]
pub struct ShareArgs {
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Where the GIF begins [default: the first 10 s and the last 1.6 s]
    #[arg(long, value_name = "SECONDS")]
    from: Option<f64>,
    /// Where it ends [default: 10 s after that]
    #[arg(long, value_name = "SECONDS")]
    to: Option<f64>,
    /// [default: the newest in the film's out/]
    #[arg(long, value_name = "FILE")]
    video: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

impl ShareArgs {
    fn spans(&self, length: f64) -> Result<Vec<(f64, f64)>> {
        if self.from.or(self.to).is_none() {
            return Ok(if length > OPENING + ENDING {
                vec![(0.0, OPENING), (length - ENDING, length)]
            } else {
                vec![(0.0, length)]
            });
        }
        let from = self.from.unwrap_or(0.0);
        let to = self.to.unwrap_or(from + OPENING);
        ensure!(
            from >= 0.0 && from < to && from < length,
            "{from} s to {to} s is not a part of the video, which lasts {length} s"
        );
        Ok(vec![(from, to.min(length))])
    }
}

/// A file's name as Markdown text, and as the target of a link.
fn in_markdown(name: &str) -> (String, String) {
    let text =
        name.chars().map(|c| if c.is_ascii_punctuation() && !".-".contains(c) { format!("\\{c}") } else { c.into() });
    let target = url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20");
    (text.collect::<String>().replace(char::is_control, " "), target)
}

pub fn share(args: &ShareArgs) -> Result<()> {
    let (film, tools) = (crate::home::film_folder(&args.dir)?, args.engine.toolchain()?);
    let path = args.video.clone().or_else(|| newest_output(film.path()));
    let path = path.with_context(|| format!("nothing rendered yet — run `motionbox render` on {}", film.location()))?;
    let (file, video_name) = (OpenFile::at(&path)?, path.file_name().unwrap_or_default().to_string_lossy());
    let info = probe(&tools.ffmpeg, &file, &video_name)?;
    let (video, length) =
        info.video.as_ref().zip(info.duration).with_context(|| format!("{video_name} is not a video"))?;
    let (spans, name) = (args.spans(length)?, format!("{}.gif", path.file_stem().unwrap_or_default().display()));
    film.make_folder("out/share")?;
    let folder = film.folder("out/share")?;
    let Gif { side, fps, bytes } = write_gif(&tools.ffmpeg, (&file, video), &spans, MAX_GIF_BYTES, (&folder, &name))?;

    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
    let spans = spans.iter().map(|(from, to)| format!("{from:.1}-{to:.1}s")).collect::<Vec<_>>().join(" + ");
    let (about, (gif, link)) = (format!("{spans}, {side}px {fps} fps, {}", megabytes(bytes)), in_markdown(&name));
    let notes = format!(
        "# To share\n\n| File | Is |\n| --- | --- |\n| {} | The film: {}x{}, {length:.1} s, {} |\n| {gif} | A preview: {about} |\n\n## The post\n\n<!-- Write it here. -->\n\n## For a README\n\n```markdown\n![{gif}](out/share/{link})\n```\n",
        in_markdown(&video_name).0,
        video.width,
        video.height,
        megabytes(file.size()?),
    );
    folder.write("share.md", notes.as_bytes())?;
    let over =
        if bytes > MAX_GIF_BYTES { format!(" — still over {}", megabytes(MAX_GIF_BYTES)) } else { String::new() };
    let facts = std::fs::metadata(&path)?;
    let made = facts.ctime().unsigned_abs() * 1_000_000_000 + facts.ctime_nsec().unsigned_abs();
    let changed = walk(&film, usize::MAX)?.files.into_iter().find(|(_, entry)| entry.changed > made);
    let warning = changed
        .map(|(changed, _)| format!("{video_name} is older than {changed} — render again to share the current film"));
    let mut prose = format!("share    {}\n  {:34} {about}{over}", folder.location(), format!("out/share/{name}"));
    prose += &format!("\n  {:34} the files, room for the post, and a README snippet", "out/share/share.md");
    prose.extend(warning.iter().map(|warning| format!("\n  ! {warning}")));
    Ok(answer(json!({ "gif": folder.path().join(name), "warnings": warning.as_slice() }), prose)?)
}
