id: argocd-sync-option-ignored
severity: warning
summary: Argo CD does not know this sync option, or does not read it at this level.
cases:
  - forbid:
      path: metadata.annotations."argocd.argoproj.io/sync-options"
      split: ","
      glob: "{CreateNamespace=true,ApplyOutOfSyncOnly=true,RespectIgnoreDifferences=true,FailOnSharedResource=true,PrunePropagationPolicy=*,ClientSideApplyMigration=false}"
    message: "`{value}` does nothing in an annotation"
    help: Move it to `spec.syncPolicy.syncOptions` of the Application that deploys the objects.
  - forbid:
      path: metadata.annotations."argocd.argoproj.io/sync-options"
      split: ","
      noneOf:
        [Prune=false, Prune=confirm, Prune=true, Delete=false, Delete=confirm, Delete=true, Validate=false,
         Validate=true, PruneLast=true, PruneLast=false, SkipDryRunOnMissingResource=true,
         SkipDryRunOnMissingResource=false, Replace=true, Replace=false, Force=true, Force=false,
         ServerSideApply=true, ServerSideApply=false, CreateNamespace=false]
    fix: {replace: "{suggestion}"}
  - match: {group: argoproj.io, kind: Application}
    forbid: {path: "spec.syncPolicy.syncOptions[*]", equals: Force=true}
    message: "`Force=true` does nothing in an Application's `syncOptions`"
    help: Put it in the `argocd.argoproj.io/sync-options` annotation of each object that needs it.
  - match:
      group: argoproj.io
      kind: Application
      except: {where: {path: spec.syncPolicy.automated.prune, equals: true}}
    forbid: {path: "spec.syncPolicy.syncOptions[*]", equals: Prune=true}
    message: "`Prune=true` does not turn pruning on"
    help: "Set `spec.syncPolicy.automated.prune: true`."
  - match: {group: argoproj.io, kind: Application}
    forbid: {path: "spec.syncPolicy.syncOptions[*]", glob: "Retry*"}
    help: Retries are set in `spec.syncPolicy.retry`. Remove the option.
  - match: {group: argoproj.io, kind: Application}
    forbid:
      path: spec.syncPolicy.syncOptions[*]
      noneOf:
        [Prune=false, Prune=confirm, Prune=true, Delete=false, Delete=confirm, Delete=true, Validate=false,
         Validate=true, PruneLast=true, PruneLast=false, SkipDryRunOnMissingResource=true,
         SkipDryRunOnMissingResource=false, Replace=true, Replace=false, Force=false, ServerSideApply=true,
         ServerSideApply=false, CreateNamespace=true, CreateNamespace=false, ApplyOutOfSyncOnly=true,
         ApplyOutOfSyncOnly=false, RespectIgnoreDifferences=true, RespectIgnoreDifferences=false,
         FailOnSharedResource=true, FailOnSharedResource=false, PrunePropagationPolicy=foreground,
         PrunePropagationPolicy=background, PrunePropagationPolicy=orphan, ClientSideApplyMigration=true,
         ClientSideApplyMigration=false,
         # Flamingo, a build of Argo CD that drives Flux, adds these.
         FluxSubsystem=true, FluxSubsystem=false, AutoCreateFluxResources=true, AutoCreateFluxResources=false]
    fix: {replace: "{suggestion}"}
message: "Argo CD knows no sync option `{value}`, and passes over it"
help: |
  Did you mean `{suggestion}`?
  Options are case-sensitive and have no spaces. In `syncOptions`, each is an item of its own.
  Remove one that Argo CD does not have.
why: |
  Argo CD compares each option as exact text and ignores the rest, so `prune=false` protects nothing. Some
  options are read only from the Application, and `Force` only from the object.
examples:
  flagged:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
        annotations:
          argocd.argoproj.io/sync-options: Validate=false,prune=false # here
      spec:
        syncPolicy:
          syncOptions:
            - CreateNamespaces=true # here
            - Force=true # here
            - Validate=false,PruneLast=true # here
    - |
      apiVersion: v1
      kind: Service
      metadata:
        annotations:
          argocd.argoproj.io/sync-options: CreateNamespace=true # here
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
        annotations: {argocd.argoproj.io/sync-options: "Prune=false, Delete=false"}
      spec:
        syncPolicy: {syncOptions: [CreateNamespace=true]}
