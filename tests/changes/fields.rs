//! Edits that are refused, held back, or leave a field behind. `tests/apiserver.rs` has each kind's fields.

use crate::platform::*;
use crate::support::{NONE, Repo};
use crate::{CLAIM, WEB, annotated};

const FILE: &str = "apps/shop/web.yaml";
const PRIORITY: &str = "      priorityClassName: high\n";
const STAYS: [&str; 1] = ["removed-field-stays apps/shop/web.yaml:10"];
const JOB: &str = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: migrate\n  namespace: shop\n\
    spec:\n  template: {spec: {containers: [{name: a, image: 'a:1', args: ['echo ${HOME} x']}]}}\n";

fn edited(repo: Repo, manifest: &str, old: &str, new: &str) -> Vec<String> {
    let repo = repo.with(FILE, manifest).committed();
    repo.edit(FILE, old, new);
    repo.changes()
}

#[test]
fn a_job_may_change_where_something_recreates_it() {
    let is_refused =
        |repo, annotation| !edited(repo, &annotated(JOB, annotation), "a:1", "a:2").is_empty();
    let options = "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'";
    assert!(is_refused(flux(""), "") && is_refused(argo_cd(""), ""));
    assert!(!is_refused(flux("force: true"), ""));
    assert!(!is_refused(flux(""), "kustomize.toolkit.fluxcd.io/force: Enabled"));
    assert!(is_refused(flux(""), options) && !is_refused(argo_cd(SERVER_SIDE), options));
    assert!(is_refused(argo_cd(""), "argocd.argoproj.io/sync-options: Replace=true"));
    assert!(is_refused(argo_cd("syncPolicy: {syncOptions: [Force=true]}"), ""));
    assert!(!is_refused(argo_cd(""), "argocd.argoproj.io/hook: PreSync"));
    assert!(is_refused(flux(""), "helm.sh/hook: pre-upgrade"));
}

