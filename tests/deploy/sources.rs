//! source-controller: which sources are this repository, and what their artifacts hold.

use super::*;

#[test]
fn a_nested_sourceignore_is_scoped_to_its_folder() {
    judge_in_any_clone(&shop(
        "
=== shop/kustomization.yaml
resources: [web.yaml]
=== shop/web.yaml
@Service shop/web
=== shop/.sourceignore
/web.yaml # flux-input-hidden!
shop/draft.yaml # sourceignore-unmatched!
*.md
=== shop/draft.yaml
colour: blue",
    ));
}

#[test]
fn a_file_can_be_let_back_into_an_ignored_folder() {
    judge(&shop(
        "
=== .sourceignore
shop/
!shop/web.yaml
=== shop/web.yaml
@Service shop/web
=== shop/values.yaml
replicas: 2",
    ));
}

#[test]
fn the_default_list_hides_a_generators_input() {
    judge(&shop(
        "
=== shop/kustomization.yaml
configMapGenerator:
  - name: logo
    files: [logo.png] # flux-input-hidden!
=== shop/logo.png
x
=== shop/.sops.yaml
creation_rules: []",
    ));
}

#[test]
fn one_pattern_switches_the_default_list_off() {
    judge(&shop(
        "
=== docs/.sourceignore
*.md
=== shop/web.yaml
@Service shop/web
=== shop/.sops.yaml
creation_rules: [] # not-a-manifest!",
    ));
}

