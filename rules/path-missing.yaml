id: path-missing
severity: error
summary: A Flux Kustomization or an Argo CD Application points at a folder that is not there.
cases:
  - check: {name: deploy-fault, kind: path-missing}
  - check: {name: deploy-fault, kind: path-retired}
    severity: note
    message: "there is no folder `{path}`, and nothing lists {deployment}: it looks left over"
    help: Delete it, or mend its path before you list it again.
message: "there is no folder `{path}`, so {deployment} fails and applies nothing"
help: |
  Did you mean `{suggestion}`?
  The path is from the top of the repository or artifact, and names a folder with at least one committed file.
labels: {template: used here}
fix: {replace: "{replacement}"}
why: |
  The controller retries for ever, and what it applied before stays as it is: deleting a folder's last file
  prunes nothing. Paths in other repositories, and at pinned revisions, are not judged.
examples:
  flagged:
    - files:
        apps/shop/web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        prod/shop.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec:
            path: ./apps/shpo # here
            sourceRef: {kind: GitRepository, name: flux-system}
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source:
          repoURL: git@git.example.com:platform.git
          path: apps/shop # here
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source: {repoURL: "https://git.example.com/platform.git", targetRevision: v1.2.0, path: apps/shop}
