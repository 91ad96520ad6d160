//! A score in, samples out; and measuring sound. It needs no browser.

mod envelope;
mod loudness;
mod mix;
mod peaks;
mod score;

pub use {
    envelope::Envelope,
    loudness::{Loudness, measure_sound},
    mix::{Mixed, Sources, mix},
    peaks::peaks,
    score::{Score, SoundClip},
};
