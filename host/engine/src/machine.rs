//! What this machine, or the container that this runs in, can afford.

use motionbox_files::Folder;
use motionbox_film::Composition;
use motionbox_model::{Code, Result};
use std::path::Path;

/// Fewer frames than this do not pay for another browser's start.
const FRAMES_PER_WORKER: u32 = 90;
/// A browser, its encoder and their buffers: a base, and so much for each pixel of the frame.
const WORKER_MEMORY: (u64, u64) = (400 << 20, 300);
const MAX_WORKERS: u64 = 64;
const PROFILE_BYTES: u64 = 8 << 20;

pub(crate) fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as u32)
}

/// The least of the memory limits of this process's control groups and their parents, in bytes.
fn memory_limit() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let limits = groups.lines().flat_map(|line| {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => return Vec::new(),
        };
        let read = |group: &Path| std::fs::read_to_string(format!("{root}{}/{file}", group.display())).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).collect()
    });
    limits.min()
}

/// In bytes.
#[allow(unsafe_code, reason = "no safe call gives this on both Linux and macOS")]
fn physical_memory() -> u64 {
    // SAFETY: sysconf takes no pointer.
    let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    pages.max(0) as u64 * size as u64
}

/// How many browsers to run when nobody said. Half of the machine's memory is left to its other programs.
pub(crate) fn default_workers(composition: &Composition) -> u32 {
    let frames = composition.duration.map(|seconds| composition.rate.frames_in(seconds));
    let (width, height) = composition.pixels();
    workers_for(cores(), usable_memory(), width * height, frames)
}

fn usable_memory() -> u64 {
    memory_limit().unwrap_or(u64::MAX).min(physical_memory() / 2)
}

/// For so many exports of one film: how many to run at once, and the workers of each. Each also has a reference browser.
pub fn side_by_side(composition: &Composition, exports: usize) -> (usize, u32) {
    let (width, height) = composition.pixels();
    let all = workers_for(cores(), usable_memory() / 2, width * height, Some(u32::MAX));
    let lanes = exports.clamp(1, all as usize);
    (lanes, default_workers(composition).min(all / lanes as u32))
}

/// A worker's browser and encoder together keep more than one core busy.
fn workers_for(cores: u32, memory: u64, pixels: u32, frames: Option<u32>) -> u32 {
    let by_cores = cores.min(4).max(cores * 2 / 3);
    let by_length = frames.map_or(by_cores.min(4), |frames| frames / FRAMES_PER_WORKER);
    let by_memory = memory / (WORKER_MEMORY.0 + WORKER_MEMORY.1 * u64::from(pixels));
    by_cores.min(by_length).min(by_memory.min(MAX_WORKERS) as u32).max(1)
}

/// Refuses a render whose browsers alone would not fit in `folder`. The video's own size cannot be known yet.
pub(crate) fn check_space(folder: &Folder, composition: &Composition, workers: u32) -> Result<()> {
    let free = folder.free_bytes()?;
    let (width, height) = composition.pixels();
    let screen = 4 * u64::from(width.max(640)) * u64::from(height.max(480));
    let needed = u64::from(workers + 1) * (PROFILE_BYTES + screen);
    if free >= needed {
        return Ok(());
    }
    Err(Code::DiskFull.with(format!(
        "the render needs {} MB and twice the video's size in {}, which has {} MB free. Free some, or set TMPDIR.",
        needed.div_ceil(1_000_000),
        std::env::temp_dir().display(),
        free / 1_000_000
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_follow_the_cores_as_far_as_memory_and_the_films_length_allow() {
        const HD: u32 = 1920 * 1080;
        let long = |cores, gigabytes: u64, pixels| workers_for(cores, gigabytes << 30, pixels, Some(9000));
        assert_eq!([1, 2, 4, 8, 16, 64].map(|cores| long(cores, 64, HD)), [1, 2, 4, 5, 10, 42]);
        assert_eq!([long(16, 4, HD), long(16, 8, 4 * HD), long(16, 0, HD)], [4, 2, 1]);
        assert_eq!([Some(30), Some(600), None].map(|frames| workers_for(16, 64 << 30, HD, frames)), [1, 6, 4]);
        assert!(physical_memory() > 1 << 28);
    }
}
