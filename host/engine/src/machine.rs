//! What this machine, or the container that this runs in, can afford.

use motionbox_files::Folder;
use motionbox_film::Composition;
use motionbox_model::{Code, Result};
use std::path::Path;

/// Fewer frames than this do not pay for another browser's start.
const FRAMES_PER_WORKER: u32 = 90;
/// A browser, its encoder and their buffers: a base, and so much for each pixel of the frame.
const WORKER_MEMORY: (u64, u64) = (400 << 20, 300);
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

/// How many browsers to run when nobody said.
pub(crate) fn default_workers(composition: &Composition) -> u32 {
    let pixels = composition.width * composition.height;
    let by_length = composition.duration.map_or(2, |seconds| composition.rate.frames_in(seconds) / FRAMES_PER_WORKER);
    let by_size = 4 * 1920 * 1080 * 2 / pixels;
    let by_memory = memory_limit().map_or(4, |limit| limit / (WORKER_MEMORY.0 + WORKER_MEMORY.1 * u64::from(pixels)));
    cores().min(by_memory.min(4) as u32).min(by_length).min(by_size).max(1)
}

/// Refuses a render whose browsers alone would not fit in `folder`. The video's own size cannot be known yet.
pub(crate) fn check_space(folder: &Folder, composition: &Composition, workers: u32) -> Result<()> {
    let free = folder.free_bytes()?;
    let screen = 4 * u64::from(composition.width.max(640)) * u64::from(composition.height.max(480));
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
