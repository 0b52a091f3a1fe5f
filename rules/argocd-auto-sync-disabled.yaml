id: argocd-auto-sync-disabled
severity: warning
summary: An Application's automated sync is switched off in git.
match: {group: argoproj.io, kind: Application}
forbid: {path: spec.syncPolicy.automated.enabled, type: [boolean], equals: false}
message: "{object} no longer syncs by itself, whatever `prune` and `selfHeal` say"
help: Remove the field. For an Application that is always synced by hand, remove the whole `automated` block.
fix: {remove: field}
why: |
  `enabled: false` is Argo CD's pause switch. The rest of the block still reads as if commits were deployed.
examples:
  flagged:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        syncPolicy:
          automated:
            enabled: false # here
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec: {syncPolicy: {automated: {}}}
