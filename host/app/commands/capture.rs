//! `motionbox capture`.

use crate::args::EngineArgs;
use crate::output::{answer, warn_of_missing_sandbox};
use crate::site::{Face, Site};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use motionbox_browser::Launcher;
use motionbox_child::Run;
use motionbox_files::Files;
use motionbox_film::{declared_in, set_default};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use url::Url;

const FOLDER: &str = "brand";
const FONTS: &str = "brand/fonts.css";
const VALUES: &str = "brand/brand.json";
const PAGE: &str = "index.html";

#[derive(Debug, Args)]
pub struct CaptureArgs {
    /// The site's page. Without http://, it is taken to be HTTPS
    #[arg(value_parser = site_url)]
    url: Url,
    /// The folder that holds the film
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Replace files that the film's brand folder already has
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

fn site_url(text: &str) -> Result<Url> {
    let is_local = ["localhost", "127.0.0.1"].contains(&text.split([':', '/']).next().unwrap_or_default());
    let scheme = if text.contains("://") {
        ""
    } else if is_local {
        "http://"
    } else {
        "https://"
    };
    let url = Url::parse(&format!("{scheme}{text}"))?;
    ensure!(matches!(url.scheme(), "http" | "https"), "it must be an HTTP or HTTPS URL");
    Ok(url)
}

#[derive(Default)]
struct Brand {
    files: BTreeMap<String, Vec<u8>>,
    /// By variable.
    values: Map<String, Value>,
}

impl Brand {
    fn of(Site { look, logo, font, desktop, phone, page }: Site) -> Self {
        let mut brand = Self::default();
        brand.set("brandName", look.name);
        // A black and white brand has no other accent than its text.
        brand.set("brandColor", look.color.unwrap_or(look.text.clone()));
        brand.set("brandBackground", look.background);
        brand.set("brandText", look.text);
        brand.add("screenshot", "desktop.png", desktop);
        brand.add("phoneScreenshot", "phone.png", phone);
        brand.add("pageScreenshot", "page.jpg", page);
        match logo {
            Some(logo) => brand.add("brandLogo", &format!("logo.{}", logo.extension), logo.bytes),
            None => brand.set("brandLogo", String::new()),
        }
        if let Some((family, faces)) = font {
            let mut sheet = String::new();
            for (number, (face, file)) in (1..).zip(faces) {
                let name = format!("font-{number}.{}", file.extension);
                sheet += &rule(&family, &name, &face);
                brand.files.insert(format!("{FOLDER}/{name}"), file.bytes);
            }
            brand.files.insert(FONTS.into(), sheet.into());
            brand.set("brandFont", family);
        }
        brand.files.insert(VALUES.into(), format!("{:#}\n", json!(brand.values)).into());
        brand
    }

    fn set(&mut self, id: &str, value: String) {
        self.values.insert(id.into(), value.into());
    }

    fn add(&mut self, id: &str, name: &str, bytes: Vec<u8>) {
        self.set(id, format!("{FOLDER}/{name}"));
        self.files.insert(format!("{FOLDER}/{name}"), bytes);
    }

    /// The page with the brand as its defaults, and the variables that it took.
    fn worn_by(&self, page: &str) -> Result<(String, Vec<&str>)> {
        let (declared, mut page) = (declared_in(page), page.to_owned());
        let own: Vec<_> = self.values.iter().filter(|(id, _)| declared.iter().any(|one| one["id"] == **id)).collect();
        for (id, value) in &own {
            page = set_default(&page, id, value).map_err(|cause| anyhow!(cause))?;
        }
        if self.files.contains_key(FONTS) && !page.contains(FONTS) {
            // Last, so that it comes after a face of the same name. A browser takes it from anywhere.
            page += &format!("<link rel=\"stylesheet\" href=\"{FONTS}\">\n");
        }
        Ok((page, own.into_iter().map(|(id, _)| id.as_str()).collect()))
    }
}

fn rule(family: &str, file: &str, Face { weight, style, range, .. }: &Face) -> String {
    let stated = [("font-weight", weight), ("font-style", style), ("unicode-range", range)].into_iter();
    let rest: String =
        stated.filter(|(_, value)| !value.is_empty()).map(|(name, it)| format!(" {name}: {it};")).collect();
    format!("@font-face {{ font-family: \"{family}\"; src: url({file});{rest} }}\n")
}

pub fn capture(CaptureArgs { url, dir, force, engine }: &CaptureArgs) -> Result<()> {
    let (film, settings) = (crate::home::film_folder(dir)?, engine.settings()?);
    warn_of_missing_sandbox();
    let brand = Brand::of(Site::visit(&Launcher::new(Run::new(settings.stall_seconds)?, &settings.browser), url)?);
    for (path, bytes) in &brand.files {
        let is_free = *force || film.stat(path)?.is_none() || film.read(path)? == *bytes;
        ensure!(is_free, "the film already has its own {path} — move that, or replace it with --force");
    }
    let page = String::from_utf8(film.read(PAGE)?).context("index.html is not UTF-8. Save it as UTF-8")?;
    let (page, taken) = brand.worn_by(&page)?;
    film.make_folder(FOLDER)?;
    brand.files.iter().try_for_each(|(path, bytes)| film.write(path, bytes).map(drop))?;
    film.write(PAGE, page.as_bytes())?;

    let mut lines: Vec<_> = brand.values.iter().map(|(id, value)| format!("{id:16} {value}")).collect();
    lines.push(match taken.as_slice() {
        [] => format!("index.html declares none of these variables; their values are in {VALUES}"),
        all => format!("set in index.html: {}", all.join(", ")),
    });
    lines.push(if brand.files.contains_key(FONTS) {
        "the font is the site's own file: check that its licence covers video".into()
    } else {
        "the site's headline has no font file of its own, so the film keeps its font".into()
    });
    let files: Vec<_> = brand.files.keys().collect();
    Ok(answer(json!({ "variables": brand.values, "set": taken, "files": files }), lines.join("\n"))?)
}
