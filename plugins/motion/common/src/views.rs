//! How projects, versions, assets and findings appear in results.

use crate::Project;
use motionbox_files::Files;
use motionbox_model::{Code, Finding, Result, Severity};
use motionbox_project::{Asset, Assets, Role, Version, VersionSource};
use motionbox_sdk::media;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// As many paths as a film may have source files.
const PATHS: usize = 100;
const FINDINGS: usize = 30;

/// Present when a list was cut short.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Truncated {
    pub total: usize,
    /// Where the whole is kept.
    pub path: String,
}

/// Cuts a list to `limit`. `whole` is a path from the project's folder.
pub fn cut<T>(list: &mut Vec<T>, limit: usize, project: &Project, whole: &str) -> Option<Truncated> {
    let total = list.len();
    list.truncate(limit);
    (total > limit).then(|| Truncated { total, path: project.location(whole) })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionView {
    version_id: String,
    version_number: u32,
    created_at: String,
    source: VersionSource,
    /// Absent for an agent's. A merge puts the person's edits back into the version before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restored_version_number: Option<u32>,
    /// What became of the person's edits, if a write lacked some.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    summary: String,
    revision: String,
    /// Whether every file's stored bytes match their SHA-256 now.
    restorable: bool,
    unavailable_files: Vec<String>,
    file_paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unavailable_files_truncated: Option<Truncated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_paths_truncated: Option<Truncated>,
}

impl VersionView {
    pub fn of(project: &mut Project, version: Version) -> Self {
        let (mut unavailable_files, record) = (project.unavailable_files(&version), Version::path(version.number));
        let (notice, role, restored_version_number) = (project.notice(&version), version.role, version.restored);
        let Version { id: version_id, number: version_number, created_at, source, summary, revision, files, .. } =
            version;
        let mut file_paths = files.into_keys().collect();
        Self {
            unavailable_files_truncated: cut(&mut unavailable_files, PATHS, project, &record),
            file_paths_truncated: cut(&mut file_paths, PATHS, project, &record),
            restorable: unavailable_files.is_empty(),
            version_id,
            version_number,
            created_at,
            source,
            role,
            restored_version_number,
            notice,
            summary,
            revision,
            unavailable_files,
            file_paths,
        }
    }
}

/// What a write must quote to show that it knows the current state.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    project_id: String,
    session_id: String,
    title: String,
    /// Pass it as expectedRevision.
    revision: String,
    /// Pass it as expectedVersionId.
    current_version_id: String,
    current_version_number: u32,
}

impl Identity {
    pub fn of(project: &Project, version: &Version) -> Self {
        Self {
            project_id: project.about.id.clone(),
            session_id: project.about.session_id.clone(),
            title: project.about.title.clone(),
            revision: version.revision.clone(),
            current_version_id: version.id.clone(),
            current_version_number: version.number,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectFiles {
    /// The film's folder. Changes made there directly become versions.
    directory: String,
    /// The path of its index.html.
    html: String,
    files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files_truncated: Option<Truncated>,
}

impl ProjectFiles {
    pub fn of(project: &Project, version: &Version) -> Self {
        let (directory, mut files) = (project.film.location(), version.files.keys().cloned().collect());
        let files_truncated = cut(&mut files, PATHS, project, &Version::path(version.number));
        Self { html: format!("{directory}/index.html"), directory, files, files_truncated }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AssetView {
    #[serde(flatten)]
    asset: Asset,
    #[serde(skip_serializing_if = "Option::is_none")]
    sound_spans_truncated: Option<Truncated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    beats_truncated: Option<Truncated>,
}

impl AssetView {
    pub fn of(project: &Project, mut asset: Asset, spans: usize) -> Self {
        let sound_spans_truncated =
            asset.specs.sound_spans.as_mut().and_then(|all| cut(all, spans, project, Assets::PATH));
        let beats_truncated = asset.specs.beats.as_mut().and_then(|all| cut(all, spans, project, Assets::PATH));
        Self { asset, sound_spans_truncated, beats_truncated }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// Errors first. At most 30.
    findings: Vec<Finding>,
    findings_total: usize,
}

impl Findings {
    pub fn of(project: &Project, entry: &str) -> Result<Self> {
        Ok(Self::among(media::lint(&project.film.0, entry)?))
    }

    pub fn among(all: Vec<media::Finding>) -> Self {
        let findings_total = all.len();
        let shorten = |text: String| text.chars().take(500).collect();
        let findings =
            all.into_iter().take(FINDINGS).map(|media::Finding { is_error, code, file, line, time, message, fix }| {
                let severity = if is_error { Severity::Error } else { Severity::Warning };
                Finding { severity, code, file, line, time, message: shorten(message), fix }
            });
        Self { findings: findings.collect(), findings_total }
    }

    /// Fails, with the findings, if one of them is an error.
    pub fn passed(self) -> Result<Self> {
        let Some(Finding { file, line, message, .. }) =
            self.findings.first().filter(|first| first.severity == Severity::Error)
        else {
            return Ok(self);
        };
        let message = format!(
            "the film has errors, the first at {file}:{line}: {message}. Apply each finding's fix, then try again."
        );
        let error = Code::ProjectValidationFailed.with(message);
        let findings = serde_json::to_value(&self.findings).expect("findings are JSON");
        Err(error.with("findings", findings).with("findingsTotal", self.findings_total))
    }
}
