id: object-applied-twice
severity: warning
summary: Two deployments apply one object to the same cluster.
labels: {own: one applies this, other: the other applies this, twin: the other copy}
help: Keep it in one. To take it out of the other without a deletion, turn its pruning off in an earlier commit.
cases:
  - check: {name: applied-twice, differing: true}
    message: "{deployment} and {other} apply different versions of {object}, and overwrite each other"
  - check: {name: applied-twice, differing: false}
    message: "{deployment} and {other} both apply {object}: they take it from each other, and either may prune it"
why: |
  Each apply marks the object as that deployment's own. Flux reports nothing; Argo CD shows a warning and
  one of the two stays OutOfSync.
examples:
  flagged:
    - files:
        shop/namespace.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shop}} # here"
        prod/apps.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
          ---
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: store, namespace: flux-system}
          spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
  clean:
    - files:
        shop/namespace.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
        prod/apps.yaml: &apps |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        staging/apps.yaml: *apps
