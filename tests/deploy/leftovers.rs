//! Patterns and `ignoreDifferences` entries that nothing needs any more.

use crate::support::Repo;
use crate::{judge, repository, shop};

fn severities(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let report = repo.report(arguments);
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["severity"].as_str().unwrap().to_owned()).collect()
}

const FILES: &str =
    "\n=== shop/web.yaml\n@Service shop/web\n=== shop/load/job.yaml\n@Service shop/load";

fn application(rest: &str) -> String {
    format!(
        "=== app.yaml\n@Application argocd/shop\nspec:\n  source:\n    repoURL: @URL\n    path: shop\n{rest}{FILES}"
    )
}

#[test]
fn an_exclusion_is_a_warning_when_its_target_moves_and_a_note_afterwards() {
    let flux = shop(&format!("\n=== .sourceignore\nload/{FILES}"));
    for text in [flux, application("    directory: {recurse: true, exclude: 'load/*'}")] {
        let (repo, _) = repository(&text);
        repo.commit();
        std::fs::rename(repo.path("shop/load"), repo.path("shop/stress")).unwrap();
        assert_eq!(severities(&repo, &["--base", "HEAD"]), ["warning"]);
        repo.commit();
        repo.commit();
        assert_eq!(severities(&repo, &["--base", "HEAD"]), ["note"]);
        assert_eq!(severities(&repo, &[]), ["note"]);
    }
}

#[test]
fn a_new_or_mendable_pattern_is_a_warning() {
    let (repo, _) = repository(&shop(&format!("\n=== .sourceignore\n./shop/load/{FILES}")));
    repo.commit();
    repo.commit();
    repo.write(".sourceignore", "./shop/load/\nterraform/\n");
    assert_eq!(severities(&repo, &[]), ["warning", "warning"]);
}

#[test]
fn an_ignored_difference_that_is_near_no_object_is_a_note() {
    judge(&application(
        "  ignoreDifferences:
    - {group: batch, kind: Job} # argocd-ignore-differences-ineffective?
    - {kind: Service, name: site} # argocd-ignore-differences-ineffective!",
    ));
}

#[test]
fn the_help_names_what_was_misread() {
    let help = |text: &str| {
        let report = repository(text).0.report(&[]);
        assert!(!report["findings"][0]["message"].as_str().unwrap().contains('\n'));
        report["findings"][0]["help"].as_str().unwrap().to_owned()
    };
    let lines = "    directory:\n      exclude: |\n        web.yaml\n        api.yaml";
    assert!(help(&application(lines)).contains("Its lines are one pattern"));
    let annotation = "  annotations: {argocd.argoproj.io/manifest-generate-paths: shop}\nspec:";
    assert!(help(&application("").replace("spec:", annotation)).contains("Put a `/` before it"));
}

#[test]
fn an_include_may_name_endings_that_are_not_in_use_yet() {
    let include = |pattern: &str, mark: &str| {
        application(&format!("    directory: {{recurse: true, include: '{pattern}'}}{mark}"))
    };
    judge(&include("{*.yaml,*.yml,*.json}", ""));
    judge(&include("*.{yaml,yml}", ""));
    judge(&include("*.json", " # argocd-pattern-unmatched!"));

    let (repo, _) = repository(&include("{*.yaml,*.set.yaml}", ""));
    assert_eq!(severities(&repo, &[]), ["warning"]);
    repo.commit();
    repo.commit();
    assert_eq!(severities(&repo, &[]), ["note"]);
}

#[test]
fn an_alternative_needs_no_mending_for_what_another_matches() {
    let (repo, _) =
        repository(&application("    directory: {recurse: true, exclude: '{loads/*,l?ad/*}'}"));
    let report = repo.report(&[]);
    assert!(report["findings"][0]["message"].as_str().unwrap().ends_with("excludes nothing"));
}

#[test]
fn an_include_of_one_name_is_not_meant_for_longer_names() {
    let include = |file: &str, mark: &str| {
        let option = format!("    directory: {{recurse: true, include: '**/job.yaml'}}{mark}");
        judge(&format!("{}\n=== shop/{file}\n@Service shop/other", application(&option)));
    };
    include("job.yaml", " # argocd-include-leaves-out!");
    include("root-job.yaml", "");
}

#[test]
fn a_switch_that_is_off_is_a_warning_when_it_is_written() {
    let release = |name| {
        format!(
            "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
             metadata: {{name: {name}}}\nspec:\n  suspend: false\n"
        )
    };
    let (repo, _) = repository(&shop(FILES));
    repo.commit();
    repo.write("shop/releases.yaml", release("web"));
    assert_eq!(severities(&repo, &["--base", "HEAD"]), ["warning"]);
    repo.commit();
    repo.commit();
    assert_eq!(severities(&repo, &[]), ["note"]);
    repo.write("shop/releases.yaml", release("web") + &release("api"));
    assert_eq!(severities(&repo, &["--new-only"]), ["warning"]);
}
