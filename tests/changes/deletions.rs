//! What is pruned, and what protects it.

use crate::platform::*;
use crate::support::{NONE, Repo, URL};
use crate::{CLAIM, annotated};

const FILE: &str = "apps/shop/claim.yaml";
const SHOP: &str = "clusters/prod/shop.yaml";
const LISTING: &str = "apps/shop/kustomization.yaml";
const DELETED: [&str; 1] = ["data-deleted apps/shop/claim.yaml:2"];

fn flux_with_claim(spec: &str) -> Repo {
    flux(spec).with(FILE, CLAIM).committed()
}

fn listed() -> Repo {
    let repo = flux("prune: true").with(FILE, CLAIM);
    repo.with(LISTING, "resources:\n- settings.yaml\n- claim.yaml\n").committed()
}

fn is_pruned(repo: Repo, annotation: &str) -> bool {
    let repo = repo.with(FILE, annotated(CLAIM, annotation)).committed();
    repo.remove(FILE);
    let findings = repo.changes();
    assert!(findings.is_empty() || findings == DELETED, "{findings:?}");
    !findings.is_empty()
}

#[test]
fn flux_prunes_unless_it_was_told_not_to() {
    let marked =
        |key: &str| is_pruned(flux("prune: true"), &format!("kustomize.toolkit.fluxcd.io/{key}"));
    assert!(is_pruned(flux("prune: true"), ""));
    assert!(!is_pruned(flux("prune: false"), ""));
    assert!(!marked("prune: Disabled"));
    assert!(marked("prune: 'false'"));
    assert!(marked("reconcile: disabled"), "a committed marker never reaches the cluster");
    let common =
        "prune: true, commonMetadata: {labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}";
    assert!(!is_pruned(flux(common), ""));
}

#[test]
fn argo_cd_prunes_only_by_automatic_sync() {
    let with = |option: &str| {
        is_pruned(argo_cd(PRUNING), &format!("argocd.argoproj.io/sync-options: {option}"))
    };
    assert!(with("Delete=false") && !with("Prune=false") && !with("Prune=confirm"));
    assert!(is_pruned(argo_cd(PRUNING), "helm.sh/resource-policy: keep"));
    for policy in ["{}", "{automated: {}}", "{automated: {prune: true, enabled: false}}"] {
        assert!(!is_pruned(argo_cd(&format!("syncPolicy: {policy}")), ""), "{policy}");
    }
}

#[test]
fn argo_cd_refuses_to_prune_everything() {
    for (allowed, expected) in [(false, &NONE[..]), (true, &DELETED)] {
        let policy = format!("syncPolicy: {{automated: {{prune: true, allowEmpty: {allowed}}}}}");
        let repo = argo_cd(&policy).with(FILE, CLAIM).with("apps/shop/README.md", "").committed();
        repo.remove(FILE);
        repo.remove("apps/shop/settings.yaml");
        assert_eq!(repo.changes(), expected);
    }
}

#[test]
fn protection_in_the_same_commit_is_too_late() {
    let repo = flux_with_claim("prune: true");
    repo.edit(SHOP, "prune: true", "prune: false");
    repo.remove(FILE);
    assert_eq!(repo.changes(), DELETED);

    let repo = listed();
    repo.write(FILE, annotated(CLAIM, "kustomize.toolkit.fluxcd.io/prune: disabled"));
    repo.edit(LISTING, "- claim.yaml\n", "");
    assert_eq!(repo.changes(), DELETED);
}

