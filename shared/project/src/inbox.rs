//! [`Inbox`]: a film's comments, kept as the event log that om keeps.

use crate::comment::Event;
use crate::layout::LOCK_WAIT;
use crate::{Act, Claim, Comment, CommentStatus, Host, Lock, record, timestamp};
use motionbox_files::{FileError, Files, Sharing};
use motionbox_model::{Code, Error, Result};
use std::collections::HashMap;

/// From the film's folder.
pub const INBOX: &str = ".om/inbox.jsonl";

/// Holds the log's lock until it is dropped.
pub struct Inbox<'a, H: Host> {
    film: &'a H::Dir,
    /// Oldest first.
    pub comments: Vec<Comment>,
    /// Whether a crash cut the last line short.
    is_torn: bool,
    _lock: Lock<H>,
}

fn log(film: &impl Files) -> Result<Vec<u8>> {
    match film.read(INBOX) {
        Err(FileError::NotFound(_) | FileError::Denied(_)) => Ok(Vec::new()),
        other => Ok(other?),
    }
}

/// A line that does not parse is skipped.
fn replay(log: &[u8], now: u64) -> Vec<Comment> {
    let (mut comments, mut places) = (Vec::<Comment>::new(), HashMap::<String, usize>::new());
    let text = String::from_utf8_lossy(log);
    for Event { act, id, at } in text.trim_start_matches('\u{feff}').lines().flat_map(serde_json::from_str::<Event>) {
        match (places.get(&id), act) {
            (Some(&place), act) => comments[place].apply(act, at),
            (None, Act::Comment(said)) => {
                places.insert(id.clone(), comments.len());
                comments.push(Comment::new(id, *said, at));
            }
            (None, _) => {}
        }
    }
    comments.iter_mut().for_each(|comment| comment.expire(now));
    comments
}

impl<'a, H: Host> Inbox<'a, H> {
    /// Every comment, oldest first. It takes no lock and writes nothing.
    pub fn read(film: &H::Dir) -> Result<Vec<Comment>> {
        Ok(replay(&log(film)?, H::now()))
    }

    pub fn find(film: &H::Dir, id: &str) -> Result<Comment> {
        Self::read(film)?.into_iter().find(|comment| comment.id == id).ok_or_else(|| missing(id))
    }

    pub fn open(film: &'a H::Dir) -> Result<Self> {
        film.make_folder(".om")?;
        let _lock = film.lock(".om/inbox.lock", Sharing::Exclusive, LOCK_WAIT)?;
        let log = log(film)?;
        Ok(Self {
            film,
            comments: replay(&log, H::now()),
            is_torn: log.last().is_some_and(|&last| last != b'\n'),
            _lock,
        })
    }

    /// Logs an event, unless it repeats one, and returns the comment as it then is.
    pub fn record(&mut self, id: &str, act: Act) -> Result<Comment> {
        let place = self.comments.iter().position(|comment| comment.id == id);
        match (place.map(|place| &self.comments[place]), &act) {
            (Some(known), Act::Comment(said)) if known.said == **said => return Ok(known.clone()),
            (Some(_), Act::Comment(_)) => {
                return Err(Code::CommentIdConflict.with(format!("another comment has the id {id}.")));
            }
            (Some(known), _) if act.request().is_some_and(|request| known.requests.contains(request)) => {
                return Ok(known.clone());
            }
            (Some(_), _) | (None, Act::Comment(_)) => {}
            (None, _) => return Err(missing(id)),
        }
        let event = Event { act, id: id.to_owned(), at: timestamp(H::now()) };
        let start: &[u8] = if self.is_torn { b"\n" } else { b"" };
        self.is_torn = true;
        self.film.append(INBOX, &[start, &record::bytes(&event), b"\n"].concat())?;
        self.is_torn = false;
        self.film.sync(INBOX)?;
        let Event { act, id, at } = event;
        match (place, act) {
            (Some(place), act) => self.comments[place].apply(act, at),
            (None, Act::Comment(said)) => {
                self.film.sync(".om")?;
                self.comments.push(Comment::new(id, *said, at));
            }
            (None, _) => unreachable!("it was refused above"),
        }
        Ok(self.comments[place.unwrap_or(self.comments.len() - 1)].clone())
    }

    /// Claims the oldest pending comment, and returns it as it stood before.
    pub fn claim_next(&mut self, claim: &Claim) -> Result<Option<Comment>> {
        let Some(comment) = self.comments.iter().find(|comment| comment.status == CommentStatus::Pending).cloned()
        else {
            return Ok(None);
        };
        self.record(&comment.id, Act::Claim(claim.clone()))?;
        Ok(Some(comment))
    }
}

fn missing(id: &str) -> Error {
    Code::CommentNotFound.with(format!("no comment {id} — use an id that the film's inbox lists."))
}

#[cfg(not(target_family = "wasm"))]
impl Inbox<'_, crate::Native> {
    /// As [`Self::read`], after giving back the claims whose owners have ended.
    pub fn read_live(film: &motionbox_files::Folder) -> Result<Vec<Comment>> {
        use rustix::process::{Pid, test_kill_process};
        let is_abandoned = |comment: &&Comment| {
            let owner = comment.claim.as_ref().and_then(|claim| Pid::from_raw(claim.owner?.max(0)));
            comment.status == CommentStatus::Working
                && owner.is_some_and(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
        };
        let comments = Self::read(film)?;
        if !comments.iter().any(|comment| is_abandoned(&comment)) {
            return Ok(comments);
        }
        let mut inbox = Inbox::<crate::Native>::open(film)?;
        for id in inbox.comments.iter().filter(is_abandoned).map(|comment| comment.id.clone()).collect::<Vec<_>>() {
            inbox.record(&id, Act::Release)?;
        }
        Ok(inbox.comments)
    }
}
