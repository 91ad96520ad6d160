//! Telling an open page that its film has changed, and telling tools that a page is open.

use axum::extract::ws::{Message, WebSocket};
use motionbox_files::{Files, Folder, Kind, is_ignored_folder, join};
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// A change is told once the folder has stood still for one more look, so a batch arrives whole.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Each open page holds a shared lock on the film's folder itself, which any process can test.
pub fn is_previewed(film: &Folder) -> bool {
    File::open(film.path()).is_ok_and(|folder| matches!(folder.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Sends one message at once, then one for each change. A WebSocket, unlike an event stream, does not take one of
/// the six connections that a browser allows for all tabs of an origin.
pub(crate) async fn tell_changes(path: PathBuf, mut page: WebSocket) {
    let mut changes = changes(path);
    loop {
        let is_open = tokio::select! {
            Some(()) = changes.recv() => page.send(Message::text("changed")).await.is_ok(),
            message = page.recv() => matches!(message, Some(Ok(_))),
        };
        if !is_open {
            return;
        }
    }
}

fn changes(path: PathBuf) -> mpsc::Receiver<()> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let _viewing = File::open(&path).and_then(|folder| folder.lock_shared().map(|()| folder));
        let (mut told, mut last) = (None, fingerprint(&path));
        while !sender.is_closed() {
            let start = Instant::now();
            let now = fingerprint(&path);
            // A film of very many files is looked at less often, so that watching stays cheap.
            let pause = LOOK_EVERY.max(start.elapsed() * 10);
            if now == last && told != Some(now) {
                told = Some(now);
                let _ = sender.blocking_send(());
            }
            last = now;
            std::thread::sleep(pause);
        }
    });
    receiver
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
