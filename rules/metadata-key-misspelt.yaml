id: metadata-key-misspelt
severity: error
summary: An annotation or label is close to a key that a controller reads, and is read by none.
replaces: annotation-prefix
params:
  except: []
check:
  name: near-key
  path: $metadata.{annotations,labels}
  except: $except
  closed: [kustomize.toolkit.fluxcd.io, reconcile.fluxcd.io]
  known:
    kustomize.toolkit.fluxcd.io: [reconcile, ssa, prune, force, substitute, decrypt, name, namespace, checksum]
    helm.toolkit.fluxcd.io: [driftDetection, name, namespace]
    reconcile.fluxcd.io: [requestedAt, forceAt, resetAt, watch]
    source.extensions.fluxcd.io: [reconcile]
    fluxcd.controlplane.io:
      [reconcile, reconcileEvery, reconcileArtifactEvery, reconcileTimeout, prune, force, copyFrom,
       recreateOnFailure, revision, suspendedBy, name, namespace]
    fluxcd.io: [ignore, automated, locked, locked_user, locked_msg, tag_all]
    flux.weave.works: [ignore, automated, locked, locked_user, locked_msg, tag_all]
    argocd.argoproj.io:
      [sync-options, sync-wave, hook, hook-delete-policy, compare-options, ignore-healthcheck,
       ignore-restart-policy, ignore-resource-updates, ignore-default-links, skip-reconcile,
       manifest-generate-paths, managed-by, managed-by-url, client-side-apply-migration-manager,
       deletion-approved, refresh, hydrate, application-set-refresh, tracking-id, installation-id,
       secret-type, instance, auto-label-cluster-info, kubernetes-version]
    argocd-image-updater.argoproj.io: "*"
    notifications.argoproj.io: "*"
    helm.sh: [hook, hook-weight, hook-delete-policy, resource-policy, chart]
    flagger.app: [config-tracking]
    kubefed.io: [managed, orphan, deleteoption]
    reloader.stakater.com: [auto, search, match, ignore, rollout-strategy]
    configmap.reloader.stakater.com: [auto, reload]
    secret.reloader.stakater.com: [auto, reload]
    wave.pusher.com: [update-on-config-change, extra-configmaps, extra-secrets, config-hash]
    keel.sh: [policy, trigger, pollSchedule]
    autoscaling.keda.sh: [paused, paused-replicas, paused-scale-in, paused-scale-out]
    crossplane.io: [paused, external-name]
    cluster.x-k8s.io: [paused]
message: "no controller reads `{key}`, so it has no effect"
help: |
  Did you mean `{suggestion}`?
  If the key is your own, list it under this rule's `except` parameter.
fix: {rename: "{suggestion}"}
why: |
  Controllers pass over keys that they do not know, and keys are case-sensitive. A claim with
  `pruned: disabled` is deleted like any other object.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: uploads
        annotations:
          kustomize.toolkit.fluxcd.io/pruned: disabled # here
          kustomize.toolkit.flux.io/force: enabled # here
          helm.toolkit.fluxcd.io/ssa: Merge # here
          argocd.argoproj.io/syncWave: "1" # here
          argocd.argoproj.com/hook: PreSync # here
  clean:
    - |
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: uploads
        annotations:
          kustomize.toolkit.fluxcd.io/prune: disabled
          link.argocd.argoproj.io/external-link: https://example.com
          example.com/prune: never
