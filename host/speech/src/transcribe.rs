//! [`transcribe`]: recorded speech in; WebVTT with the time of each word out.

use crate::align::align;
use crate::heard::{LOOKS, Output};
use crate::home::{Home, WHISPER, complete};
use crate::models::check_name;
use crate::words::to_vtt;
use motionbox_child::{Run, Scratch};
use motionbox_files::OpenFile;
use motionbox_media::{Ffmpeg, SAMPLE_RATE, Samples, Speed, probe};
use motionbox_model::{Code, Result};
use std::io::Error;
use std::path::Path;

/// The model hears 30 s at a time, which takes minutes on a slow machine.
const PATIENCE: u64 = 900;
/// The models for which whisper.cpp knows which attention follows the sound.
const FOLLOWED: [&str; 12] = [
    "tiny",
    "tiny.en",
    "base",
    "base.en",
    "small",
    "small.en",
    "medium",
    "medium.en",
    "large.v1",
    "large.v2",
    "large.v3",
    "large.v3.turbo",
];

#[derive(Debug, Clone, Copy)]
pub struct Transcription<'a> {
    pub model: &'a str,
    /// Such as `en`. By default the model decides.
    pub language: Option<&'a str>,
    /// What is said, if that is known.
    pub script: Option<&'a str>,
}

/// `progress` gets the share that is done.
pub fn transcribe(
    home: &Home,
    ffmpeg: &Ffmpeg,
    (file, name): (&OpenFile, &str),
    Transcription { model, language, script }: Transcription<'_>,
    progress: &dyn Fn(f64),
) -> Result<String> {
    check_name(model)?;
    let (scratch, weights) = (Scratch::new()?, home.model(model)?);
    let (mut command, confinement) = home.command(&WHISPER, (&weights, model), scratch.path())?;
    let peaks = write_mono(ffmpeg, file, name, &scratch.path().join("speech.wav"))?;
    let threads = std::thread::available_parallelism().map_or(2, |count| count.get().min(8));
    command.args(["-f", "speech.wav", "-of", "words", "-ojf", "-ml", "1", "-sow", "-sns", "-t", &threads.to_string()]);
    command.arg("-l").arg(language.unwrap_or("auto")).arg("-m").arg(&weights);
    let preset = model.replace('-', ".");
    command.args(FOLLOWED.contains(&preset.as_str()).then_some(["-nfa", "-dtw", &preset]).iter().flatten());
    // Each line begins as "[00:00:01.000 --> 00:00:01.400]".
    let mut hear = |line: &str| {
        let parts = line.get(18..30).unwrap_or_default().split(':');
        let seconds = parts.map(str::parse::<f64>).try_fold(0.0, |sum, part| part.map(|part| 60.0 * sum + part));
        seconds.into_iter().for_each(|seconds| progress((seconds * LOOKS / peaks.len() as f64).min(1.0)));
    };
    complete(&Run::new(PATIENCE)?, &WHISPER.program, (command, Some(confinement)), "transcribing", &mut hear)?;
    // It ends without a file, and without an error, for a language that it does not know.
    let unknown =
        |_| Code::InvalidArgument.with(format!("Whisper knows no language {:?}", language.unwrap_or_default()));
    let json = std::fs::read(scratch.path().join("words.json")).map_err(unknown)?;
    let output: Output = serde_json::from_str(&String::from_utf8_lossy(&json)).map_err(Error::from)?;
    let heard = output.words(&peaks);
    if heard.is_empty() {
        return Err(Code::MediaUnreadable.with(format!("no speech was heard in {name}")));
    }
    let other = || {
        Code::InvalidArgument
            .with(format!("the script is not what is said in {name}: under a third of its words were heard"))
    };
    Ok(to_vtt(&script.map_or_else(|| Ok(heard.clone()), |script| align(script, &heard).ok_or_else(other))?))
}

/// Writes the sound as the model takes it, and gives its peak in each hundredth of a second.
fn write_mono(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, path: &Path) -> Result<Vec<f32>> {
    let audio =
        probe(ffmpeg, file, name)?.audio.ok_or_else(|| Code::MediaUnreadable.with(format!("{name} has no sound")))?;
    let (sample_rate, sample_format) = (SAMPLE_RATE as u32, hound::SampleFormat::Int);
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format };
    let mut writer = hound::WavWriter::create(path, spec).map_err(Error::other)?;
    let (mut decoder, mut peaks) = (Samples::decode(ffmpeg, file, name, &audio, 0.0, Speed::NORMAL)?, Vec::new());
    loop {
        let mono: Vec<f32> = decoder.read(SAMPLE_RATE)?.iter().map(|[left, right]| (left + right) / 2.0).collect();
        mono.iter().try_for_each(|value| writer.write_sample((value * 32767.0) as i16)).map_err(Error::other)?;
        let windows = mono.chunks(SAMPLE_RATE / LOOKS as usize);
        peaks.extend(windows.map(|window| window.iter().fold(0.0, |peak, value| value.abs().max(peak))));
        if mono.len() < SAMPLE_RATE {
            return Ok(writer.finalize().map(|()| peaks).map_err(Error::other)?);
        }
    }
}
