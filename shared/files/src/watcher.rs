//! [`Watcher`]: waiting for something in a folder to change.

use notify::{Config, Event, RecommendedWatcher, RecursiveMode, Watcher as _};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

/// The system may refuse a watch, or tell nothing of a network's files. So a caller looks again after each wait,
/// whatever ended it.
pub struct Watcher {
    changes: Receiver<()>,
    _source: (SyncSender<()>, Option<RecommendedWatcher>),
}

impl Watcher {
    /// Each folder comes with whether those under it count too.
    pub fn new<'a>(folders: impl IntoIterator<Item = (&'a Path, bool)>) -> Self {
        let (sender, changes) = sync_channel(1);
        let own = sender.clone();
        let tell = move |event: notify::Result<Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = own.try_send(());
            }
        };
        let mut watcher = RecommendedWatcher::new(tell, Config::default().with_follow_symlinks(false)).ok();
        for (folder, is_deep) in folders {
            let mode = if is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            let _ = watcher.as_mut().map(|watcher| watcher.watch(folder, mode));
        }
        Self { changes, _source: (sender, watcher) }
    }

    /// Until something has changed since the last wait, or for `limit`.
    pub fn wait(&self, limit: Duration) {
        let _ = self.changes.recv_timeout(limit);
    }
}