#[test]
fn an_overlay_or_a_pattern_deletes_too() {
    let repo = listed();
    let patch = "{$patch: delete, apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads, namespace: shop}}";
    repo.write(LISTING, repo.read(LISTING) + &format!("patches:\n- patch: '{patch}'\n"));
    assert_eq!(repo.changes(), [format!("data-deleted {LISTING}:5")]);

    let other = patch.replace("uploads", "cache");
    let repo = listed().with("apps/shop/drop.yaml", format!("{other}\n---\n{patch}\n"));
    repo.write(FILE, format!("{CLAIM}---\n{}", CLAIM.replace("uploads", "cache")));
    repo.write(LISTING, repo.read(LISTING) + "patches:\n- path: drop.yaml\n");
    assert_eq!(repo.changes(), ["data-deleted apps/shop/drop.yaml:3"]);

    let repo = listed();
    let patches = format!("patches: [{{target: {{name: up.*}}, patch: '{other}'}}]");
    repo.edit(SHOP, "prune: true", &format!("prune: true, {patches}"));
    assert_eq!(repo.changes(), [format!("data-deleted {SHOP}:6")]);

    let repo = listed();
    let targets = ["name: cache.*", "labelSelector: tier=cache", "kind: Persistent.*"];
    let patches = targets.map(|target| format!("- {{target: {{{target}}}, patch: '{other}'}}\n"));
    repo.write(LISTING, repo.read(LISTING) + "patches:\n" + &patches.concat());
    assert_eq!(repo.changes(), [format!("data-deleted {LISTING}:7")]);

    let repo = flux_with_claim("prune: true").with(".sourceignore", "*.md\nclaim.*\n");
    assert_eq!(repo.changes(), ["data-deleted .sourceignore:2"]);

    let repo = argo_cd(PRUNING).with(FILE, CLAIM).committed();
    repo.edit(
        "argocd/shop.yaml",
        "path: apps/shop",
        "path: apps/shop, directory: {exclude: 'claim.*'}",
    );
    assert_eq!(repo.changes(), ["data-deleted argocd/shop.yaml:7"]);
}

#[test]
fn a_new_name_is_a_new_object() {
    let repo = listed();
    repo.edit(FILE, "uploads", "media");
    assert_eq!(repo.changes(), ["data-deleted apps/shop/claim.yaml:4"]);
    for line in ["namePrefix: old-", "nameSuffix: -old", "namespace: store"] {
        let two = format!("{CLAIM}---\n{}", CLAIM.replace("uploads", "cache"));
        let repo = listed().with(FILE, two).committed();
        repo.write(LISTING, repo.read(LISTING) + line);
        assert_eq!(repo.changes(), [format!("data-deleted {LISTING}:4")]);
    }
}

#[test]
fn force_recreates_a_claim_for_any_refusal_and_with_replace_always() {
    let source = "spec:\n  dataSource: {kind: PersistentVolumeClaim, name: a}\n";
    let repo = flux_with_claim("force: true");
    repo.edit(FILE, "spec:\n", source);
    assert_eq!(repo.changes(), [format!("data-deleted {FILE}:7")]);

    for (options, count) in [("Force=true,Replace=true", 1), ("Force=true", 0), ("Replace=true", 0)]
    {
        let repo = argo_cd(PRUNING).with(FILE, CLAIM).committed();
        repo.write(
            FILE,
            annotated(CLAIM, &format!("argocd.argoproj.io/sync-options: '{options}'")),
        );
        assert_eq!(repo.changes().len(), count, "{options}");
        let repo = repo.committed().with(FILE, CLAIM);
        assert_eq!(repo.changes().len(), count, "the live claim still has {options}");
    }
}

#[test]
fn renamed_files_and_folders_are_no_change() {
    let repo = flux_with_claim("prune: true");
    repo.rename(FILE, "apps/shop/storage/uploads.yml");
    repo.rename("apps/shop", "apps/store");
    repo.edit(SHOP, "apps/shop", "apps/store");
    repo.rename(SHOP, "clusters/prod/store.yaml");
    assert_eq!(repo.changes(), NONE);
    repo.rename("clusters/prod", "clusters/production");
    repo.write("clusters/production/flux-system/gotk-sync.yaml", bootstrap("clusters/production"));
    assert_eq!(repo.changes(), NONE);
}

#[test]
fn a_deletion_shows_through_a_renamed_entry_point() {
    let repo = argo_cd(PRUNING).with(FILE, CLAIM).committed();
    repo.rename("argocd", "bootstrap");
    repo.edit("bootstrap/root.yaml", "path: argocd", "path: bootstrap");
    assert_eq!(repo.changes(), NONE);
    repo.remove(FILE);
    assert_eq!(repo.changes(), DELETED);
}

