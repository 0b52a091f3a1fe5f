//! The command line, as a user meets it.

mod support;

use std::process::Stdio;

use support::{BINARY, NONE, PROJECT, Repo};

const SUSPENDED: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
  suspend: true
";

fn demo() -> String {
    format!("{PROJECT}/fixtures/demo")
}

#[test]
fn the_demo_prints_what_the_readme_shows() {
    let ran = Repo::plain(&[]).run(&[&demo()]);
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.stdout);
    let readme = std::fs::read_to_string(format!("{PROJECT}/README.md")).unwrap().replace('\r', "");
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(ran.stdout.contains(shown), "the README's diagnostic is stale");
}

#[test]
fn exit_codes_tell_a_pass_from_findings_from_a_failure_to_run() {
    let repo =
        Repo::plain(&[("a/web.yaml", &SUSPENDED.replace("true", "false")), ("b/notes.txt", "")]);
    assert_eq!(repo.run(&[]).code, 1);
    assert_eq!(repo.run(&["--fail-on", "error"]).code, 0);
    assert_eq!(repo.run(&["--color", "never", "check", "--ignore", "flux-suspend-false"]).code, 0);
    for wrong in
        [&["missing"][..], &["--select", "flux-suspendd"], &["--staged"], &["--quiet", "tree"]]
    {
        assert_eq!(repo.run(wrong).code, 2, "{wrong:?}");
    }
    assert!(repo.run(&["--select", "flux-suspendd"]).stderr.contains("`flux-suspended`?"));
    assert_eq!(repo.findings(&["b", "a"]), ["flux-suspend-false a/web.yaml:6"]);
    let empty = repo.run(&["b"]);
    assert_eq!(empty.code, 0);
    assert!(empty.stdout.contains("No Kubernetes manifests"), "{empty:?}");
}

#[test]
fn paths_narrow_the_report_and_the_repository_stays_the_context() {
    let lifted = "resources: [../base]\npatches: [{target: {name: web}, patch: '- {op: remove, path: /spec/suspend}'}]";
    let repo = Repo::new(&[
        ("base/web.yaml", SUSPENDED),
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("prod/kustomization.yaml", lifted),
        ("other/web.yaml", SUSPENDED),
    ]);
    assert_eq!(repo.findings(&["base"]), NONE);
    assert_eq!(repo.findings(&["other/web.yaml"]), ["flux-suspended other/web.yaml:6"]);
    assert_eq!(repo.findings(&["--root", "base"]), ["flux-suspended web.yaml:6"]);
}

