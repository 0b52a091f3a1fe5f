//! An unlisted manifest fails the change that makes it, and is a note after that.

mod support;

use support::Repo;

const KUSTOMIZATION: &str = "shop/kustomization.yaml";
const CACHE: &str = "shop/old 1 cache.yaml";

fn service(name: &str) -> String {
    format!("apiVersion: v1\nkind: Service\nmetadata:\n  name: {name}\n")
}

/// Two commits that both leave `CACHE` unlisted.
fn settled() -> Repo {
    let repo = Repo::new(&[
        (KUSTOMIZATION, "resources: [web.yaml, api.yaml]\n"),
        ("shop/web.yaml", &service("web")),
        ("shop/api.yaml", &service("api")),
        (CACHE, &service("cache")),
    ]);
    repo.commit();
    repo.commit();
    repo
}

/// Of the findings, in the order of their paths.
fn severities(repo: &Repo, arguments: &[&str]) -> String {
    let report = repo.report(&[arguments, &["--select", "kustomize-file-unlisted"]].concat());
    let findings = report["findings"].as_array().into_iter().flatten();
    findings.filter_map(|finding| finding["severity"].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_old_one_is_a_note_in_every_mode() {
    let repo = settled();
    repo.write(KUSTOMIZATION, "resources: [web.yaml, api.yaml]\nnamespace: shop\n");
    for mode in [&[][..], &["--staged"], &["--base", "HEAD^"], &["--root", "shop"]] {
        assert_eq!(severities(&repo, mode), "note", "{mode:?}");
    }
    repo.write(CACHE, service("cache").replace('\n', "\r\n"));
    assert_eq!(severities(&repo, &[]), "note");
    repo.write(
        ".gitops-lint.yaml",
        "rules: {kustomize-file-unlisted: {params: {leftover: warning}}}",
    );
    assert_eq!(severities(&repo, &[]), "warning");
}

#[test]
fn adding_editing_or_unlisting_warns_until_the_next_commit() {
    for (path, text, expected, later) in [
        ("shop/new 1 queue.yaml", service("queue"), "warning note", "note note"),
        (CACHE, service("redis"), "warning", "note"),
        (KUSTOMIZATION, "resources: [web.yaml]\n".into(), "warning note", "note note"),
    ] {
        let repo = settled();
        repo.write(path, text);
        repo.git(&["add", "--all"]);
        assert_eq!(severities(&repo, &["--staged"]), expected);
        repo.commit();
        assert_eq!(severities(&repo, &[]), expected);
        repo.commit();
        assert_eq!(severities(&repo, &[]), later);
        assert_eq!(severities(&repo, &["--base", "HEAD~2"]), expected);
    }
}

#[test]
fn a_new_kustomization_answers_for_old_files() {
    let repo = settled();
    repo.remove(KUSTOMIZATION);
    repo.commit();
    repo.write(KUSTOMIZATION, "resources: [web.yaml, api.yaml]\n");
    assert_eq!(severities(&repo, &["--base", "HEAD"]), "warning");
}

#[test]
fn with_no_history_it_warns() {
    let repo = settled();
    let source = format!("file://{}", repo.root().display());
    repo.git(&["clone", "--depth=1", &source, "shallow"]);
    let ran = repo.run(&["shallow"]);
    assert!(ran.code == 1 && ran.stdout.contains("warning[kustomize-file-unlisted]"), "{ran:?}");
}
