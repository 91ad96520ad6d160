//! [`Node`]: one effect of a `data-fx-chain`, and what a lane of `data-automation` may move.

use serde::Deserialize;
use serde_json::{Map, Value};
use std::ops::RangeInclusive;

/// The levels that a mix can be brought to, in LUFS.
pub const LOUDNESS: RangeInclusive<f64> = -40.0..=-6.0;
const MAX_NODES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Gain,
    Peaking,
    LowShelf,
    HighShelf,
    HighPass,
    LowPass,
    Compressor,
    Limiter,
    TruePeak,
    Gate,
    Saturate,
    BitCrush,
    PitchShift,
    Delay,
    Chorus,
    Phaser,
    Reverb,
}

/// Its name, its default, and its least and greatest value. A name that ends with `*` takes a lane.
type Row = (&'static str, f64, f64, f64);

const MIX: Row = ("mix", 1.0, 0.0, 1.0);
const BOOST: Row = ("gain*", 0.0, -40.0, 40.0);
const RESONANCE: Row = ("q*", 0.707, 0.1, 20.0);
const SPEED: (f64, f64) = (0.01, 20.0);

const fn frequency(default: f64) -> Row {
    ("frequency*", default, 10.0, 22_000.0)
}

const fn milliseconds(name: &'static str, default: f64) -> Row {
    (name, default, 0.01, 10_000.0)
}

impl Effect {
    fn numbers(self) -> Vec<Row> {
        let times = |attack, release| [milliseconds("attack", attack), milliseconds("release", release)];
        match self {
            Self::Gain => vec![("gain*", 0.0, -60.0, 12.0)],
            Self::Peaking => vec![frequency(1000.0), BOOST, ("q*", 1.0, 0.1, 20.0)],
            Self::LowShelf => vec![frequency(200.0), BOOST],
            Self::HighShelf => vec![frequency(4000.0), BOOST],
            Self::HighPass => vec![frequency(300.0), RESONANCE],
            Self::LowPass => vec![frequency(8000.0), RESONANCE],
            Self::Compressor => {
                let curve = [("threshold", -24.0, -100.0, 0.0), ("ratio", 4.0, 1.0, 100.0), ("knee", 2.83, 1.0, 100.0)];
                [&curve[..], &times(20.0, 250.0), &[("makeup", 0.0, -36.0, 36.0), MIX]].concat()
            }
            Self::Limiter => {
                [[("limit", -1.0, -60.0, 0.0), ("level_out", 0.0, -36.0, 36.0)], times(5.0, 50.0)].concat()
            }
            Self::TruePeak => {
                vec![("ceiling", -1.0, -60.0, 0.0), ("lookahead", 3.0, 0.1, 50.0), milliseconds("release", 80.0)]
            }
            Self::Gate => {
                let curve =
                    [("threshold", -35.0, -100.0, 0.0), ("range", -24.0, -100.0, 0.0), ("ratio", 10.0, 1.0, 100.0)];
                [&curve[..], &times(1.0, 100.0)].concat()
            }
            Self::Saturate => {
                vec![("threshold", -6.0, -60.0, 0.0), ("output*", 0.0, -36.0, 36.0), ("oversample", 4.0, 1.0, 8.0)]
            }
            Self::BitCrush => vec![("bits", 8.0, 1.0, 32.0), ("samples", 1.0, 1.0, 1000.0), MIX],
            Self::PitchShift => vec![("semitones", 0.0, -12.0, 12.0), MIX],
            Self::Delay => vec![("time*", 250.0, 1.0, 5000.0), ("feedback*", 0.35, 0.0, 0.95), ("mix*", 0.4, 0.0, 1.0)],
            Self::Chorus => vec![
                ("delay*", 7.0, 1.0, 100.0),
                ("depth*", 2.0, 0.0, 50.0),
                ("speed*", 1.0, SPEED.0, SPEED.1),
                ("mix*", 0.5, 0.0, 1.0),
            ],
            Self::Phaser => vec![
                ("in_gain*", 0.4, 0.0, 2.0),
                ("out_gain*", 0.74, 0.0, 2.0),
                ("delay", 3.0, 0.1, 50.0),
                ("decay", 0.4, 0.0, 0.99),
                ("speed*", 0.5, SPEED.0, SPEED.1),
            ],
            Self::Reverb => {
                vec![
                    ("size", 0.7, 0.0, 1.0),
                    ("damping", 0.5, 0.0, 1.0),
                    ("wet*", 0.35, 0.0, 2.0),
                    ("dry*", 0.7, 0.0, 2.0),
                ]
            }
        }
    }

    /// The name and the values of its one parameter that is no number. The first is the default.
    fn choices(self) -> Option<(&'static str, &'static [&'static str])> {
        match self {
            Self::HighPass | Self::LowPass => Some(("poles", &["2", "1"])),
            Self::Saturate => Some(("type", &["tanh", "atan", "cubic", "exp", "alg", "quintic", "sin", "erf", "hard"])),
            Self::Phaser => Some(("type", &["0", "1"])),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    #[serde(rename = "type")]
    pub effect: Effect,
    pub id: Option<String>,
    enabled: Option<bool>,
    #[serde(default)]
    params: Map<String, Value>,
    /// Neighbours from one preset are blended with their input by its amount.
    pub from_preset: Option<String>,
    pub preset_amount: Option<f64>,
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Node {
    /// The nodes of a chain, in their order. The error completes "data-fx-chain".
    pub fn read_chain(json: &str) -> Result<Vec<Self>, String> {
        #[derive(Deserialize)]
        struct Chain {
            version: u32,
            nodes: Vec<Node>,
        }
        let Chain { version, nodes } =
            serde_json::from_str(json).map_err(|error| format!("cannot be read: {error}"))?;
        if version != 1 || nodes.len() > MAX_NODES {
            return Err(format!("must have version 1, and at most {MAX_NODES} nodes"));
        }
        nodes.iter().try_for_each(Self::check).map(|()| nodes)
    }

    fn check(&self) -> Result<(), String> {
        for (name, value) in self.params.iter().map(|(name, value)| (name, text_of(value))) {
            let choices = self.effect.choices().filter(|(own, _)| own == name).map(|(_, choices)| choices);
            if let Some(choices) = choices.filter(|choices| !choices.contains(&value.as_str())) {
                return Err(format!("gives {name} the value {value:?}, which is none of {}", choices.join(", ")));
            }
            if self.row(name).is_some() && crate::composition::number(&value).is_none() {
                return Err(format!("gives {name} the value {value:?}, which is no number"));
            }
        }
        Ok(())
    }

    fn row(&self, name: &str) -> Option<Row> {
        self.effect.numbers().into_iter().find(|row| row.0.trim_end_matches('*') == name)
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    /// The value and the range of a parameter that its effect has.
    pub fn number(&self, name: &str) -> (f64, RangeInclusive<f64>) {
        let (_, default, least, most) = self.row(name).expect("the effect has this parameter");
        let given = self.params.get(name).and_then(|value| crate::composition::number(&text_of(value)));
        (given.unwrap_or(default).clamp(least, most), least..=most)
    }

    /// The value of its parameter that is no number.
    pub fn choice(&self) -> String {
        let chosen =
            |(name, choices): (&str, &[&str])| self.params.get(name).map_or_else(|| choices[0].to_owned(), text_of);
        self.effect.choices().map(chosen).unwrap_or_default()
    }

    /// The target of the lane that moves a parameter, if it can have one.
    pub fn target(&self, name: &str) -> Option<String> {
        self.row(name).filter(|row| row.0.ends_with('*')).and(self.id.as_ref()).map(|id| format!("fx.{id}.{name}"))
    }

    pub fn preset_target(&self) -> Option<String> {
        self.from_preset.as_ref().map(|name| format!("fx.preset.{name}"))
    }

    pub(crate) fn takes(&self, target: &str) -> bool {
        let name = target.rsplit('.').next().unwrap_or_default();
        [self.target(name), self.preset_target()].iter().flatten().any(|own| own == target)
    }

    /// The names that its effect does not have.
    pub(crate) fn strays(&self) -> impl Iterator<Item = &String> {
        self.params
            .keys()
            .filter(|name| self.row(name).is_none() && self.effect.choices().is_none_or(|(own, _)| own != *name))
    }
}
