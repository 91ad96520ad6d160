//! Rules for a page's elements and their attributes.

use super::linter::{Linter, When};
use crate::composition::{number, seconds};
use crate::markup::Element;
use crate::place::Place;
use crate::variables::{Variables, family_names};
use serde_json::Value;
use std::collections::HashSet;

/// How the attributes begin that other engines act on and this one does not.
const UNSUPPORTED: &str = "data-hf-studio-";

/// The attributes whose effects the runtime draws with WebGL.
const SHADED: [&str; 2] = ["data-color-grading", "data-vfx-chain"];

const TIMES: [&str; 7] = [
    "data-duration",
    "data-end",
    "data-trimmed",
    "data-media-start",
    "data-playback-start",
    "data-fade-in",
    "data-fade-out",
];
const NUMBERS: [&str; 2] = ["data-playback-rate", "data-volume"];

fn is_media(element: &Element) -> bool {
    ["video", "audio"].contains(&element.tag.as_str())
}

impl Linter<'_> {
    pub(super) fn elements(&mut self, file: &str, live: &[&Element], declared: &[Value], is_part: bool) {
        let named = |name| live.iter().filter_map(move |element| element.attribute(name));
        let ids: HashSet<&str> = named("id").chain(named("data-composition-id")).collect();
        let variables: HashSet<&str> = declared.iter().filter_map(|entry| entry["id"].as_str()).collect();
        let audio = live.iter().filter(|element| element.tag == "audio");
        let sounds: HashSet<_> = audio.map(|audio| (audio.attribute("src"), audio.attribute("data-start"))).collect();
        let (mut compositions, mut om_ids) = (HashSet::new(), HashSet::new());
        self.found.ids.extend(named("data-composition-id").map(str::to_owned));
        self.found.fonts.others.extend(named("data-font-family").flat_map(family_names));
        for element in live {
            let place = Place { file, line: element.line };
            self.timing(element, place, &ids, is_part);
            self.unsupported(element, place);
            self.sound(element, place);
            self.found.has_om_marks |= element.attributes.iter().any(|(name, _)| name.starts_with("data-om-"));
            // Hosts are told apart by the runtime.
            let own_id = element
                .attribute("data-composition-id")
                .filter(|_| element.attribute("data-composition-src").is_none());
            if let Some(id) = own_id.filter(|&id| !compositions.insert(id)) {
                let message = format!("the composition id {id:?} is used twice");
                self.report(place.warning("duplicate_composition_id", message, "Give each its own id."));
            }
            if let Some(id) = element.attribute("data-om-id").filter(|&id| !om_ids.insert(id)) {
                let message = format!("data-om-id={id:?} is used twice");
                self.report(place.warning("duplicate_om_id", message, "Give each its own id."));
            }
            for name in ["data-var-text", "data-var-src"] {
                let is_unknown = |id: &&str| !is_part && !variables.contains(id) && !self.values.contains_key(*id);
                if let Some(id) = element.attribute(name).filter(is_unknown) {
                    let message = format!("{name}={id:?} names no declared variable");
                    self.report(place.warning(
                        "unknown_variable",
                        message,
                        "Declare it in data-composition-variables.",
                    ));
                }
            }
            if element
                .attribute("data-variable-values")
                .is_some_and(|json| serde_json::from_str::<Variables>(json).is_err())
            {
                let message = "data-variable-values is not a JSON object".into();
                self.report(place.error("invalid_variables", message, r#"Write {"title": "Hello"}."#));
            }
            self.found.outline.has_webgl |= SHADED.iter().any(|name| element.attribute(name).is_some());
            if is_media(element) && element.is_self_closed {
                let message = format!("<{} /> does not close, so what follows it is hidden", element.tag);
                self.report(place.warning("self_closing_media_tag", message, "Write its end tag."));
            }
            let is_heard = element.attribute("muted").is_none() && element.attribute("data-has-audio") != Some("false");
            let source = (element.attribute("src"), element.attribute("data-start"));
            if element.tag == "video" && is_heard && source.0.is_some() && sounds.contains(&source) {
                let message = "this video and an <audio> play the same sound, so it is doubled".into();
                self.report(place.warning("video_audio_double_source", message, "Add muted to the video."));
            }
        }
    }

    fn unsupported(&mut self, element: &Element, place: Place<'_>) {
        let names = element.attributes.iter().map(|(name, _)| name.as_str());
        for name in names.filter(|name| name.starts_with(UNSUPPORTED)) {
            let fix = "Remove it, and write its effect into the film's own HTML or media.";
            self.report(place.error("unsupported_feature", format!("{name} is not supported"), fix));
        }
    }

    fn timing(&mut self, element: &Element, place: Place<'_>, ids: &HashSet<&str>, is_part: bool) {
        let is_always_timed = is_media(element) || element.attribute("data-composition-id").is_some();
        let start = element.attribute("data-start").map(str::trim);
        let mut refuse = |finding| match (is_always_timed, start) {
            (true, _) => self.found.findings.push(finding),
            (false, Some(_)) => self.found.conditional.push((When::HasClips(true), finding)),
            (false, None) => {}
        };
        let names_clip = |text: &str| {
            let shifted = text.rsplit_once(['+', '-']).filter(|(_, offset)| seconds(offset).is_some());
            [Some(text), shifted.map(|(id, _)| id)].into_iter().flatten().any(|id| ids.contains(id.trim()))
        };
        for name in
            TIMES.into_iter().filter(|name| *name != "data-end" || !element.attribute(name).is_some_and(names_clip))
        {
            if let Some(text) = element.attribute(name).filter(|text| seconds(text).is_none()) {
                let fix = "Write seconds, such as 2, 0.5, 500ms or 1:02.5.";
                refuse(place.error("invalid_number", format!("{name}={text:?} is not a time"), fix));
            }
        }
        for name in NUMBERS {
            if let Some(text) = element.attribute(name).filter(|text| number(text).is_none()) {
                let fix = "Write a plain number, such as 2 or 0.5.";
                refuse(place.error("invalid_number", format!("{name}={text:?} is not a number"), fix));
            }
        }
        let Some(text) = start else { return };
        let shifted = text.rsplit_once(['+', '-']).filter(|(_, offset)| seconds(offset).is_some());
        let names = [Some(text), shifted.map(|(id, _)| id.trim_end())];
        if seconds(text).is_none() && !names.iter().flatten().any(|id| ids.contains(id)) {
            let message = format!("data-start={text:?} is neither a time nor a clip's id");
            let fix = r#"Write seconds, or the id of the clip to follow, such as "intro + 0.5"."#;
            let is_name = |id: &&str| id.starts_with(char::is_alphabetic) && !id.contains([' ', ',']);
            // Another file or a script may have that clip. If none does, the page fails.
            match names.iter().flatten().any(is_name) {
                true if is_part => {}
                true => refuse(place.warning("invalid_start", message, fix)),
                false => refuse(place.error("invalid_start", message, fix)),
            }
        }
        if let Some(start) = seconds(text) {
            let message = format!("this clip starts at {start} s, when the film has ended");
            let finding = place.warning("clip_after_end", message, "Lengthen the root's data-duration, or move it.");
            self.found.conditional.push((When::EndsBy(start), finding));
        }
        if !is_always_timed {
            let message = "this is an om film, which times only video and audio, so data-start is ignored".into();
            let fix = r#"Show it from the timeline, or put data-engine="hyperframes" on the root."#;
            self.found.conditional.push((When::HasClips(false), place.warning("om_ignores_clip", message, fix)));
        }
    }
}
