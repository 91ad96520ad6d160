//! How a preview is handed to the agent, and what was reported of it.

use crate::{Entry, Project};
use motionbox_model::Result;
use motionbox_project::{Display, Visibility};
use motionbox_sdk::media::{self, PreviewOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The URL of the project's default preview.
pub fn preview_url(project: &Project) -> Result<Option<String>> {
    url_of(project, Entry::DEFAULT, false)
}

fn url_of(project: &Project, entry: &str, embedded: bool) -> Result<Option<String>> {
    let options = PreviewOptions { title: project.about.title.clone(), entry: entry.to_owned(), embedded };
    Ok(media::preview_url(&project.film.0, &options)?)
}

/// foreground (default): show the preview, or queue it while this chat is inactive. now: only in this turn. background: never.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Presentation {
    #[default]
    Foreground,
    Now,
    Background,
}

/// file_watcher_notified means that a preview page is open. It does not claim that the page has repainted.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PreviewSync {
    FileWatcherNotified,
    NoPreviewOpen,
}

impl PreviewSync {
    pub fn of(project: &Project) -> Result<Self> {
        Ok(if media::is_previewed(&project.film.0)? { Self::FileWatcherNotified } else { Self::NoPreviewOpen })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Handoff {
    /// Null where nothing can serve it.
    pub preview_url: Option<String>,
    version_id: String,
    version_number: u32,
    revision: String,
    presentation: Presentation,
    /// The tab last reported. A hint, to be checked against the host's own tabs.
    #[serde(skip_serializing_if = "Option::is_none")]
    host_tab_id: Option<String>,
    visibility_sync: VisibilitySync,
    instruction: &'static str,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VisibilitySync {
    /// Always calling_chat.
    scope: &'static str,
    show: bool,
    queue_while_inactive: bool,
}

impl Handoff {
    /// For the current version's default preview.
    pub fn of(project: &Project, presentation: Option<Presentation>) -> Result<Self> {
        Self::with_page(project, presentation, Entry::DEFAULT, false)
    }

    pub fn with_page(
        project: &Project,
        presentation: Option<Presentation>,
        entry: &str,
        embedded: bool,
    ) -> Result<Self> {
        let (presentation, preview_url) = (presentation.unwrap_or_default(), url_of(project, entry, embedded)?);
        let (show, queue_while_inactive, instruction) = match presentation {
            _ if preview_url.is_none() => (
                false,
                false,
                "Nothing can serve a preview here. Use stills to see the film. If motionbox runs inside an agent's sandbox, approve running it outside.",
            ),
            Presentation::Foreground => (
                true,
                true,
                "Give the user previewUrl. Only if your host can show a page: present it in this chat, reusing its tab, and while this chat is inactive queue it; look at most three times, then record what you saw with motion_open_preview, action record_display. Queued is not confirmed.",
            ),
            Presentation::Now => (
                true,
                false,
                "Give the user previewUrl. Only if your host can show a page: present it in this chat now, reusing its tab, and queue nothing; look at most three times, then record what you saw with motion_open_preview, action record_display. Queued is not confirmed.",
            ),
            Presentation::Background => (false, false, "Show nothing. previewUrl is there if the user asks for it."),
        };
        Ok(Self {
            preview_url,
            version_id: project.current.id.clone(),
            version_number: project.current.number,
            revision: project.current.revision.clone(),
            presentation,
            host_tab_id: project.display().and_then(|display| display.host_tab_id.clone()),
            visibility_sync: VisibilitySync { scope: "calling_chat", show, queue_while_inactive },
            instruction,
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum DisplayStatus {
    Confirmed,
    Pending,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DisplayView {
    /// confirmed only if it was reported visible with its content verified.
    status: DisplayStatus,
    /// host_reported, or absent if nothing was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'static str>,
    #[serde(flatten)]
    display: Option<Display>,
    is_current_version: bool,
    /// Always false: the server cannot see the person's screen.
    live_visibility_verified: bool,
}

impl DisplayView {
    pub fn of(project: &Project, display: Option<Display>) -> Self {
        let is_confirmed =
            display.as_ref().is_some_and(|seen| seen.visibility == Visibility::Visible && seen.content_verified);
        Self {
            status: if is_confirmed { DisplayStatus::Confirmed } else { DisplayStatus::Pending },
            source: display.as_ref().map(|_| "host_reported"),
            is_current_version: display.as_ref().is_some_and(|seen| seen.version_id == project.current.id),
            display,
            live_visibility_verified: false,
        }
    }
}
