//! `gitops-lint tree` and `gitops-lint why`.

use super::*;

const FLEET: &str = "
  dependsOn: [{name: base}]
=== clusters/prod/others.yaml
@Kustomization flux-system/base
spec: {path: ./base, @SOURCE}
---
@Kustomization flux-system/edge
spec: {path: ./edge, suspend: true, kubeConfig: {secretRef: {name: edge}}, @SOURCE}
=== .sourceignore
/base/draft.yaml
=== base/draft.yaml
@Service shop/draft
=== base/settings.json
{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"settings\"}}
=== base/release.yaml
@HelmRelease shop/cache
  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}
=== edge/web.yaml
@Service shop/web
=== shop/kustomization.yaml
resources:
  - web.yaml
  # - old.yaml
patches: [{path: size.yaml}]
=== shop/web.yaml
@Deployment shop/web
spec: {replicas: 1}
=== shop/size.yaml
@Deployment shop/web
spec: {replicas: 3}
=== shop/new.yaml
@Service shop/new
=== shop/old.yaml
@Kustomization flux-system/old
spec: {path: ./old, @SOURCE}
=== old/web.yaml
@Service shop/old
=== argocd/apps.yaml
@Application argocd/store
spec: {source: {repoURL: @URL, path: store, directory: {exclude: draft.yaml}}}
---
@ApplicationSet argocd/teams
spec:
  generators:
    - git: {repoURL: @URL, directories: [{path: teams/*}, {path: teams/b, exclude: true}]}
  template:
    metadata: {name: '{{path.basename}}'}
    spec: {source: {repoURL: @URL, path: '{{path}}'}, syncPolicy: {automated: {}}}
=== store/web.yaml
@Service web
=== store/draft.yaml
@Service draft
=== store/more/api.yaml
@Service api
=== teams/a/Chart.yaml
name: a
=== teams/b/web.yaml
@Service web";

#[test]
fn tree_draws_clusters_pauses_and_what_is_left_over() {
    let (repo, _) = repository(&shop(FLEET));
    insta::assert_snapshot!(repo.run(&["tree"]).stdout);
}

#[test]
fn tree_has_the_same_deployments_in_each_format() {
    let (repo, _) = repository(&shop(FLEET));
    let json = repo.run(&["tree", "--format", "json"]).stdout;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let edge = &json["clusters"][1]["children"][0]["children"][1];
    assert_eq!(edge["name"], "Kustomization/flux-system/edge");
    assert_eq!(edge["paused"], "clusters/prod/others.yaml:13");
    assert_eq!(json["dormant"][0]["name"], "Kustomization/flux-system/old");
    let mermaid = repo.run(&["tree", "--format", "mermaid"]).stdout;
    assert!(mermaid.contains("n6 --> n8[\"Kustomization/flux-system/edge<br/>"), "{mermaid}");
}

#[test]
fn why_names_the_line_that_decides() {
    let (repo, _) = repository(&shop(FLEET));
    let files = "shop/web.yaml shop/size.yaml shop/new.yaml old/web.yaml base/draft.yaml \
        base/settings.json base/release.yaml edge/web.yaml store/web.yaml store/draft.yaml \
        store/more/api.yaml teams/a/Chart.yaml teams/b/web.yaml";
    let account = |file| format!("$ why {file}\n{}\n", repo.run(&["why", file]).stdout);
    insta::assert_snapshot!(files.split_whitespace().map(account).collect::<String>());
}

#[test]
fn why_follows_a_dependency_to_its_suspend() {
    let text = shop(FLEET).replace("{path: ./base,", "{path: ./base, suspend: true,");
    let account = repository(&text).0.run(&["why", "shop/size.yaml"]).stdout;
    assert!(account.starts_with("cluster clusters/prod: a change is not applied"), "{account}");
    let last = account.lines().last().unwrap();
    assert!(last.starts_with("✗ clusters/prod/others.yaml:6"), "{account}");
}
