use std::fs;
use std::process::Command;

use super::*;

fn removal(path: &str, marked: &str) -> FixedFile {
    plan_marked(path, marked, &[Edit::RemoveField]).files.remove(0)
}

#[test]
fn git_applies_the_diff() {
    let far =
        "«a»: 1\n".to_owned() + &"# c\n".repeat(9) + "l:\n- «b»: 1\n  c: 2\nm: {«d»: 1, e: 2}";
    for (path, marked) in [
        ("a b.yaml", &*far),
        ("a.yaml", "a: 1\r\n«b»: 2\r\nc: 3\r\n"),
        ("a.yaml", "a: 1\n«b»: 2"),
        (
            "a.yaml",
            "kind: Secret\n«apiVersion»: v1\ndata:\n  a: hunter2\ntype: a\n«immutable»: true\n",
        ),
    ] {
        for mark in ["", "\u{feff}"] {
            let plain = removal(path, marked);
            let source = Source::new(path, &[mark, plain.source.text].concat());
            let fixed = FixedFile { source, ..plain };
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(path), source.bytes).unwrap();
            fs::write(folder.path().join("fix.diff"), fixed.diff()).unwrap();
            let mut git = Command::new("git");
            git.args(["-c", "core.autocrlf=false", "apply", "fix.diff"]).current_dir(&folder);
            git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
            assert!(git.status().unwrap().success(), "{}", fixed.diff());
            assert_eq!(fs::read(folder.path().join(path)).unwrap(), fixed.bytes());
            assert!(!fixed.diff().contains("hunter2"));
        }
    }
}

#[test]
fn a_change_beside_a_secret_value_is_only_mentioned() {
    let diff = removal("a.yaml", "{kind: Secret, «x»: 1, data: {a: hunter2}}").diff();
    assert_eq!(diff, "# a.yaml:1: a change to a Secret's values is not shown\n");
}

#[test]
fn a_file_is_written_only_if_it_is_as_it_was_read() {
    let folder = tempfile::tempdir().unwrap();
    let (path, fixed) = (folder.path().join("a.yaml"), removal("a.yaml", "a: 1\n«b»: 2\n"));
    fs::write(&path, "c: 3\n").unwrap();
    assert!(fixed.write(folder.path()).unwrap().unwrap_err().reason.contains("has changed"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "c: 3\n");
    fs::write(&path, fixed.source.bytes).unwrap();
    fixed.write(folder.path()).unwrap().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "a: 1\n");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn modes_stay_and_links_are_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.yaml");
    fs::write(&path, "a: 1\nb: 2\n").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o754)).unwrap();
    symlink("a.yaml", folder.path().join("link.yaml")).unwrap();
    symlink(".", folder.path().join("link")).unwrap();
    let write = |name| removal(name, "a: 1\n«b»: 2\n").write(folder.path()).unwrap();
    assert!(write("link.yaml").is_err() && write("link/a.yaml").is_err());
    write("a.yaml").unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o754);
}
