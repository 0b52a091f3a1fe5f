//! `--fix`, `--unsafe-fixes` and `--diff`, from the rule to the bytes on disk.

mod support;

use support::{NONE, Repo};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
const UID: &str = "  uid: abc\n";
const RELEASE: &str = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: a\nspec:\n  interval: 1m\n";

/// Each `«text»` goes with `flag`, as `--diff` foretells, and a second run has nothing to do.
#[track_caller]
fn removes(flag: &str, files: &[(&str, &str)]) {
    for line_end in ["\n", "\r\n"] {
        let repo = Repo::plain(&[]);
        for (path, marked) in files {
            repo.write(path, marked.replace(['«', '»'], "").replace('\n', line_end));
        }
        let patched = Repo::new(&[]);
        files.iter().for_each(|(path, _)| patched.write(path, repo.read(path)));
        patched.write("fix.diff", repo.run(&[flag, "--diff"]).stdout);
        patched.git(&["apply", "--allow-empty", "fix.diff"]);
        let ran = repo.run(&[flag]);
        assert_eq!(ran.code, 0, "{ran:?}");
        for (path, marked) in files {
            let kept: String = marked.split(['«', '»']).step_by(2).collect();
            assert_eq!(repo.read(path), kept.replace('\n', line_end), "{}", ran.stderr);
            assert_eq!(patched.read(path), repo.read(path));
        }
        assert_eq!(repo.run(&[flag]).stderr, "");
    }
}

#[track_caller]
fn leaves_alone(files: &[(&str, &str)], reason: &str) {
    let repo = Repo::new(files);
    for flags in [&["--unsafe-fixes", "--diff"][..], &["--unsafe-fixes"]] {
        let ran = repo.run(flags);
        assert!(ran.stderr.contains(reason), "{ran:?}");
    }
    files.iter().for_each(|(path, text)| assert_eq!(repo.read(path), *text));
}

#[test]
fn the_edit_lands_where_the_value_was_typed() {
    let patch = format!("{RELEASE}«  suspend: true\n»");
    let patched = "resources: [a.yaml]\npatches:\n- path: p.yaml\n";
    removes("--unsafe-fixes", &[("a.yaml", &patch)]);
    removes(
        "--unsafe-fixes",
        &[("a.yaml", RELEASE), ("p.yaml", &patch), ("kustomization.yaml", patched)],
    );
    let inline = "resources: [a.yaml]\n«patches:\n- target: {kind: HelmRelease}\n  patch: |\n    - {op: add, path: /spec/suspend, value: true}\n»";
    removes("--unsafe-fixes", &[("a.yaml", RELEASE), ("kustomization.yaml", inline)]);
    let shared = format!("{MAP}«  annotations:\n    reconcile.fluxcd.io/requestedAt: now\n»");
    removes("--fix", &[("a.yaml", &shared)]);
}

#[test]
fn a_fix_that_another_uncovers_is_made_too() {
    let misspelt = "«  annotations:\n    kustomize.toolkit.fluxcd.io/reconcle: disabled\n»";
    removes("--unsafe-fixes", &[("a.yaml", &format!("{MAP}«{UID}»{misspelt}data: {{}}\n"))]);
}

#[test]
fn comments_that_allow_nothing_go() {
    let allow = "# gitops-lint: allow";
    removes("--fix", &[("a.yaml", &format!("«{allow} flux-suspended -- old\n»{MAP}"))]);
    removes(
        "--fix",
        &[("a.yaml", &format!("{MAP}data: {{}}« {allow} flux-suspended, path-missing»\n"))],
    );
    let mixed = format!(
        "{MAP}  uid: a {allow} «flux-suspended, »metadata-server-written«, path-missing» -- why\n"
    );
    removes("--fix", &[("a.yaml", &mixed)]);
    removes("--fix", &[("a.yaml", &format!("{MAP}  uid: a {allow} metadata-server-written«n»\n"))]);
    let script = format!("{MAP}data:\n  a: |\n    {allow} flux-suspended\n    b\n");
    leaves_alone(&[("a.yaml", &script)], "part of a value");
}

#[test]
fn a_fix_that_breaks_a_build_is_held_back_alone() {
    let repo = Repo::plain(&[
        ("base/a.yaml", &format!("{MAP}{UID}  resourceVersion: '1'\n")),
        ("base/b.yaml", &format!("{MAP}{UID}").replace("name: a", "name: b")),
        ("base/kustomization.yaml", "resources: [a.yaml, b.yaml]"),
        ("one/kustomization.yaml", "resources: [../base]"),
        (
            "two/kustomization.yaml",
            "resources: [../base]\npatches:\n- target: {name: a}\n  patch: '- {op: remove, path: /metadata/uid}'\n",
        ),
    ]);
    let ran = repo.run(&["--fix"]);
    assert!(
        ran.stderr.contains("not fixed at base/a.yaml:5: a build that works now would fail"),
        "{ran:?}"
    );
    assert_eq!(repo.findings(&NONE), ["metadata-server-written base/a.yaml:5"]);
}

