//! Real commits through a bare git hook, pre-commit and prek.

use std::os::unix::fs::PermissionsExt;

use crate::install::one_build_at_a_time;
use crate::scratch::{LISTING, NAMESPACE, RELEASE, Ran, Scratch, release};

const SUSPEND_LINE: &str = "apps/release.yaml:9";

/// A repository before its first commit, with one of this project's hooks run by `tool`.
fn with_hook(tool: &str, project: &Scratch, id: &str) -> Scratch {
    let repository = Scratch::flux();
    let (url, commit) = (project.url(), project.git("rev-parse HEAD"));
    let config = format!("repos:\n- repo: {url}\n  rev: '{commit}'\n  hooks:\n  - id: {id}\n");
    repository.write(".pre-commit-config.yaml", &config);
    repository.git("add .");
    repository.run(&format!("{tool} install -t pre-commit -t pre-merge-commit")).exits(0);
    repository
}

fn commit(repository: &Scratch) -> Ran {
    repository.run("git commit --quiet --message change")
}

fn refused_then_accepted(repository: &Scratch) {
    repository.suspend();
    repository.git("add .");
    commit(repository).exits(1).says(SUSPEND_LINE);
    repository.write(RELEASE, &release("timeout: 1m"));
    repository.git("add .");
    commit(repository).exits(0).omits("No findings");
    assert_eq!(repository.git("rev-list --count HEAD"), "1");
}

fn judges_what_is_committed(repository: &Scratch) {
    let start = repository.git("rev-parse HEAD");
    let start_again = || {
        repository.git(&format!("reset --hard {start}"));
        repository.git("clean --force -d");
    };

    repository.git(&format!("rm {RELEASE}"));
    commit(repository).exits(1).says(LISTING);

    start_again();
    repository.write(".sourceignore", "/apps/release.yaml\n");
    repository.git("add .");
    commit(repository).exits(1).says(".sourceignore");

    start_again();
    repository.write("apps/new.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: new}\n");
    repository.write(LISTING, "resources: [namespace.yaml, release.yaml, new.yaml]\n");
    repository.git(&format!("add {LISTING}"));
    commit(repository).exits(1).says("new.yaml");
    repository.git("add .");
    commit(repository).exits(0);

    // Partly staged, each way round.
    start_again();
    repository.suspend();
    repository.git("add .");
    repository.write(RELEASE, &release("timeout: 2m"));
    commit(repository).exits(1).says(SUSPEND_LINE);
    repository.git("add .");
    repository.suspend();
    commit(repository).exits(0);

    // These stage into an index of their own.
    repository.run("git commit --all --message change").exits(1).says(SUSPEND_LINE);
    repository.run(&format!("git commit --message change {RELEASE}")).exits(1).says(SUSPEND_LINE);

    start_again();
    repository.drop_namespace();
    repository.git("add .");
    commit(repository).exits(1).says("shop");

    start_again();
    repository.write(".gitops-lint.yaml", "rules:\n  flux-suspended: note\n");
    repository.suspend();
    repository.git("add .");
    commit(repository).exits(0).says("note[").says(SUSPEND_LINE);
    start_again();
}

fn works_in_a_linked_worktree(repository: &Scratch) {
    let linked = repository.beside("linked");
    repository.git("worktree add ../linked");
    linked.suspend();
    linked.run("git commit --all --message change").exits(1).says(SUSPEND_LINE);
    linked.write(RELEASE, &release("timeout: 2m"));
    linked.run("git commit --all --message change").exits(0);
}

fn a_merge_answers_only_for_its_own_changes(repository: &Scratch) {
    repository.git("switch --create topic");
    repository.drop_namespace();
    repository.commit_unchecked();
    repository.git("switch main");
    repository.write("cluster/db.yaml", &repository.read(NAMESPACE).replace("shop", "database"));
    let before = repository.commit_unchecked();

    repository.run("git merge --no-edit topic").exits(0);

    repository.git(&format!("reset --hard {before}"));
    repository.git("merge --no-commit topic");
    repository.git("rm cluster/db.yaml");
    commit(repository).exits(1).says("database").omits("shop");
    repository.git("checkout HEAD -- cluster/db.yaml");
    repository.suspend();
    repository.git("add .");
    commit(repository).exits(1).says(SUSPEND_LINE);
    repository.write(RELEASE, &release("timeout: 1m"));
    repository.git("add .");
    commit(repository).exits(0);
}

