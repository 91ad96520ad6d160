//! Telling an open page what has changed, and telling tools that a page is open.

use crate::opened::Opened;
use crate::writers::is_being_written;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::Message;
use axum::response::Response;
use motionbox_files::{Entry, Files, Folder, Watcher};
use motionbox_page::runtime;
use motionbox_project::{CommentStatus, INBOX, Inbox, walk};
use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// A change is told once the folder has stood still for one more look, so a batch arrives whole.
const SETTLE: Duration = Duration::from_millis(25);
/// A claim can end without a write, so a folder that stands still is looked at this often.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// A picture, a video or a sound may be on its way in. It must stand still for this long, with no program writing it.
const MEDIA_QUIET: Duration = Duration::from_millis(600);
/// Some programs keep a file open that they have finished.
const WRITER_QUIET: Duration = Duration::from_secs(30);

/// Each open page holds a shared lock on the film's folder itself, which any process can test.
pub fn is_previewed(film: &Folder) -> bool {
    File::open(film.path()).is_ok_and(|folder| matches!(folder.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Sends the name of each thing that the page shows: once at first, and again whenever it changes. A WebSocket,
/// unlike an event stream, does not take one of the six connections that a browser allows for all tabs of an origin.
pub(crate) async fn changes(opened: Opened, socket: WebSocketUpgrade) -> Response {
    socket.max_message_size(1024).on_upgrade(async move |mut page| {
        let (sender, mut changes) = mpsc::channel(4);
        let (film, mut notices, mut told) = (opened.film.clone(), opened.shared.notices.subscribe(), None);
        let _viewing =
            film.as_ref().map(|path| File::open(path).and_then(|folder| folder.lock_shared().map(|()| folder)));
        notices.mark_changed();
        std::thread::spawn(move || watch(&opened, &sender));
        while tokio::select! {
            Some(name) = changes.recv() => page.send(Message::text(name)).await.is_ok(),
            Ok(()) = notices.changed() => {
                let now = film.as_ref().map(|path| notices.borrow().get(path).cloned());
                std::mem::replace(&mut told, now.clone()) == now || page.send(Message::text("notice")).await.is_ok()
            }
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
    // A project's head lies beside its film, or in it.
    let watcher =
        Watcher::new([(&**path, true)].into_iter().chain(project.as_ref().and(path.parent()).map(|top| (top, false))));
    let (mut told, mut last, mut statuses, mut read_at) = ([None; 4], stamps(path), 0, Instant::now());
    // When each last changed.
    let mut arriving = HashMap::<String, Instant>::new();
    while !sender.is_closed() {
        let start = Instant::now();
        let now = stamps(path);
        let changed = now.iter().filter(|(name, stamp)| last.get(*name) != Some(stamp) && !is_text(name));
        arriving.extend(changed.map(|(name, _)| (name.clone(), start)));
        arriving.retain(|name, changed| {
            let quiet = changed.elapsed();
            now.contains_key(name)
                && (quiet < MEDIA_QUIET || (quiet < WRITER_QUIET && is_being_written(&path.join(name))))
        });
        // A film of very many files is looked at less often, so that watching stays cheap.
        let pause = SETTLE.max(start.elapsed() * 10);
        let files = Folder::at(path).ok().filter(|_| project.is_some());
        if read_at.elapsed() >= LONGEST_WAIT {
            let comments = files.iter().flat_map(Inbox::read_live).flatten();
            (statuses, read_at) =
                (comments.filter(|comment| comment.status == CommentStatus::Working).count(), Instant::now());
        }
        let is_still = now == last && arriving.is_empty();
        let head = Some(stamp(project.as_ref().and_then(|id| shared.setup.store.head_stamp(id))));
        let states = [
            ("film", is_still.then(|| hash_of(&now))),
            ("comments", Some(hash_of((statuses, stamp(files.and_then(|files| files.stat(INBOX).ok()?)))))),
            ("project", head),
            // A dispute can end with no new version.
            ("notice", head),
        ];
        for ((name, state), told) in states.into_iter().zip(&mut told) {
            if state.is_some() && std::mem::replace(told, state) != state {
                let _ = sender.blocking_send(name);
            }
        }
        last = now;
        std::thread::sleep(pause);
        if is_still {
            watcher.wait(LONGEST_WAIT);
        }
    }
}

fn is_text(name: &str) -> bool {
    let kind = runtime::content_type(name);
    kind.starts_with("text/") || kind.ends_with("json") || kind.ends_with("xml")
}

/// By path.
fn stamps(path: &Path) -> BTreeMap<String, u64> {
    let listing = Folder::at(path).ok().and_then(|film| walk(&film, usize::MAX).ok()).unwrap_or_default();
    listing.files.into_iter().map(|(path, entry)| (path, stamp(Some(entry)))).collect()
}
