//! `motionbox studio`.

use crate::args::{EngineArgs, ServerArgs};
use crate::catalog::Catalog;
use crate::data_folder::DataArgs;
use crate::home::{Home, film_folder};
use crate::output::answer;
use crate::toolbox::{self, Lifetime};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use motionbox_child::command_line;
use std::path::PathBuf;
use std::process::Command;

#[derive(Debug, Args)]
pub struct StudioArgs {
    /// The film's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Show the data folder's projects and the templates, in place of one film
    #[arg(long, conflicts_with = "dir")]
    projects: bool,
    /// The first of 20 ports to try. With 0 the OS chooses
    #[arg(long, default_value_t = 4848)]
    port: u16,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// The page has English and Chinese [default: the browser's]
    #[arg(long, value_parser = ["en", "zh", "es"])]
    lang: Option<String>,
    /// A catalogue of further templates
    #[arg(long, value_name = "URL or DIR")]
    catalog: Option<Catalog>,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub async fn studio(
    StudioArgs { dir, projects, port, no_open, lang, catalog, mut data, engine }: StudioArgs,
) -> Result<()> {
    let film = (!projects).then(|| film_folder(&dir)).transpose()?;
    let home = film.as_ref().map(Home::of).transpose()?;
    let title = home.as_ref().map(Home::save_version).transpose()?;
    data.channel = home.as_ref().map_or(data.channel, |home| home.channel);
    let (profile, workspace) = (vec!["phase1".to_owned()], film.iter().map(|film| film.path().to_owned()).collect());
    let server = ServerArgs {
        profile,
        workspace,
        default_workspace: None,
        max_wait_seconds: None,
        registry: None,
        om: None,
        unconfined_om: false,
        catalog,
        data,
        cluster: Default::default(),
        engine,
    };
    let (_toolbox, studio) = toolbox::build(&server, home.as_ref(), Lifetime::Connection)?;
    let (shown, language) =
        (film.as_ref().map(|film| film.path()).zip(title.as_deref()), lang.map(|code| code.replace("es", "en")));
    let url = studio
        .context("there is no Studio")?
        .open(port, shown, language.as_deref())
        .map_err(|error| {
            let mut own = Command::new(std::env::args_os().next().unwrap_or_default());
            let line = command_line(own.args(std::env::args_os().skip(1)));
            anyhow!("the Studio cannot listen on 127.0.0.1: {error}. If motionbox runs inside an agent's sandbox, approve running it outside. The command was: {line}")
        })?;
    let about = shown.map(|(path, _)| {
        format!(
            "\nproject {}\n\nAgent loop: motionbox inbox --wait, look ID, edit, done ID --note TEXT",
            path.display()
        )
    });
    answer(serde_json::json!({ "url": url }), format_args!("studio  {url}{}", about.unwrap_or_default()))?;
    if let Some(Err(error)) = (!no_open).then(|| open::that_detached(&url)) {
        eprintln!("note: no browser was opened ({error}); open {url}");
    }
    std::future::pending().await
}
