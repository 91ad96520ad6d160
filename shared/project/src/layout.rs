//! The names in a project's folder, as `docs/storage.md` lists them.

use std::time::Duration;

pub(crate) const ABOUT: &str = "project.json";
pub(crate) const FILM: &str = "film";
pub(crate) const HISTORY: &str = "history";
pub(crate) const BLOBS: &str = "history/blobs";
pub(crate) const STAGE: &str = "history/stage";
pub(crate) const HEAD: &str = "history/head.json";
pub const EXPORTS: &str = "exports";
/// The stills of its previews. Only a cache.
pub const STILLS: &str = "stills";

/// In a project's folder, and in a batch's.
pub(crate) const LOCK: &str = "lock";
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(30);
