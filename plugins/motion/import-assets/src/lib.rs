//! `motion_import_assets`.

mod artwork;
mod examine;
mod examined;
mod item;
mod place;

use examined::Examined;
use item::Item;
use motion_common::{AssetView, Guest, Project, RequestId, Store, Uuid, VersionView, store};
use motionbox_model::{Code, Error, Result};
use motionbox_project::{Asset, Batch, Change, Request, VersionSource};
use motionbox_sdk::{Annotations, Tool, export_tool, progress};
use place::Placer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_ITEMS: usize = 100;
const SPANS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    project_id: Uuid,
    request_id: RequestId,
    /// 1 to 100 files, each of at most 500,000,000 bytes.
    #[schemars(length(min = 1))]
    items: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    project_id: String,
    status: Status,
    items: Vec<ItemView>,
    /// Present, with revision, if anything was saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<VersionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replayed: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Completed,
    Partial,
    Failed,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ItemView {
    item_id: String,
    #[serde(flatten)]
    asset: Option<AssetView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

/// What the ledger keeps.
#[derive(Serialize, Deserialize)]
struct Saved {
    items: Vec<std::result::Result<Asset, Error>>,
    version: Option<u32>,
}

pub struct ImportAssets;
export_tool!(ImportAssets);

impl Tool for ImportAssets {
    const NAME: &str = "motion_import_assets";
    const DESCRIPTION: &str = "Copies local pictures (SVG too), video, sound and fonts into the project's assets/ folder as one new version, judged by content. Returns each one's path and specs, with loudness, beats and silences. A bad item fails alone. Nothing is overwritten or put on the timeline.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(input: Input) -> Result<Output> {
        if input.items.len() > MAX_ITEMS {
            let message = format!(
                "items has {} files, and the limit is {MAX_ITEMS}. Import them in several calls.",
                input.items.len()
            );
            return Err(Code::LimitExceeded.with(message));
        }
        let (mut project, saved, replayed) = import(&store()?, &input)?;
        let version =
            saved.version.map(|number| project.version(number)).transpose().map_err(|error| error.after_save())?;
        let status = match saved.items.iter().filter(|item| item.is_ok()).count() {
            0 => Status::Failed,
            good if good < saved.items.len() => Status::Partial,
            _ => Status::Completed,
        };
        let items = input.items.into_iter().zip(saved.items).map(|(Item { item_id, .. }, outcome)| match outcome {
            Ok(asset) => ItemView { item_id, asset: Some(AssetView::of(&project, asset, SPANS)), error: None },
            Err(error) => ItemView { item_id, asset: None, error: Some(error) },
        });
        Ok(Output {
            items: items.collect(),
            project_id: project.about.id.clone(),
            status,
            revision: version.as_ref().map(|version| version.revision.clone()),
            version: version.map(|version| VersionView::of(&mut project, version)),
            replayed: replayed.then_some(true),
        })
    }
}

/// Copying and probing can take minutes, so the project is let go of meanwhile.
fn import(store: &Store, input: &Input) -> Result<(Project, Saved, bool)> {
    let request = input.request_id.of(ImportAssets::NAME);
    let mut project = store.open(&input.project_id)?;
    if let Some(saved) = project.replay(&request)? {
        return Ok((project, saved, true));
    }
    project.check_writable()?;
    let placer = Placer::new(&project)?;
    let needs_source: Vec<bool> = input.items.iter().map(|item| placer.needs_source(&mut project, item)).collect();
    let mut batch = project.begin()?;
    drop(project);

    let mut examined = Vec::new();
    for (index, (item, is_needed)) in input.items.iter().zip(needs_source).enumerate() {
        progress::report(&format!("importing {} of {}", index + 1, input.items.len()));
        examined.push(is_needed.then(|| examine::examine(&mut batch, index, item)).transpose()?);
    }

    let mut project = store.open(&input.project_id)?;
    let (saved, replayed) = match project.replay(&request)? {
        Some(saved) => (saved, true),
        None => (save(&mut project, batch, &input.items, examined, &request)?, false),
    };
    Ok((project, saved, replayed))
}

fn save(
    project: &mut Project,
    mut batch: Batch<Guest>,
    items: &[Item],
    examined: Vec<Option<std::result::Result<Examined, Error>>>,
    request: &Request,
) -> Result<Saved> {
    let mut placer = Placer::new(project)?;
    let items: Vec<_> =
        items.iter().zip(examined).map(|(item, examined)| placer.place(project, item, examined)).collect();
    let added = project.current.changed_paths(&placer.files);
    let summary = match added.as_slice() {
        [only] => format!("Imported {only}"),
        all => format!("Imported {} assets", all.len()),
    };
    if !added.is_empty() {
        batch.put_assets(&placer.assets)?;
    }
    let change = Change {
        source: VersionSource::Import,
        summary,
        requirements: project.current.requirements.clone(),
        files: placer.files,
    };
    project.save(batch, change, request, |version, changed| Saved { items, version: changed.map(|_| version.number) })
}