#[test]
fn a_variable_hides_only_what_it_could_stand_for() {
    let unseen = || flux("postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    assert_eq!(edited(unseen(), JOB, "a:1", "a:${TAG}"), NONE);
    let refused = ["immutable-field-changed apps/shop/web.yaml:7"];
    assert_eq!(edited(unseen(), JOB, "a:1", "b:${TAG}"), refused);
    assert_eq!(edited(flux(""), JOB, "} x", "} y"), refused);
}

#[test]
fn an_overlay_is_blamed_for_its_own_line() {
    let listing = "resources: [web.yaml, job.yaml]\n";
    let repo = flux("").with(FILE, WEB).with("apps/shop/job.yaml", JOB);
    let repo = repo.with("apps/shop/kustomization.yaml", listing).committed();
    let with = |more: &str| {
        repo.write("apps/shop/kustomization.yaml", format!("{listing}{more}"));
        repo.changes()
    };
    let refused = "immutable-field-changed apps/shop/kustomization.yaml:2";
    assert_eq!(with("images: [{name: a, newTag: '2'}]"), [refused]);
    assert_eq!(with("labels: [{pairs: {team: a}, includeSelectors: true}]"), [refused; 2]);
    assert_eq!(with("labels: [{pairs: {team: a}}]"), NONE);
}

#[test]
fn files_that_no_controller_reaches_count_only_where_there_is_none() {
    let refused = ["immutable-field-changed apps/shop/web.yaml:7"];
    assert_eq!(edited(Repo::new(&[]), WEB, "app: web", "app: shop"), refused);
    let unlisted = flux("").with("apps/shop/kustomization.yaml", "resources: [settings.yaml]");
    assert_eq!(edited(unlisted, WEB, "app: web", "app: shop"), NONE);
}

#[test]
fn another_cluster_has_other_objects() {
    let repo = flux("").with(FILE, WEB).committed();
    repo.rename("clusters/prod", "clusters/test");
    repo.write("clusters/test/flux-system/gotk-sync.yaml", bootstrap("clusters/test"));
    repo.edit("clusters/test/shop.yaml", "apps/shop", "apps/test");
    repo.rename("apps/shop", "apps/test");
    repo.edit("apps/test/web.yaml", "app: web", "app: test");
    assert_eq!(repo.changes(), NONE);
}

#[test]
fn force_turns_a_refusal_into_a_loss() {
    assert_eq!(
        edited(flux("force: true"), CLAIM, "2Gi", "1Gi"),
        ["data-deleted apps/shop/web.yaml:7"]
    );
    assert_eq!(edited(flux("force: true"), CLAIM, "2Gi", "3Gi"), NONE);
}

#[test]
fn a_held_edit_is_a_note() {
    let note = |line| [format!("edit-will-not-land apps/shop/web.yaml:{line}")];
    assert_eq!(edited(flux("suspend: true"), WEB, "web:1", "web:2"), note(14));
    let ignoring = "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/template/spec/priorityClassName]}]";
    assert_eq!(edited(argo_cd(ignoring), WEB, "high", "low"), note(11));
    assert_eq!(edited(argo_cd(ignoring), WEB, "web:1", "web:2"), NONE);
    let ignoring = "ignore: [{paths: [/spec/selector], target: {kind: Deployment}}]";
    assert_eq!(edited(flux(ignoring), WEB, "app: web", "app: shop"), note(7));

    let repo = flux("").with(FILE, WEB).committed();
    repo.write(FILE, annotated(WEB, "kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"));
    assert_eq!(repo.changes(), NONE, "the marker alone is no edit");
    repo.edit(FILE, "app: web", "app: shop");
    assert_eq!(repo.changes(), note(8));
    assert_eq!(repo.run(&["--base", "HEAD", "--select", COMPARING]).code, 0);
}

#[test]
fn a_pause_holds_only_what_it_governs() {
    let note = |line| [format!("edit-will-not-land apps/shop/web.yaml:{line}")];
    let off = "syncPolicy: {automated: {enabled: false}}";
    assert_eq!(edited(argo_cd(off), WEB, "web:1", "web:2"), note(14));
    assert_eq!(edited(argo_cd("syncPolicy: {}"), WEB, "web:1", "web:2"), NONE);

    let paused = format!("{WEB}  paused: True\n  replicas: 1\n");
    assert_eq!(edited(flux(""), &paused, "web:1", "web:2"), note(14));
    assert_eq!(edited(flux(""), &paused, "replicas: 1", "replicas: 2"), NONE);

    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
        metadata: {name: web, labels: {team: shop}}\nspec:\n  suspend: TRUE\n  interval: 1h\n";
    assert_eq!(edited(flux(""), release, "1h", "2h"), note(6));
    assert_eq!(edited(flux(""), release, "team: shop", "team: store"), NONE);
}

#[test]
fn a_definition_keeps_its_scope() {
    let definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
        metadata: {name: carts.example.com}\nspec: {scope: Namespaced}\n";
    let findings = edited(flux(""), definition, "Namespaced", "Cluster");
    assert_eq!(findings, ["immutable-field-changed apps/shop/web.yaml:4"]);
}

#[test]
fn a_removal_is_shown_on_the_object_and_not_on_an_overlays_labels() {
    let labelled = WEB.replacen("  name: web\n", "  name: web\n  labels: {team: shop}\n", 1);
    let listing = "resources: [web.yaml]\nlabels: [{pairs: {tier: front}}]\n";
    let repo = flux("")
        .with("apps/shop/kustomization.yaml", listing)
        .with("clusters/prod/web.yaml", &labelled);
    let findings = edited(repo, &labelled, "  labels: {team: shop}\n", "");
    assert_eq!(findings, ["removed-field-stays apps/shop/web.yaml:2"]);
}

#[test]
fn removing_a_flux_v1_ignore_passes_with_the_command_to_run() {
    let ignored = annotated(WEB, "flux.weave.works/ignore: 'true'");
    let repo = Repo::new(&[(".flux.yaml", "version: 1"), ("old/web.yaml", &ignored)]).committed();
    repo.remove("old/web.yaml");
    repo.write(FILE, WEB);
    assert_eq!(repo.changes(), ["flux-v1-ignore-removed apps/shop/web.yaml:2"]);
    assert_eq!(repo.run(&["--base", "HEAD"]).code, 0);
    assert_eq!(
        help_lines(&repo.report(&["--base", "HEAD"])["findings"][0], "kubectl"),
        ["kubectl annotate deployment.apps/web -n shop flux.weave.works/ignore-"]
    );
}

#[test]
fn a_removal_without_evidence_is_an_opt_in_note() {
    assert_eq!(edited(flux(""), WEB, PRIORITY, ""), NONE);
    let repo = argo_cd(SERVER_SIDE).with(FILE, WEB).committed();
    repo.edit(FILE, PRIORITY, "");
    assert_eq!(repo.findings(&["--base", "HEAD"]), NONE);
    assert_eq!(
        repo.findings(&["--base", "HEAD", "--select", "removed-field-may-stay"]),
        ["removed-field-may-stay apps/shop/web.yaml:10"]
    );
}

#[test]
fn a_second_deployment_keeps_a_field() {
    let twice = || {
        let other = application("other", "apps/other", SERVER_SIDE);
        flux("").with("clusters/prod/other.yaml", other).with("apps/other/web.yaml", WEB)
    };
    assert_eq!(edited(twice(), WEB, PRIORITY, ""), STAYS);

    let repo = twice().with(FILE, WEB).committed();
    repo.edit(FILE, PRIORITY, "");
    repo.edit("apps/other/web.yaml", PRIORITY, "");
    assert_eq!(repo.changes(), NONE, "both let go");
    repo.remove("apps/other/web.yaml");
    repo.remove("clusters/prod/other.yaml");
    assert_eq!(repo.changes(), STAYS, "the other tool never applied the removal");
}

#[test]
fn a_move_between_tools_keeps_a_field() {
    for home in ["clusters/prod/app.yaml", "argocd/shop.yaml"] {
        let repo = flux("prune: false").with(FILE, WEB).committed();
        repo.remove("clusters/prod/shop.yaml");
        repo.write(home, application("shop", "apps/shop", SERVER_SIDE));
        assert_eq!(repo.changes(), NONE);
        repo.edit(FILE, PRIORITY, "");
        assert_eq!(repo.changes(), STAYS, "{home}");
    }
}

#[test]
fn a_named_manager_may_keep_a_field() {
    let named =
        "ignoreDifferences: [{group: apps, kind: Deployment, managedFieldsManagers: [tuner]}]";
    let shared = || argo_cd(&format!("{SERVER_SIDE}, {named}"));
    assert_eq!(edited(shared(), WEB, PRIORITY, ""), STAYS);
    assert_eq!(edited(argo_cd(named), WEB, PRIORITY, ""), NONE, "client-side apply ignores owners");
    let selecting = WEB.replace(PRIORITY, "      nodeSelector: {a: b, c: d}\n");
    assert_eq!(edited(shared(), &selecting, ", c: d", ""), NONE, "an atomic map is replaced");
    let mounting = format!(
        "{WEB}          volumeMounts: [{{name: a, mountPath: /a}}, {{name: a, mountPath: /b, readOnly: true}}]\n"
    );
    assert_eq!(edited(shared(), &mounting, "readOnly: true", "readOnly: false"), NONE);
}

#[test]
fn a_blank_counts_where_it_can_only_be_meant_to_remove() {
    let with = |repo, more: &str| edited(repo, WEB, "priorityClassName: high", more);
    let stays = ["removed-field-stays apps/shop/web.yaml:12"];
    for blank in ["affinity: null", "affinity: {}", "volumes: []"] {
        let more = format!("priorityClassName: low\n      {blank}");
        assert_eq!(with(argo_cd(SERVER_SIDE), &more), stays);
        assert_eq!(with(argo_cd(""), &more), NONE);
    }
    assert_eq!(with(flux(""), "priorityClassName: high\n      tolerations: null"), NONE);
    assert_eq!(with(flux(""), "hostname: web\n      affinity: {}"), NONE);
}

#[test]
fn a_removal_by_a_patch_is_shown_on_the_patch() {
    let listing = "apps/shop/kustomization.yaml";
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None}}";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {a: b, c: d}}";
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: web}, parameters: {a: b}}";
    let stays = "removed-field-stays";
    for (rule, manifest, patch) in [
        (stays, service, "- {op: remove, path: /spec/clusterIP}"),
        (stays, service, &service.replace("None", "null")),
        (stays, secret, "- {op: remove, path: /stringData/c}"),
        ("immutable-field-changed", class, "- {op: remove, path: /parameters}"),
    ] {
        let repo = argo_cd("").with(FILE, manifest).with(listing, "resources: [web.yaml]\n");
        let repo = repo.committed();
        let item = format!("patches:\n- target: {{name: web}}\n  patch: '{patch}'\n");
        repo.write(listing, repo.read(listing) + &item);
        assert_eq!(repo.changes(), [format!("{rule} {listing}:4")], "{patch}");
    }
}

#[test]
fn a_held_edit_is_shown_where_it_was_typed_and_not_on_a_null_that_a_patch_drops() {
    let listing = "apps/shop/kustomization.yaml";
    let head = "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}";
    let release = format!("{{{head}, spec: {{suspend: true, values: {{a: , b: c}}}}}}");
    let repo = flux("").with(FILE, release).with(listing, "resources: [web.yaml]\n").committed();
    let item = format!("patches:\n- patch: '{{{head}, spec: {{timeout: 7m}}}}'\n");
    repo.write(listing, repo.read(listing) + &item);
    assert_eq!(repo.changes(), [format!("edit-will-not-land {listing}:3")]);
}
