id: argocd-kustomize-switched-off
severity: error
summary: A `directory` block makes Argo CD read a kustomization's folder as plain files.
check: {name: deploy-fault, kind: kustomize-switched-off}
message: "with `directory`, kustomize does not run: {deployment} takes {path} and its patches for manifests"
help: Remove the `directory` block, or exclude the kustomization and its patches.
labels: {kustomization: this is never built}
why: |
  Any `directory` option, `recurse: true` too, fixes the tool. No patch, prefix or generator takes effect, and
  a kustomization that has a `kind` fails the sync.
examples:
  flagged:
    - files:
        shop/kustomization.yaml: "resources: []"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop}
          spec:
            source:
              repoURL: https://git.example.com/platform.git
              path: shop
              directory: {recurse: true} # here
  clean:
    - files:
        shop/kustomization.yaml: "resources: []"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop}
          spec:
            source: {repoURL: "https://git.example.com/platform.git", path: shop, directory: {recurse: false}}
