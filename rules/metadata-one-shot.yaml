id: metadata-one-shot
severity: warning
summary: An annotation that tools set and clear at run time was committed.
help: Remove it. Ask for such a run with the `flux` or `argocd` command instead.
cases:
  - forbid:
      path: metadata.annotations.{"reconcile.fluxcd.io/requestedAt", "reconcile.fluxcd.io/forceAt", "reconcile.fluxcd.io/resetAt"}
    message: "git puts this stale `{key}` back after each `flux reconcile`, which sets off another run"
    fix: {remove: field, safe: true}
  - match: {group: argoproj.io, kind: [Application, ApplicationSet]}
    forbid:
      path: metadata.annotations.{"argocd.argoproj.io/refresh", "argocd.argoproj.io/hydrate", "argocd.argoproj.io/application-set-refresh"}
    message: "Argo CD removes `{key}` once it has acted on it, and git puts it back: {object} is out of sync, or refreshed without end"
    fix: {remove: field, safe: true}
why: |
  These keys are requests, not settings. Kept in git, they are made again on each apply.
examples:
  flagged:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        name: web
        annotations:
          reconcile.fluxcd.io/requestedAt: "2026-03-02T09:15:00Z" # here
  clean:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: values, labels: {reconcile.fluxcd.io/watch: Enabled}}
