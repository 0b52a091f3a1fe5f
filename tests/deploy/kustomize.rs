//! What kustomize passes over in silence, and when that is meant.

use super::*;

#[test]
fn a_file_is_unlisted_though_a_base_has_one_of_its_name() {
    judge(
        "
=== prod/kustomization.yaml
resources: [../base/cache.yaml, routes/web.yaml]
=== base/cache.yaml
@Service cache
=== prod/cache.yaml
@ConfigMap cache # kustomize-file-unlisted!
=== prod/routes/web.yaml
@Service web
=== prod/routes/api.yaml
@Service api # kustomize-file-unlisted!",
    );
}

#[test]
fn a_new_app_is_unlisted_beside_its_listed_peers() {
    judge(&shop(
        "
=== shop/kustomization.yaml
resources:
  - web
  - api/ks.yaml
  # - ./old/
=== shop/web/kustomization.yaml
resources: []
=== shop/api/ks.yaml
@Service shop/api
=== shop/search/ks.yaml
@Service shop/search # kustomize-file-unlisted!
=== shop/cache/kustomization.yaml
resources: [cache.yaml] # kustomize-file-unlisted!
=== shop/cache/cache.yaml
@Service shop/cache
=== shop/old/kustomization.yaml
resources: [../cache/cache.yaml]
=== shop/canary/kustomization.yaml
resources: [../web, ../api/ks.yaml]",
    ));
}

#[test]
fn files_that_are_kept_for_another_use() {
    judge(
        r#"
=== shop/kustomization.yaml
resources: [web.yaml]
=== shop/web.yaml
@Service web
=== shop/secret.example.yaml
@Secret token
=== shop/secrets-template.yaml
@Secret token
  labels: {team: <your-team>}
=== shop/first.yaml
@Secret first
=== shop/second.yaml
@Secret second
=== shop/third.yaml
@Secret third # kustomize-file-unlisted!
=== README.md
third.yaml holds a token. Run `kubectl apply -f shop/first.yaml` once.
=== scripts/install.sh
kubectl apply -f "$ROOT/shop/second.yaml""#,
    );
}

#[test]
fn a_builds_own_output_is_not_unlisted() {
    judge(
        "
=== shop/kustomization.yaml
configMapGenerator: [{name: a}, {name: b}, {name: c}, {name: d}]
generatorOptions: {disableNameSuffixHash: true}
=== shop/rendered.yaml
@ConfigMap a
---
@ConfigMap b
---
@ConfigMap c
---
@ConfigMap d",
    );
}

#[test]
fn a_stock_of_files_gives_notes() {
    judge(
        "
=== shop/kustomization.yaml
resources: []
=== shop/a.yaml
@Service a # kustomize-file-unlisted?
=== shop/b.yaml
@Service b # kustomize-file-unlisted?
=== shop/c.yaml
@Service c # kustomize-file-unlisted?
=== shop/d.yaml
@Service d # kustomize-file-unlisted?",
    );
}

#[test]
fn a_components_targets_may_stand_ready() {
    judge(
        "
=== shop/kustomization.yaml
resources: [web.yaml]
components: [../policy]
patches:
  - {path: ../policy/patch.yaml, target: {kind: StatefulSet}} # kustomize-target-unmatched!
  - {path: ../policy/patch.yaml, target: {labelSelector: size=small}}
  - {path: ../policy/patch.yaml, target: {labelSelector: size=large}} # kustomize-target-unmatched?
=== shop/web.yaml
@Deployment web
  labels: {size: small, tier: front}
=== policy/patch.yaml
- {op: add, path: /spec, value: {}}
=== policy/kustomization.yaml
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - {path: patch.yaml, target: {kind: StatefulSet}} # kustomize-target-unmatched?
  - {path: patch.yaml, target: {kind: Deploymnt}} # kustomize-target-unmatched!
  - {path: patch.yaml, target: {labelSelector: tier=frnt}} # kustomize-target-unmatched!
  - {path: patch.yaml, target: {kind: Deployment, name: api}} # kustomize-target-unmatched!",
    );
}

#[test]
fn scaffolding_is_judged_only_where_a_controller_reads_it() {
    judge(&shop(
        "
  components: [../templates/live]
=== shop/web.yaml
@Service shop/web
=== templates/live/kustomization.yaml
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [gone.yaml] # kustomize-file-missing!
=== templates/new-app/kustomization.yaml
resources: [gone.yaml]
=== .archive/blog/kustomization.yaml
resources: [gone.yaml]
=== operator/PROJECT
=== operator/config/manifests/kustomization.yaml
resources: [gone.yaml]
=== overlays/test/kustomization.yaml
resources: [../gone] # kustomize-file-missing!
=== switched-off/kustomization.yaml
resources:
  # - web.yaml",
    ));
}
