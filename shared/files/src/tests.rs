use crate::*;
use std::os::unix::fs::symlink;

/// A folder `inside` with `a/b.txt`, beside a `secret.txt` that it must not reach.
fn fixture() -> (tempfile::TempDir, Folder) {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("secret.txt"), "secret").unwrap();
    let folder = Folder::create(&root.path().join("inside")).unwrap();
    folder.make_folder("a").unwrap();
    folder.write("a/b.txt", b"abc").unwrap();
    (root, folder)
}

#[test]
fn no_path_leads_out_of_the_folder() {
    let (root, folder) = fixture();
    let secret = root.path().join("secret.txt");
    symlink(&secret, folder.path().join("link")).unwrap();
    symlink(root.path(), folder.path().join("up")).unwrap();
    assert_eq!(folder.read("a/b.txt").unwrap(), b"abc");
    for path in ["../secret.txt", "a/../../secret.txt", secret.to_str().unwrap(), "link", "up/secret.txt", "a//b.txt"] {
        assert!(matches!(folder.read(path), Err(FileError::Denied(_))), "read {path}");
    }
    for path in ["../secret.txt", secret.to_str().unwrap(), "up/secret.txt"] {
        assert!(matches!(folder.write(path, b"x"), Err(FileError::Denied(_))), "write {path}");
        assert!(matches!(folder.remove(path), Err(FileError::Denied(_))), "remove {path}");
    }
    folder.write("link", b"replaces the link itself").unwrap();
    folder.remove("up").unwrap();
    assert_eq!(std::fs::read(secret).unwrap(), b"secret");
}

#[test]
fn renames_keep_swap_or_replace() {
    let (_root, folder) = fixture();
    folder.write("c", b"c").unwrap();
    assert!(matches!(folder.rename("c", &folder, "a/b.txt", Rename::IfAbsent), Err(FileError::Exists(_))));
    folder.rename("c", &folder, "a/b.txt", Rename::Swap).unwrap();
    assert_eq!((folder.read("c").unwrap(), folder.read("a/b.txt").unwrap()), (b"abc".to_vec(), b"c".to_vec()));
    folder.rename("c", &folder, "a/b.txt", Rename::Replace).unwrap();
    assert_eq!((folder.stat("c").unwrap(), folder.read("a/b.txt").unwrap()), (None, b"abc".to_vec()));
}

#[test]
fn a_copy_is_hashed_and_one_past_its_limit_leaves_nothing() {
    let (_root, folder) = fixture();
    let source = folder.open("a/b.txt").unwrap();
    assert!(matches!(folder.copy(&source, "copy", 2), Err(FileError::OverLimit(_))));
    assert_eq!(folder.list("").unwrap().len(), 1);
    let digest = folder.copy(&source, "copy", 3).unwrap();
    assert_eq!(digest.sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(folder.digest("copy").unwrap(), digest);
}

#[test]
fn a_lock_excludes_others_until_it_is_dropped() {
    let (_root, folder) = fixture();
    let take = |sharing| folder.lock("lock", sharing, Duration::from_millis(20));
    let shared = (take(Sharing::Shared).unwrap(), take(Sharing::Shared).unwrap());
    assert!(matches!(take(Sharing::Exclusive), Err(FileError::Busy(_))));
    drop(shared);
    let _held = take(Sharing::Exclusive).unwrap();
    assert!(matches!(take(Sharing::Shared), Err(FileError::Busy(_))));
}

#[test]
fn output_folders_are_ignored_only_at_the_top() {
    for (path, ignored) in [
        ("out/a.mp4", Some("out")),
        ("scenes/out/a.html", None),
        ("lib/node_modules/x/y.js", Some("lib/node_modules")),
        (".git/config", Some(".git")),
        (".gitignore", None),
        ("renders", None),
    ] {
        assert_eq!(ignored_parent(path), ignored, "{path}");
    }
}