#[test]
fn a_move_is_a_race_unless_the_old_owner_waits() {
    let waiting = "prune: true, dependsOn: [{name: storage}]";
    for (spec, expected) in
        [("prune: true", &DELETED[..]), ("prune: false", &NONE), (waiting, &NONE)]
    {
        let repo = flux(spec)
            .with(FILE, CLAIM)
            .with("clusters/prod/storage.yaml", kustomization("storage", "storage", "prune: true"))
            .with("storage/other.yaml", SETTINGS.replace("settings", "other"))
            .committed();
        repo.rename(FILE, "storage/claim.yaml");
        assert_eq!(repo.changes(), expected, "{spec}");
    }
}

#[test]
fn a_kustomization_goes_under_its_live_policy() {
    for (spec, deletes) in [
        ("prune: true", true),
        ("prune: false", false),
        ("prune: true, deletionPolicy: Orphan", false),
        ("prune: false, deletionPolicy: Delete", true),
        ("prune: false, deletionPolicy: WaitForTermination", true),
        ("prune: true, suspend: true", false),
    ] {
        let repo = flux_with_claim(spec);
        let expected =
            |line| Vec::from_iter(deletes.then(|| format!("data-deleted {SHOP}:{line}")));
        repo.write(
            SHOP,
            kustomization("store", "apps/shop", "prune: false, deletionPolicy: Orphan"),
        );
        assert_eq!(repo.changes(), expected(4), "{spec}");
        repo.remove(SHOP);
        assert_eq!(repo.changes(), expected(2), "{spec}");
    }
}

#[test]
fn deletion_cascades_through_kustomizations() {
    let repo = flux("prune: true")
        .with("apps/shop/storage.yaml", kustomization("storage", "storage", "prune: true"))
        .with("storage/claim.yaml", CLAIM)
        .committed();
    repo.remove(SHOP);
    assert_eq!(repo.changes(), ["data-deleted clusters/prod/shop.yaml:2"]);
}

#[test]
fn an_application_takes_its_objects_along_only_with_the_finalizer() {
    let renamed = |repo: Repo, annotation| {
        let repo = repo.with(FILE, annotated(CLAIM, annotation)).committed();
        repo.edit("argocd/shop.yaml", "  name: shop", "  name: store");
        repo.changes()
    };
    let deleted = ["data-deleted argocd/shop.yaml:4"];
    assert_eq!(renamed(argo_cd(""), "argocd.argoproj.io/sync-options: Prune=false"), deleted);
    assert_eq!(renamed(argo_cd(""), "argocd.argoproj.io/sync-options: Delete=false"), NONE);
    assert_eq!(renamed(argo_cd(""), "helm.sh/resource-policy: keep"), NONE);
    let repo = argo_cd(PRUNING);
    repo.edit("argocd/shop.yaml", "resources-finalizer.argocd.argoproj.io", "");
    assert_eq!(renamed(repo, ""), NONE);
}

