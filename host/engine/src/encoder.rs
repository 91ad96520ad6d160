//! Whether an encoder in hardware takes x264's place.

use crate::options::Options;
use motionbox_browser::Gpu;
use motionbox_cache::{Note, fingerprint};
use motionbox_media::try_hardware;
use motionbox_model::{Format, Result};
use motionbox_page::Toolchain;

/// It changes with macOS, and so with its encoder.
const SYSTEM: &str = "/System/Library/CoreServices/SystemVersion.plist";

/// Its level, if it does. The outcome of its trial is kept until FFmpeg or the system changes.
pub(crate) fn hardware_level(Toolchain { launcher, ffmpeg, .. }: &Toolchain, options: &Options) -> Result<Option<u8>> {
    let (settings, quality) = (&launcher.settings, options.quality);
    if settings.gpu == Gpu::Off || options.format != Format::Mp4 || !ffmpeg.build()?.has_rival_hardware() {
        return Ok(None);
    }
    let key = fingerprint([ffmpeg.settings.find_ffmpeg()?, SYSTEM.into()], 0);
    let note = Note::new(settings.browser_cache.as_deref(), &format!("encoder-{}", quality as u8), key);
    let outcome = match note.read().and_then(|text| serde_json::from_str(&text).ok()) {
        Some(known) => known,
        None => try_hardware(ffmpeg, quality).inspect(|found| note.write(&serde_json::json!(found).to_string()))?,
    };
    Ok(outcome.filter(|(_, is_faster)| *is_faster || settings.gpu == Gpu::On).map(|(level, _)| level))
}
