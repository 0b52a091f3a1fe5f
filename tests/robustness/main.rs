//! Hostile and broken input, through the real binary: no panic, hang, silent pass or leak.

mod secrets;
#[path = "../support/mod.rs"]
mod support;

use gitops_lint::examples::Trial;
use gitops_lint::repo::Snapshot;
use gitops_lint::rules::Catalog;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use support::{BINARY, NONE, Repo, URL};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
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
