//! [`Bed`]: music for under a voice, which builds up, goes round four chords, and comes home on a beat.

use super::tones::{Wave, bell, decay, hertz_of, hiss, kick, panned, played, saws, struck};
use super::write_wav;
use crate::effects::Chain;
use crate::line::{Line, sample_at};
use crate::master::Master;
use crate::score::Strip;
use crate::stream::{Part, scaled, sum};
use motionbox_film::Mood;
use motionbox_model::Result;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

/// In LUFS, about 4 under narration.
const LOUDNESS: f64 = -20.0;
/// The least time for which the last chord rings, in seconds.
const RING: f64 = 1.5;
const ROOM: &str = r#"{"version":1,"nodes":[{"type":"highpass","params":{"frequency":32}},{"type":"reverb","params":{"size":0.55,"damping":0.85,"wet":0.16,"dry":1}}]}"#;

#[derive(Debug, Clone, Copy)]
pub struct Bed {
    pub mood: Mood,
    /// Its first beat is at 0.
    pub bpm: f64,
    pub seconds: f64,
    /// Chooses its key and its figure.
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sound {
    Pad,
    Bass,
    Keys,
    Mallet,
    Pluck,
    Bell,
    Kick,
    Clap,
    Hat,
    Crash,
}

/// A sound, its gain, the bar of a phrase in which it comes in, and which sixteenths of a bar it plays.
type Player = (Sound, f32, usize, &'static str);

struct Style {
    /// Each as its root and its third, in semitones above the key. The first is home, and the last leads there.
    chords: [(i32, i32); 4],
    players: &'static [Player],
}

fn style(mood: Mood) -> Style {
    use Sound::{Bass, Bell, Clap, Hat, Keys, Kick, Mallet, Pad, Pluck};
    const WHOLE: &str = "x...............";
    const EIGHTHS: &str = "x.x.x.x.x.x.x.x.";
    const FOUR: &str = "x...x...x...x...";
    const BACK: &str = "....x.......x...";
    const OFF: &str = "..x...x...x...x.";
    let (chords, players): (_, &[Player]) = match mood {
        Mood::Calm => (
            [(0, 4), (9, 3), (2, 3), (5, 4)],
            &[(Pad, 0.16, 0, WHOLE), (Keys, 0.22, 0, FOUR), (Bass, 0.3, 1, WHOLE), (Bell, 0.06, 3, "......x.........")],
        ),
        Mood::Upbeat => (
            [(0, 4), (9, 3), (5, 4), (7, 4)],
            &[
                (Pad, 0.09, 0, WHOLE),
                (Pluck, 0.2, 0, "x..x..x.x..x..x."),
                (Kick, 0.6, 0, FOUR),
                (Bass, 0.36, 1, OFF),
                (Hat, 0.12, 1, OFF),
                (Clap, 0.4, 2, BACK),
            ],
        ),
        Mood::Inspiring => (
            [(0, 4), (7, 4), (9, 3), (5, 4)],
            &[
                (Pad, 0.15, 0, WHOLE),
                (Keys, 0.2, 0, EIGHTHS),
                (Bass, 0.3, 1, FOUR),
                (Kick, 0.45, 2, FOUR),
                (Bell, 0.08, 3, "x.....x.....x..."),
                (Hat, 0.07, 3, OFF),
            ],
        ),
        Mood::Playful => (
            [(0, 4), (5, 4), (2, 3), (7, 4)],
            &[
                (Mallet, 0.32, 0, "x.x.x..xx.x.x..."),
                (Bass, 0.36, 0, "x.......x..x...."),
                (Kick, 0.35, 1, "x.......x......."),
                (Clap, 0.28, 1, BACK),
                (Hat, 0.08, 2, EIGHTHS),
            ],
        ),
        Mood::Tech => (
            [(0, 3), (8, 4), (3, 4), (10, 4)],
            &[
                (Pad, 0.08, 0, WHOLE),
                (Pluck, 0.16, 0, "x.xxx.xxx.xxx.xx"),
                (Bass, 0.32, 0, EIGHTHS),
                (Kick, 0.6, 1, FOUR),
                (Hat, 0.1, 2, OFF),
                (Clap, 0.25, 3, BACK),
            ],
        ),
        Mood::Tense => (
            [(0, 3), (8, 4), (5, 3), (7, 4)],
            &[
                (Pad, 0.15, 0, WHOLE),
                (Bass, 0.34, 0, EIGHTHS),
                (Kick, 0.55, 1, "x.......x......."),
                (Hat, 0.06, 2, FOUR),
                (Keys, 0.14, 2, "x.....x........."),
            ],
        ),
    };
    Style { chords, players }
}

/// A sound, its pitch, and for how many milliseconds it is held.
type Note = (Sound, i32, u32);

fn render((sound, pitch, milliseconds): Note) -> Wave {
    let (hertz, held) = (hertz_of(pitch), milliseconds as f32 / 1000.0);
    match sound {
        Sound::Pad => {
            let level = |time: f32| (time / 0.35).min(1.0) * ((held + 0.5 - time) / 0.6).min(1.0);
            saws(held + 0.5, &[hertz * 0.996, hertz, hertz * 1.004], |_| 950.0, level)
        }
        Sound::Bass => struck(held, hertz, &[(1.0, 1.0, 1.5), (2.0, 0.45, 0.5), (3.0, 0.18, 0.15)]),
        Sound::Keys => {
            struck(2.0, hertz, &[(1.0, 1.0, 0.5), (2.002, 0.35, 0.3), (3.006, 0.14, 0.18), (4.01, 0.06, 0.1)])
        }
        Sound::Mallet => struck(0.7, hertz, &[(1.0, 1.0, 0.14), (4.0, 0.25, 0.03), (9.9, 0.06, 0.01)]),
        Sound::Pluck => saws(
            0.5,
            &[hertz * 0.998, hertz * 1.002],
            |time| hertz + 3200.0 * decay(time, 0.05),
            |time| decay(time, 0.11),
        ),
        Sound::Bell => bell(2.2, pitch + 12),
        Sound::Kick => kick(0.32, 50.0),
        Sound::Clap => hiss(
            0.25,
            1,
            1.1,
            |_| 1500.0,
            |time| decay(if time < 0.02 { time % 0.01 * 4.0 } else { time - 0.02 }, 0.04),
        ),
        Sound::Hat => hiss(0.1, 2, 1.2, |_| 9000.0, |time| decay(time, 0.02)),
        Sound::Crash => hiss(2.5, 3, 0.6, |_| 6500.0, |time| decay(time, 0.5)),
    }
}

impl Bed {
    /// Each note with its time, its gain and its place.
    fn notes(&self) -> Vec<(f64, Note, f32, f32)> {
        let (Style { chords, players }, mut random, beat) =
            (style(self.mood), fastrand::Rng::with_seed(self.seed), 60.0 / self.bpm);
        let (key, figure) = (random.i32(-3..4), [(); 8].map(|()| random.usize(..5)));
        // The last chord comes on the first or the third beat of a bar.
        let beats = 2 * ((self.seconds - RING).max(0.0) / beat / 2.0) as usize;
        let (bars, mut notes) = (beats.div_ceil(4), Vec::new());
        let mut play = |time: f64, (sound, gain): (Sound, f32), (root, third): (i32, i32), count: usize, held: f64| {
            // The chord's notes, each in the octave from G3 up, so that chords move by small steps.
            let mut tones = [0, third, 7].map(|step| 55 + (key + root + step + 5).rem_euclid(12));
            tones.sort_unstable();
            let step = if count == 0 { figure[0] % 3 } else { figure[count % 8] };
            let pitches = match sound {
                Sound::Pad => tones.iter().copied().zip([-0.6, 0.0, 0.6]).collect(),
                Sound::Bass => vec![(33 + (key + root + 3).rem_euclid(12), 0.0)],
                Sound::Kick | Sound::Clap | Sound::Crash => vec![(0, 0.0)],
                Sound::Hat => vec![(0, 0.3)],
                _ => vec![(12 + tones[step % 3] + 12 * (step / 3) as i32, 0.15 * step as f32 - 0.3)],
            };
            let held = if [Sound::Pad, Sound::Bass].contains(&sound) { (held * 1000.0) as u32 } else { 0 };
            notes.extend(pitches.into_iter().map(|(pitch, pan)| (time, (sound, pitch, held), gain, pan)));
        };
        for bar in 0..bars {
            let chord = chords[if bar + 1 == bars && bar > 0 { 3 } else { bar % 4 }];
            // A short bed has no time to build up. A long one thins out and builds again.
            let (phrase, end) = (
                if bars < 6 {
                    2 + bar
                } else if bar % 24 < 16 {
                    bar % 24
                } else {
                    bar % 24 - 16
                },
                16.min(4 * beats - 16 * bar),
            );
            for &(sound, gain, _, pattern) in players.iter().filter(|player| player.2 <= phrase) {
                let steps: Vec<usize> =
                    pattern.match_indices('x').map(|(step, _)| step).filter(|step| *step < end).collect();
                for (count, &step) in steps.iter().enumerate() {
                    let held = (steps.get(count + 1).unwrap_or(&end) - step) as f64 * beat / 4.0;
                    let accent = if step % 4 == 0 { 1.0 } else { 0.7 };
                    play(
                        (16 * bar + step) as f64 * beat / 4.0,
                        (sound, gain * accent),
                        chord,
                        count + bar % 2 * 3,
                        held,
                    );
                }
            }
        }
        let (home, has_drums) = (beats as f64 * beat, players.iter().any(|player| player.0 == Sound::Kick));
        let last = players
            .iter()
            .map(|player| (player.0, player.1))
            .filter(|(sound, _)| ![Sound::Hat, Sound::Clap].contains(sound));
        for sound in last.chain([(Sound::Bell, 0.1)]).chain(has_drums.then_some((Sound::Crash, 0.1))) {
            play(home, sound, chords[0], 0, self.seconds - home);
        }
        notes
    }
}

/// Writes it as a WAV file, which ends in silence.
pub fn write_music(bed: &Bed, path: &Path) -> Result<()> {
    let (length, waves) = (sample_at(bed.seconds), &RefCell::new(HashMap::new()));
    let part = |(time, note, gain, pan): (f64, Note, f32, f32)| {
        let count = waves.borrow_mut().entry(note).or_insert_with(|| render(note)).len();
        let [left, right] = panned(gain, pan);
        let open = move || played(waves.borrow()[&note].iter().map(|value| [left * value, right * value]).collect());
        Part { span: sample_at(time)..sample_at(time) + count, open: Box::new(open) }
    };
    let room = Strip { chain: Some(ROOM.into()), ..Strip::default() };
    let ring = RING.min(bed.seconds / 2.0);
    let fade = Line(
        (0..=16)
            .map(|at| (bed.seconds - ring * f64::from(16 - at) / 16.0, (f64::from(16 - at) / 16.0).powi(2)))
            .collect(),
    );
    let mix = scaled(Chain::of(&room)?.apply(sum(bed.notes().into_iter().map(part).collect()), 0.0), 0.0, vec![&fade]);
    let master = Master::record(mix, length, path.parent().expect("it lies in a scratch folder"))?;
    let gain = master.lufs.map_or(-6.0, |lufs| LOUDNESS - lufs);
    write_wav(master.play(gain, -4.0)?, length, path)
}
