//! [`Motion`]: flashes, cuts, dead time and pace, from how much each small grey frame differs from the last.
//!
//! A mean over the frame grows with the length of a word, so no fault rests on one alone, but for a flash.

use motionbox_model::Remark;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const GREY_SIZE: (usize, usize) = (96, 54);
/// So many pixels are something, however short a word it is.
const SPOT: usize = 3;
/// In levels: more than an encoder's noise, and as much as a thing that comes or goes.
const STIR: u8 = 8;
const BEAT: u8 = 48;
/// In seconds. It lies between the round numbers that holds are written in.
const LONGEST_HOLD: f64 = 2.25;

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

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn difference(a: &[u8], b: &[u8]) -> f64 {
    f64::from(a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()) / a.len() as f64
}

fn differs(a: &[u8], b: &[u8], levels: u8) -> bool {
    a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > levels).nth(SPOT - 1).is_some()
}

fn is_empty((far, edges): (f64, f64)) -> bool {
    far < 0.001 && edges < 0.001
}

/// `far` and `edges` of [`FirstFrame`].
fn content(frame: &[u8]) -> (f64, f64) {
    let median = *frame.to_vec().select_nth_unstable(frame.len() / 2).1;
    let far = frame.iter().filter(|level| level.abs_diff(median) > 16).count();
    let pairs = frame.chunks(GREY_SIZE.0).flat_map(|row| row.windows(2));
    let edges = pairs.filter(|pair| pair[0].abs_diff(pair[1]) > 20).count();
    (far as f64 / frame.len() as f64, edges as f64 / (frame.len() - GREY_SIZE.1) as f64)
}

/// Takes frames one by one, and keeps five.
pub struct Meter {
    fps: f64,
    first: Vec<u8>,
    last: [Vec<u8>; 2],
    /// Entry `i` is between frames `i` and `i + 1`.
    steps: Vec<f64>,
    pops: Vec<Pop>,
    content_at: Option<f64>,
    /// The frames on which something has stirred since the one before in this list, and the last of them.
    stirs: Vec<usize>,
    stirred: Vec<u8>,
    /// The seconds in which something came, went or moved briskly, and a frame of the last quarter of a second.
    beats: BTreeSet<u32>,
    recent: Vec<u8>,
}

