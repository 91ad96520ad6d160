//! The flags that several commands share.

use crate::catalog::Catalog;
use crate::data_folder::{DataArgs, cache_folder};
use anyhow::Result;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use motionbox_browser::{Capture, Gpu};
use motionbox_engine::Settings;
use motionbox_files::Folder;
use motionbox_film::{Network, Variables, decode};
use motionbox_jobs::{Backend, Scheduler};
use motionbox_page::{Film, Toolchain};
use std::path::PathBuf;

pub const RENDER_CACHE: &str = "renders";
pub const CLUSTER_CACHE: &str = "cluster";

#[derive(Debug, Args)]
pub struct ServerArgs {
    /// The built-in tools to list: phase1, om, or both [default: phase1]
    #[arg(long, value_delimiter = ',')]
    pub profile: Vec<String>,
    /// A folder that tools may copy from and export to [default: the starting folder, unless it is / or home]
    #[arg(long, value_name = "DIR")]
    pub workspace: Vec<PathBuf>,
    /// What stands for the starting folder, if it exists, for a client that starts servers elsewhere
    #[arg(long, value_name = "DIR")]
    pub default_workspace: Option<PathBuf>,
    /// The longest that om_inbox_next and om_render wait, and stills for narration, for a client that cuts calls off
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_wait_seconds: Option<u32>,
    /// An operator's registry of further tools, each pinned by SHA-256
    #[arg(long, value_name = "FILE")]
    pub registry: Option<PathBuf>,
    /// The huashu-motion program that the om_* tools run [default: motionbox's own commands]
    #[arg(long, value_name = "PATH")]
    pub om: Option<PathBuf>,
    /// Let that program write outside the workspaces
    #[arg(long, requires = "om")]
    pub unconfined_om: bool,
    /// A catalogue of further templates or blocks
    #[arg(long, value_name = "URL or DIR")]
    pub catalog: Option<Catalog>,
    #[command(flatten)]
    pub data: DataArgs,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, Default, Args)]
pub struct ClusterArgs {
    /// Have a cluster render, as a job array with a dependent join
    #[arg(long, env = "MOTIONBOX_CLUSTER", value_enum, help_heading = "Cluster")]
    pub cluster: Option<Scheduler>,
    /// A folder that the nodes have at the same path [default: in the OS's cache folder]
    #[arg(long, env = "MOTIONBOX_CLUSTER_DIR", value_name = "DIR", help_heading = "Cluster")]
    pub cluster_dir: Option<PathBuf>,
    /// Flags for sbatch, such as "--partition=video --cpus-per-task=2"
    #[arg(long, env = "MOTIONBOX_SBATCH", value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Cluster")]
    pub sbatch: Option<String>,
    /// The longest segment of a cluster's task, or of a new plan [default: 10]
    #[arg(long, env = "MOTIONBOX_SEGMENT_SECONDS", value_name = "N", help_heading = "Cluster", value_parser = value_parser!(u32).range(1..=7200))]
    pub segment_seconds: Option<u32>,
}

impl ClusterArgs {
    pub fn backend(&self) -> Result<Backend> {
        Ok(Backend {
            cluster: self.cluster,
            cluster_dir: self
                .cluster_dir
                .as_ref()
                .map(std::path::absolute)
                .transpose()?
                .or(cache_folder(CLUSTER_CACHE)),
            sbatch: self.sbatch.clone().unwrap_or_default(),
            segment_seconds: self.segment_seconds.unwrap_or(10),
        })
    }
}

#[derive(Debug, Args)]
pub struct FilmArgs {
    /// The folder that holds the film
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// The film's page, at the top of the folder
    #[arg(long, default_value = "index.html", value_name = "FILE")]
    pub entry: String,
    /// Values for the film's variables, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = variables)]
    variables: Option<Variables>,
    /// The same from a file, which --variables overrides
    #[arg(long, value_name = "FILE", value_parser = variables_file)]
    variables_file: Option<Variables>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

impl FilmArgs {
    pub fn values(&self) -> Variables {
        [self.variables_file.clone(), self.variables.clone()].into_iter().flatten().flatten().collect()
    }