#[test]
fn what_cannot_be_edited_safely_is_left_alone() {
    leaves_alone(&[("a.yaml", &format!("{MAP}{UID}sops:\n  mac: ENC[x]\n"))], "SOPS");
    leaves_alone(
        &[("a.yaml", &format!("{RELEASE}  suspend: &on true\n  test: {{enable: *on}}\n"))],
        "anchor",
    );
}

#[test]
fn diff_writes_nothing_and_names_the_unsafe_fixes() {
    let text = format!("{RELEASE}  suspend: true\n");
    let repo = Repo::plain(&[("a.yaml", &text)]);
    let ran = repo.run(&["--diff"]);
    assert_eq!((ran.code, &*ran.stdout), (0, ""));
    assert!(ran.stderr.contains("--unsafe-fixes"), "{ran:?}");
    let ran = repo.run(&["--diff", "--unsafe-fixes"]);
    assert!(ran.code == 1 && ran.stdout.ends_with("-  suspend: true\n"), "{ran:?}");
    assert_eq!(repo.run(&["--fix"]).code, 1);
    assert_eq!(repo.read("a.yaml"), text);
}

#[test]
fn utf_16_stays_utf_16() {
    let encode = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let repo = Repo::plain(&[]);
    repo.write("a.yaml", encode(&format!("{MAP}{UID}")));
    assert_eq!(repo.run(&["--fix"]).code, 0);
    assert_eq!(std::fs::read(repo.path("a.yaml")).unwrap(), encode(MAP));
}

#[test]
fn unstaged_work_is_never_overwritten() {
    let repo = Repo::new(&[("a.yaml", &format!("{MAP}{UID}"))]);
    repo.git(&["add", "."]);
    let edited = format!("{MAP}{UID}data: {{}}\n");
    repo.write("a.yaml", &edited);
    let ran = repo.run(&["--staged", "--fix"]);
    assert!(ran.code == 1 && ran.stderr.contains("has changed"), "{ran:?}");
    assert_eq!(repo.read("a.yaml"), edited);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_file_whole() {
    let text = format!("{MAP}{UID}");
    let repo = Repo::plain(&[("a.yaml", &text)]);
    let script = r#"trap "" XFSZ; ulimit -f 0; exec "$0" --fix"#;
    let output = repo.command("sh").args(["-c", script, support::BINARY]).output().unwrap();
    let ran = support::Ran::from(output);
    assert!(ran.code == 2 && ran.stderr.contains("stays as it was"), "{ran:?}");
    assert_eq!(repo.read("a.yaml"), text);
    assert_eq!(std::fs::read_dir(repo.root()).unwrap().count(), 1);
}

#[test]
fn a_target_is_mended_in_any_part_but_its_name() {
    let kustomization = |target: &str| {
        format!(
            "resources: [a.yaml]\npatches:\n- target: {{{target}}}\n  patch: '- {{op: add, path: /data, value: {{}}}}'\n"
        )
    };
    removes(
        "--unsafe-fixes",
        &[("a.yaml", MAP), ("kustomization.yaml", &kustomization("name: a, version: v1«beta1»"))],
    );
    let repo = Repo::plain(&[("a.yaml", MAP), ("kustomization.yaml", &kustomization("name: b"))]);
    assert_eq!(repo.run(&["--diff", "--unsafe-fixes"]).stderr, "nothing to fix\n");
}

#[test]
fn a_pointer_gets_its_first_slash() {
    let application = "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a}
spec:
  ignoreDifferences:
  - {kind: Service, jsonPointers: [spec/type, spec.ports]}
";
    let repo = Repo::plain(&[("a.yaml", application)]);
    repo.run(&["--unsafe-fixes"]);
    assert_eq!(repo.read("a.yaml"), application.replace("spec/type", "/spec/type"));
}

#[test]
fn a_variable_is_not_replaced_by_one_of_its_values() {
    let flux = "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: a}
spec:
  path: apps
  sourceRef: {kind: GitRepository, name: a}
  postBuild: {substitute: {v: disable}}
";
    let source = format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: a}}\nspec: {{url: '{}'}}\n",
        support::URL
    );
    let object = format!("{MAP}  annotations:\n    kustomize.toolkit.fluxcd.io/prune: ${{v}}\n");
    leaves_alone(
        &[("flux.yaml", flux), ("source.yaml", &source), ("apps/a.yaml", &object)],
        "fills it in",
    );
}
