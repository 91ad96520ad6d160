//! Speaking text with Piper and transcribing speech with whisper.cpp. Both are separate, confined programs.
//!
//! Only [`Setup`] downloads anything.

mod align;
mod ggml;
mod heard;
mod home;
mod models;
mod setup;
mod speak;
mod transcribe;
mod words;

pub use {
    home::Home,
    models::{DEFAULT_MODEL, DEFAULT_VOICE},
    setup::Setup,
    speak::{Narration, SPEECH, WORDS, speak},
    transcribe::{Transcription, transcribe},
};
