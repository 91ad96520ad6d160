//! `motion_create_project`.

mod fill;

use fill::Skipped;
use motion_catalogue::Kind;
use motion_common::{
    Guest, Identity, ProjectFiles, RequestId, Uuid, VersionView, preview_url, refuse_fields, required, store,
};
use motionbox_model::{Error, Result};
use motionbox_project::{Draft, NewProject, ProjectType, Source};
use motionbox_sdk::{Annotations, Tool, export_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    request_id: RequestId,
    project_type: ProjectType,
    /// 1-100 characters.
    #[schemars(length(min = 1, max = 100))]
    title: String,
    /// What the user wants, 1-8000 characters. It is versioned with the files.
    #[schemars(length(min = 1, max = 8000))]
    requirements: String,
    /// An existing session to add the project to. Never a chat's id. Without it, a new session is made.
    session_id: Option<Uuid>,
    /// For type template.
    #[schemars(length(min = 1, max = 100))]
    template_id: Option<String>,
    /// For type reference_video: an entry of the catalogue.
    #[schemars(length(min = 1, max = 100))]
    reference_video_id: Option<String>,
    /// For type reference_video: an HTTP(S) URL, which is recorded and not fetched.
    #[schemars(length(max = 2000))]
    reference_url: Option<String>,
    /// For type natural_language: the absolute path of a film's folder in a workspace, to copy.
    from_directory: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    identity: Identity,
    project: ProjectFiles,
    version: VersionView,
    requirements: String,
    source: Source,
    /// Null where nothing can serve it.
    preview_url: Option<String>,
    creation_complete: bool,
    /// Always false: making the film is your part.
    film_complete: bool,
    #[serde(flatten)]
    skipped: Option<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replayed: Option<bool>,
}

/// What the ledger keeps. The rest of the result is read from the first version.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    project_id: String,
    skipped: Option<Skipped>,
}

pub struct CreateProject;
export_tool!(CreateProject);

impl Tool for CreateProject {
    const NAME: &str = "motion_create_project";
    const DESCRIPTION: &str = "Creates a project: a versioned folder whose index.html is the film. It starts as a title card, a copy of a template, or a copy of a folder. Then write the film with motion_edit_project, look at it with motion_open_preview, and export it with motion_export_request.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(input: Input) -> Result<Output> {
        let store = store()?;
        let (created, replayed) =
            store.create(&input.request_id.of(Self::NAME), input.session_id.as_deref(), |id, draft| {
                let skipped = input.fill(draft)?;
                let source = Source {
                    project_type: input.project_type,
                    template_id: input.template_id.clone(),
                    reference_video_id: input.reference_video_id.clone(),
                    reference_url: input.reference_url.clone(),
                    from_directory: input.from_directory.clone(),
                };
                let project =
                    NewProject { title: input.title.clone(), requirements: input.requirements.clone(), source };
                Result::Ok((project, Created { project_id: id.to_owned(), skipped }))
            })?;
        let describe = || {
            let mut project = store.open(&created.project_id)?;
            let first = project.version(1)?;
            Ok(Output {
                identity: Identity::of(&project, &first),
                project: ProjectFiles::of(&project, &first),
                requirements: first.requirements.clone(),
                version: VersionView::of(&mut project, first),
                source: project.about.source.clone(),
                preview_url: preview_url(&project)?,
                creation_complete: true,
                film_complete: false,
                skipped: created.skipped,
                replayed: replayed.then_some(true),
            })
        };
        describe().map_err(Error::after_save)
    }
}

impl Input {
    fn fill(&self, draft: &mut Draft<Guest>) -> Result<Option<Skipped>> {
        match self.project_type {
            ProjectType::NaturalLanguage => {
                refuse_fields(&["templateId", "referenceVideoId", "referenceUrl"], "to projectType natural_language")?;
                if self.from_directory.is_some() {
                    return fill::from_directory(draft).map(Some);
                }
                fill::title_card(draft, &self.title)?;
            }
            ProjectType::Template => {
                refuse_fields(&["referenceVideoId", "referenceUrl", "fromDirectory"], "to projectType template")?;
                let found = motion_catalogue::find(required(
                    self.template_id.as_deref(),
                    "templateId",
                    "with projectType template",
                )?)?;
                if found.entry.summary.kind != Kind::Template {
                    return Err(Error::invalid(
                        "templateId",
                        "is a reference video, which cannot be copied. Use projectType reference_video.",
                    ));
                }
                fill::from_template(draft, &found)?;
            }
            ProjectType::ReferenceVideo => {
                refuse_fields(&["templateId", "fromDirectory"], "to projectType reference_video")?;
                self.check_reference()?;
                fill::title_card(draft, &self.title)?;
            }
        }
        Ok(None)
    }

    fn check_reference(&self) -> Result<()> {
        if let Some(id) = &self.reference_video_id {
            refuse_fields(&["referenceUrl"], "beside referenceVideoId")?;
            if motion_catalogue::find(id)?.entry.summary.kind != Kind::ReferenceVideo {
                return Err(Error::invalid("referenceVideoId", "is a template. Use projectType template."));
            }
            return Ok(());
        }
        let url = required(
            self.reference_url.as_deref(),
            "referenceUrl",
            "with projectType reference_video, unless referenceVideoId is given",
        )?;
        let is_web = url.split_once("://").is_some_and(|(scheme, rest)| {
            ["http", "https"].contains(&scheme.to_ascii_lowercase().as_str())
                && rest.starts_with(|c: char| c.is_alphanumeric() || c == '[')
        });
        if is_web && !url.contains(char::is_control) {
            Ok(())
        } else {
            Err(Error::invalid("referenceUrl", "must be an HTTP or HTTPS URL."))
        }
    }
}
