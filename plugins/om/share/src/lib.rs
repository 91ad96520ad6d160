//! `om_share`.

use motionbox_sdk::{Annotations, Tool, ToolError, export_tool};
use om_common::{Om, OnlyPath, Ran, Result, failure, result_of, succeeded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_GIF_BYTES: u64 = 10_000_000;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    gif: String,
    gif_bytes: u64,
    share_md: String,
    /// If the GIF is too large, or the render is older than the film.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    #[serde(flatten)]
    ran: Ran,
}

#[derive(Deserialize)]
struct Answer {
    gif: String,
    warnings: Vec<String>,
}

pub struct Share;
export_tool!(Share);

impl Tool for Share {
    const NAME: &str = "om_share";
    const DESCRIPTION: &str = "Makes a GIF of at most 10 MB and a share.md from the film's newest render, in out/share. It posts nothing. Call om_render first.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = OnlyPath;
    type Output = Output;
    type Error = ToolError;

    fn run(input: OnlyPath) -> Result<Output> {
        let film = input.path.open()?;
        let output = succeeded(Om::new("share").on(&film).run(1800)?)?;
        let answer = result_of(&output, |prose| {
            let mut rows = prose.lines().filter_map(|line| line.strip_prefix("  "));
            let gif = format!("{}/{}.gif", film.location, rows.next()?.rsplit_once(".gif ")?.0);
            Some(Answer { gif, warnings: rows.filter_map(|row| Some(row.strip_prefix("! ")?.to_owned())).collect() })
        });
        let Answer { gif, warnings } = answer.ok_or_else(|| failure("OM_FAILED", "om named no GIF.", &output))?;
        let (gif_bytes, share_md) = (film.open(&gif)?.size()?, format!("{}/out/share/share.md", film.location));
        film.open(&share_md)?;
        let over = (gif_bytes > MAX_GIF_BYTES)
            .then(|| format!("the GIF has {gif_bytes} bytes, which is over {MAX_GIF_BYTES}"));
        let warnings: Vec<String> = over.into_iter().chain(warnings).collect();
        let warning = (!warnings.is_empty()).then(|| warnings.join("; "));
        Ok(Output { gif, gif_bytes, share_md, warning, ran: Ran::of(&output) })
    }
}
