//! `.gitops-lint.yaml` and a team's own rules.

mod support;

use support::{NONE, PROJECT, Ran, Repo};

fn service(name: &str, annotation: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Service\nmetadata:\n  name: {name}\n  annotations:\n    {annotation}\n"
    )
}

fn configured(config: &str) -> Repo {
    Repo::plain(&[
        (".gitops-lint.yaml", config),
        ("shop/web.yaml", &service("web", "example.com/team: shop")),
        ("vendor/db.yaml", &service("db", "example.org/team: db")),
        ("vendor/job.yaml", "apiVersion: batch/v1\nkind: CronJob\nspec: {suspend: true}\n"),
    ])
}

#[track_caller]
fn assert_refused(ran: Ran, place: &str, words: &str) {
    let said =
        ran.stderr.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    assert!(ran.code == 2 && said.contains(place) && said.contains(words), "{}", ran.stderr);
}

#[test]
fn naming_an_opt_in_rule_turns_it_on() {
    assert_eq!(configured("").findings(&[]), NONE);
    assert_eq!(configured("").findings(&["--select", "job-suspended"]).len(), 1);
    let as_note = configured("rules: {job-suspended: note}");
    assert_eq!(as_note.findings(&[]), ["job-suspended vendor/job.yaml:3"]);
    assert_eq!(as_note.run(&[]).code, 0);
    assert_eq!(configured("{rules: {job-suspended: note}, failOn: note}").run(&[]).code, 1);
    assert_eq!(configured("{rules: {job-suspended: on}, exclude: [vendor]}").findings(&[]), NONE);
}

#[test]
fn overrides_change_levels_and_parameters_by_path_or_object() {
    let with = |overrides: &str| {
        let rules = "rules: {annotation-prefix: {params: {allow: [example.com]}}}";
        configured(&format!("{rules}\noverrides: [{overrides}]")).findings(&[])
    };
    let own_list = "rules: {annotation-prefix: {params: {allow: [example.org]}}}";
    assert_eq!(with(""), ["annotation-prefix vendor/db.yaml:6"]);
    for others in [
        "except: {kind: Service}",
        "file: vendor, except: {name: db}",
        "serverSide: true",
        "fluxSince: '9.0'",
        "repositoryHasGroup: example.org",
    ] {
        assert_eq!(
            with(&format!("{{match: {{{others}}}, rules: {{annotation-prefix: off}}}}")).len(),
            1,
            "{others}"
        );
    }
    assert_eq!(with("{match: {name: db}, rules: {annotation-prefix: off}}"), NONE);
    assert_eq!(with(&format!("{{match: {{file: vendor}}, {own_list}}}")), NONE);
    assert_eq!(
        with(&format!("{{match: {{kind: Service}}, {own_list}}}")),
        ["annotation-prefix shop/web.yaml:6"]
    );
    assert_eq!(with("{match: {file: 'vendor/*.yaml'}, rules: {job-suspended: on}}").len(), 2);
}

#[test]
fn a_mistake_in_the_configuration_is_shown_at_its_place() {
    for (config, line, words) in [
        ("failOn: error\nexcludes: []", 2, "`exclude`?"),
        ("rules:\n  flux-suspnded: off", 2, "`flux-suspended`?"),
        ("rules:\n  flux-suspended: of", 2, "`off`?"),
        ("clusters:\n- path: shop\n  controller: unknown", 3, "flux, flux-v1, argocd."),
        ("clusters:\n- path: shop\n  fluxVersion: latest", 3, "no Flux release"),
        ("rules:\n  annotation-prefix:\n    params:\n      alow: []", 4, "`allow`?"),
        ("rules:\n  annotation-prefix:\n    params:\n      allow: {a: b}", 4, "a value or a list"),
        ("rules:\n  annotation-prefix:\n    params:\n      unprefixed: denny", 4, "deny"),
        ("overrides:\n  - match: {knd: Job}\n    rules: {}", 2, "`kind`?"),
        ("# é\nexclude: ['a[']", 2, "not a glob"),
        ("clusters:\n  - path: shpo", 2, "`shop`?"),
        ("ruleFolders: [policy]", 1, "no rule file"),
        ("rules: {}\nrules: {}", 2, "twice"),
    ] {
        assert_refused(configured(config).run(&[]), &format!(".gitops-lint.yaml:{line}:"), words);
    }
}

const RULE: &str = "\
id: too-many-replicas
severity: warning
summary: A Deployment is too large.
params: {most: 3}
match: {kind: Deployment}
forbid: {path: spec.replicas, greaterThan: $most}
message: '{object} has {value} replicas, more than {most}'
examples:
  flagged: ['{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 4}}']
  clean: ['{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3}}']
";

fn with_rule(rule: &str) -> Repo {
    let web = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 5}}";
    Repo::plain(&[
        (".gitops-lint.yaml", "ruleFolders: [policy]"),
        ("policy/rule.yaml", rule),
        ("web.yaml", web),
    ])
}

