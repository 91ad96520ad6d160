//! `motionbox transcribe`.

use crate::args::EngineArgs;
use crate::output::say;
use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_film::decode;
use motionbox_speech::{DEFAULT_MODEL, Transcription};
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
pub struct TranscribeArgs {
    /// A sound or a video
    file: PathBuf,
    /// The WebVTT file to write [default: beside FILE, with the extension .vtt]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A text file of what is said. Its words are kept, and only their times are found
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Such as en or zh [default: as the model hears]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// One that `motionbox setup transcribe` has installed
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL)]
    model: String,
    /// Replace the file if it is there, and with it any corrections
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

fn read_script(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, is_malformed) = decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8. Save it as UTF-8.", path.display());
    Ok(text.into_owned())
}

pub fn transcribe(args: &TranscribeArgs) -> Result<()> {
    let out = std::path::absolute(args.out.clone().unwrap_or_else(|| args.file.with_extension("vtt")))?;
    let is_vtt = out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vtt"));
    let (folder, name) = out.parent().zip(out.file_name().filter(|_| is_vtt)).context("--out must name a .vtt file")?;
    ensure!(
        args.force || !out.exists(),
        "{} is there, and may hold corrections; pass --force to replace it",
        out.display()
    );
    let (folder, file, tools) = (Folder::at(folder)?, OpenFile::at(&args.file)?, args.engine.toolchain()?);
    let script = args.script.as_deref().map(read_script).transpose()?;
    let how = Transcription { model: &args.model, language: args.language.as_deref(), script: script.as_deref() };
    let bar = ProgressBar::new(100).with_finish(ProgressFinish::AndClear);
    let progress = |share: f64| bar.set_position((100.0 * share) as u64);
    let text = motionbox_speech::transcribe(
        &tools.speech,
        &tools.ffmpeg,
        (&file, &args.file.to_string_lossy()),
        how,
        &progress,
    )?;
    folder.write(&name.to_string_lossy(), text.as_bytes())?;
    Ok(say(out.display())?)
}
