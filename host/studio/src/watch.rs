//! Telling an open page that its film has changed, and telling tools that a page is open.

use axum::response::sse::Event;
use futures_util::Stream;
use motionbox_files::{Files, Folder, Kind, is_ignored_folder, join};
use std::convert::Infallible;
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

/// One event at once, then one for each change, for as long as the stream is kept.
pub(crate) fn changes(path: PathBuf) -> impl Stream<Item = Result<Event, Infallible>> {
    let (sender, mut receiver) = mpsc::channel(1);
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
                let _ = sender.blocking_send(Ok(Event::default().data(format!("{now:016x}"))));
            }
            last = now;
            std::thread::sleep(pause);
        }
    });
    futures_util::stream::poll_fn(move |context| receiver.poll_recv(context))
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
