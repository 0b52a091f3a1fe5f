//! Hostile and broken input, through the real binary: no panic, hang, silent pass or leak.

mod support;

use gitops_lint::examples::Trial;
use gitops_lint::repo::Snapshot;
use gitops_lint::rules::Catalog;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use support::{BINARY, NONE, Repo, URL};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n";
const FORMATS: [&str; 8] =
    ["text", "short", "json", "github", "sarif", "gitlab", "junit", "markdown"];

fn application() -> String {
    format!(
        "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: a}}
spec: {{source: {{repoURL: '{URL}', path: apps}}}}
"
    )
}

/// Flux applies `apps`, with these variables.
fn flux(variables: &str) -> String {
    format!(
        "\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {{name: a}}
spec: {{url: '{URL}'}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: a}}
spec: {{path: apps, sourceRef: {{kind: GitRepository, name: a}}, postBuild: {variables}}}
"
    )
}

fn doubling(levels: usize, leaf: &str) -> String {
    let level = |n: usize| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
    format!("a0: &a0 {leaf}\n{}", (1..levels).map(level).collect::<String>())
}

#[test]
fn a_file_past_a_limit_gets_a_finding_that_names_it() {
    for (rest, limit) in [
        (doubling(17, "x"), "200 times"),
        (doubling(9, &"x".repeat(100_000)), "16 MiB"),
        (format!("a: {}", "[".repeat(9999)), "200 levels"),
        (format!("a:\n{}", "-\n".repeat(400_000)), "250000 nodes"),
    ] {
        let ran = Repo::plain(&[("a.yaml", &format!("{MAP}{rest}"))]).run(&["--format=short"]);
        assert!(ran.code == 1 && ran.stdout.contains(limit), "{limit}: {ran:?}");
    }
}

#[test]
fn a_huge_file_is_a_finding_only_if_it_may_be_needed() {
    let repo = Repo::new(&[("app.yaml", &application()), ("apps/a.yaml", MAP)]);
    for path in ["apps/b.json", "data.json", "data.yaml"] {
        std::fs::File::create(repo.path(path)).unwrap().set_len(65 << 20).unwrap();
    }
    assert_eq!(
        repo.findings(&NONE),
        ["limit-exceeded apps/b.json:1", "limit-exceeded data.yaml:1"]
    );
}

#[test]
fn a_bomb_in_the_configuration_stops_the_run() {
    let bomb = format!("exclude: [&a {}{}]", "x".repeat(100_000), ", *a".repeat(50_000));
    let ran = Repo::plain(&[(".gitops-lint.yaml", &bomb)]).run(&NONE);
    assert!(ran.code == 2 && ran.stderr.contains("aliases expand"), "{ran:?}");
}

#[test]
fn growth_that_no_one_limit_catches_ends_the_run() {
    let variables = format!("{{substitute: {{a: {}}}}}", "x".repeat(1 << 18));
    let uses = format!("{MAP}a:\n{}", "- ${a}${a}${a}${a}\n".repeat(5000));
    let ran = Repo::new(&[("flux.yaml", &flux(&variables)), ("apps/a.yaml", &uses)]).run(&NONE);
    assert!(ran.code == 2 && ran.stderr.contains("limit on memory"), "{ran:?}");
}

