//! All that knows FFmpeg: what a build can do, probing, decoding, encoding and joining. It knows nothing of films.

mod capabilities;
mod convert;
mod density;
mod encode;
mod extract;
mod ffmpeg;
mod ffprobe;
mod filters;
mod hardware;
mod join;
mod probe;
mod process;
mod proxy;
mod readback;
mod repeats;
mod samples;
mod scan;
mod settings;
mod shrink;
mod skip;
mod stills;
mod thumbnail;
mod tone_map;

pub use {
    capabilities::{FfmpegBuild, H264},
    convert::{Gif, for_display, write_gif, write_png},
    encode::{Encoder, Encoding, SOUND_KBPS, as_delivered, check_encoder, segment_name, start_segment, start_sound},
    extract::{each_png, glances, write_poster, write_tile, write_wav},
    ffmpeg::Ffmpeg,
    hardware::try_hardware,
    join::join,
    probe::{Audio, MediaInfo, Video, decode_first_frame, probe, surprises},
    process::Process,
    proxy::write_proxy,
    readback::{Packets, Stretch, frame_at, grey_name, packets, read_back, tile_name, tiles_in, write_sheet},
    samples::{MAX_RATE, MIN_RATE, SAMPLE_RATE, Sample, Samples, Speed},
    scan::{Sheets, scan, sheet_name, tile_count},
    settings::Settings,
    shrink::shrink,
    stills::{Form, Playback, StillDecoder},
    thumbnail::thumbnail,
};
