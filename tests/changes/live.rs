//! `--live`: reading a dump, and finding each object in it. `tests/apiserver.rs` has real dumps.

use serde_json::{Value, json};

use crate::platform::*;
use crate::support::{BINARY, NONE, Repo};
use crate::{CLAIM, WEB, annotated};

const FILE: &str = "apps/shop/web.yaml";
const HELD: [&str; 1] = ["live-object-held apps/shop/web.yaml:2"];
const STAYS: [&str; 1] = ["live-field-stays apps/shop/web.yaml:10"];
const DISABLED: &str = "kustomize.toolkit.fluxcd.io/reconcile: disabled";

fn against(repo: &Repo, dump: impl ToString, more: &[&str]) -> Vec<String> {
    repo.write(".git/dump", dump.to_string());
    repo.findings(&[&["--live", ".git/dump", "--select", COMPARING], more].concat())
}

/// The manifest, with each manager holding `fields`.
fn owned(manifest: &str, managers: &[&str], fields: Value) -> Value {
    let mut live: Value = serde_yaml::from_str(manifest).unwrap();
    let entry = |name| json!({"manager": name, "operation": "Update", "fieldsV1": fields});
    live["metadata"]["managedFields"] = managers.iter().map(entry).collect();
    live
}

fn priority_held_by(manager: &str) -> Value {
    owned(
        WEB,
        &[manager],
        json!({"f:spec": {"f:template": {"f:spec": {"f:priorityClassName": {}}}}}),
    )
}

fn without_priority() -> String {
    WEB.replace("      priorityClassName: high\n", "")
}

#[test]
fn a_dump_may_be_yaml_or_json_in_a_file_or_a_pipe() {
    let repo = flux("").with(FILE, WEB);
    let live = annotated(WEB, DISABLED);
    assert_eq!(against(&repo, format!("{CLAIM}---\n{live}"), &[]), HELD);
    let list = json!({"kind": "List", "items": [owned(&live, &[], json!({}))]});
    assert_eq!(against(&repo, format!("{list:#}"), &[]), HELD);
    let pipe = std::fs::File::open(repo.path(".git/dump")).unwrap();
    let status = repo.command(BINARY).args(["--live", "-"]).stdin(pipe).output().unwrap().status;
    assert_eq!(status.code(), Some(1));
}

#[test]
fn what_is_no_dump_is_exit_2() {
    let repo = flux("").with(FILE, WEB);
    let list = "kind: List\nitems: []\n";
    for dump in ["", "NAME READY\nweb 1/1\n", "kind: [", "kind: Status\n", &list.repeat(2)] {
        repo.write(".git/dump", dump);
        assert_eq!(repo.run(&["--live", ".git/dump"]).code, 2, "{dump}");
    }
    assert_eq!(against(&repo, list, &[]), NONE);
}

#[test]
fn what_a_dump_lacks_is_counted_as_unseen() {
    let repo = flux("").with(FILE, WEB).with(".git/dump", WEB);
    let unseen = repo.report(&["--live", ".git/dump"])["summary"]["unseen"].clone();
    assert_eq!(
        unseen,
        json!({"object without a live twin": 4, "live object without managedFields": 1})
    );
}

#[test]
fn commands_name_the_namespace_that_git_leaves_out() {
    let bare = WEB.replace("  namespace: shop\n", "");
    for repo in [Repo::new(&[]), flux("targetNamespace: shop")] {
        let repo = repo.with(FILE, &bare);
        assert_eq!(against(&repo, annotated(WEB, DISABLED), &[]), HELD);
        assert_eq!(
            help_lines(&repo.report(&["--live", ".git/dump"])["findings"][0], "kubectl"),
            ["kubectl annotate deployment.apps/web -n shop kustomize.toolkit.fluxcd.io/reconcile-"]
        );
    }
    let elsewhere = annotated(WEB, DISABLED).replace("shop", "store");
    assert_eq!(against(&flux("").with(FILE, WEB), elsewhere, &[]), NONE);
}

#[test]
fn a_dump_is_held_against_the_cluster_that_it_is_most_like() {
    let repo = flux("")
        .with(FILE, WEB)
        .with("clusters/dev/flux-system/gotk-sync.yaml", bootstrap("clusters/dev"))
        .with("clusters/dev/shop.yaml", kustomization("shop", "apps/dev", ""))
        .with("apps/dev/web.yaml", WEB.replace("web:1", "web:2"));
    let live = annotated(WEB, DISABLED);
    assert_eq!(against(&repo, &live, &[]), HELD);
    let in_dev = ["live-object-held apps/dev/web.yaml:2"];
    assert_eq!(against(&repo, live.replace("web:1", "web:2"), &[]), in_dev);
    assert_eq!(against(&repo, &live, &["--cluster", "clusters/dev"]), in_dev);
    assert_eq!(repo.run(&["--live", ".git/dump", "--cluster", "nowhere"]).code, 2);
}

#[test]
fn two_entry_points_may_share_a_cluster() {
    let repo = flux("")
        .with("argocd/web.yaml", application("web", "apps/web", ""))
        .with("apps/web/web.yaml", without_priority());
    let dump = format!("{SETTINGS}---\n{}", priority_held_by("kubectl-edit"));
    assert_eq!(against(&repo, dump, &[]), ["live-field-stays apps/web/web.yaml:10"]);
}