#[test]
fn each_of_thousands_of_comments_allows_its_own_line() {
    let line = |n| format!("    k{n}: 1 # gitops-lint: allow metadata-not-string\n");
    let text = format!("{MAP}  labels:\n{}    last: 1\n", (0..5000).map(line).collect::<String>());
    assert_eq!(
        Repo::plain(&[("a.yaml", &text)]).findings(&NONE),
        ["metadata-not-string a.yaml:5006"]
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_inside_the_repository() {
    let outside = Repo::plain(&[("a.yaml", MAP)]);
    let repo = Repo::new(&[
        ("app.yaml", &application()),
        ("apps/a.yaml", MAP),
        ("one/kustomization.yaml", "resources: [out.yaml]"),
        ("two/kustomization.yaml", "resources: [loop]"),
    ]);
    let link = |target: &std::path::Path, path| std::os::unix::fs::symlink(target, repo.path(path));
    for path in ["apps/out.yaml", "one/out.yaml", "unused.yaml"] {
        link(&outside.path("a.yaml"), path).unwrap();
    }
    for (target, path) in [("loop.yaml", "apps/loop.yaml"), ("loop", "two/loop"), ("..", "two/up")]
    {
        link(target.as_ref(), path).unwrap();
    }
    let places: Vec<_> =
        repo.findings(&NONE).iter().map(|it| it.split_once(' ').unwrap().1.to_owned()).collect();
    let needed = [
        "apps/loop.yaml:1",
        "apps/out.yaml:1",
        "one/kustomization.yaml:1",
        "two/kustomization.yaml:1",
    ];
    assert_eq!(places, needed);
}

#[cfg(unix)]
#[test]
fn what_is_not_a_text_file_is_a_finding() {
    let repo = Repo::new(&[("tracked.yaml", MAP)]);
    repo.commit();
    repo.remove("tracked.yaml");
    repo.write("binary.yaml", b"\x7fELF\0\x01\xff");
    repo.write("latin.yaml", [MAP.as_bytes(), b"# caf\xe9\n"].concat());
    let pipes = ["pipe.yaml", "tracked.yaml", ".gitignore", ".sourceignore"];
    assert!(repo.command("mkfifo").args(pipes).status().unwrap().success());
    let places = ["binary.yaml:1", "latin.yaml:5", "pipe.yaml:1", "tracked.yaml:1"];
    assert_eq!(repo.findings(&NONE), places.map(|place| format!("file-unreadable {place}")));
}

#[cfg(unix)]
#[test]
fn what_may_not_be_read_is_a_finding() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let repo = Repo::plain(&[("a.yaml", MAP), ("shut/b.yaml", MAP)]);
    let set_mode = |path, mode| {
        std::fs::set_permissions(repo.path(path), std::fs::Permissions::from_mode(mode)).unwrap();
    };
    std::fs::copy(BINARY, repo.path("lint")).unwrap();
    [("", 0o755), ("a.yaml", 0), ("shut", 0)].into_iter().for_each(|(it, mode)| set_mode(it, mode));
    // Through a shell, since a file that was just written may still be busy.
    let mut command = repo.command("sh");
    if repo.root().metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    let ran = support::Ran::from(command.args(["-c", "./lint --format=short"]).output().unwrap());
    set_mode("shut", 0o755);
    assert!(ran.code == 1 && ran.stdout.matches("file-unreadable").count() == 2, "{ran:?}");
}

#[test]
fn values_stay_text_in_every_format() {
    let key = r#""\e[2J\r\n::error::x\u202e<b>": 1"#;
    let repo = Repo::plain(&[("a.yaml", &format!("{MAP}  labels: {{{key}}}\n"))]);
    for format in FORMATS {
        let out = repo.run(&["--format", format]).stdout;
        assert!(!out.contains(['\u{1b}', '\r']), "{format}: {out}");
        assert!(!out.lines().any(|line| line.trim().starts_with("::error::x")), "{format}: {out}");
    }
}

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

/// `FUZZ_ROUNDS` makes the tests on random input longer.
fn rounds() -> usize {
    std::env::var("FUZZ_ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(40)
}

/// Cuts, repeats or replaces a few pieces of the text.
fn mutate(text: &str, rng: &mut TestRng) -> String {
    const PIECES: &str = "null~[]~{}~é~\"\"~*a~&a ~<<: ~${a~${a:-é}~../~/~**~{a,~[~\\~-1~\
        99999999999999999999~|~\n---\n~\r~\t~{{ .a }}~# gitops-lint: allow ~!!str ~? ~- ~'~.";
    let pieces: Vec<_> = PIECES.split('~').collect();
    let mut words: Vec<_> = text.split_inclusive([' ', '\n', '/', ',', '"']).collect();
    for _ in 0..rng.random_range(1..4).min(words.len() / 4) {
        let [at, other] = [(); 2].map(|()| rng.random_range(0..words.len()));
        let (word, piece) = (words[at], pieces[rng.random_range(0..pieces.len())]);
        let end = &word[word.trim_end_matches([' ', '\n', ',', '"']).len()..];
        let new = [&[end][..], &[piece, end], &[piece, word], &[words[other]]]
            [rng.random_range(0..4)]
        .to_vec();
        words.splice(at..=at, new);
    }
    words.concat()
}

#[test]
fn mutated_examples_never_stop_a_run() {
    let (catalog, home) = (Catalog::built_in().unwrap(), Snapshot::of([]));
    let mut examples = Vec::new();
    for rule in catalog.rules() {
        let flagged = rule.with_examples().unwrap().examples.flagged;
        examples.extend(flagged.iter().map(|it| Trial::new(rule, it, &home).unwrap().files));
    }
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    for _ in 0..rounds() {
        let files = &examples[rng.random_range(0..examples.len())];
        let repo = Repo::new(&[]);
        let files: Vec<_> =
            files.iter().map(|(path, text)| (path, mutate(text, &mut rng))).collect();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        let format = FORMATS[rng.random_range(0..FORMATS.len())];
        let ran = repo.run(&["--unsafe-fixes", "--format", format]);
        assert!(
            ran.code < 2 && ran.code >= 0 || ran.stderr.contains(".gitops-lint.yaml"),
            "{files:?}\n{ran:?}"
        );
        let again = repo.run(&["--unsafe-fixes"]).stderr;
        assert!(!again.lines().any(|line| line.starts_with("fixed")), "{files:?}\n{again}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_findings() {
    let files = [
        (".gitops-lint.yaml", "ruleFolders: [rules]\nexclude:\n- gone\n"),
        ("a.yaml", &format!("{MAP}  uid: é\n")),
        (
            "kustomization.yaml",
            "resources: [a.yaml]\npatches:\n- target: {name: a}\n  patch: |\n    - {op: add, path: /metadata/managedFields, value: []}\n",
        ),
        (
            "rules/mine.yaml",
            "id: mine\nseverity: error\nsummary: s\nforbid: {path: kind}\nmessage: m\n",
        ),
    ];
    let clean = Repo::plain(&files).findings(&NONE);
    assert_eq!(clean.len(), 4, "{clean:?}");
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in ways {
        let repo = Repo::plain(&[]);
        files.iter().for_each(|(path, text)| repo.write(path, save(text)));
        assert_eq!(repo.findings(&NONE), clean);
    }
}

#[test]
fn a_document_that_kustomize_passes_over_is_reported_and_not_built() {
    let both = format!("{MAP}---\n{}", MAP.replace("name: a", "name: b"));
    let utf_16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    for (bytes, cause) in [
        (utf_16(&both), "UTF-16"),
        (both.replace('\n', "\r").into(), "carriage return"),
        (both.replace("---", "...").into(), "no `---`"),
    ] {
        let repo = Repo::plain(&[("kustomization.yaml", "resources: [a.yaml]")]);
        repo.write("a.yaml", &bytes);
        assert_eq!(repo.findings(&NONE), ["kustomize-document-skipped a.yaml:6"]);
        assert!(repo.run(&["--format=short"]).stdout.contains(cause));
        assert_eq!(repo.run(&["render", "."]).stdout, MAP);

        repo.write("one.yaml", MAP);
        repo.write("kustomization.yaml", "resources: [one.yaml]\npatches: [{path: a.yaml}]");
        assert_eq!(repo.findings(&NONE), ["kustomize-document-skipped a.yaml:6"]);
    }
}

#[test]
fn flux_takes_a_byte_order_mark_for_part_of_a_pattern() {
    let repo = Repo::plain(&[(".sourceignore", "\u{feff}/a\r\n/b\r\n"), ("a/x", ""), ("b/x", "")]);
    assert_eq!(repo.findings(&NONE), ["sourceignore-unmatched .sourceignore:1"]);
    assert!(repo.run(&NONE).stdout.contains("byte order mark"));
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
