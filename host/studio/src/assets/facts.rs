//! What the page shows of one asset: its size, length and thumbnail, or a font's names and outlines.

use super::list::{Kind, stamp};
use crate::opened::Opened;
use crate::rejection::{Answer, Rejection};
use axum::Json;
use axum::extract::Query;
use axum::http::header;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_artwork::{Font, MAX_BYTES, Svg};
use motionbox_cache::{Cache, key_of};
use motionbox_child::Run;
use motionbox_engine::{Settings, VERSION};
use motionbox_files::{Files, OpenFile, ignored_parent};
use motionbox_media::{Ffmpeg, probe, thumbnail};
use motionbox_model::{Code, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

/// In pixels.
const THUMBNAIL_SIDE: u32 = 240;
/// For each project.
const CACHE_BYTES: u64 = 100_000_000;

/// However many pages are open, so many FFmpegs run for them.
static TURNS: Semaphore = Semaphore::const_new(2);

#[derive(Deserialize)]
pub(super) struct Choice {
    path: String,
}

/// An asset's kind, its file and its stamp. Any other file is not found.
fn find(opened: &Opened, path: &str) -> Result<(Kind, OpenFile, String)> {
    let film = opened.folder()?;
    let entry = film.stat(path)?.filter(|_| ignored_parent(path).is_none());
    let missing = || Code::FileNotFound.with(format!("the film has no asset {path}.")).with("path", path);
    let (entry, kind) = entry.zip(Kind::of(&film, path)).ok_or_else(missing)?;
    Ok((kind, film.open(path)?, stamp(&entry)))
}

/// A file that cannot be read has only `isUnreadable`.
pub(super) async fn facts(opened: Opened, Query(Choice { path }): Query<Choice>) -> Answer<Value> {
    let turn = TURNS.acquire().await;
    let describe = move |opened: &Opened| {
        let (_turn, setup, (kind, file, stamp)) = (turn, &opened.shared.setup, find(opened, &path)?);
        let folder = opened.project.as_deref().and_then(|id| setup.store.stills(id, "assets").ok());
        let cache = folder.map(|folder| Cache { folder, limit: Some(CACHE_BYTES) });
        let key = key_of(&(VERSION, &path, stamp));
        if let Some(known) = cache.as_ref().and_then(|cache| cache.get(&key)) {
            return Ok(known.record);
        }
        let facts = match examine(&setup.settings, kind, &file, &path) {
            Ok(Some(facts)) => facts,
            Err(error) if error.code != Code::MediaUnreadable => return Err(error),
            _ => return Ok(json!({ "isUnreadable": true })),
        };
        cache.filter(|cache| cache.put(&key, &facts, &[]).is_ok()).inspect(Cache::trim);
        Ok(facts)
    };
    Ok(Json(opened.blocking(describe).await?))
}

fn examine(settings: &Settings, kind: Kind, file: &OpenFile, path: &str) -> Result<Option<Value>> {
    if kind == Kind::Font {
        let font = Font::read(&file.read_range(0, MAX_BYTES)?);
        return Ok(font.map(|font| json!({ "family": font.family, "style": font.style })));
    }
    if path.to_ascii_lowercase().ends_with(".svg") {
        let size = Svg::read(&file.read_range(0, MAX_BYTES)?).ok().map(|drawing| drawing.size.unzip());
        return Ok(size.map(|(width, height)| json!({ "width": width, "height": height })));
    }
    let ffmpeg = Ffmpeg::new(&Run::new(settings.stall_seconds)?, &settings.media);
    let info = probe(&ffmpeg, file, path)?;
    let small = info.video.as_ref().map(|_| thumbnail(&ffmpeg, file, path, &info, THUMBNAIL_SIDE)).transpose()?;
    let url = small.map(|(media_type, bytes)| format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)));
    let (width, height) = info.video.map(|video| (video.width, video.height)).unzip();
    Ok(Some(json!({ "width": width, "height": height, "duration": info.duration, "thumbnail": url })))
}

/// A browser takes no font from another origin. Nothing else of a film is ever served on the page's.
pub(super) async fn font(
    opened: Opened,
    Query(Choice { path }): Query<Choice>,
) -> std::result::Result<impl IntoResponse, Rejection> {
    let read = move |opened: &Opened| {
        let bytes = find(opened, &path)?.1.read_range(0, MAX_BYTES)?;
        let refusal = || Code::UnsupportedMedia.with(format!("{path} is no font.")).with("path", path.as_str());
        Ok((Font::read(&bytes).ok_or_else(refusal)?.mime_type, bytes))
    };
    let (media_type, bytes) = opened.blocking(read).await?;
    Ok(([(header::CONTENT_TYPE, media_type), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")], bytes))
}