#[test]
fn a_field_stays_unless_the_controller_takes_it_over() {
    let stays = |repo: Repo, manager| {
        against(&repo.with(FILE, without_priority()), priority_held_by(manager), &[]) == STAYS
    };
    assert!(stays(argo_cd(""), "kubectl-edit") && stays(argo_cd(SERVER_SIDE), "kubectl"));
    assert!(!stays(argo_cd(SERVER_SIDE), "kubectl-client-side-apply"));
    let unmigrated =
        "syncPolicy: {syncOptions: [ServerSideApply=true, ClientSideApplyMigration=false]}";
    assert!(stays(argo_cd(unmigrated), "kubectl-client-side-apply"));
    assert!(!stays(argo_cd("syncPolicy: {syncOptions: [Replace=true]}"), "kubectl-edit"));
    assert!(!stays(argo_cd(SERVER_SIDE), "some-operator"));
    assert!(!stays(flux(""), "kubectl-edit") && stays(flux(""), "flux-client-side-apply"));
    let merging = "commonMetadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}";
    assert!(stays(flux(merging), "kubectl-edit"));
}

#[test]
fn any_manager_counts_for_a_field_that_the_change_removes() {
    for (repo, expected) in
        [(flux(""), &STAYS[..]), (argo_cd(SERVER_SIDE), &STAYS), (argo_cd(""), &NONE)]
    {
        let repo = repo.with(FILE, WEB).committed().with(FILE, without_priority());
        assert_eq!(against(&repo, priority_held_by("helm"), &["--base", "HEAD"]), expected);
    }
}

#[test]
fn a_suspension_that_the_next_apply_lifts_is_no_finding() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
        metadata: {name: web, namespace: shop}\nspec: {interval: 1h}\n";
    let repo = flux("").with(FILE, release);
    let suspended = |manifest: &str, managers| {
        let manifest = manifest.replace("spec: {", "spec: {suspend: true, ");
        against(&repo, owned(&manifest, managers, json!({"f:spec": {"f:suspend": {}}})), &[])
    };
    assert_eq!(suspended(release, &["kustomize-controller"]), NONE);
    assert_eq!(suspended(release, &["kustomize-controller", "flux"]), HELD);
    assert_eq!(
        suspended(&kustomization("flux-system", "clusters/prod", ""), &["kustomize-controller"]),
        ["live-object-held clusters/prod/flux-system/gotk-sync.yaml:2"]
    );
}

#[test]
fn an_application_may_be_held_in_the_cluster_alone() {
    let repo = argo_cd(PRUNING);
    let git = repo.read("argocd/shop.yaml");
    let skipped = annotated(&git, "argocd.argoproj.io/skip-reconcile: 'true'");
    for live in [skipped, git.replace("prune: true", "enabled: false")] {
        assert_eq!(against(&repo, live, &[]), ["live-object-held argocd/shop.yaml:2"]);
    }
    let allowed = git.replace("kind:", "# gitops-lint: allow live-object-held -- why\nkind:");
    assert_eq!(repo.with("argocd/shop.yaml", allowed).findings(&["--live", ".git/dump"]), NONE);
}

#[test]
fn a_dump_corrects_what_the_base_commit_suggests() {
    let protected = annotated(CLAIM, "kustomize.toolkit.fluxcd.io/prune: disabled");
    for (git, live, expected) in [(CLAIM, &*protected, 0), (&*protected, CLAIM, 1)] {
        let repo = flux("prune: true").with(FILE, git).committed();
        repo.remove(FILE);
        assert_eq!(against(&repo, live, &["--base", "HEAD"]).len(), expected);
    }
    let refused = WEB.replace("app: web", "app: shop");
    let reverted = flux("").with(FILE, refused).committed().with(FILE, WEB);
    assert_eq!(against(&reverted, WEB, &["--base", "HEAD"]), NONE);
}

#[test]
fn no_format_shows_a_secret() {
    let secret = |fields| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: web, namespace: shop}}\n{fields}\n"
        )
    };
    let repo =
        argo_cd(SERVER_SIDE).with(FILE, secret("stringData: {a: hunter2, b: hunter2}")).committed();
    repo.write(FILE, secret("stringData: {a: hunter2}"));
    let fields = json!({"f:data": {"f:a": {}, "f:c": {}}});
    let live =
        owned(&secret("data: {a: hunter2, b: hunter2, c: hunter2}"), &["kubectl-edit"], fields);
    assert_eq!(
        against(&repo, live, &["--base", "HEAD"]),
        ["live-field-stays apps/shop/web.yaml:4", "removed-field-stays apps/shop/web.yaml:4"]
    );
    for format in ["text", "json", "github", "sarif", "gitlab", "junit", "markdown"] {
        let ran = repo.run(&["--base", "HEAD", "--live", ".git/dump", "--format", format]);
        assert!(ran.code == 1 && !ran.stdout.contains("hunter2"), "{ran:?}");
    }
    repo.write(".git/dump", secret("data: {a: \"hunter2}"));
    let ran = repo.run(&["--live", ".git/dump"]);
    assert!(ran.code == 2 && !ran.stderr.contains("hunter2"), "{ran:?}");
}
