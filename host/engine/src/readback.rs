//! [`read_video`]: decoding an export and holding each frame against the frame log. An MP4 is read in stretches, side by
//! side, and a segment whose very packets passed before is not decoded again.

use crate::frame_log::{Drift, FrameCheck, frame_log_name};
use crate::machine::cores;
use crate::plan::Plan;
use crate::work::Work;
use motionbox_cache::key_of;
use motionbox_files::OpenFile;
use motionbox_media::{Packets, Stretch, Video, grey_name, packets, read_back, tile_name, tiles_in, write_sheet};
use motionbox_model::{Format, Result, sha256};
use motionbox_picture::{GREY_SIZE, Meter, Motion, Packing, Thumbnail};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

const TILES: u32 = 36;
const GREY_BYTES: usize = GREY_SIZE.0 * GREY_SIZE.1;

/// By frame.
pub(crate) type Thumbnails = BTreeMap<u32, Thumbnail>;

pub(crate) struct Readback {
    /// None if there was no frame.
    pub motion: Option<Motion>,
    /// Of each segment's first and last frames.
    pub ends: Thumbnails,
    pub drift: Drift,
}

/// What decoding a segment showed. Its grey frames and its tiles are files.
#[derive(Serialize, Deserialize)]
struct Seen {
    /// By their place in it.
    ends: Thumbnails,
    drift: Drift,
}

pub(crate) fn packing_of(format: Format) -> Packing {
    match format {
        Format::Mp4 => Packing::Yuv420,
        Format::Gif | Format::Png => Packing::Rgba,
        Format::Webm | Format::Mov => Packing::Yuva444,
    }
}

struct Reader<'a> {
    work: &'a Work<'a>,
    plan: &'a Plan,
    path: &'a Path,
    video: &'a Video,
    is_coarse: bool,
    /// Each segment's key, if the packets are as planned.
    keys: Option<Vec<String>>,
    /// By segment.
    seen: Mutex<BTreeMap<usize, Seen>>,
    frames_done: Mutex<u32>,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// The packets of an MP4, if it has one for each of the plan's frames.
pub(crate) fn planned_packets(work: &Work<'_>, Plan { expected, .. }: &Plan, path: &Path) -> Option<Packets> {
    let file = OpenFile::at(path).ok().filter(|_| expected.format == Format::Mp4)?;
    // Decoding names what is wrong with a file that cannot be listed.
    let listed = packets(&work.film.tools.ffmpeg, &file, expected.rate).ok()?;
    listed.filter(|listed| listed.hashes.len() == expected.frames as usize)
}

/// Leaves a contact sheet in the render's folder. `progress` hears what share of the frames has been read.
pub(crate) fn read_video(
    work: &Work<'_>,
    plan: &Plan,
    (path, video, packets): (&Path, &Video, Option<Packets>),
    is_coarse: bool,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Readback> {
    let (keys, seen, frames_done) = Default::default();
    let mut reader = Reader { work, plan, path, video, is_coarse, keys, seen, frames_done, progress };
    let all = 0..plan.segments.len();
    let keys = packets.map(|packets| all.clone().map(|index| reader.key(&packets, index)).collect());
    reader.keys = keys.transpose()?;
    let unseen: Vec<usize> = all.clone().filter(|&index| !reader.recall(index)).collect();
    let longest = if reader.keys.is_some() { unseen.len().div_ceil(cores() as usize).max(1) } else { all.end };
    let stretches = unseen.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(longest));
    let stretches: Vec<Range<usize>> = stretches.map(|run| run[0]..run[0] + run.len()).collect();
    let readers = cores().min(stretches.len() as u32);
    let waiting = Mutex::new(stretches.into_iter());
    std::thread::scope(|scope| {
        let read = || {
            let next = || waiting.lock().next();
            std::iter::from_fn(next).try_for_each(|segments| reader.read(segments, cores() / readers))
        };
        let threads: Vec<_> = (0..readers).map(|_| scope.spawn(read)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("reading does not panic"))
    })?;
    reader.sum_up()
}

