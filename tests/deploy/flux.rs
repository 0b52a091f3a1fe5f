//! kustomize-controller: builds, substitution, references and pauses.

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
fn variables_come_from_a_config_map_that_another_kustomization_applies() {
    judge(&shop(
        "
  postBuild:
    substituteFrom: [{kind: ConfigMap, name: settings}]
=== clusters/prod/settings.yaml
@Kustomization flux-system/settings
spec: {path: ./settings, targetNamespace: flux-system, prune: true, @SOURCE}
=== settings/settings.yaml
@ConfigMap settings
data: {DOMAIN: example.com, PORT: '80'}
=== shop/web.yaml
@ConfigMap shop/web
  annotations:
    example.com/port: '${PORT}' # metadata-not-string!
data:
  host: web.${DOMAN} # flux-variable-undefined!
  again: api.${DOMAN}
  fine: ${DOMAIN} $${HOME} $HOME ${LEVEL:=info}
  broken: ${a.b} # flux-variable-invalid!
---
@ConfigMap shop/script
  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}
data: {run: 'echo ${1} ${a[0]}'}",
    ));
}

#[test]
fn an_encrypted_secret_still_shows_its_variable_names() {
    judge(&shop(
        "
  decryption: {provider: sops}
  postBuild:
    substituteFrom: [{kind: Secret, name: vars}]
=== clusters/prod/vars.yaml
@Kustomization flux-system/vars
spec: {path: ./vars, prune: true, decryption: {provider: sops}, @SOURCE}
=== vars/vars.yaml
@Secret flux-system/vars
stringData: {TOKEN: 'ENC[AES256_GCM,data:x]'}
sops: {mac: 'ENC[x]'}
=== shop/web.yaml
@ConfigMap shop/web
data:
  known: ${TOKEN}
  unknown: ${TOKN} # flux-variable-undefined!",
    ));
}

#[test]
fn a_parent_substitutes_in_its_child_but_hands_down_nothing() {
    judge(&shop(
        "
  postBuild: {substitute: {STAGE: prod}}
  decryption: {provider: sops}
=== shop/child.yaml
@Kustomization flux-system/child
spec: {path: './child/${STAGE}', prune: true, @SOURCE}
=== child/prod/web.yaml
@ConfigMap shop/web
data: {left: '${AS_IT_IS}'}
---
@Secret shop/web
sops: {mac: 'ENC[x]'} # flux-sops-not-decrypted!",
    ));
}

#[test]
fn a_variable_in_a_childs_patch_is_the_parents() {
    judge(&shop(
        r#"
  postBuild:
    substituteFrom: [{kind: Secret, name: made-by-hand}]
=== shop/child.yaml
@Kustomization flux-system/child
spec:
  path: ./child
  @SOURCE
  postBuild: {substitute: {APP: web}}
  patches:
    - target: {kind: ConfigMap}
      patch: |
        - {op: add, path: /data/host, value: '${DOMAIN}'}
    - target: {kind: ConfigMap}
      patch: '- {op: add, path: /data/own, value: "$${APP} $${NOPE}"}' # flux-variable-undefined!
=== child/web.yaml
@ConfigMap shop/web
data: {a: b}"#,
    ));
}

#[test]
fn the_prose_of_a_crd_has_no_variables_before_flux_2_9() {
    judge(&shop(
        "
  postBuild: {substitute: {STAGE: prod}}
=== shop/crd.yaml
@CustomResourceDefinition things.example.com
spec: {description: 'such as ${var}'}",
    ));
}

#[test]
fn the_configuration_supplies_variables_and_the_release() {
    judge(&shop(
        "
  postBuild:
    substituteFrom: [{kind: Secret, name: made-by-hand}]
=== .gitops-lint.yaml
clusters:
  - {path: ./clusters/prod/, variables: {REGION: north}, fluxVersion: '2.9'}
=== shop/web.yaml
@CustomResourceDefinition things.example.com
spec:
  region: ${REGION}
  description: 'such as ${var}' # flux-variable-undefined!
---
apiVersion: helm.toolkit.fluxcd.io/v2beta2 # flux-api-removed!
kind: HelmRelease
metadata: {name: web, namespace: shop}",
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
