//! `motionbox inbox`, `done`, `reopen` and `cancel`.

use super::comment_text;
use crate::home::{Home, film_folder};
use crate::output::say;
use anyhow::Result;
use clap::Args;
use motionbox_files::{Files, Folder, Watcher};
use motionbox_project::{Act, Claim, Comment, CommentStatus, Inbox, LEASE_SECONDS, Native, SourceLine};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// A claim can end without a write, so an unchanged log is still read this often.
const READ_EVERY: Duration = Duration::from_millis(500);
const TIMED_OUT: u8 = 3;

#[derive(Debug, Args)]
pub struct InboxArgs {
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Wait for a pending comment, claim it and print it
    #[arg(long)]
    wait: bool,
    /// Give up after this long, with exit code 3
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[arg(long)]
    json: bool,
    /// List answered and cancelled comments too
    #[arg(long)]
    all: bool,
    /// Do not say that it is waiting
    #[arg(long)]
    quiet: bool,
    /// Who claims it
    #[arg(long, default_value = "agent", value_name = "NAME")]
    agent: String,
    /// The comment goes back in the queue unless it is answered within this time
    #[arg(long, value_name = "SECONDS", default_value_t = LEASE_SECONDS, value_parser = clap::value_parser!(u64).range(1..))]
    lease: u64,
    /// It also goes back when this process ends
    #[arg(long, env = "MOTIONBOX_CLAIM_OWNER", value_name = "PID")]
    owner: Option<i32>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

#[derive(Debug, Args)]
pub struct AnswerArgs {
    /// The comment's
    id: String,
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// For the person to read
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

/// Gives a comment the line that its element is on now.
fn locator(film: &Folder) -> impl Fn(Comment) -> Comment {
    let history = Home::existing(film).and_then(|home| Some((home.store().ok()?, home.project)));
    move |mut comment| {
        if comment.said.source.is_some() {
            return comment.followed(film, history.as_ref().map(|(store, project)| (store, &**project)));
        }
        // om's own Studio records no line, but its target can be found.
        comment.said.source = comment.said.target.as_deref().and_then(|target| {
            let file = "index.html".to_owned();
            let line = motionbox_film::line_of_target(&motionbox_film::decode(&film.read(&file).ok()?).0, target)?;
            Some(SourceLine { file, line })
        });
        comment
    }
}

pub fn inbox(args: &InboxArgs) -> Result<ExitCode> {
    let film = film_folder(&args.dir)?;
    if !args.wait {
        let comments = Inbox::read_live(&film)?.into_iter().filter(|comment| args.all || comment.is_open());
        let comments: Vec<Comment> = comments.map(locator(&film)).collect();
        say(if args.json { serde_json::to_string_pretty(&comments)? } else { comment_text::list(&comments) })?;
        return Ok(ExitCode::SUCCESS);
    }
    let start = Instant::now();
    Home::of(&film)?.save_version()?;
    if !args.quiet {
        eprintln!("waiting for comments on {} — press C in the Studio to make one", film.path().display());
    }
    let Some(comment) = claim(&film, args, start)?.map(locator(&film)) else {
        say("no comments before timeout")?;
        return Ok(ExitCode::from(TIMED_OUT));
    };
    if let Err(error) =
        say(if args.json { serde_json::to_string_pretty(&comment)? } else { comment_text::whole(&film, &comment) })
    {
        Inbox::<Native>::open(&film)?.record(&comment.id, Act::Release)?;
        return Err(error.into());
    }
    Ok(ExitCode::SUCCESS)
}

fn claim(film: &Folder, args: &InboxArgs, start: Instant) -> Result<Option<Comment>> {
    let claim = Claim { agent: Some(args.agent.clone()), lease: Some(args.lease), owner: args.owner };
    film.make_folder(".om")?;
    let watcher = Watcher::new([(&*film.path().join(".om"), false)]);
    loop {
        if Inbox::read_live(film)?.iter().any(|comment| comment.status == CommentStatus::Pending)
            && let Some(comment) = Inbox::<Native>::open(film)?.claim_next(&claim)?
        {
            return Ok(Some(comment));
        }
        match args.timeout.map_or(READ_EVERY, |timeout| timeout.saturating_sub(start.elapsed())) {
            Duration::ZERO => return Ok(None),
            left => watcher.wait(left.min(READ_EVERY)),
        }
    }
}

fn answer(AnswerArgs { id, dir, note }: AnswerArgs, word: &str, act: fn(Option<String>) -> Act) -> Result<()> {
    let film = film_folder(&dir)?;
    Inbox::<Native>::find(&film, &id)?;
    Home::of(&film)?.save_version()?;
    Inbox::<Native>::open(&film)?.record(&id, act(note))?;
    Ok(say(format_args!("{word} {id}"))?)
}

pub fn done(args: AnswerArgs) -> Result<()> {
    answer(args, "done", |note| Act::Done { note: note.or(Some(String::new())), request: None })
}

pub fn reopen(args: AnswerArgs) -> Result<()> {
    answer(args, "reopened", |note| Act::Reopen { note, request: None })
}

pub fn cancel(args: AnswerArgs) -> Result<()> {
    answer(args, "cancelled", |note| Act::Cancel { note, request: None })
}
