//! [`Motion`]: flashes, cuts, dead time and pace, from how much each small grey frame differs from the last.

use serde::{Deserialize, Serialize};

pub(crate) const GREY_SIZE: (usize, usize) = (96, 54);

/// Times are seconds. Differences are the mean over a frame's pixels, in levels of 255.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Motion {
    pub fps: f64,
    pub duration: f64,
    pub frames: u32,
    pub pops: Vec<Pop>,
    pub cuts: Vec<f64>,
    pub dead: Vec<Stretch>,
    pub motion: Curve,
    pub opening: Opening,
    pub flat_film: bool,
    pub first_frame: FirstFrame,
    #[serde(rename = "loop")]
    pub seam: Seam,
}

/// One frame that is unlike both its neighbours.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pop {
    pub at: f64,
    pub jump: f64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Stretch {
    pub from: f64,
    pub to: f64,
    pub seconds: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Curve {
    pub per_second: Vec<f64>,
    pub mean: f64,
    /// The deviation divided by the mean.
    pub contrast: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pub peak: f64,
    pub still: Vec<Stretch>,
    pub flat: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FirstFrame {
    /// The share of pixels far from the median, and of neighbours that differ sharply.
    pub far: f64,
    pub edges: f64,
    pub empty: bool,
    pub content_at: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Seam {
    pub first_last_diff: f64,
    pub seamless: bool,
    /// Whether the video is meant to loop.
    pub checked: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub code: &'static str,
    /// Else it is only information.
    pub is_fault: bool,
    pub time: Option<f64>,
    pub message: String,
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn difference(a: &[u8], b: &[u8]) -> f64 {
    f64::from(a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()) / a.len() as f64
}

/// `far` and `edges` of [`FirstFrame`].
fn content(frame: &[u8]) -> (f64, f64) {
    let median = *frame.to_vec().select_nth_unstable(frame.len() / 2).1;
    let far = frame.iter().filter(|level| level.abs_diff(median) > 16).count();
    let pairs = frame.chunks(GREY_SIZE.0).flat_map(|row| row.windows(2));
    let edges = pairs.filter(|pair| pair[0].abs_diff(pair[1]) > 20).count();
    (far as f64 / frame.len() as f64, edges as f64 / (frame.len() - GREY_SIZE.1) as f64)
}

/// Takes frames one by one, and keeps three.
pub(crate) struct Meter {
    fps: f64,
    first: Vec<u8>,
    last: [Vec<u8>; 2],
    /// Entry `i` is between frames `i` and `i + 1`.
    steps: Vec<f64>,
    pops: Vec<Pop>,
    content_at: Option<f64>,
}

impl Meter {
    pub fn new(fps: f64) -> Self {
        let (first, last, steps, pops, content_at) = Default::default();
        Self { fps, first, last, steps, pops, content_at }
    }

    fn time(&self, frame: usize) -> f64 {
        rounded(frame as f64 / self.fps)
    }

    pub fn add(&mut self, frame: Vec<u8>) {
        if self.first.is_empty() {
            self.first = frame.clone();
        } else {
            self.steps.push(difference(&self.last[1], &frame));
        }
        let index = self.steps.len();
        if let [.., into, out] = self.steps[..] {
            let jump = into.min(out);
            if jump > 6.0 && difference(&self.last[0], &frame) < jump / 3.0 {
                self.pops.push(Pop { at: self.time(index - 1), jump: rounded(jump) });
            }
        }
        if self.content_at.is_none() && self.time(index) <= 10.0 {
            let (far, edges) = content(&frame);
            self.content_at = (far >= 0.05 || edges >= 0.015).then(|| self.time(index));
        }
        self.last = [std::mem::take(&mut self.last[1]), frame];
    }

    fn cuts(&self) -> Vec<f64> {
        let steps = &self.steps;
        let is_cut = |&index: &usize| {
            let mut around =
                [&steps[index.saturating_sub(6)..index], &steps[index + 1..steps.len().min(index + 7)]].concat();
            around.sort_by(f64::total_cmp);
            steps[index] > 4.0 * (around.get(around.len() / 2).unwrap_or(&0.0) + 1.0)
        };
        let times =
            (0..steps.len()).filter(|&index| steps[index] > 14.0).filter(is_cut).map(|index| self.time(index + 1));
        let reach = (1.0 / self.fps + 0.002).max(0.05);
        times.filter(|time| self.pops.iter().all(|pop| (pop.at - time).abs() > reach)).collect()
    }

    fn dead(&self) -> Vec<Stretch> {
        let mut end = 0;
        let runs = self.steps.chunk_by(|a, b| (*a < 0.25) == (*b < 0.25)).filter_map(|run| {
            end += run.len();
            let stretch =
                Stretch { from: self.time(end - run.len()), to: self.time(end), seconds: self.time(run.len()) };
            (run[0] < 0.25 && stretch.seconds >= 1.0).then_some(stretch)
        });
        runs.collect()
    }

    /// None if there was no frame.
    pub fn finish(self) -> Option<Motion> {
        let frames = Some(self.steps.len() + 1).filter(|_| !self.first.is_empty())?;
        let (duration, cuts, dead) = (self.time(frames), self.cuts(), self.dead());
        let per_second: Vec<f64> =
            self.steps.chunks(self.fps.round().max(1.0) as usize).map(|steps| rounded(mean(steps))).collect();
        let average = mean(&per_second);
        let deviation = mean(&per_second.iter().map(|value| (value - average).powi(2)).collect::<Vec<_>>()).sqrt();
        let peak = per_second.iter().take(5).fold(0.0, |a: f64, &b| a.max(b));
        let still: Vec<Stretch> = dead.iter().filter(|one| one.from < 5.0 && one.seconds >= 1.5).copied().collect();
        let ((far, edges), seam) = (content(&self.first), difference(&self.first, &self.last[1]));
        Some(Motion {
            fps: rounded(self.fps),
            duration,
            frames: frames as u32,
            flat_film: duration >= 6.0 && average < 0.6 && (cuts.len() as f64) < duration / 20.0,
            opening: Opening { peak, flat: duration >= 6.0 && (peak < 1.5 || !still.is_empty()), still },
            motion: Curve { per_second, mean: rounded(average), contrast: rounded(deviation / average.max(1e-9)) },
            first_frame: FirstFrame {
                far: rounded(far),
                edges: rounded(edges),
                empty: far < 0.03 && edges < 0.012,
                content_at: self.content_at,
            },
            seam: Seam { first_last_diff: rounded(seam), seamless: seam < 1.5, checked: false },
            pops: self.pops,
            cuts,
            dead,
        })
    }
}

impl Motion {
    /// Faults first.
    pub fn remarks(&self) -> Vec<Remark> {
        let mut all = Vec::new();
        let mut add = |applies: bool, code, is_fault, time, message: String| {
            all.extend(applies.then_some(Remark { code, is_fault, time, message }));
        };
        for Pop { at, jump } in &self.pops {
            add(
                true,
                "flash",
                true,
                Some(*at),
                format!("one frame differs from both its neighbours by {jump:.0} of 255"),
            );
        }
        for Stretch { from, seconds, .. } in &self.dead {
            add(true, "dead-time", *seconds > 2.0, Some(*from), format!("next to nothing moves for {seconds:.1} s"));
        }
        let arrival =
            self.first_frame.content_at.map(|time| format!("; content arrives at {time:.2} s")).unwrap_or_default();
        add(
            self.first_frame.empty,
            "empty-first-frame",
            true,
            Some(0.0),
            format!("the first frame, which players show as the poster, is nearly empty{arrival}"),
        );
        add(self.opening.flat, "flat-opening", true, Some(0.0), "little happens in the first 5 s".into());
        add(self.flat_film, "flat-film", true, None, "the film has little motion and few cuts".into());
        add(
            self.seam.checked && !self.seam.seamless,
            "loop-seam",
            true,
            None,
            "the last frame does not lead into the first".into(),
        );
        add(
            self.duration >= 6.0 && !self.flat_film && self.motion.contrast < 0.35,
            "even-pacing",
            false,
            None,
            "the pace never changes".into(),
        );
        for &time in &self.cuts {
            add(true, "hard-cut", false, Some(time), "a hard cut".into());
        }
        all.sort_by_key(|remark| !remark.is_fault);
        all
    }
}
