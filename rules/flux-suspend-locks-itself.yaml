id: flux-suspend-locks-itself
severity: error
summary: A suspend stops the very Kustomization that would have to lift it.
replaces: [flux-suspended, flux-suspend-blocks-dependents]
match: {group: "*.toolkit.fluxcd.io"}
check: {name: suspend-holds, what: its-own-cure}
message: "once applied, no commit can lift this: suspending {object} stops {other}, which applies this file"
help: |
  Remove the field. If it has been applied already, also run:
    kubectl patch {resource} --type=merge -p '{"spec":{"suspend":false}}'
labels: {other: this applies the file}
fix: {remove: field}
why: |
  A suspended Kustomization applies nothing, its own next version included. A suspended source keeps its last
  artifact, which still says `suspend: true`.
examples:
  flagged:
    - files:
        prod/flux-system/gotk-sync.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: flux-system, namespace: flux-system}
          spec:
            path: ./prod
            sourceRef: {kind: GitRepository, name: flux-system}
            suspend: true # here
  clean:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {suspend: true}}"
