//! The captions' HTML, and its place in the film's page.

use crate::cues::Cue;
use lol_html::html_content::{ContentType, Element};
use lol_html::{RewriteStrSettings, element, rewrite_str};
use motionbox_sdk::ToolError;

pub const FILE: &str = "captions.html";

const STYLE: &str = "
    .cue { position: absolute; inset: auto 8% 7%; margin: 0; text-align: center; font: 600 4.6vmin/1.5 Inter, sans-serif; }
    .cue span { padding: 0.14em 0.4em; color: #fff; background: #000c; box-decoration-break: clone; }
  ";

pub fn composition(cues: &[Cue]) -> String {
    let clip = |Cue { start, end, lines }: &Cue| {
        let text: Vec<_> = lines.iter().map(html_escape::encode_text).collect();
        let timing = format!(r#"data-start="{start:.3}" data-duration="{:.3}""#, end - start);
        format!("    <p class=\"cue\" dir=\"auto\" {timing}><span>{}</span></p>\n", text.join("<br>"))
    };
    let clips: String = cues.iter().map(clip).collect();
    let root = r#"<div data-composition-id="captions" data-no-timeline style="position: absolute; inset: 0">"#;
    format!("<template>\n  <style>{STYLE}</style>\n  {root}\n{clips}  </div>\n</template>\n")
}

/// In seconds. Infinite if the root does not state it.
pub fn length(page: &str) -> Result<f64, ToolError> {
    let mut length = None;
    with_root(page, |root| length = root.get_attribute("data-duration").and_then(|text| text.trim().parse().ok()))?;
    Ok(length.unwrap_or(f64::INFINITY))
}

/// The page with the captions as its root's last child, until `end`.
pub fn mounted(page: &str, end: f64) -> Result<String, ToolError> {
    let host = format!(
        r#"<div data-composition-id="captions" data-composition-src="{FILE}" data-no-timeline data-start="0" data-duration="{end:.3}" style="position: absolute; inset: 0; z-index: 1000"></div>"#
    );
    with_root(page, |root| root.append(&host, ContentType::Html))
}

/// Rewrites the page, less any earlier captions.
fn with_root(page: &str, change: impl FnOnce(&mut Element<'_, '_>)) -> Result<String, ToolError> {
    let mut change = Some(change);
    let handler = element!("[data-composition-id]", |found| {
        if found.get_attribute("data-composition-src").is_some_and(|source| source == FILE) {
            found.remove();
        } else if let Some(change) = change.take() {
            change(found);
        }
        Ok(())
    });
    let rewritten =
        rewrite_str(page, RewriteStrSettings::new().with_strict(false).append_element_content_handler(handler));
    let refusal = |cause: String| ToolError::new("PROJECT_VALIDATION_FAILED", format!("index.html {cause}."));
    let rewritten = rewritten.map_err(|error| refusal(format!("cannot be read: {error}")))?;
    change.map_or(Ok(rewritten), |_| Err(refusal("has no element with a data-composition-id".into())))
}
