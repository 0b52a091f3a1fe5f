//! No report shows a Secret's values, however its file is broken.

use super::*;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n";

#[test]
fn a_secret_that_many_aliases_share_is_hidden_once() {
    let (comments, aliases) = ("# c\n".repeat(20_000), "- *a\n".repeat(20_000));
    let text = format!("{MAP}  uid: x\na: &a {{kind: Secret, data: x}}\n{comments}b:\n{aliases}");
    let findings = Repo::plain(&[("a.yaml", &text)]).findings(&NONE);
    assert_eq!(findings, ["metadata-server-written a.yaml:5"]);
}

#[test]
fn a_variable_that_a_secret_lacks_is_named() {
    let secret = format!("{SECRET}stringData:\n  a: hunter2${{DB_PASSWORD}}\n");
    let repo = Repo::new(&[("flux.yaml", &flux("{substitute: {v: x}}")), ("apps/s.yaml", &secret)]);
    let shown = repo.run(&NONE).stdout;
    assert!(shown.contains("`DB_PASSWORD`") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn no_report_shows_a_secret() {
    let generator = |rest: &str| format!("secretGenerator:\n- name: b\n  {rest}\n");
    let patch =
        |rest: &str| format!("resources: [s.yaml]\npatches:\n- target: {{name: a}}\n  {rest}\n");
    let good = format!("{SECRET}stringData:\n  a: hunter2\n");
    let copy = "\
resources: [s.yaml]
replacements:
- source: {kind: Secret, fieldPath: stringData.a}
  targets:
  - select: {kind: Secret}
    options: {create: true}
    fieldPaths:";
    let cases = [
        ("s.yaml", format!("{SECRET}  uid: x\ndata: {{a: hunter2}}\n")),
        ("s.yaml", format!("{SECRET}data:\n  a: hunter2\n  a: hunter2\n")),
        ("s.yaml", format!("{SECRET}data:\n  a: *hunter2\n")),
        ("s.yaml", format!("{SECRET}data:\n  a: !hunter2!x \"hunter2\\q\n")),
        ("s.yaml", format!("{SECRET}data:\n  a: hunter2\n{}", MAP.replace("ConfigMap", "Pod"))),
        ("s.yaml", format!("{SECRET}stringData:\n  a: x${{hunter2}}\n  b: ${{hunter2\n")),
        ("s.yaml", format!("{good}  b: x # gitops-lint: allow flux-suspended\n")),
        ("kustomization.yaml", generator("literals: [hunter2]")),
        ("kustomization.yaml", generator("literals: [a=hunter2, a=hunter2]")),
        ("kustomization.yaml", generator("literals: a=hunter2")),
        ("kustomization.yaml", generator("literal: [a=hunter2]")),
        ("kustomization.yaml", generator("envs: [input.txt]")),
        ("kustomization.yaml", generator("envs: [input.txt, input.txt]")),
        ("kustomization.yaml", "resources: [input.txt]".into()),
        ("kustomization.yaml", patch("path: patch.yaml")),
        ("kustomization.yaml", patch("patch: '- {op: replace, path: /data/x/y, value: hunter2}'")),
        ("kustomization.yaml", patch("patch: '{kind: Secret, data: [hunter2'")),
        (
            "kustomization.yaml",
            format!("{copy} ['metadata.annotations.[argocd.argoproj.io/hook]']"),
        ),
        ("kustomization.yaml", format!("{copy} [metadata.uid, metadata.name.x]")),
    ];
    let repo = Repo::new(&[
        ("flux.yaml", &flux("{substitute: {v: x}}")),
        ("apps/input.txt", "a=hunter2\n=hunter2\nhunter2 x\n"),
        ("apps/patch.yaml", "- {op: test, path: /stringData/a, value: hunter2x}\n"),
    ]);
    for (path, text) in cases {
        repo.write("apps/s.yaml", &good);
        repo.write("apps/kustomization.yaml", "resources: [s.yaml]");
        repo.write(&format!("apps/{path}"), &text);
        assert_ne!(repo.run(&NONE).stdout.lines().count(), 1, "no finding: {text}");
        // The other formats hold nothing that these do not.
        for command in [
            &[][..],
            &["--format=json"],
            &["--diff", "--unsafe-fixes"],
            &["why", "apps/s.yaml"],
            &["tree"],
            &["render", "apps"],
        ] {
            let ran = repo.run(command);
            let shown =
                if command.contains(&"render") { ran.stderr } else { ran.stdout + &ran.stderr };
            assert!(!shown.contains("hunter2"), "{command:?}\n{text}\n{shown}");
        }
    }
}

/// Slips of an editor: a line is lost, moved, repeated, indented, commented out or mistyped.
fn slip(text: &str, rng: &mut TestRng) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').map(String::from).collect();
    let at = rng.random_range(0..lines.len());
    let line = lines.remove(at);
    let cut =
        line.char_indices().nth(rng.random_range(0..line.chars().count())).map_or(0, |it| it.0);
    let new = match rng.random_range(0..9) {
        0 => String::new(),
        1 => line.repeat(2),
        2 => format!(" {line}"),
        3 => format!("  {line}"),
        4 => line.replacen("  ", "", 1),
        5 => format!("# {line}"),
        6 => format!("---\n{line}"),
        7 => [&line[..cut], "é\u{a0}", &line[cut..]].concat(),
        _ => [&line[..cut], ["\"", ": ", "\t", " #", "["][cut % 5], &line[cut..]].concat(),
    };
    lines.insert(at, new);
    lines.concat()
}

#[test]
fn no_report_shows_a_secret_after_a_slip() {
    let secret = format!(
        "{SECRET}  uid: é\n  annotations:\n    example.com/a: 1\ntype: Opaque\nstringData:\n  a: hunter2hunter2\n  b: |\n    é hunter2hunter2\n---\n{MAP}"
    );
    let kustomization = "\
resources:
- s.yaml
secretGenerator:
- name: b
  literals:
  - a=hunter2hunter2
  - b=é hunter2hunter2
patches:
- target:
    kind: Secret
  patch: |
    - op: replace
      path: /stringData/a
      value: hunter2hunter2
- path: patch.yaml
- path: operations.yaml
  target: {name: a}
";
    let patch = format!("{SECRET}  uid: x\ndata:\n  a: hunter2hunter2\n");
    let operations =
        "- op: add\n  path: /data/a\n  value: hunter2hunter2\n- op: remove\n  path: /x\n";
    let files = [
        ("s.yaml", secret.as_str()),
        ("kustomization.yaml", kustomization),
        ("patch.yaml", &patch),
        ("operations.yaml", operations),
    ];
    let (repo, reports) = (Repo::plain(&files), Repo::plain(&[]));
    let outputs = FORMATS.map(|it| format!("--output={it}={}", reports.path(it).display()));
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    for (path, text) in files.iter().cycle().take(rounds()) {
        let slipped = slip(text, &mut rng);
        repo.write(path, &slipped);
        let check = repo.run(&outputs.each_ref().map(String::as_str));
        let diff = repo.run(&["--diff", "--unsafe-fixes"]);
        let shown = format!("{check:?}{diff:?}{}", FORMATS.map(|it| reports.read(it)).concat());
        let ended = [check.code, diff.code].iter().all(|code| matches!(code, 0 | 1));
        assert!(ended && !shown.contains("hunter2"), "{slipped}\n{shown}");
        repo.write(path, text);
    }
}

#[test]
fn no_report_shows_a_live_secret() {
    let applied = r#"kubectl.kubernetes.io/last-applied-configuration: '{"data":{"b":"hunter2"}}'"#;
    let owner = "managedFields: [{manager: kubectl-edit, fieldsV1: {'f:data': {'f:b': {}}}}]";
    let held = "kustomize.toolkit.fluxcd.io/reconcile: disabled";
    let live = format!(
        "{SECRET}  namespace: n\n  annotations:\n    {applied}\n    {held}\n  {owner}\ndata: {{b: hunter2}}\n"
    );
    let repo = Repo::new(&[
        ("flux.yaml", &flux("{}")),
        ("apps/a.yaml", &format!("{SECRET}  namespace: n\n")),
    ]);
    for dump in [&live, &live.replace("hunter2}", "hunter2"), &live.replace("kind: Secret\n", "")] {
        repo.write("dump", dump);
        for format in ["text", "json"] {
            let ran = repo.run(&["--live", "dump", "--format", format]);
            assert!(
                ran.code != 0 && !(ran.stdout.clone() + &ran.stderr).contains("hunter2"),
                "{ran:?}"
            );
        }
    }
}
