use clap::ValueEnum;
use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::finding::{Action, Edit, Fix, ObjectChange, Place, RuleInfo, Severity};
use crate::text::Source;

fn place(source: &'static Source, typed: &str, label: &str) -> Place {
    let at = source.text.find(typed).unwrap();
    Place { span: source.span(at..at + typed.len()), label: label.into() }
}

fn finding(place: Place) -> Finding {
    Finding {
        rule: "a-rule",
        severity: Severity::Error,
        message: "Something is wrong".into(),
        help: String::new(),
        fingerprint: format!("{:08x}", place.span.range().start),
        place,
        related: Vec::new(),
        objects: Vec::new(),
        fix: None,
    }
}

fn outcome(findings: Vec<Finding>) -> Outcome {
    Outcome { findings, files: 1, ..Outcome::default() }
}

fn render_with(format: Format, outcome: &Outcome, options: &Options) -> String {
    let mut out = Vec::new();
    write(format, outcome, options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn render(format: Format, outcome: &Outcome) -> String {
    render_with(format, outcome, &Options::default())
}

/// A run with one of everything.
fn sample(line_end: &str) -> Outcome {
    let source = |path, text: &str| Source::new(path, &text.replace('\n', line_end));
    let patch = source("apps/pausé, 1.yaml", "kind: HelmRelease\nspec: {é: 1, suspend: true}\n");
    let overlay = source("apps/kustomization.yaml", "resources: [web]\npatches:\n- path: p.yaml\n");
    let removed = Source::decode("apps/db.yaml", b"apiVersion: v1\nkind: Namespace\n", true);
    let note = Finding {
        rule: "data-deleted",
        severity: Severity::Note,
        message: "Namespace db will be pruned".into(),
        help: "Protect it first, and only then remove the file in a second commit,\nonce \
               `flux reconcile kustomization apps` has finished:\n\
               kubectl annotate namespace db kustomize.toolkit.fluxcd.io/prune=disabled \
               --overwrite --context production\n"
            .into(),
        objects: vec!["Namespace/db".into()],
        ..finding(place(removed, "kind: Namespace", ""))
    };
    let suspend = place(patch, "suspend: true", "set here");
    let error = Finding {
        rule: "flux-suspended",
        message: "HelmRelease ${APP} is suspended in git, so `flux resume` will not last".into(),
        help: "Remove the field.".into(),
        related: vec![place(overlay, "path: p.yaml", "applied here"), place(patch, "kind", "")],
        objects: ('a'..='f').map(|name| format!("HelmRelease/web/{name}")).collect(),
        fix: Some(Fix { edit: Edit::RemoveField, safe: false, target: suspend.span }),
        ..finding(suspend)
    };
    let rule = |id, severity, summary| RuleInfo { id, severity, summary, why: "One.\n\nTwo." };
    let change = |cluster: &str, action, object: &str| ObjectChange {
        cluster: cluster.into(),
        action,
        object: object.into(),
    };
    Outcome {
        findings: vec![note, error],
        rules: vec![
            rule("data-deleted", Severity::Note, "The change deletes data."),
            rule("flux-suspended", Severity::Error, "A Flux object is suspended."),
        ],
        files: 3,
        objects: 7,
        deployments: 1,
        suppressed: 2,
        unseen: [("remote base", 2), ("repository of charts", 3)].into(),
        changes: Some(vec![
            change("production", Action::Edited, "HelmRelease/web/a"),
            change("production", Action::Removed, "Namespace/db"),
            change("staging", Action::Added, "Service/web/a"),
        ]),
    }
}

#[test]
fn each_format_under_any_line_end() {
    let options = Options { path_prefix: "deploy/".into(), ..Options::default() };
    for &format in Format::value_variants() {
        let report = render_with(format, &sample("\n"), &options);
        let name = format!("{format:?}").to_lowercase();
        insta::assert_snapshot!(name, report.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
        for line_end in ["\r\n", "\r"] {
            let mut saved = sample(line_end);
            saved.findings[1].fingerprint = sample("\n").findings.remove(1).fingerprint;
            assert_eq!(render_with(format, &saved, &options), report);
        }
    }
}

#[test]
fn a_clean_run_says_what_it_checked_unless_quiet() {
    assert_eq!(render(Format::Text, &outcome(Vec::new())), "No findings in 1 file.\n");
    assert!(render(Format::Short, &Outcome::default()).starts_with("No Kubernetes manifests"));
    let quiet = Options { quiet: true, ..Options::default() };
    assert_eq!(render_with(Format::Text, &Outcome::default(), &quiet), "");
    assert_eq!(render_with(Format::Gitlab, &Outcome::default(), &quiet), "[]\n");
    assert!(render_with(Format::Junit, &Outcome::default(), &quiet).contains("<testcase "));
    assert!(render_with(Format::Text, &sample("\n"), &quiet).contains("note[data-deleted]"));
}

#[test]
fn colour_only_when_asked() {
    let color = Options { color: true, ..Options::default() };
    for &format in Format::value_variants() {
        let is_for_terminals = matches!(format, Format::Text | Format::Short | Format::Statistics);
        assert_eq!(render_with(format, &sample("\n"), &color).contains('\x1b'), is_for_terminals);
    }
}

#[test]
fn annotates_an_error_in_a_configuration() {
    let source = Source::new(".gitops-lint.yaml", "rules:\n\tflux-suspend: off");
    let span = place(source, "flux-suspend", "").span;
    insta::assert_snapshot!(annotated_error("No such rule", "Did you mean `x`?", span, false));
}

#[test]
fn no_format_shows_a_secret() {
    let long = format!("{{kind: Secret, data: {{a: {}, b: c}}}}", "hunter2".repeat(99));
    for text in [
        "kind: Secret\nstringData:\n  a: |\n    hunter2\n    hunter2\n  b: hunter2\n",
        "kind: Secret\ndata: {a: hunter2, b: [hunter2\n",
        &long,
    ] {
        let source = Source::new("secret.yaml", text);
        let at = |start| {
            let place = Place { span: source.span(start..start + 1), label: String::new() };
            let edit = Edit::Replace("hunter2".into());
            Finding { fix: Some(Fix { edit, safe: true, target: place.span }), ..finding(place) }
        };
        let outcome = outcome((0..text.len()).map(at).collect());
        for &format in Format::value_variants() {
            let report = render(format, &outcome);
            assert!(!report.contains("hun") && !report.contains("r2"), "{format:?}");
        }
        assert!(render(Format::Text, &outcome).contains("***"));
    }
}

#[test]
fn a_huge_line_is_clipped_around_each_place() {
    let filler = "é: 1, ".repeat(100_000);
    let source = Source::new("a.json", &format!("{{{filler}first: 1, {filler}last: 2}}"));
    let related = vec![place(source, "last", "and here")];
    let outcome = outcome(vec![Finding { related, ..finding(place(source, "first", "here")) }]);
    insta::assert_snapshot!(render(Format::Text, &outcome));
}

#[test]
fn a_long_report_points_to_shorter_ones_and_its_summary_fits() {
    let source = Source::new("a.yaml", &"key: value\n".repeat(4000));
    let many = |message: &str| {
        let at = |line: usize| Finding {
            message: message.into(),
            help: "Mend it. ".repeat(40),
            ..finding(Place { span: source.span(source.line(line)), label: String::new() })
        };
        Outcome { changes: sample("\n").changes, ..outcome((1..=4000).map(at).collect()) }
    };
    let text = render(Format::Text, &many("Short"));
    assert!(text.lines().last().unwrap().contains("--new-only"));

    let without_help = render(Format::Markdown, &many("Short"));
    assert_eq!(without_help.matches("- `a.yaml:").count(), 4000);
    let cut = render(Format::Markdown, &many(&"Long ".repeat(100)));
    assert!(cut.contains("more findings") && cut.contains("removed `Namespace/db`"));
    assert!(without_help.len().max(cut.len()) <= 1 << 20);
}

fn quoting(text: &str) -> Outcome {
    let source = Source::new(text, text);
    let place = Place { span: source.span(0..source.text.len()), label: text.into() };
    let finding = Finding {
        message: text.into(),
        help: text.into(),
        related: vec![place.clone()],
        objects: vec![text.into(); 2],
        ..finding(place)
    };
    let change = ObjectChange { cluster: text.into(), action: Action::Added, object: text.into() };
    Outcome { changes: Some(vec![change]), ..outcome(vec![finding]) }
}

#[test]
fn users_text_stays_text() {
    let text = "::error::a\n ::warning::b ##[group]\x1b[2J\u{9b}\u{202e}\0 100%0A <b>&\"";
    for &format in Format::value_variants() {
        let report = render(format, &quoting(text));
        assert!(!report.contains(['\x1b', '\u{9b}', '\u{202e}', '\0']), "{report}");
        assert!(!report.contains("##["), "{report}");
        let commands = report.lines().filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), usize::from(format == Format::Github), "{report}");
    }
    assert!(render(Format::Github, &quoting(text)).contains("100%250A"));
    assert!(render(Format::Junit, &quoting(text)).contains("&lt;b&gt;&amp;&quot;"));
    let json: Value = serde_json::from_str(&render(Format::Json, &quoting(text))).unwrap();
    assert_eq!(json["findings"][0]["message"], text);
}

#[test]
fn markdown_makes_no_link_image_or_tag() {
    let text = "A ![i](https://example.com) <img> www.example.com ` @all\n``` <b>";
    insta::assert_snapshot!(render(Format::Markdown, &quoting(text)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_places_are_drawn(
        text in "([a: é世\t\x1b]{0,200}(\n|\r\n|\r)?){0,4}",
        ends in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 1..4),
    ) {
        let source = Source::new("a.yaml", &text);
        let bounds: Vec<_> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
        let mut places = ends.iter().enumerate().map(|(number, (a, b))| {
            let (a, b) = (*a.get(&bounds), *b.get(&bounds));
            Place { span: source.span(a.min(b)..a.max(b)), label: format!("label {number}") }
        });
        let first = finding(places.next().unwrap());
        let report = render(Format::Text, &outcome(vec![Finding { related: places.collect(), ..first }]));
        for number in 0..ends.len() {
            prop_assert_eq!(report.matches(&format!("label {number}")).count(), 1, "{}", report);
        }
    }
}

#[test]
fn many_notes_of_one_rule_get_a_line_each() {
    let source = Source::new("a.yaml", "a: 1\n");
    let excerpts = |severity, changes| {
        let findings = (0..5).map(|_| Finding { severity, ..finding(place(source, "a", "")) });
        let text = render(Format::Text, &Outcome { changes, ..outcome(findings.collect()) });
        assert_eq!(text.matches("Something is wrong").count(), 5);
        text.matches("a: 1").count()
    };
    assert_eq!(excerpts(Severity::Note, None), 3);
    assert_eq!(excerpts(Severity::Note, Some(Vec::new())), 5);
    assert_eq!(excerpts(Severity::Warning, None), 5);
}
