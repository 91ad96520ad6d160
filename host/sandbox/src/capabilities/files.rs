//! `files`: handles to granted folders, and what can be done through them.

use crate::bindings::motionbox::host::files::{self as wit, Host, HostDestination, HostDir, HostFile, HostLock};
use crate::bindings::motionbox::host::types::Error;
use crate::handles::{Destination, Dir, File};
use crate::state::{BLOCK_BYTES, Result, State};
use motionbox_files::{Digest, Entry, FileError, Files, Folder, Kind, Lock, OpenFile, Rename, Sharing};
use motionbox_registry::Access;
use std::path::Path;
use std::time::{Duration, Instant};
use wasmtime::component::Resource;

impl From<Digest> for wit::Digest {
    fn from(Digest { sha256, size }: Digest) -> Self {
        Self { sha256, size }
    }
}

impl From<Entry> for wit::Entry {
    fn from(Entry { name, kind, size, identity, changed }: Entry) -> Self {
        let kind = match kind {
            Kind::File => wit::Kind::File,
            Kind::Folder => wit::Kind::Folder,
            Kind::Other => wit::Kind::Other,
        };
        Self { name, kind, size, identity, changed }
    }
}

impl State {
    pub(super) fn readable(&self, dir: &Resource<Dir>) -> Result<&Folder> {
        self.check_running()?;
        Ok(&self.handles.get(dir)?.folder)
    }

    pub(super) fn writable(&self, dir: &Resource<Dir>) -> Result<&Folder> {
        let folder = self.owned(dir)?;
        self.begin_effect()?;
        Ok(folder)
    }

    fn writable_for(&self, dir: &Resource<Dir>, bytes: u64) -> Result<&Folder> {
        self.owned(dir)?;
        self.spend(bytes)?;
        self.writable(dir)
    }

    pub(super) fn place_copy(&self, source: &OpenFile, path: &Path) -> Result<()> {
        self.begin_effect()?;
        let place = |limit| Ok(Folder::place_new(path, |folder, draft| folder.copy(source, draft, limit))?);
        self.spend_up_to(u64::MAX, place).map(drop)
    }

    /// A folder granted for writing, for a use that changes no content.
    pub(super) fn owned(&self, dir: &Resource<Dir>) -> Result<&Folder> {
        match self.handles.get(dir)? {
            Dir { folder, access: Access::Write } => Ok(folder),
            Dir { folder, access: Access::Read } => Err(self.denied(format_args!("writing to {}", folder.location()))),
        }
    }

    fn read_into_guest(&self, file: &OpenFile, offset: u64, length: u64) -> Result<Vec<u8>> {
        let (length, limit) =
            (length.min(file.size()?.saturating_sub(offset)), self.tool.limits.memory_bytes as u64 / 2);
        if length > limit {
            let message =
                format!("cannot read {length} bytes of {} at once; the limit is {limit}", file.location().display());
            return Err(Error::OverLimit(message).into());
        }
        Ok(file.read_range(offset, length)?)
    }
}

impl Host for State {
    fn granted(&mut self, label: String) -> Result<Resource<Dir>> {
        let granted = self.tool.grants.folders.get(&label);
        let &access = granted.ok_or_else(|| self.denied(format_args!("the folder {label:?}")))?;
        let path = self.tool.labels.folders.get(&label);
        let path = path.ok_or_else(|| Error::NotFound(format!("this server has no folder {label:?}")))?;
        Ok(self.handles.push(Dir { folder: Folder::exactly_at(path)?, access })?)
    }

    fn scratch(&mut self) -> Result<Resource<Dir>> {
        if !self.tool.grants.scratch {
            return Err(self.denied("a scratch folder"));
        }
        let folder = Folder::at(self.scratch_folder()?.path())?;
        Ok(self.handles.push(Dir { folder, access: Access::Write })?)
    }

    fn argument_file(&mut self, pointer: String) -> Result<Resource<File>> {
        let file = self.open_argument_file(&pointer)?;
        Ok(self.handles.push(file.into())?)
    }

    fn argument_folder(&mut self, pointer: String) -> Result<Resource<Dir>> {
        let folder = self.open_argument_folder(&pointer)?;
        Ok(self.handles.push(Dir { folder, access: Access::Read })?)
    }

    fn argument_destination(&mut self, pointer: String) -> Result<Resource<Destination>> {
        let path = self.check_argument_destination(&pointer)?;
        Ok(self.handles.push(Destination(path))?)
    }
}

impl HostDir for State {
    fn location(&mut self, dir: Resource<Dir>) -> wasmtime::Result<String> {
        Ok(self.handles.get(&dir)?.folder.location())
    }

    fn folder(&mut self, dir: Resource<Dir>, path: String) -> Result<Resource<Dir>> {
        let child = Dir { folder: self.readable(&dir)?.folder(&path)?, access: self.handles.get(&dir)?.access };
        Ok(self.handles.push(child)?)
    }

    fn open(&mut self, dir: Resource<Dir>, path: String) -> Result<Resource<File>> {
        let file = self.readable(&dir)?.open(&path)?;
        Ok(self.handles.push(file.into())?)
    }

