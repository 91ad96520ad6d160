//! [`Placer`]: which asset an item is, and a free path for it in the film.

use crate::examined::Examined;
use crate::item::Item;
use motion_common::Project;
use motionbox_files::{Files, split};
use motionbox_model::{Code, Error, Result};
use motionbox_project::paths::{Names, fold};
use motionbox_project::{Asset, Assets, Imported, Manifest};
use motionbox_sdk::ids;

/// Leaves room for a suffix and an extension within the limits on a path and a name.
const MAX_STEM_BYTES: usize = 180;

pub struct Placer {
    pub assets: Assets,
    pub files: Manifest,
    names: Names,
    /// `assets`, as the film already spells it.
    folder: String,
}

impl Placer {
    pub fn new(project: &Project) -> Result<Self> {
        let files = project.current.files.clone();
        let folder = files.keys().filter_map(|path| Some(path.split_once('/')?.0)).find(|top| fold(top) == "assets");
        Ok(Self {
            assets: project.assets()?,
            names: Names::of(files.keys()),
            folder: folder.unwrap_or("assets").to_owned(),
            files,
        })
    }

    fn known(&self, item: &Item) -> Option<&Imported> {
        self.assets.0.iter().find(|known| known.item_id == item.item_id)
    }

    /// Whether the item's source must be read: it is new, or its bytes are lost.
    pub fn needs_source(&self, project: &mut Project, item: &Item) -> bool {
        self.known(item).is_none_or(|known| {
            is_same(known, item) && !known.asset.is_in(&self.files) && !project.is_stored(&known.asset.blob())
        })
    }

    pub fn place(
        &mut self,
        project: &mut Project,
        item: &Item,
        examined: Option<std::result::Result<Examined, Error>>,
    ) -> std::result::Result<Asset, Error> {
        let mut asset = match (self.known(item), examined) {
            (Some(known), _) if !is_same(known, item) => {
                let message = format!(
                    "itemId {:?} was already imported from {} with other input. Use a new itemId.",
                    item.item_id, known.source_path
                );
                return Err(Code::ItemIdConflict.with(message));
            }
            (Some(known), _) if known.asset.is_in(&self.files) => return Ok(known.asset.clone()),
            (Some(known), _) if project.is_stored(&known.asset.blob()) => known.asset.clone(),
            (_, Some(examined)) => new_asset(&self.folder, item, examined?),
            (_, None) => {
                return Err(
                    Code::StoreDamaged.with("the asset's stored bytes were lost during this call. Import it again.")
                );
            }
        };
        let (stem, extension) = asset.path.rsplit_once('.').expect("an asset's path has an extension");
        let numbered = (2..1000).map(|number| format!("{stem}-{number}.{extension}"));
        // A link, or an empty folder, is in no version but still has its name.
        let is_free = |path: &String| matches!(project.film.stat(path), Ok(None)) && self.names.add(path).is_ok();
        let path = [asset.path.clone()].into_iter().chain(numbered).find(is_free);
        asset.path = path.ok_or_else(|| {
            Code::PathNotAllowed.with(format!(
                "there is no free name like {}. Check that {}/ is a plain folder.",
                asset.path, self.folder
            ))
        })?;
        self.files.insert(asset.path.clone(), asset.blob());
        self.assets.0.retain(|known| known.item_id != item.item_id);
        let Item { item_id, source_path, name } = item;
        self.assets.0.push(Imported {
            item_id: item_id.clone(),
            source_path: source_path.clone(),
            name: name.clone(),
            asset: asset.clone(),
        });
        Ok(asset)
    }
}

fn is_same(known: &Imported, item: &Item) -> bool {
    known.source_path == item.source_path && known.name == item.name
}

fn new_asset(folder: &str, item: &Item, Examined { blob, mime_type, extension, specs }: Examined) -> Asset {
    let name = split(item.name.as_deref().unwrap_or(&item.source_path)).1;
    let is_extension = |end: &str| {
        let is_short = (2..=4).contains(&end.len()) || end.eq_ignore_ascii_case("woff2");
        is_short && end.starts_with(|c: char| c.is_ascii_alphabetic()) && end.is_ascii()
    };
    let stem = name.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(name, |(stem, _)| stem);
    // The path must work unescaped in an attribute and in url().
    let plain = stem.replace(|c: char| c.is_whitespace() || c.is_control() || r##"\#?%&"'`<>()*:|"##.contains(c), "-");
    let plain = plain[..plain.floor_char_boundary(MAX_STEM_BYTES)].trim_matches(['-', '.']);
    let path = format!("{folder}/{}.{extension}", if plain.is_empty() { "asset" } else { plain });
    Asset {
        asset_id: ids::random_uuid(),
        path,
        mime_type: mime_type.to_owned(),
        bytes: blob.size,
        sha256: blob.sha256,
        specs,
    }
}
