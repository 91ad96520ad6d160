//! The person's edits that a write replaced: showing both sides, and taking one.

use super::save::{Quote, Seen, open, save};
use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::Json;
use motionbox_film::{declared_in, set_default};
use motionbox_project::{Difference, Dispute, Native, Project, differences};
use serde::Deserialize;
use serde_json::{Value, json};

const PLACES_SHOWN: usize = 4;

/// One item for each write, with its first places.
pub(super) fn describe(project: &Project<Native>) -> Vec<Value> {
    let describe = |files: &[Dispute]| {
        let (places, counts): (Vec<_>, Vec<_>) = files.iter().map(places).unzip();
        let shown: Vec<_> = places.into_iter().flatten().take(PLACES_SHOWN).collect();
        json!({ "versionNumber": files[0].version, "more": counts.iter().sum::<usize>() - shown.len(), "places": shown })
    };
    project.disputes().chunk_by(|one, next| one.version == next.version).map(describe).collect()
}

/// A variable goes by its label, and anything else by its line. Also gives how many there are.
fn places(Dispute { path, current, persons, .. }: &Dispute) -> (Vec<Value>, usize) {
    let (mut places, mut rest, now) = (Vec::new(), persons.clone(), declared_in(current));
    for own in declared_in(persons) {
        if let Some(other) = now.iter().rfind(|other| other["id"] == own["id"] && other["default"] != own["default"])
            && let Ok(without) = set_default(&rest, own["id"].as_str().unwrap_or_default(), &other["default"])
        {
            let label = own.get("label").unwrap_or(&own["id"]);
            places.push(json!({ "label": label, "yours": own["default"], "theirs": other["default"] }));
            rest = without;
        }
    }
    let (first, count) = differences(current, &rest, PLACES_SHOWN);
    let count = count + places.len();
    let by_line =
        |Difference { line, old, new }| json!({ "label": format!("{path}:{line}"), "yours": new, "theirs": old });
    (places.into_iter().chain(first.into_iter().map(by_line)).collect(), count)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    #[serde(flatten)]
    quote: Quote,
    /// The number of the version whose write is disputed.
    dispute: u32,
    keeps_yours: bool,
}

/// Answers with the saved version, or with null if the film stays as it is.
pub(super) async fn settle(opened: Opened, body: Body) -> Answer<Value> {
    let Choice { quote, dispute, keeps_yours } = parse(body)?;
    if !keeps_yours {
        opened.blocking(move |opened| open(opened)?.settle(dispute)).await?;
        return Ok(Json(Value::Null));
    }
    let expected = (quote.revision.clone(), quote.version_id.clone());
    // The save settles it, as any edit of the person's does at the places that it changes.
    let persons = move |seen: &Seen| {
        seen.project.expect(Some(&expected.0), Some(&expected.1))?;
        let own = seen.project.disputes().into_iter().filter(|own| own.version == dispute);
        Ok(own.map(|Dispute { path, persons, .. }| (path, persons)).collect())
    };
    Ok(Json(save(&opened, quote, persons).await?))
}
