//! Open files and held locks.

use crate::{Digest, FileError, Result};
use sha2::{Digest as _, Sha256};
use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// A regular file, open for reading.
#[derive(Debug)]
pub struct OpenFile {
    file: File,
    location: PathBuf,
}

/// An OS lock on a file. It lasts until every process that holds the file has closed it.
#[derive(Debug)]
pub struct Lock(pub(crate) File);

impl Lock {
    /// The locked file. A child process that inherits it keeps the lock.
    pub fn into_file(self) -> File {
        self.0
    }
}

impl OpenFile {
    /// Opens a path that a person named, following links.
    pub fn at(path: &Path) -> Result<Self> {
        let file = File::options().read(true).custom_flags(no_wait()).open(path);
        Self::checked(file.map_err(|error| failure("open", path, error))?, path.to_owned())
    }

    pub(crate) fn checked(file: File, location: PathBuf) -> Result<Self> {
        if file.metadata().map_err(|error| failure("read", &location, error))?.is_file() {
            Ok(Self { file, location })
        } else {
            Err(FileError::Denied(format!("{} is not a regular file", location.display())))
        }
    }

    pub fn location(&self) -> &Path {
        &self.location
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(|error| failure("read", &self.location, error))?.len())
    }

    /// Reads up to `length` bytes from `offset`; fewer only at the end of the file.
    pub fn read_range(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length.min(self.size()?.saturating_sub(offset)) as usize];
        self.file.read_exact_at(&mut bytes, offset).map_err(|error| failure("read", &self.location, error))?;
        Ok(bytes)
    }

    pub fn digest(&self) -> Result<Digest> {
        self.stream(&mut io::sink(), &self.location, u64::MAX)
    }

    /// Writes the file to `sink`, hashing what passes, in constant memory.
    pub(crate) fn stream(&self, sink: &mut impl Write, target: &Path, limit: u64) -> Result<Digest> {
        let over = || FileError::OverLimit(format!("{} is larger than {limit} bytes", self.location.display()));
        let expected = self.size()?;
        if expected > limit {
            return Err(over());
        }
        let mut block = vec![0; expected.clamp(4096, 1 << 20) as usize];
        let (mut hasher, mut size) = (Sha256::new(), 0);
        loop {
            let count = self.file.read_at(&mut block, size).map_err(|error| failure("read", &self.location, error))?;
            if count == 0 {
                return Ok(Digest { sha256: hex::encode(hasher.finalize()), size });
            }
            size += count as u64;
            if size > limit {
                return Err(over());
            }
            hasher.update(&block[..count]);
            sink.write_all(&block[..count]).map_err(|error| failure("write", target, error))?;
        }
    }

    /// A descriptor at the start of the file, for another reader such as a child process.
    pub fn rewound(&self) -> Result<File> {
        let rewind = || -> io::Result<File> {
            let mut file = self.file.try_clone()?;
            file.rewind()?;
            Ok(file)
        };
        rewind().map_err(|error| failure("read", &self.location, error))
    }
}

/// Without this flag, opening a named pipe would wait for a writer.
pub(crate) fn no_wait() -> i32 {
    rustix::fs::OFlags::NONBLOCK.bits().cast_signed()
}

pub(crate) fn failure(action: &str, path: &Path, error: io::Error) -> FileError {
    let message = format!("cannot {action} {}: {error}", path.display());
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => FileError::NotFound(message),
        ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty => FileError::Exists(message),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => FileError::NoSpace(message),
        _ => FileError::Other(message),
    }
}