impl Reader<'_> {
    fn every(&self) -> u32 {
        self.plan.expected.frames.div_ceil(TILES)
    }

    /// Counted from the video's start.
    fn frames(&self, segments: &Range<usize>) -> Range<u32> {
        let Plan { segments: all, expected, .. } = self.plan;
        all[segments.start].start - expected.first..all[segments.end - 1].end - expected.first
    }

    /// A segment's grey frames, and then its tiles.
    fn files(&self, index: usize) -> Vec<String> {
        let tiles = tiles_in(&self.frames(&(index..index + 1)), self.every()).map(tile_name);
        [format!("segment-{index}.grey")].into_iter().chain(tiles).collect()
    }

    fn key(&self, Packets { header, hashes }: &Packets, index: usize) -> Result<String> {
        let (frames, every) = (self.frames(&(index..index + 1)), self.every());
        let tiled: Vec<u32> = tiles_in(&frames, every).map(|tile| tile * every - frames.start).collect();
        let log = sha256(std::fs::read(self.work.folder.path().join(frame_log_name(index)))?);
        Ok(key_of(&(header, &hashes[frames.start as usize..frames.end as usize], log, tiled)))
    }

    fn advance(&self, frames: u32) {
        let mut done = self.frames_done.lock();
        *done += frames;
        (self.progress)(f64::from(*done) / f64::from(self.plan.expected.frames));
    }

    /// Says whether an earlier export has decoded this segment.
    fn recall(&self, index: usize) -> bool {
        let known = self.work.reuse.filter(|reuse| reuse.is_warm).zip(self.keys.as_ref());
        let Some(seen) = known.and_then(|(reuse, keys)| reuse.restore_seen(&keys[index], &self.files(index))) else {
            return false;
        };
        self.seen.lock().insert(index, seen);
        self.advance(self.plan.segments[index].len() as u32);
        true
    }

    fn read(&self, segments: Range<usize>, threads: u32) -> Result<()> {
        let (Plan { expected, segments: all, .. }, folder) = (self.plan, self.work.folder.path());
        let (frames, packing, size) = (self.frames(&segments), packing_of(expected.format), expected.size());
        let (rate, every, is_last) = (expected.rate, self.every(), segments.end == all.len());
        let stretch = Stretch { folder, frames: frames.clone(), is_last, rate, every, packing, threads };
        let mut check = FrameCheck::new(expected, all, segments.start, folder, self.is_coarse)?;
        let (mut ends, mut number) = (Thumbnails::new(), all[segments.start].start);
        read_back(&self.work.film.tools.ffmpeg, &OpenFile::at(self.path)?, self.video, stretch, &mut |frame| {
            let span = all.get(all.partition_point(|span| span.end <= number));
            if span.is_some_and(|span| [span.start, span.end - 1].contains(&number)) {
                ends.insert(number, Thumbnail::of(frame, packing, size, Thumbnail::FINE));
            }
            number += 1;
            self.advance(1);
            check.add(&Thumbnail::of(frame, packing, size, Thumbnail::COARSE))
        })?;
        let (drift, is_whole) = (check.finish(), number == all[segments.end - 1].end);
        let mut grey = File::open(folder.join(grey_name(frames.start)))?;
        for index in segments.clone() {
            let (span, files) = (&all[index], self.files(index));
            let bytes = if index + 1 == segments.end { u64::MAX } else { (span.len() * GREY_BYTES) as u64 };
            std::io::copy(&mut grey.by_ref().take(bytes), &mut File::create(folder.join(&files[0]))?)?;
            let ends = ends.range(span.clone()).map(|(number, end)| (number - span.start, end.clone())).collect();
            let seen = Seen { ends, drift: drift.clone() };
            let keeper = self.work.reuse.zip(self.keys.as_ref()).filter(|_| is_whole && drift.fault.is_none());
            keeper.inspect(|(reuse, keys)| reuse.keep_seen(&keys[index], &seen, &files));
            self.seen.lock().insert(index, seen);
        }
        Ok(std::fs::remove_file(folder.join(grey_name(frames.start)))?)
    }

    fn sum_up(&self) -> Result<Readback> {
        let (Plan { expected, segments, .. }, folder) = (self.plan, self.work.folder.path());
        let (mut meter, mut ends, mut drift) =
            (Meter::new(expected.rate.per_second()), Thumbnails::new(), Drift::default());
        for (index, seen) in std::mem::take(&mut *self.seen.lock()) {
            ends.extend(seen.ends.into_iter().map(|(place, end)| (segments[index].start + place, end)));
            drift = Drift { worst: drift.worst.max(seen.drift.worst), fault: drift.fault.or(seen.drift.fault) };
            let grey = std::fs::read(folder.join(&self.files(index)[0]))?;
            grey.chunks_exact(GREY_BYTES).for_each(|frame| meter.add(frame.to_vec()));
        }
        let motion = meter.finish();
        if motion.is_some() {
            write_sheet(&self.work.film.tools.ffmpeg, folder, expected.frames.div_ceil(self.every()))?;
        }
        Ok(Readback { motion, ends, drift })
    }
}
