//! Telling an open page what has changed, and telling tools that a page is open.

use crate::opened::Opened;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::Message;
use axum::response::Response;
use motionbox_files::{Entry, Files, Folder, Kind, is_ignored_folder, join};
use motionbox_project::{CommentStatus, INBOX, Inbox};
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// A change is told once the folder has stood still for one more look, so a batch arrives whole.
const LOOK_EVERY: Duration = Duration::from_millis(25);

/// Each open page holds a shared lock on the film's folder itself, which any process can test.
pub fn is_previewed(film: &Folder) -> bool {
    File::open(film.path()).is_ok_and(|folder| matches!(folder.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Sends the name of each thing that the page shows: once at first, and again whenever it changes. A WebSocket,
/// unlike an event stream, does not take one of the six connections that a browser allows for all tabs of an origin.
pub(crate) async fn changes(opened: Opened, socket: WebSocketUpgrade) -> Response {
    socket.max_message_size(1024).on_upgrade(async move |mut page| {
        let (sender, mut changes) = mpsc::channel(4);
        std::thread::spawn(move || watch(&opened, &sender));
        while tokio::select! {
            Some(name) = changes.recv() => page.send(Message::text(name)).await.is_ok(),
            message = page.recv() => matches!(message, Some(Ok(_))),
        } {}
    })
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn stamp(entry: Option<Entry>) -> u64 {
    hash_of(entry.map(|entry| (entry.size, entry.identity, entry.changed)))
}

fn watch(Opened { shared, film, project, .. }: &Opened, sender: &mpsc::Sender<&'static str>) {
    let Some(path) = film else { return sender.blocking_send("film").unwrap_or_default() };
    let _viewing = File::open(path).and_then(|folder| folder.lock_shared().map(|()| folder));
    let (mut told, mut last, mut statuses, mut read_at) = ([None; 4], fingerprint(path), 0, Instant::now());
    while !sender.is_closed() {
        let start = Instant::now();
        let now = fingerprint(path);
        // A film of very many files is looked at less often, so that watching stays cheap.
        let pause = LOOK_EVERY.max(start.elapsed() * 10);
        let files = Folder::at(path).ok().filter(|_| project.is_some());
        // A claim can end without a write.
        if read_at.elapsed().as_secs() >= 1 {
            let comments = files.iter().flat_map(Inbox::read_live).flatten();
            (statuses, read_at) =
                (comments.filter(|comment| comment.status == CommentStatus::Working).count(), Instant::now());
        }
        let states = [
            ("film", Some(now).filter(|_| now == last)),
            ("comments", Some(hash_of((statuses, stamp(files.and_then(|files| files.stat(INBOX).ok()?)))))),
            ("project", Some(stamp(project.as_ref().and_then(|id| shared.setup.store.head_stamp(id))))),
            ("notice", Some(hash_of(shared.notices().get(path).map(|notice| &notice["id"])))),
        ];
        for ((name, state), told) in states.into_iter().zip(&mut told) {
            if state.is_some() && std::mem::replace(told, state) != state {
                let _ = sender.blocking_send(name);
            }
        }
        last = now;
        std::thread::sleep(pause);
    }
}

fn fingerprint(path: &Path) -> u64 {
    let (film, mut hasher, mut folders) = (Folder::at(path), DefaultHasher::new(), vec![String::new()]);
    while let (Ok(film), Some(folder)) = (&film, folders.pop()) {
        for entry in film.list(&folder).unwrap_or_default() {
            let path = join(&folder, &entry.name);
            match entry.kind {
                Kind::File => (path, entry.size, entry.identity, entry.changed).hash(&mut hasher),
                Kind::Folder if !is_ignored_folder(&path) => folders.push(path),
                _ => {}
            }
        }
    }
    hasher.finish()
}
