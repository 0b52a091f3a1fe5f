//! Other people's programs read our reports and our CI files.

use serde_json::Value;

use crate::scratch::{RELEASE, Ran, Scratch, release, run};
use crate::support::PROJECT;

/// Reports on two findings, one of them in an oddly named file and after text that is not ASCII.
fn reports() -> Scratch {
    let repository = Scratch::flux();
    repository.suspend();
    let odd = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
               metadata: {name: \"<é&\\e>\"}\nspec: {values: {é: 世}, suspend: true}\n";
    repository.write("other/é, <1>.yaml", odd);
    write_reports(&repository).exits(1);
    repository
}

fn write_reports(repository: &Scratch) -> Ran {
    repository.run(
        "gitops-lint check --select flux-suspended --output sarif=../a.sarif \
         --output gitlab=../gitlab.json --output junit=../junit.xml",
    )
}

fn json(repository: &Scratch, file: &str) -> Value {
    serde_json::from_str(&repository.read(file)).unwrap()
}

/// The schema lets all of these be absent.
#[test]
fn sarif_has_what_code_scanning_requires() {
    let sarif = json(&reports(), "../a.sarif");
    let (run, rules) = (&sarif["runs"][0], &sarif["runs"][0]["tool"]["driver"]["rules"]);
    let rule = rules.as_array().unwrap().iter().find(|rule| rule["id"] == "flux-suspended");
    for part in ["shortDescription", "fullDescription", "help"] {
        assert!(!rule.unwrap()[part]["text"].as_str().unwrap().is_empty());
    }
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let place = &run["results"][1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "other/%C3%A9%2C%20%3C1%3E.yaml");
    let region = ["startLine", "startColumn", "endLine", "endColumn"];
    assert_eq!(region.map(|key| place["region"][key].as_u64().unwrap()), [4, 24, 4, 37]);
}

#[test]
fn fingerprints_differ_and_survive_moved_lines() {
    let repository = reports();
    let before = json(&repository, "../gitlab.json");
    repository.write(RELEASE, &format!("# One\n# Two\n{}", release("suspend: true")));
    write_reports(&repository).exits(1);
    let after = json(&repository, "../gitlab.json");
    assert_eq!(after[0]["location"]["lines"]["begin"], 11);
    assert_eq!(after[0]["fingerprint"], before[0]["fingerprint"]);
    assert_ne!(after[0]["fingerprint"], after[1]["fingerprint"]);
}

#[test]
#[ignore = "needs check-jsonschema, and SARIF's schema at $SARIF_SCHEMA"]
fn sarif_fits_its_schema() {
    let (repository, schema) = (reports(), std::env::var("SARIF_SCHEMA").unwrap());
    let arguments = ["--regex-variant", "python", "--schemafile", &schema, "../a.sarif"];
    run(repository.command("check-jsonschema").args(arguments)).exits(0);
}

#[test]
#[ignore = "needs junitparser"]
fn junitparser_reads_the_report() {
    let script = "from junitparser import JUnitXml
cases = [case for suite in JUnitXml.fromfile('../junit.xml') for case in suite]
print(len({case.name for case in cases}), 'named,', sum(not case.is_passed for case in cases), 'failed')";
    let read = |repository: Scratch| run(repository.command("python3").args(["-c", script]));
    read(reports()).says("2 named, 2 failed");
    let clean = Scratch::flux();
    write_reports(&clean).exits(0);
    read(clean).says("1 named, 0 failed");
}

#[test]
#[ignore = "needs check-jsonschema, zizmor and actionlint"]
fn the_action_and_workflows_are_sound() {
    let project = Scratch::project();
    let workflows = ".github/workflows/ci.yml .github/workflows/release.yml";
    for check in [
        "check-jsonschema --builtin-schema vendor.github-actions action.yml".to_owned(),
        format!("check-jsonschema --builtin-schema vendor.github-workflows {workflows}"),
        format!("zizmor --offline --persona pedantic action.yml {workflows}"),
        format!("actionlint {workflows}"),
    ] {
        project.run(&check).exits(0);
    }
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_documented_gitlab_job_fits_its_schema() {
    let page = std::fs::read_to_string(format!("{PROJECT}/docs/other-ci.md")).unwrap();
    let scratch = Scratch::new();
    scratch.write("job.yml", page.split("```").find_map(|part| part.strip_prefix("yaml")).unwrap());
    scratch.run("check-jsonschema --builtin-schema vendor.gitlab-ci job.yml").exits(0);
}
