//! [`Folder`]: the native form of [`Files`], on cap-std.

use crate::handles::{Lock, OpenFile, failure, no_wait};
use crate::{Digest, Entry, FileError, Files, Kind, Rename, Result, Sharing, optional, split};
use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use rustix::fs::RenameFlags;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// An open folder. Every path is resolved from its descriptor one name at a time, so neither `..` nor a
/// link, even one swapped in later, can lead out of it.
#[derive(Debug, Clone)]
pub struct Folder {
    dir: Arc<Dir>,
    location: PathBuf,
}

impl Folder {
    /// Opens a folder that a person named, following links.
    pub fn at(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let location = path.canonicalize()?;
            let dir = Dir::open_ambient_dir(&location, cap_std::ambient_authority())?;
            Ok(Self { dir: Arc::new(dir), location })
        };
        open().map_err(|error| failure("open the folder", path, error))
    }

    /// Like [`Folder::at`], making the folder first if need be.
    pub fn create(path: &Path) -> Result<Self> {
        std::fs::create_dir_all(path).map_err(|error| failure("make the folder", path, error))?;
        Self::at(path)
    }

    /// Opens a path whose links were resolved earlier, and refuses it if one has appeared since.
    pub fn exactly_at(path: &Path) -> Result<Self> {
        let folder = Self::at(path)?;
        if folder.location != path {
            return Err(FileError::Denied(format!("{} now lies behind a link", path.display())));
        }
        Ok(folder)
    }

    /// A descriptor of its own, for a rule that must hold for this very folder.
    pub fn descriptor(&self) -> Result<File> {
        self.dir.try_clone().map(Dir::into_std_file).map_err(|error| failure("open the folder", &self.location, error))
    }

    /// Makes a file that does not exist yet, and its parents, at such a path. `fill` writes a draft in that folder.
    pub fn place_new<T>(path: &Path, fill: impl FnOnce(&Self, &str) -> Result<T>) -> Result<T> {
        let root = Self::exactly_at(path.ancestors().skip(1).find(|parent| parent.is_dir()).unwrap_or(Path::new("/")))?;
        let rest = path.strip_prefix(root.path()).unwrap_or(path).to_string_lossy();
        let (parent, name) = split(&rest);
        root.make_folder(parent)?;
        let (folder, draft) = (root.folder(parent)?, format!(".{}.partial", uuid::Uuid::new_v4()));
        let filled = fill(&folder, &draft)?;
        let placed = folder.sync(&draft).and_then(|()| folder.rename(&draft, &folder, name, Rename::IfAbsent));
        folder.remove(&draft).and(placed).map(|()| filled)
    }

    pub fn path(&self) -> &Path {
        &self.location
    }

    /// What is free on its disk, in bytes.
    pub fn free_bytes(&self) -> Result<u64> {
        let disk =
            rustix::fs::fstatvfs(&*self.dir).map_err(|error| failure("measure", &self.location, error.into()))?;
        Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// As [`Files::copy`] with no hash, so the kernel does it, and a file system that can shares the blocks.
    pub fn clone_file(&self, source: &OpenFile, path: &str) -> Result<()> {
        self.write_with(path, |file, target| {
            io::copy(&mut source.rewound()?, file).map(drop).map_err(|error| failure("write", target, error))
        })
    }

    fn check(&self, path: &str) -> Result<()> {
        if path.split('/').any(|name| matches!(name, "" | "." | "..") || name.contains('\0')) {
            return Err(FileError::Denied(format!("{path:?} is not a plain path inside {}", self.location.display())));
        }
        Ok(())
    }

    fn failure(&self, action: &str, name: &str, error: io::Error) -> FileError {
        let path = self.location.join(name);
        if self.dir.symlink_metadata(name).is_ok_and(|found| found.is_symlink()) {
            return FileError::Denied(format!("{} is a symbolic link, and links are not followed", path.display()));
        }
        failure(action, &path, error)
    }

    fn child(&self, name: &str) -> Result<Self> {
        let dir = self.dir.open_dir_nofollow(name).map_err(|error| self.failure("open the folder", name, error))?;
        Ok(Self { dir: Arc::new(dir), location: self.location.join(name) })
    }

    fn parent<'a>(&self, path: &'a str) -> Result<(Self, &'a str)> {
        self.check(path)?;
        let (parent, name) = split(path);
        Ok((self.folder(parent)?, name))
    }

    fn open_with(&self, name: &str, options: &mut OpenOptions) -> Result<File> {
        let file = self.dir.open_with(name, options.follow(FollowSymlinks::No).custom_flags(no_wait()));
        Ok(file.map_err(|error| self.failure("open", name, error))?.into_std())
    }

    /// Replaces a file atomically with whatever `fill` writes. `fill` also gets the final path, for its errors.
    pub fn write_with<T>(&self, path: &str, fill: impl FnOnce(&mut File, &Path) -> Result<T>) -> Result<T> {
        let (parent, name) = self.parent(path)?;
        let draft = format!(".{}.partial", uuid::Uuid::new_v4().simple());
        let mut file = parent.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
        let written = fill(&mut file, &parent.location.join(name))
            .and_then(|value| parent.rename(&draft, &parent, name, Rename::Replace).map(|()| value));
        if written.is_err() {
            let _ = parent.dir.remove_file(&draft);
        }
        written
    }
}

