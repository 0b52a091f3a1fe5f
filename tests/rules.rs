//! The built-in rules: their examples, their fixes, and the files generated from them.

mod support;

use gitops_lint::examples::{self, Trial};
use gitops_lint::fix;
use gitops_lint::repo::Snapshot;
use gitops_lint::rules::{Catalog, Rule};
use support::{PROJECT, Repo};

#[test]
fn each_rule_is_complete_and_passes_its_examples() {
    let (catalog, home) = (Catalog::built_in().unwrap(), Snapshot::of([]));
    for rule in catalog.rules() {
        let (id, file) = (rule.id(), &Rule::read(rule.source).unwrap().file);
        assert_eq!(rule.source.path, format!("rules/{id}.yaml"));
        assert_eq!(format!("{:?}", rule.file.cases), format!("{:?}", file.cases), "{id} as JSON");
        assert!(
            !file.why.is_empty() && !file.examples.clean.is_empty(),
            "{id} lacks documentation"
        );
        assert!(file.complete_cases().iter().all(|case| case.help.is_some()), "{id} lacks a cure");
        assert!(file.replaces.iter().all(|other| catalog.get(other).is_some()), "{id}");
        let (_, failures) = examples::test(rule, &catalog, &home).unwrap();
        let failures: Vec<_> =
            failures.iter().map(|it| format!("{}: {}", it.span, it.message)).collect();
        assert!(failures.is_empty(), "{failures:#?}");
    }
}

#[test]
fn each_fix_cures_its_example() {
    let (catalog, home) = (Catalog::built_in().unwrap(), Snapshot::of([]));
    let mut fixed = 0;
    for rule in catalog.rules() {
        for example in &rule.with_examples().unwrap().examples.flagged {
            let mut trial = Trial::new(rule, example, &home).unwrap();
            let findings = trial.findings(&catalog).unwrap();
            let fixes = findings.iter().filter_map(|finding| finding.fix.as_ref());
            let plan = fix::plan(fixes.collect(), &home, &Default::default());
            let skipped: Vec<_> = plan.skipped.iter().map(|it| &it.reason).collect();
            assert!(skipped.is_empty(), "{}: {skipped:?}", rule.id());
            for file in plan.files {
                fixed += file.fixes;
                trial.files.insert(file.source.path.to_owned(), file.text);
            }
            let left = trial.findings(&catalog).unwrap();
            assert!(left.iter().all(|finding| finding.fix.is_none()), "{}: {left:#?}", rule.id());
        }
    }
    assert!(fixed > 40, "only {fixed} fixes were tried");
}

/// With `UPDATE_GENERATED=1`, this writes them.
#[test]
fn generated_files_are_current() {
    let outside = Repo::plain(&[]);
    for (file, arguments) in [
        ("docs/rules.md", ["rules", "--markdown"]),
        ("schemas/config.json", ["schema", "config"]),
        ("schemas/rule.json", ["schema", "rule"]),
    ] {
        let (path, current) = (format!("{PROJECT}/{file}"), outside.run(&arguments).stdout);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(committed == current, "{file} is stale: run `UPDATE_GENERATED=1 cargo test`");
    }
}