    fn stat(&mut self, dir: Resource<Dir>, path: String) -> Result<Option<wit::Entry>> {
        Ok(self.readable(&dir)?.stat(&path)?.map(Into::into))
    }

    fn entries(&mut self, dir: Resource<Dir>, path: String) -> Result<Vec<wit::Entry>> {
        Ok(self.readable(&dir)?.list(&path)?.into_iter().map(Into::into).collect())
    }

    fn read(&mut self, dir: Resource<Dir>, path: String) -> Result<Vec<u8>> {
        self.read_into_guest(&self.readable(&dir)?.open(&path)?, 0, u64::MAX)
    }

    fn hash(&mut self, dir: Resource<Dir>, path: String) -> Result<wit::Digest> {
        Ok(self.readable(&dir)?.digest(&path)?.into())
    }

    fn write(&mut self, dir: Resource<Dir>, path: String, bytes: Vec<u8>) -> Result<()> {
        Ok(self.writable_for(&dir, bytes.len() as u64)?.write(&path, &bytes)?)
    }

    fn append(&mut self, dir: Resource<Dir>, path: String, bytes: Vec<u8>) -> Result<()> {
        Ok(self.writable_for(&dir, bytes.len() as u64)?.append(&path, &bytes)?)
    }

    fn copy(&mut self, dir: Resource<Dir>, source: Resource<File>, path: String, limit: u64) -> Result<wit::Digest> {
        let (folder, source) = (self.writable(&dir)?, &self.handles.get(&source)?.open);
        Ok(self.spend_up_to(limit, |limit| Ok(folder.copy(source, &path, limit)?))?.into())
    }

    fn make_folder(&mut self, dir: Resource<Dir>, path: String) -> Result<()> {
        Ok(self.writable_for(&dir, path.split('/').count() as u64 * BLOCK_BYTES)?.make_folder(&path)?)
    }

    fn rename(
        &mut self,
        dir: Resource<Dir>,
        path: String,
        target: Resource<Dir>,
        to: String,
        mode: wit::RenameMode,
    ) -> Result<()> {
        let mode = match mode {
            wit::RenameMode::Replace => Rename::Replace,
            wit::RenameMode::IfAbsent => Rename::IfAbsent,
            wit::RenameMode::Swap => Rename::Swap,
        };
        Ok(self.writable(&dir)?.rename(&path, self.writable(&target)?, &to, mode)?)
    }

    fn remove(&mut self, dir: Resource<Dir>, path: String) -> Result<()> {
        Ok(self.writable(&dir)?.remove(&path)?)
    }

    fn remove_if_empty(&mut self, dir: Resource<Dir>, path: String) -> Result<bool> {
        Ok(self.writable(&dir)?.remove_if_empty(&path)?)
    }

    fn sync(&mut self, dir: Resource<Dir>, path: String) -> Result<()> {
        Ok(self.owned(&dir)?.sync(&path)?)
    }

    fn acquire(&mut self, dir: Resource<Dir>, path: String, shared: bool, wait_ms: u32) -> Result<Resource<Lock>> {
        let sharing = if shared { Sharing::Shared } else { Sharing::Exclusive };
        let deadline = Instant::now() + Duration::from_millis(wait_ms.into());
        self.spend(0)?;
        // The wait is cut into slices, so that the end of the call ends it.
        let lock = loop {
            self.check_running()?;
            let slice = deadline.saturating_duration_since(Instant::now()).min(Duration::from_millis(50));
            match self.owned(&dir)?.lock(&path, sharing, slice) {
                Err(FileError::Busy(_)) if Instant::now() < deadline => {}
                other => break other?,
            }
        };
        Ok(self.handles.push(lock)?)
    }

    fn drop(&mut self, dir: Resource<Dir>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(dir).map(drop)?)
    }
}

impl HostFile for State {
    fn size(&mut self, file: Resource<File>) -> Result<u64> {
        Ok(self.handles.get(&file)?.open.size()?)
    }

    fn read(&mut self, file: Resource<File>, offset: u64, length: u64) -> Result<Vec<u8>> {
        self.read_into_guest(&self.handles.get(&file)?.open, offset, length)
    }

    fn drop(&mut self, file: Resource<File>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(file).map(drop)?)
    }
}

impl HostLock for State {
    fn drop(&mut self, lock: Resource<Lock>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(lock).map(drop)?)
    }
}

impl HostDestination for State {
    fn location(&mut self, destination: Resource<Destination>) -> wasmtime::Result<String> {
        Ok(self.handles.get(&destination)?.0.display().to_string())
    }

    fn write(&mut self, destination: Resource<Destination>, bytes: Vec<u8>) -> Result<()> {
        self.spend(bytes.len() as u64)?;
        self.begin_effect()?;
        Ok(Folder::place_new(&self.handles.get(&destination)?.0, |folder, draft| folder.write(draft, &bytes))?)
    }

    fn copy(&mut self, destination: Resource<Destination>, source: Resource<File>) -> Result<()> {
        self.place_copy(&self.handles.get(&source)?.open, &self.handles.get(&destination)?.0)
    }

    fn drop(&mut self, destination: Resource<Destination>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(destination).map(drop)?)
    }
}
