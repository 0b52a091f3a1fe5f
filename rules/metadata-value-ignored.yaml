id: metadata-value-ignored
severity: error
summary: A controller reads this key, and passes over this value.
message: "`{value}` is no value of `{key}`, so the controller acts as if the key were not there"
help: |
  Did you mean `{suggestion}`?
  The values are: {expected}.
fix: {replace: "{suggestion}"}
cases:
  - forbid:
      path:
        - metadata.{annotations,labels}.{"kustomize.toolkit.fluxcd.io/reconcile", "kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/force"}
        - metadata.{annotations,labels}.{"helm.toolkit.fluxcd.io/driftDetection", "fluxcd.controlplane.io/prune", "fluxcd.controlplane.io/force"}
        - metadata.annotations.{"kustomize.toolkit.fluxcd.io/decrypt", "fluxcd.controlplane.io/reconcile"}
      noneOf: [disabled, enabled]
      ignoreCase: true
  - forbid:
      path: metadata.{annotations,labels}."kustomize.toolkit.fluxcd.io/ssa"
      noneOf: [Override, Merge, IfNotPresent, Ignore]
      ignoreCase: true
  - forbid:
      path: metadata.{annotations,labels}."kustomize.toolkit.fluxcd.io/substitute"
      noneOf: [disabled, enabled]
  - forbid:
      path: metadata.annotations.{"fluxcd.io/ignore", "flux.weave.works/ignore"}
      noneOf: ["true", "false", sync_only]
  - forbid:
      path: metadata.annotations."argocd.argoproj.io/hook"
      split: ","
      noneOf: [PreSync, Sync, PostSync, SyncFail, Skip, PreDelete, PostDelete]
    message: "`{value}` is no hook type; with no valid one, Argo CD drops {object} from every sync without a word"
  - forbid:
      path: metadata.annotations."argocd.argoproj.io/hook-delete-policy"
      split: ","
      noneOf: [HookSucceeded, HookFailed, BeforeHookCreation]
  - forbid:
      path: metadata.annotations."argocd.argoproj.io/compare-options"
      split: ","
      noneOf: [IgnoreExtraneous, ServerSideDiff=true, ServerSideDiff=false, IncludeMutationWebhook=true, IncludeMutationWebhook=false]
  - forbid:
      path: metadata.annotations."argocd.argoproj.io/sync-wave"
      not: {regex: '^[-+]?[0-9]+$'}
    message: "`{value}` is no whole number, so Argo CD puts {object} in wave 0"
    help: Write an integer in quotes, such as "-1".
  - forbid:
      path: metadata.annotations.{"argocd.argoproj.io/skip-reconcile", "reloader.stakater.com/auto"}
      noneOf: ["true", "false", "1", "0", t, f, T, F, "True", "False", "TRUE", "FALSE"]
    help: Write "true" or "false".
  - forbid:
      path: metadata.annotations.{"argocd.argoproj.io/ignore-healthcheck", "crossplane.io/paused", "kubefed.io/orphan"}
      noneOf: ["true", "false"]
why: |
  Flux and Argo CD take an unknown value for the default and say nothing. `prune: "false"` protects nothing,
  and `hook: presync` makes the object vanish from the Application.
examples:
  flagged:
    - |
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: migrate
        annotations:
          kustomize.toolkit.fluxcd.io/reconcile: "false" # here
          kustomize.toolkit.fluxcd.io/substitute: Disabled # here
          argocd.argoproj.io/hook: PostSync,presync # here
          argocd.argoproj.io/sync-wave: "1.5" # here
  clean:
    - |
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: migrate
        annotations:
          kustomize.toolkit.fluxcd.io/prune: Disabled
          kustomize.toolkit.fluxcd.io/force: ${FORCE}
          argocd.argoproj.io/hook: PreSync, PostSync
          argocd.argoproj.io/sync-wave: "-1"
