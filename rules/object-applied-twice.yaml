id: object-applied-twice
severity: warning
summary: Two deployments apply one object to the same cluster.
params:
  stateless:
    - "{Git,Helm,OCI,Image}Repository"
    - "{ConfigMap,Secret,ExternalSecret,Alert,Provider,GrafanaDashboard,PrometheusRule,ServiceMonitor,PodMonitor}"
labels: {own: one applies this, other: the other applies this, twin: the other copy}
help: Keep it in one. To take it out of the other without a deletion, turn its pruning off in an earlier commit.
cases:
  - check: {name: applied-twice, copies: differ}
    message: "{deployment} and {other} apply different versions of {object}, and overwrite each other"
  - check: {name: applied-twice, copies: agree, stateless: $stateless}
    message: "{deployment} and {other} both apply {object}: they take it from each other, and either may prune it"
  - check: {name: applied-twice, copies: harmless, stateless: $stateless}
    severity: note
    message: "{deployment} and {other} both apply {object}, so suspending one of them does not hold it"
why: |
  Each apply marks the object as that deployment's own. Flux reports nothing; Argo CD shows a warning and
  one of the two stays OutOfSync. It is a note where Flux applies the same content twice and can lose nothing by
  it: neither Kustomization prunes it, a parent's folder holds that of its child, or its kind is under
  `stateless`, so that the other soon makes it again as it was. Two deployments that read the same files are
  named once, at the first object.
examples:
  flagged:
    - files:
        shop/namespace.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shop}} # here"
        prod/apps.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec: {path: ./shop, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
          ---
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: store, namespace: flux-system}
          spec: {path: ./shop, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
  clean:
    - files:
        shop/namespace.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
        prod/apps.yaml: &apps |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec: {path: ./shop, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        staging/apps.yaml: *apps
