//! Flagger and KubeFed, where it takes more than one file.

use super::*;

#[test]
fn an_overlay_annotates_a_canarys_target() {
    judge(&shop(
        "
  targetNamespace: shop
=== shop/kustomization.yaml
resources: [web.yaml, canary.yaml]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /metadata/annotations
        value: {reloader.stakater.com/auto: 'true'} # flagger-annotation-copied!
=== shop/web.yaml
@Deployment web
spec:
  replicas: 2 # flagger-target-replicas?
  selector: {matchLabels: {component: web}} # flagger-selector-unusable!
---
@Service web # flagger-service-conflict!
=== shop/canary.yaml
@Canary web
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
    ));
}

#[test]
fn flaggers_own_flags_are_heeded() {
    judge(&shop(
        "
=== clusters/prod/flagger.yaml
@HelmRelease flagger/flagger
spec: {values: {selectorLabels: component, includeLabelPrefix: keel.sh}}
=== shop/web.yaml
@Deployment shop/web
  labels: {keel.sh/policy: minor} # flagger-annotation-copied!
spec:
  selector: {matchLabels: {component: web}}
---
@Deployment other/web
  annotations: {reloader.stakater.com/auto: 'true'}
---
@Canary shop/web
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
    ));
}

#[test]
fn flaggers_flags_are_read_however_it_is_installed() {
    let by_argo_cd = |helm| {
        let source = format!("{{repoURL: 'https://flagger.app', chart: flagger, helm: {helm}}}");
        format!("@Application argocd/flagger\nspec: {{sources: [{source}]}}")
    };
    for installer in [
        "@Deployment flagger/flagger\n\
         spec: {template: {spec: {containers: [{args: [-selector-labels, component]}]}}}"
            .to_owned(),
        by_argo_cd("{parameters: [{name: selectorLabels, value: 'component\\,app'}]}"),
        by_argo_cd("{values: 'selectorLabels: component'}"),
        by_argo_cd("{valuesObject: {selectorLabels: component}}"),
    ] {
        judge(&shop(&format!(
            "
=== clusters/prod/flagger.yaml
{installer}
=== shop/web.yaml
@Deployment shop/web
spec:
  selector: {{matchLabels: {{component: web}}}}
---
@Canary shop/web
spec: {{targetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}}}"
        )));
    }
}

#[test]
fn a_canary_and_its_target_in_folders_that_nothing_applies() {
    judge(
        "
=== workloads/web.yaml
@Deployment shop/web
  annotations: {reloader.stakater.com/auto: 'true'} # flagger-annotation-copied!
spec:
  selector: {matchLabels: {app: web}}
=== canaries/web.yaml
@Canary shop/web
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
    );
}

#[test]
fn a_canary_whose_target_leaves_its_namespace_out() {
    judge(
        "
=== shop/web.yaml
@Deployment web
  annotations: {reloader.stakater.com/auto: 'true'} # flagger-annotation-copied!
spec:
  selector: {matchLabels: {app: web}}
---
@Canary shop/web
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
    );
}

#[test]
fn a_patch_puts_annotations_into_a_federated_template() {
    judge(
        "
=== shop/kustomization.yaml
resources: [web.yaml]
commonAnnotations: {example.com/team: shop}
patches:
  - target: {kind: FederatedDeployment}
    patch: |
      - op: add
        path: /spec/template/metadata
        value: {annotations: {example.com/team: shop}} # kubefed-template-metadata-dropped!
=== shop/web.yaml
@FederatedDeployment shop/web
spec:
  template:
    spec: {template: {metadata: {annotations: {example.com/scrape: 'true'}}}}",
    );
}

#[test]
fn overrides_are_played_as_kubefeds_library_plays_them() {
    judge(
        "
=== shop/web.yaml
@FederatedDeployment shop/web
spec:
  template: {spec: {template: {spec: {containers: [{name: web}]}}}}
  overrides:
    - clusterName: east
      clusterOverrides:
        - {op: '', path: /spec/template/spec/containers/-1/image, value: 'web:2'}
        - {path: /spec/template/spec/containers/-2/image, value: 'web:2'} # kubefed-override-invalid!
---
apiVersion: types.kubefed.io/v1beta1
kind: FederatedNamespace
metadata: {name: shop, namespace: shop}
spec:
  overrides:
    - {clusterName: east, clusterOverrides: [{op: add, path: /metadata/labels, value: {team: shop}}]}
    - {clusterName: west, clusterOverrides: [{op: add, path: /metadata/labels/team, value: shop}]} # kubefed-override-invalid!",
    );
}

#[test]
fn a_patch_gives_a_canarys_target_another_selector() {
    judge(
        "
=== shop/kustomization.yaml
resources: [web.yaml]
patches:
  - target: {kind: Deployment}
    patch: '- {op: replace, path: /spec/selector/matchLabels, value: {service: web}}' # flagger-selector-unusable!
=== shop/web.yaml
@Deployment shop/web
spec:
  selector: {matchLabels: {app: web}}
---
@Canary shop/web
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
    );
}
