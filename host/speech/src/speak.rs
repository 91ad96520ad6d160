//! [`speak`]: text in; its sound and the times of its words out.

use crate::home::{Home, PIPER, complete};
use crate::models::check_name;
use crate::words::{Word, pieces, to_vtt};
use motionbox_cache::{Cache, key_of};
use motionbox_child::Run;
use motionbox_files::{Files, Folder};
use motionbox_film::MAX_SAID;
use motionbox_model::{Code, Result};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

const SCRIPT: &str = include_str!("../piper/speak.py");
const CACHE_BYTES: u64 = 1_000_000_000;

/// The voice takes every core, and a text that several ask for at once is spoken once.
static TURN: Mutex<()> = Mutex::new(());

/// The files that [`speak`] writes.
pub const SPEECH: &str = "speech.wav";
pub const WORDS: &str = "words.vtt";

#[derive(Debug, Clone, Serialize)]
pub struct Narration {
    pub text: String,
    pub voice: String,
    /// 1 is the voice's own pace.
    pub speed: f64,
}

/// Writes [`SPEECH`] and [`WORDS`] in `folder`.
pub fn speak(home: &Home, narration: &Narration, stall_seconds: u64, folder: &Folder) -> Result<()> {
    let (Narration { text, voice, speed }, refuse) = (narration, |why: String| Err(Code::RenderFailed.with(why)));
    check_name(voice)?;
    if text.chars().count() > MAX_SAID || !text.chars().any(char::is_alphanumeric) {
        return refuse(format!("data-say must have words, and at most {MAX_SAID} characters"));
    }
    let (model, pieces, names) = (home.voice(voice)?, pieces(text), [SPEECH, WORDS].map(String::from));
    let (mut command, confinement) = home.command(&PIPER, (&model, voice), folder.path())?;
    let key = key_of(&(&pieces, speed, SCRIPT, PIPER.mark(), motionbox_cache::fingerprint([model.clone()], 1)));
    let cache = Folder::create(&home.path("spoken")?).ok().map(|folder| Cache { folder, limit: Some(CACHE_BYTES) });
    let restore = || cache.as_ref().and_then(|cache| cache.get::<()>(&key)?.restore(folder, &names)).is_some();
    if restore() {
        return Ok(());
    }
    let _turn = TURN.lock();
    if restore() {
        return Ok(());
    }
    folder.write(
        "order.json",
        json!({ "model": model.join("voice.onnx"), "pieces": pieces, "speed": speed }).to_string().as_bytes(),
    )?;
    command.args(["-I", "-X", "utf8", "-c", SCRIPT]);
    complete(&Run::new(stall_seconds)?, &PIPER.program, (command, Some(confinement)), "speaking", &mut |_| {})?;
    let times: Vec<(f64, f64)> = serde_json::from_slice(&folder.read("times.json")?).map_err(std::io::Error::from)?;
    let words: Vec<Word> =
        pieces.into_iter().zip(times).map(|(text, (start, end))| Word { text, start, end }).collect();
    folder.write(WORDS, to_vtt(&words).as_bytes())?;
    // Without the cache it is only spoken again, to the same samples.
    cache.inspect(|cache| _ = cache.put(&key, &(), &names.map(|name| folder.path().join(name)))).inspect(Cache::trim);
    Ok(())
}
