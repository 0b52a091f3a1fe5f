//! Applications and their sources.

use super::*;

#[test]
fn an_app_of_apps_is_followed() {
    judge_in_any_clone(
        "
=== root.yaml
@Application argocd/root
spec: {source: {repoURL: @URL, path: apps}}
=== apps/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, targetRevision: HEAD, path: services/shpo}} # path-missing!
---
@Application argocd/absolute
spec: {source: {repoURL: @URL, path: /services/shop}} # path-missing!
---
@Application argocd/pinned
spec: {source: {repoURL: @URL, targetRevision: v1.2.0, path: services/old}}
=== services/shop/web.yaml
@Service web",
    );
}

#[test]
fn a_branch_whose_folder_is_not_here_is_another_branch() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, targetRevision: next, path: services/store}}
=== services/shop/web.yaml
@Service web",
    );
}

#[test]
fn a_branch_of_another_name_is_known_by_its_folders() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, targetRevision: trunk, path: services/shop}}
---
@Application argocd/store
spec: {source: {repoURL: @URL, targetRevision: trunk, path: services/store}} # path-missing!
=== services/shop/web.yaml
@Service web",
    );
}

#[test]
fn a_lone_application_with_a_slip_in_its_path() {
    judge_in_any_clone(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: services/shpo}} # path-missing!
=== services/shop/web.yaml
@Service web",
    );
}

#[test]
fn an_application_that_is_commented_out_is_not_live() {
    judge(
        "
=== apps/kustomization.yaml
resources:
  - shop.yaml
  # - old/blog.yaml
=== apps/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: shop}}
=== apps/old/blog.yaml
@Application argocd/blog
spec: {source: {repoURL: @URL, path: blog}}
=== shop/web.yaml
@Service web",
    );
}

#[test]
fn value_files_resolve_from_the_path_or_the_ref() {
    judge_in_any_clone(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec:
  sources:
    - {repoURL: @URL, ref: values}
    - repoURL: https://charts.example.com
      chart: web
      helm:
        valueFiles:
          - values-of-the-chart.yaml
          - $values/shop/values.yaml
          - $values/shop/value.yaml # argocd-value-file-missing!
          - $value/shop/values.yaml # argocd-value-file-missing!
=== shop/values.yaml
replicas: 2",
    );
}

#[test]
fn a_local_charts_value_files() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec:
  source:
    repoURL: @URL
    path: chart
    helm:
      valueFiles:
        - values.yaml
        - /chart/values.yaml
        - values-$ARGOCD_APP_NAME.yaml
        - secrets://hidden.yaml
        - ../prod.yaml # argocd-value-file-missing!
=== chart/Chart.yaml
name: web
=== chart/values.yaml
replicas: 2",
    );
}

#[test]
fn directory_switches_kustomize_off_unless_it_is_empty() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec:
  source:
    repoURL: @URL
    path: shop
    directory: {recurse: true} # argocd-kustomize-switched-off!
---
@Application argocd/store
spec:
  source: {repoURL: @URL, path: shop, directory: {recurse: false}}
=== shop/kustomization.yaml
resources: [web.yaml]
=== shop/web.yaml
@Service web",
    );
}

#[test]
fn a_source_file_beats_the_application() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec:
  source: {repoURL: @URL, path: shop, kustomize: {images: [gone:1]}}
=== shop/.argocd-source-shop.yaml
kustomize:
  images: [web:2]
  commonAnnotations:
    argocd.argoproj.io/hook: Skip # argocd-hook-skip!
=== shop/kustomization.yaml
resources: [web.yaml]
=== shop/web.yaml
@Deployment web
spec: {template: {spec: {containers: [{name: web, image: web}]}}}",
    );
}

#[test]
fn each_alternative_of_a_pattern_must_match() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec:
  source:
    repoURL: @URL
    path: shop
    directory:
      recurse: true
      exclude: '{draft.yaml, old/*}' # argocd-pattern-unmatched!
      include: '**/*.yaml' # argocd-include-leaves-out!
