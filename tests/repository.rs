//! Which files a run sees, and in which version.

mod support;

use support::{BINARY, NONE, Ran, Repo};

const CLEAN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
const FAULTY: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  uid: x\n";

/// The paths with a finding.
fn flagged(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let report = repo.report(arguments);
    let findings = report["findings"].as_array().into_iter().flatten();
    findings.filter_map(|finding| Some(finding["path"].as_str()?.to_owned())).collect()
}

#[test]
fn only_untracked_files_can_be_ignored() {
    let repo = Repo::new(&[
        (".gitignore", "out/\n*.tmp.yaml\n"),
        (".hidden/a.yaml", FAULTY),
        ("out/tracked.yaml", FAULTY),
        ("out/untracked.yaml", FAULTY),
        ("x/.gitignore", "\u{feff}!b.tmp.yaml\r\n/c.yaml\r\n"),
        ("x/a.tmp.yaml", FAULTY),
        ("x/b.tmp.yaml", FAULTY),
        ("x/c.yaml", FAULTY),
    ]);
    repo.git(&["add", "--force", "out/tracked.yaml"]);
    assert_eq!(flagged(&repo, &NONE), [".hidden/a.yaml", "out/tracked.yaml", "x/b.tmp.yaml"]);
}

#[test]
fn personal_git_settings_change_nothing() {
    let repo = Repo::new(&[("é/a.yaml", CLEAN), ("é/b.yaml", FAULTY)]);
    repo.commit();
    repo.git(&["mv", "é/b.yaml", "é/c.yaml"]);
    repo.write("é/a.yaml", FAULTY);
    repo.write("new.yaml", FAULTY);
    let modes = [&[][..], &["--staged"], &["--new-only"], &["--root", "é", "--staged"]];
    let before = modes.map(|mode| repo.report(mode));
    repo.write(".git/info/exclude", "*.yaml\n");
    repo.write(".git/order", "*c*\n");
    for setting in [
        "core.excludesFile=.git/info/exclude",
        "core.quotepath=true",
        "core.abbrev=5",
        "core.fsmonitor=false",
        "color.ui=always",
        "diff.renames=copies",
        "diff.relative=true",
        "diff.noprefix=true",
        "diff.orderFile=.git/order",
        "diff.external=false",
        "status.showUntrackedFiles=no",
        "submodule.recurse=true",
    ] {
        let (key, value) = setting.split_once('=').unwrap();
        repo.git(&["config", key, value]);
    }
    assert_eq!(modes.map(|mode| repo.report(mode)), before);
}

#[test]
fn outside_git_only_the_comparisons_need_it() {
    let repo = Repo::plain(&[("a.yaml", FAULTY), ("b.yaml", FAULTY), (".gitignore", "b.yaml")]);
    assert_eq!(flagged(&repo, &NONE), ["a.yaml"]);
    for flags in [&["--staged"][..], &["--base", "main"], &["--new-only"]] {
        let ran = repo.run(flags);
        assert!(ran.code == 2 && ran.stderr.contains("git repository"), "{ran:?}");
    }
}

#[test]
fn a_repository_needs_the_git_program() {
    let without_git = |repo: &Repo, flags: &[&str]| {
        Ran::from(repo.command(BINARY).args(flags).env("PATH", "").output().unwrap())
    };
    assert_eq!(without_git(&Repo::plain(&[("a.yaml", FAULTY)]), &[]).code, 1);
    for flags in [&[][..], &["--base", "main"]] {
        let ran = without_git(&Repo::new(&[("a.yaml", FAULTY)]), flags);
        assert!(ran.code == 2 && ran.stderr.contains("could not start git"), "{ran:?}");
    }
}

#[test]
fn a_root_below_the_top_sees_its_own_files() {
    let repo = Repo::new(&[
        (".gitignore", "*.tmp.yaml\n/sub/out/\n"),
        ("a.yaml", FAULTY),
        ("sub/.gitops-lint.yaml", ""),
        ("sub/b.yaml", FAULTY),
        ("sub/b.tmp.yaml", FAULTY),
        ("sub/out/b.yaml", FAULTY),
    ]);
    repo.commit();
    repo.write("sub/c.yaml", FAULTY.replace("name: a", "name: c"));
    repo.git(&["add", "."]);
    assert_eq!(flagged(&repo, &["sub"]), ["b.yaml", "c.yaml"]);
    assert_eq!(flagged(&repo, &["--root", "sub/out"]), ["b.yaml"]);
    repo.write("sub/c.yaml", "");
    assert_eq!(flagged(&repo, &["sub", "--staged", "--new-only"]), ["c.yaml"]);
}

