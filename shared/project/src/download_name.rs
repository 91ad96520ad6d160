//! The name under which an export is downloaded. It says what the video holds.

use crate::{Expected, Order, Range};
use motionbox_model::{Format, Sound, sha256};
use serde_json::{Value, json};

// In bytes. With the other parts, a name stays under the 255 that file systems take.
const MAX_TITLE: usize = 70;
const MAX_ENTRY: usize = 30;
const MAX_VARIABLES: usize = 40;

/// Without what Windows, macOS or a header refuses in a name.
fn plain(text: &str, limit: usize) -> String {
    let words: Vec<&str> = text.split(|c: char| c.is_control() || " /\\:*?\"<>|".contains(c)).collect();
    let text = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let kept = text.char_indices().take_while(|(at, c)| at + c.len_utf8() <= limit);
    kept.map(|(_, c)| c).collect::<String>().trim_matches(['.', ' ']).to_owned()
}

/// What had to be changed or cut gets a hash, so that two different texts never share a name.
fn distinct(text: &str, limit: usize) -> String {
    let kept = plain(text, limit);
    if kept == text { kept } else { format!("{kept}~{}", &sha256(text)[..4]) }
}

fn span(Range { start, end }: Range) -> Option<String> {
    let rounded = |seconds: f64| (seconds * 1000.0).round() / 1000.0;
    match (rounded(start.unwrap_or(0.0)), end.map(rounded)) {
        (start, Some(end)) => Some(format!("{start}-{end}s")),
        (start, None) => (start > 0.0).then(|| format!("from {start}s")),
    }
}

impl Order {
    /// Such as `Launch v2 portrait 1080x1920 1-3s name=Ada high transparent.webm`.
    pub fn download_name(&self, title: &str, version_number: u32) -> String {
        let entry = self.entry.rsplit_once('.').map_or(&*self.entry, |(stem, _)| stem);
        let text_of = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variables: Vec<_> = self.variables.iter().map(|(id, value)| format!("{id}={}", text_of(value))).collect();
        let fps = self.fps.as_ref().and(self.expected.as_ref()).map(|video| (video.fps * 100.0).round() / 100.0);
        let alpha = self.transparent.filter(|_| self.format.can_have_alpha());
        let parts = [
            Some(plain(title, MAX_TITLE)),
            Some(format!("v{version_number}")),
            (entry != "index").then(|| distinct(entry, MAX_ENTRY)),
            self.expected.as_ref().map(|Expected { width, height, .. }| format!("{width}x{height}")),
            span(self.range),
            fps.map(|fps| format!("{fps}fps")),
            Some(distinct(&variables.join(","), MAX_VARIABLES)),
            Some(text_of(&json!(self.quality))),
            alpha.map(|is_transparent| if is_transparent { "transparent" } else { "opaque" }.to_owned()),
            (self.audio == Sound::Silent && self.format != Format::Gif).then(|| "silent".to_owned()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        format!("{}.{}", parts.join(" "), self.format.extension())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(title: &str, choices: Value) -> String {
        let expected = json!({ "width": 1080, "height": 1920, "fps": 29.97002997, "audio": "optional" });
        let mut order = json!({ "entry": "index.html", "audio": "optional", "quality": "high", "expected": expected });
        order.as_object_mut().unwrap().extend(choices.as_object().cloned().unwrap());
        serde_json::from_value::<Order>(order).unwrap().download_name(title, 2)
    }

    #[test]
    fn a_name_has_each_choice() {
        assert_eq!(name("Launch", json!({})), "Launch v2 1080x1920 high.mp4");
        assert_eq!(name("..", json!({ "range": { "start": 1.5 } })), "v2 1080x1920 from 1.5s high.mp4");
        let all = json!({
            "entry": "portrait.html", "range": { "end": 0.2 }, "fps": "30000/1001", "variables": { "name": "Ada", "n": 3 },
            "format": "webm", "transparent": true, "audio": "silent",
        });
        assert_eq!(
            name("发布: a/b", all),
            "发布 a b v2 portrait 1080x1920 0-0.2s 29.97fps name=Ada,n=3 high transparent silent.webm"
        );
    }

    #[test]
    fn long_choices_fit_a_file_system_and_still_differ() {
        let [one, two] = ["1", "2"].map(|end| {
            let long = "好".repeat(200) + end;
            name(&long, json!({ "entry": format!("{long}.html"), "variables": { "text": long } }))
        });
        assert!(one != two && one.len() < 200, "{one}");
    }
}