#[test]
fn one_typed_value_is_one_finding_that_names_each_object() {
    let overlay = |name| format!("namespace: {name}\nresources: [../base]");
    let repo = Repo::plain(&[
        ("base/web.yaml", SUSPENDED),
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("east/kustomization.yaml", &overlay("east")),
        ("west/kustomization.yaml", &overlay("west")),
    ]);
    let findings = &repo.report(&[])["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1);
    assert_eq!(
        findings[0]["objects"],
        serde_json::json!(["HelmRelease/east/web", "HelmRelease/west/web"])
    );
}

#[test]
fn fingerprints_survive_moved_lines() {
    let repo = Repo::plain(&[("web.yaml", SUSPENDED)]);
    let fingerprint =
        || repo.report(&[])["findings"][0]["fingerprint"].as_str().unwrap().to_owned();
    let before = fingerprint();
    repo.write("web.yaml", format!("# moved\n\n{SUSPENDED}"));
    assert_eq!(fingerprint(), before);
}

#[test]
fn comments_allow_a_line_or_a_file_and_nothing_else() {
    let allow = "# gitops-lint: allow flux-suspended -- migration";
    let repo = Repo::plain(&[
        ("on.yaml", &SUSPENDED.replace("true", &format!("true {allow}"))),
        ("above.yaml", &SUSPENDED.replace("  suspend", &format!("  {allow}\n  suspend"))),
        ("file.yaml", &format!("# gitops-lint: allow-file flux-suspended\n{SUSPENDED}")),
        ("far.yaml", &format!("{allow}\n{SUSPENDED}")),
        (
            "past.yaml",
            &SUSPENDED.replace("true", "true # gitops-lint: allow flux-suspended until 2020-01-01"),
        ),
    ]);
    assert_eq!(
        repo.findings(&[]),
        [
            "suppression-unused far.yaml:1",
            "flux-suspended far.yaml:7",
            "flux-suspended past.yaml:6",
            "suppression-expired past.yaml:6"
        ]
    );
    assert_eq!(repo.report(&[])["summary"]["suppressed"], 3);
    assert_eq!(repo.findings(&["--select", "suppression-unused"]), NONE);
}

#[test]
fn colour_follows_the_flag_before_the_environment() {
    let repo = Repo::plain(&[("web.yaml", SUSPENDED)]);
    let is_coloured = |arguments: &[&str], variable: &str| {
        let output = repo.command(BINARY).args(arguments).env(variable, "1").output().unwrap();
        output.stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[], "OTHER") && !is_coloured(&[], "NO_COLOR"));
    assert!(is_coloured(&[], "FORCE_COLOR") && is_coloured(&["--color", "always"], "NO_COLOR"));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let repo = Repo::plain(&[("web.yaml", SUSPENDED)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = repo.command(BINARY).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn render_prints_a_build_and_fails_where_part_is_unseen() {
    let repo = Repo::new(&[
        ("base/web.yaml", SUSPENDED),
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("prod/kustomization.yaml", "namePrefix: prod-\nresources: [../base]"),
        ("remote/kustomization.yaml", "resources: [https://git.example.com/another.git]"),
        ("broken/kustomization.yaml", "resources: [gone.yaml]"),
    ]);
    assert!(repo.run(&["render", "prod"]).stdout.contains("name: prod-web"));
    assert_eq!(repo.run(&["render", "remote"]).code, 1);
    let broken = repo.run(&["render", "broken"]);
    assert!(broken.code == 1 && broken.stderr.contains("`gone.yaml` does not exist"), "{broken:?}");
    assert!(repo.run(&["broken"]).stdout.starts_with(&broken.stderr));
    // A fault is explained also where a check would pass over it.
    repo.write("broken/gone.yaml", "a: [ # gitops-lint: allow-file yaml-invalid");
    assert!(repo.run(&["render", "broken"]).stderr.contains("error[yaml-invalid]"));
}

#[test]
fn init_allows_the_prefixes_in_use_less_the_typos_and_never_overwrites() {
    let service = |name: &str, key: &str| {
        format!(
            "apiVersion: v1\nkind: Service\nmetadata:\n  name: {name}\n  annotations:\n    {key}: PreSync\n---\n"
        )
    };
    let usual: String =
        ["a", "b", "c"].iter().map(|name| service(name, "example.com/team")).collect();
    let repo = Repo::plain(&[
        ("usual.yaml", &usual),
        ("slip.yaml", &service("d", "exmaple.com/team")),
        ("hook.yaml", &service("e", "argocd.argoproj.com/hook")),
    ]);
    assert_eq!(repo.run(&["init"]).code, 0);
    assert_eq!(
        repo.findings(&[]),
        ["metadata-key-misspelt hook.yaml:6", "annotation-prefix slip.yaml:6"]
    );
    repo.write(".gitops-lint.yaml", "# mine");
    assert_eq!(repo.run(&["init"]).code, 2);
    assert_eq!(repo.read(".gitops-lint.yaml"), "# mine");
}

#[test]
fn rules_and_completions_work_outside_a_repository() {
    let nowhere = Repo::plain(&[]);
    assert!(
        nowhere
            .run(&["rules"])
            .stdout
            .lines()
            .any(|line| line.starts_with("job-suspended") && line.contains(" off "))
    );
    assert!(nowhere.run(&["rules", "flux-suspended"]).stdout.contains("suspend: true"));
    assert!(nowhere.run(&["completions", "bash"]).stdout.contains("--new-only"));
}