#[test]
fn a_submodule_is_unseen_whether_checked_out_or_not() {
    let repo =
        Repo::new(&[("kustomization.yaml", "resources: [lib/a.yaml]"), ("lib/a.yaml", FAULTY)]);
    repo.git(&["-C", "lib", "init"]);
    repo.git(&["-C", "lib", "commit", "--allow-empty", "--message", "first"]);
    repo.commit();
    let checked_out = repo.report(&NONE);
    assert_eq!(flagged(&repo, &NONE), NONE);
    assert_eq!(flagged(&repo, &["--staged"]), NONE);
    std::fs::remove_dir_all(repo.path("lib/.git")).unwrap();
    assert_eq!(repo.report(&NONE), checked_out);
}

#[test]
fn a_sparse_checkout_is_read_from_git() {
    let repo = Repo::new(&[
        ("app/kustomization.yaml", "resources: [../base]"),
        ("base/kustomization.yaml", "resources: [a.yaml]"),
        ("base/a.yaml", FAULTY),
    ]);
    repo.commit();
    let whole = repo.report(&NONE);
    repo.git(&["sparse-checkout", "set", "--sparse-index", "app"]);
    assert!(!repo.path("base").exists());
    assert_eq!(repo.report(&NONE), whole);
    assert_eq!(flagged(&repo, &["--staged"]), ["base/a.yaml"]);
}

#[test]
fn staged_is_what_a_commit_would_hold() {
    let repo = Repo::new(&[
        ("deleted.yaml", FAULTY),
        ("mended.yaml", FAULTY),
        ("spoilt.yaml", CLEAN),
        ("assumed.yaml", CLEAN),
    ]);
    repo.git(&["add", "."]);
    repo.git(&["update-index", "--assume-unchanged", "assumed.yaml"]);
    repo.remove("deleted.yaml");
    repo.write("mended.yaml", CLEAN);
    for path in ["assumed.yaml", "intended.yaml", "spoilt.yaml", "untracked.yaml"] {
        repo.write(path, FAULTY);
    }
    repo.git(&["add", "--intent-to-add", "intended.yaml"]);
    assert_eq!(flagged(&repo, &["--staged"]), ["deleted.yaml", "mended.yaml"]);
    let on_disk = ["assumed.yaml", "intended.yaml", "spoilt.yaml", "untracked.yaml"];
    assert_eq!(flagged(&repo, &NONE), on_disk);
}

#[test]
fn a_merge_conflict_never_passes() {
    let repo = Repo::new(&[("a.yaml", CLEAN)]);
    repo.commit();
    for branch in ["one", "two"] {
        repo.git(&["switch", "--create", branch, "main"]);
        repo.write("a.yaml", format!("{CLEAN}  namespace: {branch}\n"));
        repo.commit();
    }
    repo.command("git").args(["merge", "one"]).output().unwrap();
    assert!(repo.findings(&NONE)[0].starts_with("yaml-invalid a.yaml"));
    let ran = repo.run(&["--staged"]);
    assert!(ran.code == 2 && ran.stderr.contains("a.yaml has a merge conflict"), "{ran:?}");
}

#[test]
fn a_revision_is_never_an_option() {
    let repo = Repo::new(&[("a.yaml", CLEAN)]);
    repo.commit();
    for revision in ["--output=written", "-h", "--all", ""] {
        let ran = repo.run(&[&format!("--base={revision}")]);
        assert!(ran.code == 2 && ran.stderr.contains("has no commit"), "{ran:?}");
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[cfg(unix)]
#[test]
fn odd_names_are_read_like_any_other() {
    let names = [" a b.yaml", "-a.yaml", ":(glob)*.yaml", "a\t\n\"\\.yaml", "é.yaml"];
    let repo = Repo::new(&names.map(|name| (name, FAULTY)));
    repo.commit();
    assert_eq!(flagged(&repo, &NONE), names);
    names.iter().for_each(|name| repo.write(name, CLEAN));
    assert_eq!(flagged(&repo, &["--staged"]), names);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_never_passed_over() {
    use std::os::unix::ffi::OsStrExt;

    let repo = Repo::new(&[]);
    std::fs::write(repo.root().join(std::ffi::OsStr::from_bytes(b"\xff.yaml")), FAULTY).unwrap();
    repo.commit();
    for mode in [&[][..], &["--staged"]] {
        assert_eq!(flagged(&repo, mode), ["\u{fffd}.yaml"]);
    }
}
