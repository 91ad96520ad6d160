//! Whether some program has a file open for writing.

use crate::peer::lsof;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Only this user's programs can be seen.
pub(crate) fn is_being_written(path: &Path) -> bool {
    if cfg!(target_os = "linux") { by_proc(path) } else { by_lsof(path) }
}

fn by_proc(path: &Path) -> bool {
    let list = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut open = list("/proc".as_ref()).flat_map(|process| list(&process.join("fd")));
    // Such a link has the permissions with which the file was opened.
    let is_for_writing = |link: &Path| link.symlink_metadata().is_ok_and(|own| own.permissions().mode() & 0o200 != 0);
    open.any(|link| link.read_link().is_ok_and(|target| target == path) && is_for_writing(&link))
}

fn by_lsof(path: &Path) -> bool {
    lsof(&["-Fa", "--", &path.to_string_lossy()]).lines().any(|line| ["aw", "au"].contains(&line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_tell_a_writer_from_a_reader() {
        let path = std::env::temp_dir().canonicalize().unwrap().join(uuid::Uuid::new_v4().to_string());
        let (writer, _reader) = (std::fs::File::create(&path).unwrap(), std::fs::File::open(&path).unwrap());
        assert_eq!([by_proc(&path), by_lsof(&path)], [true; 2]);
        drop(writer);
        assert_eq!([by_proc(&path), by_lsof(&path)], [false; 2]);
        std::fs::remove_file(path).unwrap();
    }
}
