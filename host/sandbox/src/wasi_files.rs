//! `wasi:filesystem`, under the `folders` grant and with the rules of `files`: no links, and a limit on what is written.

use crate::limiter::Budget;
use crate::state::{BLOCK_BYTES, State};
use bytes::Bytes;
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Descriptor, DescriptorFlags, ErrorCode, HostDescriptor, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::pipe::SinkOutputStream;
use wasmtime_wasi::p2::{DynOutputStream, FsResult, OutputStream, Pollable, StreamError, StreamResult};

/// As wasmtime-wasi names it. It serves every earlier 0.2 too.
const INTERFACE: &str = "wasi:filesystem/types@0.2.12";
const PASSED: &str = "it passed its limit of bytes written";

type Own = Resource<Descriptor>;
type Answer<T> = wasmtime::Result<(Result<T, ErrorCode>,)>;

fn answer<T>(result: FsResult<T>) -> Answer<T> {
    Ok((match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.downcast()?),
    },))
}

fn spend(state: &State, bytes: u64) -> wasmtime::Result<()> {
    wasmtime::ensure!(state.disk_left.take(bytes), PASSED);
    Ok(())
}

struct Counted(DynOutputStream, Budget);

#[wasmtime_wasi::async_trait]
impl Pollable for Counted {
    async fn ready(&mut self) {
        self.0.ready().await;
    }
}

#[wasmtime_wasi::async_trait]
impl OutputStream for Counted {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        if self.1.take(bytes.len() as u64) { self.0.write(bytes) } else { Err(StreamError::trap(PASSED)) }
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.0.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.0.check_write()
    }

    async fn cancel(&mut self) {
        self.0.cancel().await;
    }
}

fn counted(state: &mut State, opened: FsResult<Resource<DynOutputStream>>) -> Answer<Resource<DynOutputStream>> {
    if let Ok(stream) = &opened {
        let place = state.handles.get_mut(stream)?;
        *place = Box::new(Counted(std::mem::replace(place, Box::new(SinkOutputStream)), state.disk_left.clone()));
    }
    answer(opened)
}

/// Replaces those of WASI's functions that take room or make a link.
pub(crate) fn restrict(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    type Store<'a> = StoreContextMut<'a, State>;
    let mut own = linker.allow_shadowing(true).instance(INTERFACE)?;
    own.func_wrap("[method]descriptor.symlink-at", |_, _: (Own, String, String)| -> Answer<()> {
        Ok((Err(ErrorCode::NotPermitted),))
    })?;
    own.func_wrap("[method]descriptor.write-via-stream", |mut store: Store<'_>, (file, offset): (Own, u64)| {
        let opened = store.data_mut().filesystem().write_via_stream(file, offset);
        counted(store.data_mut(), opened)
    })?;
    own.func_wrap("[method]descriptor.append-via-stream", |mut store: Store<'_>, (file,): (Own,)| {
        let opened = store.data_mut().filesystem().append_via_stream(file);
        counted(store.data_mut(), opened)
    })?;
    own.func_wrap_async("[method]descriptor.write", |mut store: Store<'_>, (file, bytes, at): (Own, Vec<u8>, u64)| {
        Box::new(async move {
            spend(store.data(), bytes.len() as u64)?;
            answer(store.data_mut().filesystem().write(file, bytes, at).await)
        })
    })?;
    own.func_wrap_async(
        "[method]descriptor.create-directory-at",
        |mut store: Store<'_>, (folder, path): (Own, String)| {
            Box::new(async move {
                spend(store.data(), BLOCK_BYTES)?;
                answer(store.data_mut().filesystem().create_directory_at(folder, path).await)
            })
        },
    )?;
    type Opening = (Own, PathFlags, String, OpenFlags, DescriptorFlags);
    own.func_wrap_async(
        "[method]descriptor.open-at",
        |mut store: Store<'_>, (folder, links, path, how, flags): Opening| {
            Box::new(async move {
                spend(store.data(), if how.contains(OpenFlags::CREATE) { BLOCK_BYTES } else { 0 })?;
                answer(store.data_mut().filesystem().open_at(folder, links, path, how, flags).await)
            })
        },
    )
}