    pub fn read<'a>(&'a self, files: &'a Folder) -> motionbox_model::Result<Film<'a>> {
        Film::read(files, &self.entry, self.engine.network, self.values())
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// Chromium, Chrome or a headless shell [default: the first one installed that draws]
    #[arg(long, env = "MOTIONBOX_CHROMIUM", value_name = "PATH")]
    chromium: Option<PathBuf>,
    #[arg(long, env = "MOTIONBOX_XVFB", value_name = "PATH")]
    xvfb: Option<PathBuf>,
    #[arg(long, env = "MOTIONBOX_FFMPEG", value_name = "PATH")]
    ffmpeg: Option<PathBuf>,
    #[arg(long, env = "MOTIONBOX_FFPROBE", value_name = "PATH")]
    ffprobe: Option<PathBuf>,
    /// Let FFmpeg and FFprobe see every file, for one that is a wrapper or a snap
    #[arg(long, env = "MOTIONBOX_UNCONFINED_FFMPEG", value_parser = BoolishValueParser::new())]
    unconfined_ffmpeg: bool,
    /// How frames leave the browser
    #[arg(long, env = "MOTIONBOX_CAPTURE", value_enum, default_value = "auto")]
    capture: Capture,
    /// Whether the graphics driver draws, and an encoder in hardware encodes
    #[arg(long, env = "MOTIONBOX_GPU", value_enum, default_value = "auto")]
    gpu: Gpu,
    /// How long one step, such as a frame, may take
    #[arg(long, env = "MOTIONBOX_STALL_SECONDS", value_name = "N", default_value_t = Settings::STALL_SECONDS, value_parser = value_parser!(u64).range(1..))]
    stall_seconds: u64,
    /// What a film may load: cached npm packages and Google Fonts; those from the npm registry too; or any URL
    #[arg(long, env = "MOTIONBOX_NETWORK", default_value = "packages", value_name = "MODE", value_parser = network())]
    network: Network,
    /// Where packages and fonts are kept [default: the OS's usual place]
    #[arg(long, env = "MOTIONBOX_PACKAGE_CACHE", value_name = "DIR")]
    package_cache: Option<PathBuf>,
    /// How much of earlier exports is kept for reuse, in megabytes. With 0, nothing is
    #[arg(long, env = "MOTIONBOX_RENDER_CACHE_MB", value_name = "N", default_value_t = Settings::RENDER_CACHE_MB)]
    render_cache_mb: u64,
}

impl EngineArgs {
    pub fn settings(&self) -> Result<Settings> {
        // A worker has another working folder. A bare name is looked up on PATH.
        let anchor = |program: &Option<PathBuf>| {
            program
                .as_ref()
                .map(|path| if path.components().count() > 1 { std::path::absolute(path) } else { Ok(path.clone()) })
                .transpose()
        };
        let usual = usual_settings();
        Ok(Settings {
            browser: motionbox_browser::Settings {
                chromium: anchor(&self.chromium)?,
                xvfb: anchor(&self.xvfb)?,
                capture: self.capture,
                gpu: self.gpu,
                ..usual.browser
            },
            media: motionbox_media::Settings {
                ffmpeg: anchor(&self.ffmpeg)?,
                ffprobe: anchor(&self.ffprobe)?,
                unconfined_ffmpeg: self.unconfined_ffmpeg,
            },
            stall_seconds: self.stall_seconds,
            network: self.network,
            package_cache: self.package_cache.as_ref().map(std::path::absolute).transpose()?.or(usual.package_cache),
            render_cache: usual.render_cache,
            render_cache_mb: self.render_cache_mb,
            speech: usual.speech,
            carried: None,
        })
    }

    pub fn toolchain(&self) -> Result<Toolchain> {
        Ok(self.settings()?.toolchain(None)?)
    }
}

/// With no flag.
pub fn usual_settings() -> Settings {
    Settings {
        package_cache: cache_folder("packages"),
        render_cache: cache_folder(RENDER_CACHE),
        speech: motionbox_speech::Home(cache_folder("speech")),
        browser: motionbox_browser::Settings { browser_cache: cache_folder("browsers"), ..Default::default() },
        ..Settings::default()
    }
}

fn network() -> impl TypedValueParser<Value = Network> {
    PossibleValuesParser::new(["none", "packages", "open"])
        .try_map(|name| serde_json::from_value::<Network>(name.into()))
}

fn variables(json: &str) -> serde_json::Result<Variables> {
    serde_json::from_str(json)
}

fn variables_file(path: &str) -> Result<Variables> {
    let bytes = std::fs::read(path)?;
    let (text, is_malformed) = decode(&bytes);
    anyhow::ensure!(!is_malformed, "the file is not UTF-8. Save it as UTF-8.");
    Ok(variables(&text)?)
}
