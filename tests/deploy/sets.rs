//! ApplicationSets.

use super::*;

#[test]
fn a_merge_keeps_what_no_generator_overrides() {
    judge(
        "
=== argocd/set.yaml
@ApplicationSet argocd/apps
spec:
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - clusters: {values: {root: gone, stage: absent}} # path-missing!
          - list: {elements: [{name: east, values.stage: prod}]}
  template:
    metadata: {name: 'shop-{{name}}'}
    spec:
      sources:
        - {repoURL: @URL, path: '{{values.root}}'}
        - {repoURL: @URL, path: 'shop/{{values.stage}}'}",
    );
}

#[test]
fn a_git_generator_gives_one_application_a_folder() {
    judge_in_any_clone(
        "
=== argocd/set.yaml
@ApplicationSet argocd/apps
spec:
  goTemplate: true
  generators:
    - git:
        repoURL: @URL
        revision: HEAD
        directories:
          - path: apps/*
          - {path: apps/old/, exclude: true} # argocd-pattern-unmatched!
  template:
    metadata: {name: '{{.path.basename}}'}
    spec:
      source: {repoURL: @URL, path: '{{.path.path}}/prod'} # path-missing!
      destination: {namespace: '{{.path.basename}}'}
=== apps/shop/prod/web.yaml
@Service web
=== apps/store/prod/web.yaml
@Service web
=== apps/old/web.yaml
@Service web",
    );
}

#[test]
fn a_matrix_crosses_files_with_a_list() {
    judge(
        r#"
=== argocd/set.yaml
@ApplicationSet argocd/apps
spec:
  generators:
    - matrix:
        generators:
          - git: {repoURL: @URL, files: [{path: 'clusters/*/config.json'}]}
          - list: {elements: [{app: shop}]}
  template:
    metadata: {name: '{{app}}-{{cluster.name}}'}
    spec:
      source:
        repoURL: @URL
        path: 'charts/{{app}}'
        helm:
          valueFiles: ['{{path.basename}}.yaml'] # argocd-value-file-missing!
      destination: {name: '{{cluster.name}}'}
=== clusters/east/config.json
{"cluster": {"name": "east"}}
=== clusters/west/config.json
{"cluster": {"name": "west"}}
=== charts/shop/Chart.yaml
name: shop
=== charts/shop/east.yaml"#,
    );
}

#[test]
fn names_that_stay_unknown_do_not_hide_applications() {
    judge(
        r#"
=== argocd/set.yaml
@ApplicationSet argocd/apps
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - clusters: {}
          - list:
              elements:
                - app: shop
                - app: gone # path-missing!
  template:
    metadata: {name: '{{ printf "%s-%s" .name .app }}'}
    spec:
      source: {repoURL: @URL, path: '{{.app}}'}
      destination: {server: '{{.server}}'}
=== shop/web.yaml
@Service web"#,
    );
}

#[test]
fn a_template_is_judged_where_its_generator_is_unseen() {
    judge(
        "
=== argocd/set.yaml
@ApplicationSet argocd/apps
spec:
  generators: [{clusters: {}}]
  template:
    metadata:
      name: 'shop-{{name}}'
      annotations:
        argocd.argoproj.io/skip-reconcile: 'true' # argocd-skip-reconcile!
    spec:
      source: {repoURL: @URL, path: 'shop/{{name}}'}
      syncPolicy:
        automated: {enabled: false} # argocd-auto-sync-disabled!
        syncOptions: [CreateNamespace=True] # argocd-sync-option-ignored!",
    );
}

#[test]
fn a_fix_never_writes_one_path_over_a_template() {
    let (repo, _) = repository(
        "
=== set.yaml
@ApplicationSet argocd/apps
spec:
  generators: [{list: {elements: [{app: shop}]}}]
  template:
    metadata: {name: '{{app}}'}
    spec: {source: {repoURL: @URL, path: 'servces/{{app}}'}}
=== services/shop/web.yaml
@Service web",
    );
    let before = repo.read("set.yaml");
    assert!(repo.run(&["--fix", "--unsafe-fixes"]).stdout.contains("`services/shop`"));
    assert_eq!(repo.read("set.yaml"), before);
}
