//! [`Usage`]: what the members of a process group have used together.

use std::io;
use std::time::Duration;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Usage {
    pub processes: usize,
    /// Resident.
    pub memory_bytes: u64,
    pub cpu: Duration,
}

/// A process's id, its group's, and its usage.
type Row = (u32, u32, Usage);

impl Usage {
    /// Without its leader.
    pub(crate) fn of_group(group: u32) -> io::Result<Self> {
        let rows = if cfg!(target_os = "linux") { from_proc() } else { from_ps() }?;
        let members = rows.into_iter().filter(|(own, owner, _)| *owner == group && *own != group);
        Ok(members.fold(Self::default(), |sum, (.., one)| Self {
            processes: sum.processes + one.processes,
            memory_bytes: sum.memory_bytes + one.memory_bytes,
            cpu: sum.cpu + one.cpu,
        }))
    }
}

fn from_proc() -> io::Result<Vec<Row>> {
    let row = |entry: std::fs::DirEntry| {
        let own = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The name before it may hold anything.
        let rest = std::str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?).ok()?;
        let fields: Vec<&str> = rest.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        // Its own time and that of the children that it has waited for, in hundredths of a second.
        let cpu = Duration::from_millis(10 * (14..=17).map(field).sum::<Option<u64>>()?);
        let memory_bytes = field(24)? * rustix::param::page_size() as u64;
        Some((own, field(5)? as u32, Usage { processes: usize::from(fields[0] != "Z"), memory_bytes, cpu }))
    };
    Ok(std::fs::read_dir("/proc")?.flatten().filter_map(row).collect())
}

fn from_ps() -> io::Result<Vec<Row>> {
    let listed = std::process::Command::new("/bin/ps").args(["-A", "-S", "-o", "pid=,pgid=,rss=,time="]).output()?;
    Ok(String::from_utf8_lossy(&listed.stdout).lines().filter_map(ps_row).collect())
}

fn ps_row(line: &str) -> Option<Row> {
    let [own, group, kibibytes, time] = line.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    let seconds = time.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    let (memory_bytes, cpu) = (kibibytes.parse::<u64>().ok()? << 10, Duration::try_from_secs_f64(seconds).ok()?);
    Some((own.parse().ok()?, group.parse().ok()?, Usage { processes: 1, memory_bytes, cpu }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_ps_is_read_as_macos_prints_it() {
        let usage = Usage { processes: 1, memory_bytes: 2 << 20, cpu: Duration::from_millis(4_502_500) };
        assert_eq!(ps_row("  412   400   2048  75:02.50"), Some((412, 400, usage)));
    }
}
