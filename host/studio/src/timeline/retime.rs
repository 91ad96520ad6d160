//! Retiming from the timeline: what a drag would do, and saving it.

use super::peaks::seconds_of;
use crate::edits::{self, Quote, Seen};
use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::Json;
use motionbox_film::{Retime, Retimed};
use motionbox_model::Result;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Items {
    retime: Vec<Retime>,
}

#[derive(Deserialize)]
struct Edit {
    #[serde(flatten)]
    quote: Quote,
    retime: Vec<Retime>,
}

fn work_out(opened: &Opened, seen: &Seen, items: &[Retime]) -> Result<Retimed> {
    let pages = seen.files().keys().filter(|path| path.to_ascii_lowercase().ends_with(".html"));
    let (pages, film): (Vec<String>, _) = (pages.cloned().collect(), opened.folder()?);
    motionbox_page::retime(&film, &|path| seen.text(path).ok(), &pages, &|path| seconds_of(opened, path), items)
}

/// Where the clips would go. Nothing is written.
pub(super) async fn plan(opened: Opened, body: Body) -> Answer<Value> {
    let Items { retime } = parse(body)?;
    let work = move |opened: &Opened| work_out(opened, &Seen::current(&edits::open(opened)?), &retime);
    let Retimed { clips, lengths, .. } = opened.blocking(work).await?;
    Ok(Json(json!({ "clips": clips, "lengths": lengths })))
}

/// Gives the tool's result, with `toCheck`: the lines that could not follow.
pub(super) async fn save(opened: Opened, body: Body) -> Answer<Value> {
    let Edit { quote, retime } = parse(body)?;
    let (own, (sender, receiver)) = (opened.clone(), std::sync::mpsc::channel());
    let change = move |seen: &Seen| {
        let Retimed { texts, findings, .. } = work_out(&own, seen, &retime)?;
        let _ = sender.send(findings);
        Ok(texts)
    };
    let mut result = edits::save(&opened, quote, change).await?;
    result["toCheck"] = json!(receiver.try_recv().unwrap_or_default());
    Ok(Json(result))
}
