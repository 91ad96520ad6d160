//! The command line.

use crate::args::{EngineArgs, FilmArgs, ServerArgs};
use crate::commands::add::AddArgs;
use crate::commands::capture::CaptureArgs;
use crate::commands::check::CheckArgs;
use crate::commands::connect::ConnectArgs;
use crate::commands::inbox::{AnswerArgs, InboxArgs};
use crate::commands::look::LookArgs;
use crate::commands::plugin::PluginCommand;
use crate::commands::qa::QaArgs;
use crate::commands::render_args::RenderArgs;
use crate::commands::setup::SetupArgs;
use crate::commands::share::ShareArgs;
use crate::commands::storage::StorageArgs;
use crate::commands::studio::StudioArgs;
use crate::commands::templates::NewArgs;
use crate::commands::transcribe::TranscribeArgs;
use crate::data_folder::DataArgs;
use clap::{Parser, Subcommand};
use std::path::PathBuf;

#[derive(Debug, Parser)]
#[command(name = "motionbox", version, about)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Serve MCP on stdio
    Serve(ServerArgs),
    /// Register this server with a coding agent, and install the skills
    Connect(ConnectArgs),
    /// Make one tool call, and print its result or error as JSON
    Call {
        tool: String,
        /// A JSON object, or - to read it from stdin
        #[arg(default_value = "{}")]
        arguments: String,
        #[command(flatten)]
        server: ServerArgs,
    },
    /// Start a film in a folder, from a template
    New(NewArgs),
    /// Install blocks in a film's folder, and print the element that mounts each
    Add(AddArgs),
    /// Save a site's screenshots, logo, colours and font in a film's folder, as its brand
    Capture(CaptureArgs),
    /// List the built-in templates
    Templates {
        #[arg(long)]
        json: bool,
    },
    /// Open the Studio, where a person watches a film and comments on it
    Studio(StudioArgs),
    /// List a film's comments, or wait for the next one and claim it
    Inbox(InboxArgs),
    /// Answer a comment
    Done(AnswerArgs),
    /// Put a comment back in the queue
    Reopen(AnswerArgs),
    /// Drop a comment
    Cancel(AnswerArgs),
    /// Make a small GIF and a page of notes from the newest video. Nothing is posted
    Share(ShareArgs),
    /// Render a film's folder to a verified video, or to one for each row and size, and print their paths
    Render(RenderArgs),
    /// Lint a film, and look at sampled frames for faults in its text
    Check(CheckArgs),
    /// Write the frame of a comment, or those at some times, as PNG, and print their paths
    Look(LookArgs),
    /// Look for flashes, dead time and cuts in a video
    Qa(QaArgs),
    /// Write the words of recorded speech, with their times, as WebVTT
    Transcribe(TranscribeArgs),
    /// Work with the cache of npm packages and fonts
    #[command(subcommand)]
    Packages(PackagesCommand),
    /// Find a browser that works, or offer to fetch one, and check FFmpeg; or install a voice or a model for transcripts
    Setup(SetupArgs),
    /// Check the set-up, and say how to get what is missing
    Doctor {
        #[command(flatten)]
        data: DataArgs,
        #[command(flatten)]
        engine: EngineArgs,
    },
    /// Write a tool, or add one to a registry
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// Show the disk use of each project
    Du(StorageArgs),
    /// Drop caches and orphans, never a version or a completed export
    Gc(StorageArgs),
    /// Delete a project with its history and exports
    Remove {
        /// Its projectId
        project: String,
        /// Do not ask
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        data: DataArgs,
    },
    #[command(name = motionbox_jobs::SUBCOMMAND, hide = true)]
    ExportWorker { job: PathBuf, launching: String, copy: Option<PathBuf> },
    #[command(name = motionbox_jobs::TASK_SUBCOMMAND, hide = true)]
    ClusterTask { plan: PathBuf, attempt: u32, task: String },
}

#[derive(Debug, Subcommand)]
pub enum PackagesCommand {
    /// Fetch all that a film needs, so that it renders offline
    Fetch(FilmArgs),
}