fn every_kind_of_commit(repository: &Scratch) {
    refused_then_accepted(repository);
    judges_what_is_committed(repository);
    works_in_a_linked_worktree(repository);
    a_merge_answers_only_for_its_own_changes(repository);
}

fn with_bare_hook(arguments: &str) -> Scratch {
    let repository = Scratch::flux();
    for hook in [".git/hooks/pre-commit", ".git/hooks/pre-merge-commit"] {
        repository.write(hook, &format!("#!/bin/sh\nexec gitops-lint check {arguments}\n"));
        let executable = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(repository.path.join(hook), executable).unwrap();
    }
    repository
}

#[test]
fn a_bare_git_hook() {
    let repository = with_bare_hook("--hook");
    every_kind_of_commit(&repository);
    assert_eq!(repository.run("git commit -q --allow-empty -m clean").exits(0).text, "");
}

/// A fix lands on the disk, so the commit must stop until it is staged.
fn fixes(repository: &Scratch) {
    let exported = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n";
    repository.write(NAMESPACE, &format!("{exported}  resourceVersion: '7'\n"));
    repository.git("add .");
    commit(repository).exits(1);
    assert_eq!(repository.read(NAMESPACE), exported);
    repository.git("add .");
    commit(repository).exits(0);
}

#[test]
fn a_bare_git_hook_that_fixes() {
    fixes(&with_bare_hook("--hook --fix"));
}

fn with_an_installed_binary(tool: &str) {
    let project = Scratch::project();
    project.run(&format!("{tool} validate-manifest .pre-commit-hooks.yaml")).exits(0);
    let repository = with_hook(tool, &project, "gitops-lint-system");
    every_kind_of_commit(&repository);

    let range = format!("{tool} run --from-ref HEAD~ --to-ref HEAD");
    repository.run(&range).exits(1).says("shop");

    let all_files = format!("{tool} run --all-files");
    repository.write("cluster/untracked.yaml", &release("suspend: true"));
    repository.run(&all_files).exits(0);
    repository.suspend();
    repository.run(&all_files).exits(1).says(SUSPEND_LINE).omits("untracked");
}

fn built_from_source(tool: &str) {
    let _turn = one_build_at_a_time();
    let project = Scratch::project();
    let repository = with_hook(tool, &project, "gitops-lint");
    refused_then_accepted(&repository);
    let built = repository.beside(tool).run("find . -name gitops-lint -type f").text;
    assert!(built.contains("/bin/gitops-lint"), "{tool} built nothing");

    let config = repository.read(".pre-commit-config.yaml");
    repository.write(
        ".pre-commit-config.yaml",
        &config.replace("id: gitops-lint", "id: gitops-lint-fix"),
    );
    fixes(&repository);
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_with_an_installed_binary() {
    with_an_installed_binary("pre-commit");
}

#[test]
#[ignore = "needs prek"]
fn prek_with_an_installed_binary() {
    with_an_installed_binary("prek");
}

#[test]
#[ignore = "needs prek"]
fn prek_runs_it_from_a_subproject() {
    let project = Scratch::project();
    let repository = with_hook("prek", &project, "gitops-lint-system");
    repository.write("apps/.pre-commit-config.yaml", &repository.read(".pre-commit-config.yaml"));
    repository.write(".pre-commit-config.yaml", "repos: []\n");
    refused_then_accepted(&repository);
    works_in_a_linked_worktree(&repository);
}

/// pre-commit takes the newest dependencies.
#[test]
#[ignore = "needs pre-commit and the crate registry"]
fn pre_commit_builds_from_source() {
    built_from_source("pre-commit");
}

/// prek takes those of Cargo.lock.
#[test]
#[ignore = "needs prek and the crate registry"]
fn prek_builds_from_source() {
    built_from_source("prek");
}
