id: flux-dependency-cycle
severity: error
summary: Flux objects wait for each other.
match: {group: "{kustomize,helm}.toolkit.fluxcd.io"}
check: {name: dependency-cycle}
message: "these wait for each other for ever: {chain}"
help: "Remove one link. A Kustomization with `wait: true` waits for all that it applies, so those cannot depend on it."
labels: {link: part of the cycle}
why: |
  Flux does not detect cycles. Each member reports only that its dependency is not ready.
examples:
  flagged:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: cache, namespace: shop}
      spec: {dependsOn: [{name: web}]} # here
      ---
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web, namespace: shop}
      spec: {dependsOn: [{name: cache}]}
  clean:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web, namespace: shop}
      spec: {dependsOn: [{name: web, namespace: blog}]}