fn entry(name: String, metadata: &Metadata) -> Entry {
    let kind = match metadata.file_type() {
        found if found.is_file() => Kind::File,
        found if found.is_dir() => Kind::Folder,
        _ => Kind::Other,
    };
    let changed = metadata.ctime().max(0) as u64 * 1_000_000_000 + metadata.ctime_nsec() as u64;
    Entry { name, kind, size: metadata.len(), identity: metadata.ino(), changed }
}

impl Files for Folder {
    type File = OpenFile;
    type Lock = Lock;

    fn location(&self) -> String {
        self.location.display().to_string()
    }

    fn folder(&self, path: &str) -> Result<Self> {
        if path.is_empty() {
            return Ok(self.clone());
        }
        self.check(path)?;
        path.split('/').try_fold(self.clone(), |folder, name| folder.child(name))
    }

    fn open(&self, path: &str) -> Result<OpenFile> {
        let (parent, name) = self.parent(path).map_err(|error| match error {
            // It is the file that was wanted, and not its folder.
            FileError::NotFound(_) => failure("open", &self.location.join(path), rustix::io::Errno::NOENT.into()),
            other => other,
        })?;
        OpenFile::checked(parent.open_with(name, OpenOptions::new().read(true))?, parent.location.join(name))
    }

    fn stat(&self, path: &str) -> Result<Option<Entry>> {
        optional(self.parent(path).and_then(|(parent, name)| {
            let metadata = parent.dir.symlink_metadata(name).map_err(|error| parent.failure("read", name, error))?;
            Ok(entry(name.to_owned(), &metadata))
        }))
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        let folder = self.folder(path)?;
        let read = || -> io::Result<Vec<Entry>> {
            let mut entries = Vec::new();
            for found in folder.dir.entries()? {
                let found = found?;
                let metadata = match found.metadata() {
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    other => other?,
                };
                entries.push(match found.file_name().into_string() {
                    Ok(name) => entry(name, &metadata),
                    Err(name) => Entry { kind: Kind::Other, ..entry(name.to_string_lossy().into_owned(), &metadata) },
                });
            }
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            Ok(entries)
        };
        read().map_err(|error| failure("list", &folder.location, error))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.open(path)?.read_range(0, u64::MAX)
    }

    fn digest(&self, path: &str) -> Result<Digest> {
        self.open(path)?.digest()
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write_with(path, |file, target| file.write_all(bytes).map_err(|error| failure("write", target, error)))
    }

    fn append(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let (parent, name) = self.parent(path)?;
        let mut file = parent.open_with(name, OpenOptions::new().append(true).create(true))?;
        file.write_all(bytes).map_err(|error| parent.failure("write", name, error))
    }

    fn copy(&self, source: &OpenFile, path: &str, limit: u64) -> Result<Digest> {
        self.write_with(path, |file, target| source.stream(file, target, limit))
    }

    fn make_folder(&self, path: &str) -> Result<()> {
        if path.is_empty() {
            return Ok(());
        }
        self.check(path)?;
        let mut folder = self.clone();
        for name in path.split('/') {
            folder = match optional(folder.child(name))? {
                Some(child) => child,
                None => match folder.dir.create_dir(name) {
                    Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                        return Err(folder.failure("make the folder", name, error));
                    }
                    _ => folder.child(name)?,
                },
            };
        }
        Ok(())
    }

    fn rename(&self, from: &str, target: &Self, to: &str, mode: Rename) -> Result<()> {
        let ((source, from), (target, to)) = (self.parent(from)?, target.parent(to)?);
        let flags = match mode {
            Rename::Replace => RenameFlags::empty(),
            Rename::IfAbsent => RenameFlags::NOREPLACE,
            Rename::Swap => RenameFlags::EXCHANGE,
        };
        rustix::fs::renameat_with(&*source.dir, from, &*target.dir, to, flags)
            .map_err(|error| failure("move a file to", &target.location.join(to), error.into()))
    }

    fn remove(&self, path: &str) -> Result<()> {
        let Some(found) = self.stat(path)? else { return Ok(()) };
        let (parent, name) = self.parent(path)?;
        let removed =
            if found.kind == Kind::Folder { parent.dir.remove_dir_all(name) } else { parent.dir.remove_file(name) };
        optional(removed.map_err(|error| parent.failure("remove", name, error))).map(drop)
    }

    fn remove_if_empty(&self, path: &str) -> Result<bool> {
        let removed = self.parent(path).and_then(|(parent, name)| {
            parent.dir.remove_dir(name).map_err(|error| parent.failure("remove", name, error))
        });
        match removed {
            Ok(()) => Ok(true),
            Err(FileError::NotFound(_) | FileError::Exists(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn sync(&self, path: &str) -> Result<()> {
        let (parent, name) = if path.is_empty() { (self.clone(), ".") } else { self.parent(path)? };
        let file = parent.open_with(name, OpenOptions::new().read(true))?;
        file.sync_all().map_err(|error| parent.failure("flush", name, error))
    }

    fn lock(&self, path: &str, sharing: Sharing, wait: Duration) -> Result<Lock> {
        let (parent, name) = self.parent(path)?;
        let file = parent.open_with(name, OpenOptions::new().read(true).write(true).create(true))?;
        let start = Instant::now();
        loop {
            match if sharing == Sharing::Shared { file.try_lock_shared() } else { file.try_lock() } {
                Ok(()) => return Ok(Lock(file)),
                Err(TryLockError::Error(error)) => return Err(parent.failure("lock", name, error)),
                Err(TryLockError::WouldBlock) if start.elapsed() >= wait => {
                    return Err(FileError::Busy(format!("{} is locked", parent.location.join(name).display())));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}
