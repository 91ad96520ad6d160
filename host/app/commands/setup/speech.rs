//! `motionbox setup voice` and `motionbox setup transcribe`.

use crate::output::{confirm, say};
use anyhow::Result;
use clap::{Args, Subcommand};
use motionbox_speech::{DEFAULT_MODEL, DEFAULT_VOICE, Home, Setup};
use std::path::PathBuf;

#[derive(Debug, Subcommand)]
pub enum SpeechCommand {
    /// Install a voice for narration
    Voice {
        /// One of Piper's, such as en_GB-cori-high or zh_CN-huayan-medium
        #[arg(default_value = DEFAULT_VOICE)]
        name: String,
        #[command(flatten)]
        source: SourceArgs,
    },
    /// Install a model for transcripts
    Transcribe {
        /// tiny or base; or any name for the model in --models
        #[arg(default_value = DEFAULT_MODEL)]
        name: String,
        #[command(flatten)]
        source: SourceArgs,
    },
}

#[derive(Debug, Args)]
pub struct SourceArgs {
    /// Take its files from this folder [default: Hugging Face, or HF_ENDPOINT]
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// Do not ask before downloading
    #[arg(long)]
    yes: bool,
}

pub fn set_up_speech(home: &Home, command: &SpeechCommand) -> Result<()> {
    let (setup, source) = match command {
        SpeechCommand::Voice { name, source } => (Setup::voice(home, name, source.models.clone())?, source),
        SpeechCommand::Transcribe { name, source } => (Setup::model(home, name, source.models.clone())?, source),
    };
    let downloads = setup.downloads()?;
    downloads.iter().for_each(|download| eprintln!("To fetch: {download}"));
    if !downloads.is_empty() && !source.yes {
        confirm("Download and install that?", "downloaded")?;
    }
    Ok(say(setup.install(&|step| eprintln!("{step}"))?.display())?)
}