impl Meter {
    pub fn new(fps: f64) -> Self {
        let (first, last, steps, pops, content_at, stirs, stirred, beats, recent) = Default::default();
        Self { fps, first, last, steps, pops, content_at, stirs, stirred, beats, recent }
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
            self.content_at = (!is_empty(content(&frame))).then(|| self.time(index));
        }
        if index == 0 || differs(&self.stirred, &frame, STIR) {
            self.stirs.push(index);
            self.stirred.clone_from(&frame);
        }
        if differs(&self.recent, &frame, BEAT) {
            self.beats.insert(self.time(index) as u32);
        }
        if index.is_multiple_of((self.fps / 4.0).ceil().max(1.0) as usize) {
            self.recent.clone_from(&frame);
        }
        self.last = [std::mem::take(&mut self.last[1]), frame];
    }

    fn cuts(&self) -> Vec<f64> {
        let steps = &self.steps;
        let is_cut = |&index: &usize| {
            let mut around =
                [&steps[index.saturating_sub(6)..index], &steps[index + 1..steps.len().min(index + 7)]].concat();
            around.sort_by(f64::total_cmp);
            let usual = around.get(around.len() / 2).unwrap_or(&0.0);
            // However it is eased, a wipe also takes the frame before or the one after.
            let beside = [index.wrapping_sub(1), index + 1].map(|at| steps.get(at).map_or(0.0, |step| step - usual));
            steps[index] > 4.0 * (usual + 1.0) && beside[0].max(0.0) + beside[1].max(0.0) < steps[index] / 3.0
        };
        let times =
            (0..steps.len()).filter(|&index| steps[index] > 14.0).filter(is_cut).map(|index| self.time(index + 1));
        let reach = (1.0 / self.fps + 0.002).max(0.05);
        times.filter(|time| self.pops.iter().all(|pop| (pop.at - time).abs() > reach)).collect()
    }

    fn dead(&self) -> Vec<Stretch> {
        let ends = self.stirs.iter().skip(1).map(|next| next - 1).chain([self.steps.len()]);
        let holds = self.stirs.iter().zip(ends).map(|(&from, to)| Stretch {
            from: self.time(from),
            to: self.time(to),
            seconds: self.time(to - from),
        });
        holds.filter(|hold| hold.seconds >= 1.0).collect()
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
        let is_slow = peak < 1.5 && self.beats.first().is_none_or(|&second| second >= 5);
        let stalls = still.iter().any(|hold| hold.seconds > LONGEST_HOLD);
        Some(Motion {
            fps: rounded(self.fps),
            duration,
            frames: frames as u32,
            flat_film: duration >= 6.0 && average < 0.6 && (cuts.len().max(self.beats.len()) as f64) < duration / 5.25,
            opening: Opening { peak, flat: duration >= 6.0 && (is_slow || stalls), still },
            motion: Curve { per_second, mean: rounded(average), contrast: rounded(deviation / average.max(1e-9)) },
            first_frame: FirstFrame {
                far: rounded(far),
                edges: rounded(edges),
                empty: is_empty((far, edges)),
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
        let mut add = |applies: bool, code: &str, is_fault, time, message: String| {
            all.extend(applies.then_some(Remark { code: code.into(), is_fault, time, message }));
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
            add(
                true,
                "dead-time",
                *seconds > LONGEST_HOLD,
                Some(*from),
                format!("next to nothing moves for {seconds:.1} s"),
            );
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

#[cfg(test)]
mod tests {
    use super::*;

    /// From the grey of each pixel at each time.
    fn watch(fps: u32, seconds: u32, grey: impl Fn(f64, f64, usize) -> f64) -> Motion {
        let (mut meter, (width, height)) = (Meter::new(fps.into()), GREY_SIZE);
        for time in (0..fps * seconds).map(|frame| f64::from(frame) / f64::from(fps)) {
            meter.add((0..width * height).map(|at| grey(time, (at % width) as f64, at / width) as u8).collect());
        }
        meter.finish().unwrap()
    }

    fn faults(motion: &Motion) -> Vec<String> {
        motion.remarks().into_iter().filter(|remark| remark.is_fault).map(|remark| remark.code).collect()
    }

    /// A word that is so many pixels long.
    fn word(length: f64, x: f64, y: usize) -> f64 {
        let cover = if (25..29).contains(&y) { x.min(length - x).clamp(0.0, 1.0) } else { 0.0 };
        20.0 + cover * (150.0 + 30.0 * x.cos())
    }

    #[test]
    fn an_eased_wipe_is_no_cut() {
        let eases: [fn(f64) -> f64; 3] = [
            |share| 1.0 - (-10.0 * share).exp2(),
            |share| share.powi(4),
            |share| if share < 0.5 { 16.0 * share.powi(5) } else { 1.0 - 16.0 * (1.0 - share).powi(5) },
        ];
        for (ease, fps) in eases.into_iter().flat_map(|ease| [(ease, 24), (ease, 30), (ease, 60)]) {
            let edge = |time: f64| 96.0 * ease(((time - 1.0) / 0.4).clamp(0.0, 1.0));
            let wipe = watch(fps, 2, |time, x, _| if x < edge(time) { 230.0 } else { 20.0 });
            assert_eq!(wipe.cuts, [0.0; 0], "at {fps} frames a second");
        }
    }

    #[test]
    fn a_cut_into_an_entrance_is_one() {
        let grey = |time: f64, x, y| if time < 1.0 { 230.0 } else { word(60.0, x - 30.0 * (1.3 - time).max(0.0), y) };
        assert_eq!(watch(30, 2, grey).cuts, [1.0]);
    }

    #[test]
    fn the_verdict_is_the_same_for_a_short_word_and_a_long_one() {
        for (length, fps) in [(4.0, 30), (12.0, 30), (80.0, 30), (4.0, 60), (80.0, 60)] {
            let slides = |every: f64| {
                faults(&watch(fps, 8, |time, x, y| word(length, x - 4.0 - 10.0 * (0.5 - time % every).max(0.0), y)))
            };
            assert_eq!(slides(2.5), [""; 0], "{length} at {fps}");
            assert_eq!(slides(4.0), ["dead-time", "dead-time", "flat-opening"], "{length} at {fps}");
            let drifts = watch(fps, 8, |time, x, y| word(length, x - 0.3 * time, y));
            assert_eq!(faults(&drifts), ["flat-opening", "flat-film"], "{length} at {fps}");
        }
    }

    #[test]
    fn noise_is_neither_motion_nor_content() {
        let noisy = watch(30, 3, |time, x, y| 100.0 + 3.0 * (time * 997.0 + x * 31.0 + y as f64 * 17.0).sin());
        assert_eq!(faults(&noisy), ["dead-time", "empty-first-frame"]);
    }
}
