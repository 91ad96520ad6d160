//! [`Proxies`]: copies of the footage that browsers cannot play, made one at a time and cached.

use motionbox_cache::{Cache, fingerprint, key_of};
use motionbox_child::{Run, Scratch};
use motionbox_engine::{Settings, VERSION};
use motionbox_files::{Folder, OpenFile};
use motionbox_media::{Ffmpeg, MediaInfo, write_proxy};
use motionbox_model::Result;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Its folder, once it has been made.
type Proxy = Arc<OnceLock<Result<Scratch>>>;

#[derive(Default)]
pub(super) struct Proxies {
    /// By the footage's path, with the key of its content.
    known: Mutex<HashMap<PathBuf, (String, Proxy)>>,
    turn: Arc<Mutex<()>>,
}

impl Proxies {
    /// What a browser can play in a file's place: itself, or its proxy. None until that has been made.
    pub fn playable(&self, settings: &Settings, file: OpenFile, info: MediaInfo) -> Option<PathBuf> {
        let path = file.location().to_owned();
        if !info.needs_proxy() {
            return Some(path);
        }
        let key = key_of(&("proxy", VERSION, fingerprint([path.clone()], 0)));
        let mut known = self.known.lock();
        if let Some((_, proxy)) = known.get(&path).filter(|(own, _)| *own == key) {
            return Some(proxy.get()?.as_ref().ok()?.path().join(info.proxy_name()));
        }
        let (proxy, turn, settings) = (Proxy::default(), Arc::clone(&self.turn), settings.clone());
        known.insert(path, (key.clone(), Arc::clone(&proxy)));
        std::thread::spawn(move || {
            let _turn = turn.lock();
            // The file may have changed again while this waited.
            (Arc::strong_count(&proxy) > 1).then(|| proxy.set(make(&settings, &key, &file, &info)))
        });
        None
    }
}

fn make(settings: &Settings, key: &str, file: &OpenFile, info: &MediaInfo) -> Result<Scratch> {
    let (scratch, cache, name) = (Scratch::new()?, settings.cache(), info.proxy_name());
    let folder = Folder::at(scratch.path())?;
    let restore = |cache: &Cache| cache.get::<()>(key)?.restore(&folder, &[name.to_owned()]);
    if cache.as_ref().and_then(restore).is_none() {
        let ffmpeg = Ffmpeg::new(&Run::new(settings.stall_seconds)?, &settings.media);
        write_proxy(&ffmpeg, file, "footage", info, scratch.path())?;
        // Without the cache it is only made again by the next server.
        cache.inspect(|cache| _ = cache.put(key, &(), &[scratch.path().join(name)])).inspect(Cache::trim);
    }
    Ok(scratch)
}
