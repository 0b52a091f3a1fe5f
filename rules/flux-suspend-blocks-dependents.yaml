id: flux-suspend-blocks-dependents
severity: error
summary: A suspended Kustomization holds up those that depend on it.
replaces: flux-suspended
match: {group: kustomize.toolkit.fluxcd.io}
check: {name: suspend-holds, what: dependents}
message: "{object} is suspended in git, and from the next commit on {other} waits for it for ever"
help: Remove the field, or take it out of the other's `dependsOn`.
labels: {other: this depends on it}
fix: {remove: field}
why: |
  A dependency that reads the same source must be at the same revision. A suspended one stays at its old
  revision, so its dependents stop too.
examples:
  flagged:
    - appliedBy: flux
      files:
        apps.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: database, namespace: flux-system}
          spec:
            sourceRef: {kind: GitRepository, name: apps}
            suspend: true # here
          ---
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec:
            sourceRef: {kind: GitRepository, name: apps}
            dependsOn: [{name: database}]
  clean:
    - |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: database, namespace: flux-system}
      spec: {suspend: true}
