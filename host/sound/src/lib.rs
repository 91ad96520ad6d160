//! A score in, samples out; and measuring sound. It needs no browser.

mod beats;
mod desk;
mod duck;
mod effects;
mod envelope;
mod grains;
mod line;
mod loudness;
mod master;
mod mix;
mod peaks;
mod score;
mod stream;
mod synth;
mod voice;

pub use {
    beats::{Beats, find_beats},
    envelope::Envelope,
    loudness::{Loudness, Meter, measure_sound},
    mix::{Mixed, mix},
    peaks::peaks,
    score::{Score, SoundClip},
    synth::{Bed, write_music, write_sfx},
    voice::Sources,
};