=== shop/draft.yaml
@Service draft
=== shop/web.yaml
@Service web
=== shop/old/web.yaml
@Service old",
    );
}

#[test]
fn a_chart_in_a_plain_folder_fails_it() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: shop}}
=== shop/web.yaml
@Service web
---
replicas: 2 # not-a-manifest!
=== shop/values.yaml
replicas: 2
=== shop/skipped.yaml
# +argocd:skip-file-rendering
apiVersion: v1
metadata: {kind: none}",
    );
}

#[test]
fn one_object_from_two_applications() {
    judge(
        "
=== argocd/apps.yaml
@Application argocd/shop
spec:
  source: {repoURL: @URL, path: shop}
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
---
@Application argocd/store
spec:
  source: {repoURL: @URL, path: store}
  destination: {name: in-cluster, namespace: store}
---
@Application argocd/edge
spec:
  source: {repoURL: @URL, path: shop}
  destination: {name: edge, namespace: shop}
=== shop/web.yaml
@Service web
=== store/web.yaml
@Service web
---
@Service shop/web # object-applied-twice!",
    );
}

#[test]
fn an_application_is_no_rival_of_itself() {
    judge(
        "
=== bootstrap/kustomization.yaml
resources: [root.yaml, ../apps/shop.yaml]
=== bootstrap/root.yaml
@Application argocd/root
spec: {source: {repoURL: @URL, path: apps}, destination: {name: hub}}
=== apps/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: shop}, destination: {name: hub}}
=== shop/web.yaml
@Service shop/web",
    );
}

#[test]
fn applications_in_separate_files_meet_in_one_cluster() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: shop}, destination: {name: in-cluster}}
=== argocd/store.yaml
@Application argocd/store
spec: {source: {repoURL: @URL, path: store}, destination: {name: in-cluster}}
=== shop/namespace.yaml
@Namespace shop
=== store/namespace.yaml
@Namespace shop # object-applied-twice!",
    );
}

#[test]
fn ignore_differences_is_held_against_the_objects() {
    judge("
=== argocd/shop.yaml
@Application argocd/shop
spec:
  source: {repoURL: @URL, path: shop, kustomize: {namePrefix: prod-}}
  destination: {namespace: shop}
  ignoreDifferences:
    - {group: apps, kind: Deployment, name: prod-web, namespace: shop, jsonPointers: [/spec/replicas]}
    - {group: apps, kind: Deployment, name: web, jsonPointers: [/spec/replicas]} # argocd-ignore-differences-ineffective!
    - {group: '*', kind: '*', jsonPointers: [/spec/replica]} # argocd-ignore-differences-ineffective!
=== shop/kustomization.yaml
resources: [web.yaml]
=== shop/web.yaml
@Deployment web
spec: {replicas: 2}");
}

#[test]
fn generate_paths_must_cover_the_bases() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
  annotations:
    argocd.argoproj.io/manifest-generate-paths: . # argocd-generate-paths-incomplete!
spec: {source: {repoURL: @URL, path: shop/prod}, destination: {name: east}}
---
@Application argocd/store
  annotations:
    argocd.argoproj.io/manifest-generate-paths: .;../base
spec: {source: {repoURL: @URL, path: shop/prod}, destination: {name: west}}
=== shop/prod/kustomization.yaml
resources: [../base]
=== shop/base/kustomization.yaml
resources: [web.yaml]
=== shop/base/web.yaml
@Service web",
    );
}

#[test]
fn a_plugin_may_write_what_a_kustomization_lists() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: shop, plugin: {name: helm-then-kustomize}}}
=== shop/Chart.yaml
name: shop
=== shop/kustomization.yaml
resources: [all.yaml]",
    );
}

#[test]
fn source_beside_sources() {
    judge(
        "
=== argocd/shop.yaml
@Application argocd/shop
spec:
  source: {repoURL: @URL, path: gone} # argocd-source-overruled!
  sources: [{repoURL: @URL, path: shop}]
=== shop/web.yaml
@Service web",
    );
}
