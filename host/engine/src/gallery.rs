//! [`write_gallery`]: one contact sheet of a batch, with a frame of each video.

use motionbox_child::Scratch;
use motionbox_files::{Folder, OpenFile};
use motionbox_media::{Ffmpeg, glances, probe, sheet_name, write_sheet, write_tile};
use motionbox_model::{Code, Result, VideoSpec};

const MAX_TILES: usize = 100;
/// A tile's longer side, in pixels.
const SIDE: u32 = 384;
const GLANCES: u32 = 60;

/// Each video comes with its name in `folder`. Of over 100, it takes some from all through. They are shown at `time`,
/// or else where the first two of one size differ most.
pub fn write_gallery(
    ffmpeg: &Ffmpeg,
    folder: &Folder,
    videos: &[(&str, VideoSpec)],
    time: Option<f64>,
    name: &str,
) -> Result<()> {
    let open = |name: &str| {
        let file = motionbox_files::Files::open(folder, name)?;
        let video = probe(ffmpeg, &file, name)?.video;
        video.map(|video| (file, video)).ok_or_else(|| Code::MediaUnreadable.with(format!("{name} has no picture")))
    };
    let (first_name, first) = videos[0];
    let twin = videos[1..].iter().find(|(_, other)| other.size() == first.size());
    let time = match (time, twin) {
        (Some(time), _) => time,
        (None, None) => first.seconds() / 2.0,
        (None, Some((twin, _))) => {
            let every = first.frames.div_ceil(GLANCES);
            let look = |name| open(name).and_then(|(file, video)| glances(ffmpeg, (&file, &video), every));
            first.rate.time_of(every * most_unlike(&look(first_name)?, &look(twin)?))
        }
    };
    let fitted =
        |side: u32, video: &VideoSpec| (side * SIDE / video.width.max(video.height)).max(2).next_multiple_of(2);
    let tile = videos.iter().fold((0, 0), |(width, height), (_, video)| {
        (fitted(video.width, video).max(width), fitted(video.height, video).max(height))
    });
    let (scratch, count) = (Scratch::new()?, videos.len().min(MAX_TILES));
    for number in 0..count {
        let (name, own) = videos[number * videos.len() / count];
        let ((file, video), time) = (open(name)?, time.min(own.rate.time_of(own.frames - 1)));
        write_tile(ffmpeg, (&file, &video), time, tile, (scratch.path(), number as u32))?;
    }
    write_sheet(ffmpeg, scratch.path(), count as u32)?;
    Ok(folder.clone_file(&OpenFile::at(&scratch.path().join(sheet_name(1)))?, name)?)
}

/// The middle one of the places at which two lists of pictures differ about the most, so that it is no entrance or exit.
fn most_unlike(one: &[Vec<u8>], other: &[Vec<u8>]) -> u32 {
    let distance = |(a, b): (&Vec<u8>, &Vec<u8>)| a.iter().zip(b).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    let distances: Vec<u64> = one.iter().zip(other).map(distance).collect();
    let most = distances.iter().copied().max().unwrap_or(0);
    let places: Vec<u32> = (0..).zip(distances).filter(|(_, own)| own * 2 >= most).map(|(place, _)| place).collect();
    places.get(places.len() / 2).copied().unwrap_or(0)
}