#[test]
fn a_second_source_of_this_repository_has_its_own_ignore() {
    judge_in_any_clone(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@GitRepository flux-system/apps
spec:
  url: ssh://git@git.example.com/platform
  ref: {branch: main}
  ignore: |
    /* # flux-input-hidden!
    !/shop
    !/shop/old # sourceignore-unmatched!
---
@Kustomization flux-system/shop
spec: {path: ./shop, sourceRef: {kind: GitRepository, name: apps}}
=== shop/kustomization.yaml
resources: [../base]
=== base/kustomization.yaml
resources: [web.yaml]
=== base/web.yaml
@Service shop/web",
        ]
        .concat(),
    );
}

#[test]
fn other_repositories_and_revisions_are_not_judged() {
    judge_in_any_clone(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@GitRepository flux-system/upstream
spec: {url: 'https://git.example.com/upstream', ignore: '/charts/'}
---
@GitRepository flux-system/release
spec: {url: @URL, ref: {tag: v1.0.0}, ignore: '/gone/'}
---
@Kustomization flux-system/upstream
spec: {path: ./deploy, sourceRef: {kind: GitRepository, name: upstream}}
---
@Kustomization flux-system/release
spec: {path: ./gone, sourceRef: {kind: GitRepository, name: release}}
---
@Kustomization flux-system/by-hand
spec: {path: ./elsewhere, sourceRef: {kind: GitRepository, name: by-hand}}",
        ]
        .concat(),
    );
}

#[test]
fn another_repository_may_have_a_folder_of_the_same_name() {
    judge_in_any_clone(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/team.yaml
@GitRepository flux-system/team
spec: {url: 'https://git.example.com/team'}
---
@Kustomization flux-system/team
spec: {path: ./clusters/prod, sourceRef: {kind: GitRepository, name: team}}
---
@Kustomization flux-system/more
spec: {path: ./apps/prod, sourceRef: {kind: GitRepository, name: team}}",
        ]
        .concat(),
    );
}

#[test]
fn a_patch_may_set_the_bootstrap_sources_ignore() {
    judge_in_any_clone(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/flux-system/kustomization.yaml
resources: [gotk-sync.yaml]
patches:
  - target: {kind: GitRepository}
    patch: |
      - op: add
        path: /spec/ignore
        value: |
          /docs/
          ./legacy/ # sourceignore-unmatched!
=== legacy/a.txt
=== docs/a.md",
        ]
        .concat(),
    );
}

#[test]
fn a_sparse_checkout_hides_other_folders() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@GitRepository flux-system/apps
spec:
  url: @URL
  sparseCheckout: [./shop] # flux-input-hidden!
---
@Kustomization flux-system/shop
spec: {path: ./shop, sourceRef: {kind: GitRepository, name: apps}}
=== shop/kustomization.yaml
resources: [../base/web.yaml]
=== base/web.yaml
@Service shop/web",
        ]
        .concat(),
    );
}

#[test]
fn a_flux_instance_is_an_entry_point() {
    judge_in_any_clone(
        "
=== bootstrap/instance.yaml
@FluxInstance flux-system/flux
spec:
  distribution: {version: 2.8.x}
  sync: {kind: GitRepository, url: @URL, ref: refs/heads/main, path: fleet/prod}
=== fleet/prod/apps.yaml
apiVersion: kustomize.toolkit.fluxcd.io/v1beta2 # flux-api-removed!
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec: {path: ./gone, @SOURCE} # path-missing!
=== fleet/prod/values.yaml
replicas: 2 # not-a-manifest!",
    );
}

#[test]
fn a_flux_instance_may_misspell_its_path() {
    judge_in_any_clone(
        "
=== clusters/prod/flux-system/instance.yaml
@FluxInstance flux-system/flux
spec:
  sync: {kind: GitRepository, url: @URL, ref: refs/heads/main, path: clusters/prd} # path-missing!",
    );
}

#[test]
fn a_flux_instance_may_name_a_folder_that_is_gone() {
    judge("
=== clusters/prod/flux-system/instance.yaml
@FluxInstance flux-system/flux
spec:
  sync: {kind: GitRepository, url: @URL, ref: refs/heads/main, path: clusters/production} # path-missing!");
}

#[test]
fn a_flux_instance_of_another_repository_is_no_entry_point() {
    judge(
        "
=== install/instance.yaml
@FluxInstance flux-system/flux
spec:
  sync: {kind: GitRepository, url: 'https://git.example.com/fleet', path: clusters/prod}",
    );
}

#[test]
fn a_generated_artifact_lacks_what_is_not_copied() {
    judge(
        &[
            BOOTSTRAP,
            "
=== clusters/prod/shop.yaml
@ArtifactGenerator flux-system/split
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts:
    - name: shop
      copy: # flux-input-hidden!
        - {from: '@repo/apps/shop/**', to: '@artifact/'}
    - name: store
      copy:
        - from: '@repo/apps/store/'
          to: '@artifact/apps/store/'
          exclude: [values.yaml]
    - name: mixed
      copy:
        - {from: '@repo/apps/base/**', to: '@artifact/shared/'}
        - {from: '@repo/apps/mixed/**', to: '@artifact/prod/'}
---
@Kustomization flux-system/shop
spec: {path: ./, sourceRef: {kind: ExternalArtifact, name: shop}}
---
@Kustomization flux-system/store
spec: {path: ./apps/store, sourceRef: {kind: ExternalArtifact, name: store}}
---
@Kustomization flux-system/astray
spec: {path: ./apps/mixed, sourceRef: {kind: ExternalArtifact, name: mixed}} # path-missing!
---
@Kustomization flux-system/mixed
spec: {path: ./prod, sourceRef: {kind: ExternalArtifact, name: mixed}}
=== apps/shop/kustomization.yaml
resources: [../base/web.yaml]
=== apps/base/web.yaml
@Service shop/web
=== apps/store/values.yaml
replicas: 2
=== apps/store/token.yaml
@Secret shop/token
sops: {mac: 'ENC[x]'} # flux-sops-not-decrypted!
=== apps/mixed/kustomization.yaml
resources: [../shared/web.yaml]",
        ]
        .concat(),
    );
}

#[test]
fn a_cluster_bootstrapped_outside_git_takes_in_its_subfolders() {
    judge_in_any_clone("
=== clusters/prod/shop.yaml
@Kustomization flux-system/shop
spec: {path: ./shop, dependsOn: [{name: databse}], @SOURCE} # flux-reference-missing!
=== clusters/prod/data/database.yaml
@Kustomization flux-system/database
spec: {path: ./database, sourceRef: {kind: GitRepository, name: flux-sytem}} # flux-reference-missing!
=== shop/web.yaml
@Service shop/web
=== database/web.yaml
@Service shop/database");
}

#[test]
fn a_kustomization_that_no_cluster_reaches_is_dormant() {
    judge(
        &[
            BOOTSTRAP,
            "
=== apps/old/ks.yaml
@Kustomization flux-system/old
spec: {path: ./apps/old/gone, @SOURCE}",
        ]
        .concat(),
    );
}

#[test]
fn the_configuration_names_urls_branches_and_entry_points() {
    judge(
        "
=== .gitops-lint.yaml
repository: {urls: ['oci://registry.example.com/fleet'], branches: [live]}
clusters: [{path: fleet}]
=== fleet/values.yaml
replicas: 2 # not-a-manifest!
=== fleet/shop.yaml
@OCIRepository flux-system/fleet
spec: {url: 'oci://registry.example.com/fleet', ref: {tag: live}}
---
@Kustomization flux-system/shop
spec: {path: ./shop, sourceRef: {kind: OCIRepository, name: fleet}} # path-missing!",
    );
}

#[test]
fn an_oci_artifact_may_hold_a_folder_of_the_repository() {
    let with = |kind: &str, path: &str, on_path: &str, on_variable: &str| {
        judge(&format!(
            "
=== k8s/clusters/prod/shop.yaml
@Kustomization flux-system/shop
spec:
  sourceRef: {{kind: {kind}, name: flux-system}}
  path: {path}{on_path}
  postBuild: {{substitute: {{A: b}}}}
=== k8s/apps/shop/web.yaml
@ConfigMap shop/web
data: {{a: '${{REGION}}'}}{on_variable}"
        ));
    };
    with("OCIRepository", "apps/shop", "", " # flux-variable-undefined!");
    with("OCIRepository", "apps/blog", " # path-missing!", "");
    with("GitRepository", "apps/shop", " # path-missing!", "");
}
