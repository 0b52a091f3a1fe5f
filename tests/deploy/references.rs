//! References between Flux objects, pauses, and objects that are applied twice.

use super::*;

#[test]
fn a_parents_patch_may_lift_a_suspend() {
    judge(&shop(
        "
  patches:
    - target: {kind: HelmRelease}
      patch: '- {op: replace, path: /spec/suspend, value: false}'
=== shop/web.yaml
@HelmRelease shop/web
spec: {suspend: true}",
    ));
}

#[test]
fn a_moved_kustomization_loses_its_source() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/apps/kustomization.yaml
namespace: apps
resources: [ks.yaml]
=== clusters/prod/apps/ks.yaml
@Kustomization shop
spec: {path: ./shop, @SOURCE} # flux-reference-missing!
=== shop/web.yaml
@Service shop/web",
        ]
        .concat(),
    );
}

#[test]
fn flux_and_argo_cd_meet_in_one_cluster() {
    judge(&shop(
        "
=== shop/app.yaml
@Application argocd/a
spec: {source: {repoURL: @URL, path: a}, destination: {server: 'https://kubernetes.default.svc'}}
---
@Namespace a
=== a/ns.yaml
@Namespace a # object-applied-twice!",
    ));
}

#[test]
fn references_default_to_the_built_namespace() {
    judge(&shop(
        "
  targetNamespace: shop
=== clusters/prod/charts.yaml
@HelmRepository flux-system/charts
=== shop/web.yaml
@HelmRelease web
spec:
  chart:
    spec:
      sourceRef: {kind: HelmRepository, name: charts} # flux-reference-missing!
---
@HelmRelease api
spec:
  dependsOn: [{name: web}]
  chartRef: {kind: OCIRepository, name: charts, namespace: flux-system} # flux-reference-missing!
---
@HelmRelease cache
spec:
  chartRef: {kind: OCIRepository, name: made-outside-git}",
    ));
}

#[test]
fn references_are_resolved_in_each_cluster() {
    judge(&shop(
        "
  dependsOn: [{name: database}] # flux-reference-missing!
=== shop/web.yaml
@Service shop/web
=== clusters/staging/database.yaml
@Kustomization flux-system/database
spec: {path: ./shop, prune: true, @SOURCE}",
    ));
}

#[test]
fn a_dependency_that_is_commented_out_is_missing() {
    judge(&shop(
        "
=== shop/kustomization.yaml
resources:
  - web.yaml
  # - database.yaml
=== shop/web.yaml
@HelmRelease shop/web
spec:
  dependsOn: [{name: database}] # flux-reference-missing!
=== shop/database.yaml
@HelmRelease shop/database",
    ));
}

#[test]
fn what_the_configuration_calls_external_is_there() {
    judge(&shop(
        "
  dependsOn: [{name: shops}]
=== .gitops-lint.yaml
external: [Kustomization/flux-system/shops]
=== shop/web.yaml
@Service shop/web",
    ));
}

#[test]
fn references_are_checked_with_namespaces_left_out() {
    judge(
        "
=== cluster/apps.yaml
@Kustomization database
spec: {path: ./database, prune: true, @SOURCE}
---
@Kustomization shop
spec:
  path: ./shop
  @SOURCE
  dependsOn:
    - name: databse # flux-reference-missing!
    - name: database
    - {name: database, namespace: flux-system}
=== database/web.yaml
@Service shop/database
=== shop/web.yaml
@Service shop/web",
    );
}

#[test]
fn a_slip_in_a_reference_needs_no_controller_in_sight() {
    judge(
        "
=== web/web.yaml
@HelmRepository shop/charts
---
@HelmRelease shop/web
spec: {chart: {spec: {sourceRef: {kind: HelmRepository, name: chart}}}} # flux-reference-missing!",
    );
}

#[test]
fn a_child_cannot_depend_on_a_parent_that_waits() {
    judge(&shop(
        "
  wait: true
=== shop/child.yaml
@Kustomization flux-system/child
spec:
  path: ./child
  @SOURCE
  dependsOn: [{name: shop}] # flux-dependency-cycle!
=== child/web.yaml
@Service shop/web",
    ));
}

#[test]
fn a_patch_on_the_bootstrap_source_locks_itself_in() {
    judge(
        "
=== clusters/prod/flux-system/kustomization.yaml
resources: [gotk-sync.yaml]
patches:
  - target: {kind: GitRepository}
    patch: '- {op: add, path: /spec/suspend, value: true}' # flux-suspend-locks-itself!
=== clusters/prod/flux-system/gotk-sync.yaml
@GitRepository flux-system/flux-system
spec: {url: @URL, ref: {branch: main}}
---
@Kustomization flux-system/flux-system
spec: {path: ./clusters/prod, prune: true, @SOURCE}",
    );
}

#[test]
fn a_suspend_blocks_dependents() {
    judge(&shop(
        "
  suspend: true # flux-suspend-blocks-dependents!
---
@Kustomization flux-system/after
spec: {path: ./after, dependsOn: [{name: shop}], @SOURCE}
=== shop/web.yaml
@Service shop/web
=== after/web.yaml
@Service shop/after",
    ));
}

#[test]
fn suspend_false_is_a_note_on_an_alert() {
    judge(&shop(
        "
  suspend: false # flux-suspend-false!
=== shop/alert.yaml
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: chat, namespace: shop}
spec: {suspend: false} # flux-suspend-false?",
    ));
}

#[test]
fn two_copies_of_a_namespace_can_be_pruned() {
    judge(&shop(
        "
---
@Kustomization flux-system/store
spec: {path: ./store, prune: true, @SOURCE}
=== shop/namespace.yaml
@Namespace shop
=== store/namespace.yaml
@Namespace shop # object-applied-twice!",
    ));
}

#[test]
fn a_parent_that_sweeps_up_its_childs_folder_is_one_note() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/sources.yaml
@Kustomization flux-system/sources
spec: {path: ./clusters/prod/sources, prune: true, @SOURCE}
=== clusters/prod/sources/charts.yaml
@HelmRepository flux-system/a # object-applied-twice?
---
@HelmRepository flux-system/b",
        ]
        .concat(),
    );
}

#[test]
fn the_same_with_an_edit_is_a_fight() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@Kustomization flux-system/shop
spec: {path: ./clusters/prod/shop, postBuild: {substitute: {A: b}}, @SOURCE}
=== clusters/prod/shop/web.yaml
@ConfigMap shop/web # object-applied-twice!
data: {a: '${A}'}",
        ]
        .concat(),
    );
}

#[test]
fn a_remote_cluster_is_another_place() {
    judge(&shop(
        "
---
@Kustomization flux-system/edge
spec: {path: ./shop, prune: true, kubeConfig: {secretRef: {name: edge}}, @SOURCE}
=== shop/web.yaml
@Service shop/web",
    ));
}

#[test]
fn a_failure_elsewhere_does_not_excuse_a_slip_within_one_deployment() {
    judge(&shop(
        "
=== clusters/prod/blog.yaml
@Kustomization flux-system/blog
spec: {path: ./blog, @SOURCE} # path-missing!
=== clusters/prod/charts.yaml
@HelmRepository shop/common
=== shop/web.yaml
@HelmRepository shop/charts
---
@HelmRelease shop/web
spec: {chart: {spec: {sourceRef: {kind: HelmRepository, name: chatrs}}}} # flux-reference-missing!
---
@HelmRelease shop/api
spec: {chart: {spec: {sourceRef: {kind: HelmRepository, name: comon}}}}",
    ));
}
