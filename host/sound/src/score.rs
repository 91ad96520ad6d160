//! [`Score`]: a film's sound as plain data, which its page reports.

use motionbox_media::Speed;
use serde::Deserialize;

/// The `SoundClip` of `media-clip.js`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SoundClip {
    pub(crate) url: String,
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) from: f64,
    #[serde(flatten)]
    pub(crate) speed: Speed,
    pub(crate) loops: bool,
    /// Where in the file each round after the first begins.
    pub(crate) loop_from: f64,
    /// Lines of times and gains, which multiply.
    gains: Vec<Vec<(f64, f64)>>,
}

impl SoundClip {
    pub(crate) fn gain_at(&self, time: f64) -> f32 {
        let level = |line: &Vec<(f64, f64)>| {
            let next = line.partition_point(|&(at, _)| at <= time);
            match (next.checked_sub(1).map(|last| line[last]), line.get(next)) {
                (Some((from, a)), Some(&(to, b))) => a + (b - a) * (time - from) / (to - from),
                (Some((_, gain)), None) | (None, Some(&(_, gain))) => gain,
                (None, None) => 1.0,
            }
        };
        self.gains.iter().map(level).product::<f64>() as f32
    }
}

/// What `Film.sound` of `film.js` gives.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub clips: Vec<SoundClip>,
    /// An om film declares sounds that om has not synthesised.
    pub lacks_soundtrack: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_gain_multiply_and_hold_their_ends() {
        let gains = vec![vec![(1.0, 0.0), (3.0, 1.0)], vec![(0.0, 0.5)], Vec::new()];
        let (url, speed) = (String::new(), Speed::NORMAL);
        let clip = SoundClip { url, start: 0.0, end: 4.0, from: 0.0, speed, loops: false, loop_from: 0.0, gains };
        assert_eq!([0.0, 2.0, 3.5].map(|time| clip.gain_at(time)), [0.0, 0.25, 0.5]);
    }
}