#[test]
fn a_generated_application_goes_with_its_folder() {
    let set = |policy: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: apps}}\nspec:\n\
             \x20 generators: [{{git: {{repoURL: '{URL}', directories: [{{path: apps/*}}]}}}}]\n\
             \x20 syncPolicy: {{{policy}}}\n\
             \x20 template:\n    metadata: {{name: '{{{{path.basename}}}}'}}\n\
             \x20   spec: {{source: {{repoURL: '{URL}', path: '{{{{path}}}}'}}}}\n"
        )
    };
    for (policy, expected) in [
        ("", &["data-deleted argocd/apps.yaml:8"][..]),
        ("preserveResourcesOnDeletion: true", &NONE),
        ("applicationsSync: create-update", &NONE),
    ] {
        let repo = Repo::new(&[("argocd/apps.yaml", &set(policy)), (FILE, CLAIM)]).committed();
        repo.rename("apps/shop", "apps/store");
        assert_eq!(repo.changes(), expected, "{policy}");
    }
}

#[test]
fn nothing_is_concluded_from_a_side_that_is_not_seen() {
    let broken = listed();
    broken.remove(FILE);
    assert_eq!(broken.changes(), NONE, "the later side does not build");
    broken.commit();
    broken.edit(LISTING, "- claim.yaml\n", "");
    assert_eq!(broken.changes(), NONE, "the earlier side does not build");

    let repo = listed();
    repo.edit(LISTING, "claim.yaml", "https://git.example.com/bases//claim?ref=v1");
    assert_eq!(repo.changes(), NONE, "a remote base may have it now");

    let repo = flux_with_claim("prune: true");
    repo.write(SHOP, "kind: Kustomization\napiVersion: [\n");
    assert_eq!(repo.changes(), NONE, "the parent does not build");

    let repo = flux_with_claim("prune: true");
    std::fs::remove_dir_all(repo.path("apps")).unwrap();
    assert_eq!(repo.changes(), NONE, "a missing path is an error, and prunes nothing");
}

#[test]
fn a_file_that_cannot_be_read_is_not_a_file_that_is_gone() {
    let broken = format!("{CLAIM}  selector: [\n");
    for content in [broken.as_bytes(), b"\0GITCRYPT\0\xff\xfe"] {
        for repo in [flux("prune: true"), argo_cd(PRUNING), listed()] {
            let repo = repo.with(FILE, CLAIM).committed().with(FILE, content);
            assert_eq!(repo.changes(), NONE, "{}", String::from_utf8_lossy(content));
        }
    }
}

#[test]
fn leaving_an_object_to_a_second_deployment_is_a_move() {
    let repo = flux("prune: true")
        .with(FILE, CLAIM)
        .with("clusters/prod/storage.yaml", kustomization("storage", "storage", "prune: true"))
        .with("storage/claim.yaml", CLAIM)
        .committed();
    repo.remove(FILE);
    assert_eq!(repo.changes(), DELETED);
    let report = repo.report(&["--base", "HEAD"]).to_string();
    assert!(report.contains("is left to Kustomization/flux-system/storage"), "{report}");
}

#[test]
fn a_remote_base_hides_a_deletion_only_when_it_changes() {
    let repo = listed();
    repo.write(LISTING, repo.read(LISTING) + "- https://git.example.com/bases//web?ref=v1\n");
    repo.commit();
    repo.edit(LISTING, "- claim.yaml\n", "");
    assert_eq!(repo.changes(), DELETED);
    repo.edit(LISTING, "ref=v1", "ref=v2");
    assert_eq!(repo.changes(), NONE);
}

#[test]
fn a_name_from_the_cluster_may_be_the_old_name() {
    let repo =
        flux_with_claim("prune: true, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    repo.edit(FILE, "uploads", "${CLAIM}");
    assert_eq!(repo.changes(), NONE);
    repo.commit();
    repo.remove(FILE);
    assert_eq!(repo.changes(), DELETED);
}

#[test]
fn a_kustomization_that_no_cluster_applies_deletes_nothing() {
    let repo = flux("prune: true")
        .with("disabled/old.yaml", kustomization("old", "old", "prune: true"))
        .with("old/settings.yaml", SETTINGS)
        .with("old/claim.yaml", CLAIM)
        .committed();
    repo.remove("old/claim.yaml");
    assert_eq!(repo.changes(), NONE);
}

#[test]
fn one_comment_accepts_every_object_of_a_finding() {
    let repo = flux("prune: true, targetNamespace: a")
        .with(
            "clusters/prod/b.yaml",
            kustomization("b", "apps/shop", "prune: true, targetNamespace: b"),
        )
        .with(FILE, CLAIM)
        .committed();
    repo.remove(FILE);
    assert_eq!(repo.changes(), DELETED);
}

#[test]
fn kinds_can_be_added() {
    let database =
        "apiVersion: example.com/v1\nkind: Database\nmetadata: {name: a, namespace: shop}\n";
    let repo = flux("prune: true").with(FILE, database).committed();
    repo.remove(FILE);
    assert_eq!(repo.changes(), NONE);
    repo.write(".gitops-lint.yaml", "rules: {data-deleted: {params: {moreKinds: [Database]}}}");
    assert_eq!(repo.changes(), DELETED);
}

#[test]
fn a_new_path_is_blamed_for_what_it_leaves_behind() {
    let repo = flux_with_claim("prune: true");
    repo.write("apps/store/web.yaml", crate::WEB);
    repo.edit(SHOP, "apps/shop", "apps/store");
    assert_eq!(repo.changes(), [format!("data-deleted {SHOP}:6")]);
}
