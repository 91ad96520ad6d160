//! [`Report`]: what `om qa --json` measures. huashu-motion's has no verdict, so one is made here.

use motionbox_model::Remark;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pops: Vec<Pop>,
    cuts: Vec<f64>,
    dead: Vec<Stretch>,
    pub motion: Map<String, Value>,
    #[serde(default)]
    opening: Value,
    #[serde(default)]
    flat_film: bool,
    #[serde(default)]
    first_frame: Value,
    #[serde(default)]
    pub draft: bool,
    /// Only motionbox's own command gives these.
    findings: Option<Vec<Remark>>,
}

#[derive(Deserialize)]
struct Pop {
    at: f64,
}

#[derive(Deserialize)]
struct Stretch {
    from: f64,
    seconds: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding {
    /// flash, dead-time, empty-first-frame, flat-opening, flat-film or hard-cut.
    code: &'static str,
    /// Else it is only information.
    pub fault: bool,
    /// In seconds.
    t: f64,
    message: String,
}

impl Report {
    fn is_too_long(&self, gap: &Stretch) -> bool {
        match &self.findings {
            Some(all) => all.iter().any(|one| one.is_fault && one.code == "dead-time" && one.time == Some(gap.from)),
            None => gap.seconds > 2.0,
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let finding = |code, fault, t, message: &str| Finding { code, fault, t, message: message.to_owned() };
        let flashes =
            self.pops.iter().map(|pop| finding("flash", true, pop.at, "One frame is unlike both its neighbours."));
        let gaps = self.dead.iter().map(|gap @ Stretch { from, seconds }| {
            finding("dead-time", self.is_too_long(gap), *from, &format!("Next to nothing moves for {seconds:.1} s."))
        });
        let whole = [
            (
                self.first_frame["empty"] == true,
                "empty-first-frame",
                "The first frame, which players show as the poster, is nearly empty.",
            ),
            (self.opening["flat"] == true, "flat-opening", "Little happens in the first 5 s."),
            (self.flat_film, "flat-film", "The film has little motion and few cuts."),
        ];
        let whole = whole
            .into_iter()
            .filter(|(applies, ..)| *applies)
            .map(|(_, code, message)| finding(code, true, 0.0, message));
        let cuts = self.cuts.iter().map(|&time| finding("hard-cut", false, time, "A hard cut."));
        let mut all: Vec<Finding> = flashes.chain(gaps).chain(whole).chain(cuts).collect();
        all.sort_by_key(|finding| !finding.fault);
        all
    }
}