#[test]
fn a_team_rule_runs_like_a_built_in_one() {
    let repo = with_rule(RULE);
    assert_eq!(
        repo.report(&[])["findings"][0]["message"],
        "Deployment/web has 5 replicas, more than 3"
    );
    repo.write(
        ".gitops-lint.yaml",
        "ruleFolders: [policy]\nrules: {too-many-replicas: {params: {most: 5}}}",
    );
    assert_eq!(repo.findings(&[]), NONE);
}

#[test]
fn test_tells_a_miss_from_a_false_alarm_and_wants_examples() {
    assert_eq!(with_rule(RULE).run(&["test"]).code, 0);
    for (rule, words) in [
        (RULE.replace("most: 3", "most: 9"), "miss"),
        (RULE.replace("most: 3", "most: 1"), "false alarm"),
        (RULE.replace("{value}", "{vlaue}"), "{vlaue}"),
        (RULE.split("examples:").next().unwrap().to_owned(), "no example"),
    ] {
        let ran = with_rule(&rule).run(&["test"]);
        assert!(ran.code == 1 && ran.stdout.contains(words), "{words}: {ran:?}");
    }
}

#[test]
fn a_mistake_in_a_rule_is_shown_at_its_line() {
    for (old, new, line, words) in [
        ("greaterThan", "greaterThen", 6, "`greaterThan`?"),
        ("$most", "$mots", 6, "`most`?"),
        ("spec.replicas", "spec..replicas", 6, "not a path"),
        ("greaterThan: $most", "regex: '('", 6, "not a regex"),
        ("severity: warning", "severity: warn", 2, "warning"),
        ("too-many-replicas", "flux-suspended", 1, "this id already"),
        ("forbid", "# forbid", 1, "exactly one"),
        (
            "forbid: {path: spec.replicas, greaterThan: $most}",
            "check: {name: near-kye}",
            6,
            "`near-key`?",
        ),
    ] {
        assert_refused(
            with_rule(&RULE.replace(old, new)).run(&[]),
            &format!("policy/rule.yaml:{line}:"),
            words,
        );
    }
}

#[test]
fn the_rules_of_the_guide_pass_their_examples() {
    let guide = std::fs::read_to_string(format!("{PROJECT}/docs/custom-rules.md"))
        .unwrap()
        .replace('\r', "");
    let blocks = guide.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let repo = Repo::plain(&[(".gitops-lint.yaml", "ruleFolders: [policy]")]);
    let rules: Vec<_> = blocks.filter(|block| block.starts_with("id: ")).collect();
    rules.iter().enumerate().for_each(|(at, rule)| repo.write(&format!("policy/{at}.yaml"), rule));
    let ran = repo.run(&["test"]);
    assert!(ran.code == 0 && rules.len() >= 3, "{}{}", ran.stdout, ran.stderr);
}

/// What users have stored must open in every later release, so that folder is only ever added to.
#[test]
fn stored_files_that_use_every_key_still_open() {
    let (nowhere, stored) = (Repo::plain(&[]), format!("{PROJECT}/fixtures/stored"));
    assert_eq!(nowhere.findings(&[&stored]), ["service-port-low clusters/prod/web.yaml:8"]);
    assert_eq!(nowhere.run(&["test", "--root", &stored]).code, 0);
}

#[test]
fn no_configuration_is_passed_over_in_silence() {
    let job = ("job.yaml", "{apiVersion: batch/v1, kind: Job, spec: {suspend: true}}");
    let config = "rules: {job-suspended: on}";
    let ignored =
        Repo::new(&[job, (".gitops-lint.yaml", config), (".gitignore", ".gitops-lint.yaml")]);
    assert_eq!(ignored.findings(&[]), ["job-suspended job.yaml:1"]);
    let misnamed = Repo::new(&[job, (".gitops-lint.yml", config)]);
    assert_refused(misnamed.run(&[]), ".gitops-lint.yml", "Rename it");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_configuration_or_rule_is_followed_or_refused() {
    let link =
        |target: &str, repo: &Repo, path| std::os::unix::fs::symlink(target, repo.path(path));
    let outside = Repo::plain(&[("a.yaml", "")]);
    for target in ["gone", ".gitops-lint.yaml", outside.path("a.yaml").to_str().unwrap()] {
        let repo = Repo::new(&[]);
        link(target, &repo, ".gitops-lint.yaml").unwrap();
        assert_refused(repo.run(&NONE), ".gitops-lint.yaml", "leads to no file");
    }
    let repo = Repo::new(&[("shared", "ruleFolders: [policy]"), ("policy/README", "")]);
    link("shared", &repo, ".gitops-lint.yaml").unwrap();
    link("gone", &repo, "policy/a.yaml").unwrap();
    assert_refused(repo.run(&NONE), "policy/a.yaml", "leads to no file");
}

#[test]
fn a_folder_can_be_declared_to_be_flux_v1s() {
    let repo = Repo::plain(&[
        ("old/web.yaml", &service("web", "fluxcd.io/automated: 'true'")),
        ("new/source.yaml", "{apiVersion: source.toolkit.fluxcd.io/v1, kind: Bucket}"),
    ]);
    assert_eq!(repo.findings(&[]), ["flux-v1-key old/web.yaml:6"]);
    repo.write(".gitops-lint.yaml", "clusters: [{path: old, controller: flux-v1}]");
    assert_eq!(repo.findings(&[]), NONE);
}
