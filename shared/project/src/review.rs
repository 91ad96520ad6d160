//! What callers claim to have seen: reviews, and the record of a preview's display. Neither changes a version.

use crate::{Display, Host, Project, Request, Span, record, timestamp};
use motionbox_model::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Review {
    /// What was reviewed, such as the film, a scene or an asset's id. 1-200 characters.
    #[schemars(length(min = 1, max = 200))]
    pub object_id: String,
    #[schemars(length(min = 1, max = 100))]
    pub version_id: String,
    pub conclusion: Conclusion,
    /// What was really seen or heard. 1-4000 characters.
    #[schemars(length(min = 1, max = 4000))]
    pub evidence: String,
    pub source: Reviewer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Span>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Passed,
    Failed,
    Pending,
    UnableToView,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reviewer {
    Agent,
    User,
}

/// A review as it was claimed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewRecord {
    pub review_id: String,
    pub created_at: String,
    pub object_id: String,
    pub version_id: String,
    pub conclusion: Conclusion,
    pub evidence: String,
    pub source: Reviewer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Span>,
    /// The export that was reviewed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job_id: Option<String>,
    /// Always false: a claim is no proof that the user accepted the film.
    pub verified_user_adoption: bool,
}

impl ReviewRecord {
    /// From the project's folder.
    pub const FOLDER: &str = "history/reviews";

    fn path(number: u32) -> String {
        format!("{}/{number}.json", Self::FOLDER)
    }
}

impl<H: Host> Project<H> {
    pub fn add_review(&mut self, request: &Request, review: Review, job_id: Option<String>) -> Result<ReviewRecord> {
        let Review { object_id, version_id, conclusion, evidence, source, range } = review;
        if range.is_some_and(|range| range.end < range.start) {
            return Err(Error::invalid("review.range", "ends before it starts."));
        }
        self.version_by_id(&version_id)?;
        let (review_id, created_at, verified_user_adoption) = (H::new_id(), timestamp(H::now()), false);
        let record = ReviewRecord {
            review_id,
            created_at,
            object_id,
            version_id,
            conclusion,
            evidence,
            source,
            range,
            job_id,
            verified_user_adoption,
        };
        let mut batch = self.begin()?;
        self.head.reviews += 1;
        batch.put("review", ReviewRecord::path(self.head.reviews), &record)?;
        self.commit(batch, request, &record)?;
        Ok(record)
    }

    /// The newest reviews, newest first, and how many there are in all.
    pub fn reviews(&self, limit: usize) -> Result<(Vec<ReviewRecord>, usize)> {
        let newest = (1..=self.head.reviews)
            .rev()
            .take(limit)
            .map(|number| record::read(&self.dir, &ReviewRecord::path(number)));
        Ok((newest.collect::<Result<_>>()?, self.head.reviews as usize))
    }

    pub fn display(&self) -> Option<&Display> {
        self.head.display.as_ref()
    }

    pub fn set_display(&mut self, request: &Request, display: &Display) -> Result<()> {
        let batch = self.begin()?;
        self.head.display = Some(display.clone());
        self.commit(batch, request, display)
    }
}
