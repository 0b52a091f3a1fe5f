//! kustomize-controller: what it builds, and what it refuses.

use super::*;

#[test]
fn a_generated_listing_takes_every_yaml_file() {
    judge(&shop(
        "
=== shop/deep/web.yml
@Service shop/web
=== shop/values.yaml
replicas: 2 # not-a-manifest!
=== shop/notes.json
{}
=== shop/whole/kustomization.yaml
resources: []
=== shop/whole/values.yaml
replicas: 2",
    ));
}

#[test]
fn a_base_beside_its_overlay_is_taken_twice() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@Kustomization flux-system/shop
spec: {path: ./shop, @SOURCE} # kustomize-duplicate-object!
=== shop/base/kustomization.yaml
resources: [web.yaml]
=== shop/base/web.yaml
@Service shop/web
=== shop/prod/kustomization.yaml
resources: [../base]",
        ]
        .concat(),
    );
}

#[test]
fn only_the_entry_kustomization_loses_unknown_keys() {
    judge(&shop(
        "
=== shop/kustomization.yaml
resources: [base]
patchs: [] # kustomize-unknown-field!
=== shop/base/kustomization.yaml
resources: []",
    ));
}

#[test]
fn flux_inflates_no_chart() {
    judge(&shop(
        "
=== shop/kustomization.yaml
helmCharts:
  - {name: web, repo: 'https://charts.example.com'} # kustomize-invalid!",
    ));
}

#[test]
fn a_flux_kustomization_under_kustomizes_file_name() {
    judge(&shop(
        "
=== shop/kustomization.yaml
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
spec: {path: ./inner, @SOURCE} # kustomize-unknown-field!",
    ));
}

#[test]
fn fields_and_kinds_that_flux_v2_does_not_know() {
    judge(&shop(
        "
  suspended: true # flux-suspended!
=== shop/web.yaml
apiVersion: helm.fluxcd.io/v1 # flux-api-removed!
kind: HelmRelease
metadata: {name: web, namespace: shop}",
    ));
}

#[test]
fn a_path_that_names_a_file_is_missing() {
    judge_in_any_clone(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@Kustomization flux-system/shop
spec: {path: ./shop/web.yaml, prune: true, @SOURCE} # path-missing!
=== shop/web.yaml
@Service shop/web",
        ]
        .concat(),
    );
}

#[test]
fn a_misspelt_bootstrap_path_is_found_beside_a_healthy_cluster() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/staging/flux-system/kustomization.yaml
resources: [gotk-sync.yaml]
=== clusters/staging/flux-system/gotk-sync.yaml
@GitRepository flux-system/flux-system
spec: {url: @URL, ref: {branch: main}}
---
@Kustomization flux-system/flux-system
spec: {path: ./clusters/stage, prune: true, @SOURCE} # path-missing!",
        ]
        .concat(),
    );
}

#[test]
fn the_specs_own_edits_are_judged() {
    judge(&shop(
        "
  components: [../parts/hold, ../parts/gone] # kustomize-file-missing!
  commonMetadata:
    labels: {kustomize.toolkit.fluxcd.io/ssa: ignore} # flux-reconcile-disabled!
=== shop/web.yaml
@HelmRelease shop/web
=== parts/hold/kustomization.yaml
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: HelmRelease}
    patch: |
      - {op: add, path: /spec, value: {suspend: true}} # flux-suspended!",
    ));
}

#[test]
fn a_patch_or_image_of_the_spec_that_hits_nothing() {
    judge(&shop(
        "
  images:
    - name: registry.example.com/wep # kustomize-target-unmatched!
      newTag: v2
  patches:
    - target: {kind: Deployment, name: wep} # kustomize-target-unmatched!
      patch: '- {op: add, path: /spec/replicas, value: 2}'
    - target: {kind: StatefulSet} # kustomize-target-unmatched?
      patch: '- {op: add, path: /spec/replicas, value: 2}'
=== shop/web.yaml
@Deployment shop/web
spec: {template: {spec: {containers: [{name: web, image: registry.example.com/web}]}}}",
    ));
}

#[test]
fn the_release_is_read_where_no_bootstrap_is_in_git() {
    judge(
        "
=== clusters/prod/flux-system/gotk-components.yaml
@Namespace flux-system
  labels: {app.kubernetes.io/part-of: flux, app.kubernetes.io/version: v2.7.2}
=== clusters/prod/a.yaml
apiVersion: source.toolkit.fluxcd.io/v1beta1 # flux-api-removed!
kind: HelmRepository
metadata: {name: a, namespace: flux-system}
---
@Kustomization flux-system/shop
spec: {path: ./shop, @SOURCE}
=== shop/a.yaml
apiVersion: helm.toolkit.fluxcd.io/v2beta1 # flux-api-removed!
kind: HelmRelease
metadata: {name: a, namespace: flux-system}",
    );
}

#[test]
fn a_resource_sets_templates_are_judged_as_written() {
    judge(&shop(
        "
=== shop/set.yaml
@ResourceSet shop/tenants
spec:
  resources:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        name: << inputs.name >>
        labels: {tenant: << inputs.name >>, team: <<inputs.team>>}
        annotations:
          fluxcd.controlplane.io/reconcile: << if inputs.on >>enabled<< else >>disabled<< end >>
      spec: {suspend: true} # flux-suspended!",
    ));
}

#[test]
fn a_starter_that_is_not_bootstrapped_yet_passes() {
    judge_in_any_clone(
        "
=== clusters/prod/flux-system/gotk-components.yaml
# flux bootstrap writes this file.
=== clusters/prod/flux-system/gotk-sync.yaml
=== clusters/prod/flux-system/kustomization.yaml
resources: [gotk-components.yaml, gotk-sync.yaml]
patches:
  - target: {kind: Deployment, name: helm-controller}
    patch: '- {op: add, path: /spec/replicas, value: 2}'
  - patch: |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: flux-system, namespace: flux-system}
      spec: {decryption: {provider: sops}}
=== clusters/prod/token.yaml
@Secret flux-system/token
sops: {mac: 'ENC[x]'}",
    );
}

#[test]
fn flux_drops_all_labels_for_one_that_is_no_string() {
    let (repo, _) =
        repository(&shop("\n=== shop/web.yaml\n@Namespace shop\n  labels: {audited: true}"));
    let findings = &repo.report(&[])["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1);
    assert!(findings[0]["message"].as_str().unwrap().ends_with("without any of its labels"));
}
