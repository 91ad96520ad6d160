//! [`Site`]: what a visit to a site's page finds of its brand. All of it is the site's word, and is checked here.

use anyhow::{Result, ensure};
use motionbox_artwork::{Font, MAX_BYTES, Svg};
use motionbox_browser::{Launcher, Resource, Screen, Visit};
use motionbox_web::http::Request;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use url::Url;

const DESKTOP: Screen = Screen { size: (1440, 900), scale: 2, is_phone: false };
const PHONE: Screen = Screen { size: (390, 844), scale: 3, is_phone: true };
const MAX_FACES: usize = 40;
const MAX_NAME_CHARS: usize = 80;
const PICTURES: [(&str, &str); 5] =
    [("image/png", "png"), ("image/jpeg", "jpg"), ("image/webp", "webp"), ("image/gif", "gif"), ("image/avif", "avif")];

pub struct Site {
    pub look: Look,
    pub logo: Option<File>,

    pub font: Option<Family>,
    pub desktop: Vec<u8>,
    pub phone: Vec<u8>,
    pub page: Vec<u8>,
}

/// Its name, and at least one face.
pub type Family = (String, Vec<(Face, File)>);

/// The colours are `#rrggbb`.
#[derive(Deserialize)]
pub struct Look {
    pub name: String,
    /// None on a page that is all greys.
    pub color: Option<String>,
    pub background: String,
    pub text: String,
}

pub struct File {
    pub extension: &'static str,
    pub bytes: Vec<u8>,
}

/// As Chromium writes an `@font-face`'s descriptors. One that is not stated is empty.
#[derive(Deserialize)]
pub struct Face {
    url: String,
    pub weight: String,
    pub style: String,
    pub range: String,
}

#[derive(Deserialize)]
struct Typeface {
    family: String,
    faces: Vec<Face>,
}

#[derive(Deserialize)]
struct Settled {
    status: u16,
    height: u32,
}

/// Calls the one function that a script exports.
fn run<T: DeserializeOwned>(visit: &mut Visit<'_>, script: &str, arguments: &Value) -> Result<T> {
    let function = script.replacen("\nexport ", "\n", 1);
    Ok(serde_json::from_value(visit.evaluate(&format!("({function})(...{arguments})"))?)?)
}

fn open<'a>(launcher: &'a Launcher, url: &Url, screen: Screen) -> Result<(Visit<'a>, u32)> {
    let mut visit = Visit::open(launcher, url.as_str(), screen)?;
    let Settled { status, height } = run(&mut visit, include_str!("settle.js"), &json!([]))?;
    ensure!(status < 400, "the site answered {status}");
    Ok((visit, height))
}

/// The type and the bytes of what the page has loaded from a URL, or holds in it.
fn loaded(visit: &mut Visit<'_>, resources: &[Resource], url: &str) -> Option<(String, Vec<u8>)> {
    if let Ok(inline) = data_url::DataUrl::process(url) {
        let kind = format!("{}/{}", inline.mime_type().type_, inline.mime_type().subtype);
        return Some((kind, inline.decode_to_vec().ok()?.0));
    }
    let own = resources.iter().find(|own| own.url == url && own.content_size <= MAX_BYTES as f64)?;
    // Chromium drops a font's bytes once it has decoded them.
    let again =
        || motionbox_web::bytes(motionbox_web::get(&url.parse().ok()?, |_| Request::builder()).ok()?, MAX_BYTES).ok();
    Some((own.mime_type.clone(), visit.content(own).or_else(again)?))
}

fn logo(visit: &mut Visit<'_>) -> Result<Option<File>> {
    let found = match run::<Option<String>>(visit, include_str!("logo.js"), &json!([]))? {
        Some(markup) if markup.starts_with('<') => Some((String::new(), markup.into_bytes())),
        Some(url) => visit.resources().map(|resources| loaded(visit, &resources, &url))?,
        None => None,
    };
    Ok(found.and_then(|(kind, bytes)| match PICTURES.iter().find(|(own, _)| *own == kind) {
        Some((_, extension)) => Some(File { extension, bytes }),
        None if Svg::starts(&bytes) => {
            Some(File { extension: "svg", bytes: Svg::read(&bytes).ok()?.mended.unwrap_or(bytes) })
        }
        None => None,
    }))
}

fn font(visit: &mut Visit<'_>) -> Result<Option<Family>> {
    let resources = visit.resources()?;
    let of_type = |name: &'static str| resources.iter().filter(move |own| own.r#type == name);
    let sheets: BTreeMap<_, _> = of_type("Stylesheet")
        .filter_map(|own| Some((&own.url, String::from_utf8_lossy(&visit.content(own)?).into_owned())))
        .collect();
    let urls: Vec<_> = of_type("Font").map(|own| &own.url).collect();
    let Some(Typeface { family, faces }) = run(visit, include_str!("font.js"), &json!([sheets, urls]))? else {
        return Ok(None);
    };
    let with_file = |face: Face| {
        let (_, bytes) = loaded(visit, &resources, &face.url)?;
        Some((face, File { extension: Font::read(&bytes)?.extension, bytes }))
    };
    let faces: Vec<_> = faces.into_iter().filter_map(with_file).take(MAX_FACES).collect();
    let family: String = family.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c)).collect();
    Ok((!faces.is_empty() && !family.trim().is_empty()).then_some((family, faces)))
}

impl Site {
    pub fn visit(launcher: &Launcher, url: &Url) -> Result<Self> {
        let (mut visit, height) = open(launcher, url, DESKTOP)?;
        let mut look: Look = run(&mut visit, include_str!("look.js"), &json!([]))?;
        look.name = look.name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let (desktop, logo, font) = (visit.screenshot()?, logo(&mut visit)?, font(&mut visit)?);
        let page = visit.long_screenshot(height)?;
        drop(visit);
        let phone = open(launcher, url, PHONE)?.0.screenshot()?;
        Ok(Self { look, logo, font, desktop, phone, page })
    }
}
