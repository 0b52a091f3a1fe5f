//! postBuild substitution and SOPS decryption.

use super::*;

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
fn a_secret_generated_from_an_encrypted_file() {
    judge(&shop(
        "
=== shop/kustomization.yaml
secretGenerator:
  - name: a
    envs: [a.env] # flux-sops-not-decrypted!
=== shop/a.env
A=ENC[AES256_GCM,data:x]
sops_mac=ENC[AES256_GCM,data:x]",
    ));
}

#[test]
fn a_key_that_is_no_variable_name() {
    judge(&shop(
        "
  postBuild:
    substituteFrom: [{kind: ConfigMap, name: vars}]
=== clusters/prod/vars.yaml
@ConfigMap flux-system/vars
data: {cluster-name: a} # flux-variable-invalid!
=== shop/w.yaml
@Service a/b",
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
fn admission_control_may_add_any_variable() {
    let with = |object: &str, mark: &str| {
        judge(&shop(&format!(
            "
  postBuild: {{substitute: {{APP: shop}}}}
=== clusters/prod/admission.yaml
{object}
=== shop/web.yaml
@ConfigMap shop/web
data:
  host: ${{DOMAIN}}{mark}"
        )));
    };
    let webhook = "@MutatingWebhookConfiguration a\nwebhooks: [{rules: [{apiGroups: [GROUP]}]}]";
    let policy = "@ClusterPolicy a\nspec:\n  rules:\n  - DOES:\n      spec:\n        postBuild: {}";
    with("@HelmRelease flux-system/kustomize-mutating-webhook", "");
    with(&webhook.replace("GROUP", "kustomize.toolkit.fluxcd.io"), "");
    with(&policy.replace("DOES", "mutate"), "");
    with(&webhook.replace("GROUP", "apps"), " # flux-variable-undefined!");
    with(&policy.replace("DOES", "validate"), " # flux-variable-undefined!");
}
