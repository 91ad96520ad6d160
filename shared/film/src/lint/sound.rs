//! Rules for the attributes that shape the mix.

use super::linter::Linter;
use crate::chain::{LOUDNESS, Node};
use crate::composition::number;
use crate::made::{MAX_SAID, Mood, SPEEDS, Sfx, TEMPOS, named};
use crate::markup::Element;
use crate::place::Place;
use serde::Deserialize;
use std::ops::RangeInclusive;

#[derive(Deserialize)]
struct Automation {
    lanes: Vec<Lane>,
}

#[derive(Deserialize)]
struct Lane {
    target: String,
    #[serde(default, rename = "points")]
    _points: Vec<Point>,
}

#[derive(Deserialize)]
struct Point {
    #[serde(rename = "t")]
    _time: f64,
    #[serde(rename = "v")]
    _value: f64,
}

impl Linter<'_> {
    pub(super) fn sound(&mut self, element: &Element, place: Place<'_>) {
        let wrong = |message: String, fix| place.error("invalid_sound", message, fix);
        let idle = |message: String| place.warning("idle_sound_setting", message, "Correct its name, or remove it.");
        let chain = element.attribute("data-fx-chain").map_or(Ok(Vec::new()), Node::read_chain);
        let nodes = chain.unwrap_or_else(|problem| {
            let fix = r#"Write it as {"version": 1, "nodes": [{"type": "highpass", "params": {"frequency": 80}}]}."#;
            self.report(wrong(format!("data-fx-chain {problem}"), fix));
            Vec::new()
        });
        for name in nodes.iter().flat_map(Node::strays) {
            self.report(idle(format!("data-fx-chain sets {name:?}, which that effect does not have")));
        }
        let fix = r#"Write it as {"version": 1, "lanes": [{"target": "volume", "points": [{"t": 0, "v": 1}]}]}."#;
        let lanes = match element.attribute("data-automation").map(serde_json::from_str).transpose() {
            Ok(automation) => automation.map(|Automation { lanes }| lanes).unwrap_or_default(),
            Err(error) => return self.report(wrong(format!("data-automation cannot be read: {error}"), fix)),
        };
        for Lane { target, .. } in lanes.iter().filter(|lane| !["volume", "rate"].contains(&lane.target.as_str())) {
            if !target.starts_with("fx.") {
                let fix = "Use volume, rate, fx.NODE.PARAMETER or fx.preset.NAME.";
                self.report(wrong(format!("data-automation has a lane for {target:?}"), fix));
            } else if !nodes.iter().any(|node| node.takes(target)) {
                self.report(idle(format!("nothing in data-fx-chain takes the lane {target:?}")));
            }
        }
        self.in_range(element, place, "data-duck", 0.0..=60.0, "Give it in dB, such as 12.");
        self.in_range(element, place, "data-loudness", LOUDNESS, "Give it in LUFS, such as -14.");
        if element.tag == "audio" {
            self.made_sound(element, place);
        }
    }

    fn in_range(&mut self, element: &Element, place: Place<'_>, name: &str, range: RangeInclusive<f64>, fix: &str) {
        let is_fit = |text: &&str| number(text).is_some_and(|value| range.contains(&value));
        if let Some(text) = element.attribute(name).filter(|text| !is_fit(text)) {
            let message = format!("{name}={text:?} is no number from {} to {}", range.start(), range.end());
            self.report(place.error("invalid_sound", message, fix));
        }
    }

    fn made_sound(&mut self, element: &Element, place: Place<'_>) {
        let sources = ["src", "data-say", "data-sfx", "data-music"].map(|name| element.attribute(name));
        let problem = match sources {
            _ if sources.iter().flatten().count() > 1 => {
                Some("it has more than one of src, data-say, data-sfx and data-music".into())
            }
            [_, Some(text), ..] => {
                self.in_range(element, place, "data-speed", SPEEDS, "1 is the voice's own pace.");
                let is_fit = text.chars().count() <= MAX_SAID && text.chars().any(char::is_alphanumeric);
                (!is_fit).then(|| format!("data-say must have words, and at most {MAX_SAID} characters"))
            }
            [_, _, Some(name), _] => named::<Sfx>(name).err(),
            [.., Some(mood)] => {
                self.in_range(element, place, "data-bpm", TEMPOS, "Give it in beats a minute.");
                named::<Mood>(mood).err()
            }
            _ => None,
        };
        if let Some(problem) = problem {
            let fix = "Give each <audio> one sound. Long narration is several clips, each starting at the one before.";
            self.report(place.error("invalid_sound", format!("this <audio> cannot be made: {problem}"), fix));
        }
    }
}
