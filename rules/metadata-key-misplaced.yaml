id: metadata-key-misplaced
severity: warning
summary: A controller's key stands where that controller does not look for it.
cases:
  - match: {kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet, Job, CronJob, Rollout]}
    forbid:
      path: spec.{template,jobTemplate,jobTemplate.spec.template}.metadata.{annotations,labels}.*
      key:
        glob:
          - kustomize.toolkit.fluxcd.io/{reconcile,ssa,prune,force,substitute}
          - "{fluxcd.io,flux.weave.works}/{ignore,automated,locked}"
          - argocd.argoproj.io/{hook,hook-delete-policy,sync-wave,sync-options}
      not: {keyIn: "metadata.{annotations,labels}"}
    message: "`{key}` does nothing on a template of {object}"
    help: Move it to the object's own `metadata`.
  - forbid:
      path: metadata.labels.*
      key:
        glob:
          - argocd.argoproj.io/{hook,hook-delete-policy,sync-wave,sync-options,compare-options,skip-reconcile,manifest-generate-paths}
          - "{fluxcd.io,flux.weave.works}/{ignore,automated,locked}"
          - "{fluxcd.controlplane.io/reconcile,kustomize.toolkit.fluxcd.io/decrypt,crossplane.io/paused,reloader.stakater.com/auto}"
      not: {keyIn: metadata.annotations}
    message: "`{key}` does nothing as a label"
    help: Move it to `metadata.annotations`.
  - match: {group: "", kind: [Secret, ConfigMap]}
    forbid:
      path: metadata.annotations.{"argocd.argoproj.io/secret-type", "reconcile.fluxcd.io/watch"}
      not: {keyIn: metadata.labels}
    message: "`{key}` does nothing as an annotation"
    help: Move it to `metadata.labels`.
  - match: {except: {kind: [Application, Secret, ""]}}
    forbid:
      path: metadata.annotations.{"argocd.argoproj.io/skip-reconcile", "argocd.argoproj.io/manifest-generate-paths"}
      patched: false
    message: "Argo CD reads `{key}` from an Application, and not from {object}"
    help: Move it to the Application, or for an ApplicationSet to `spec.template.metadata`.
  - match: {group: helm.toolkit.fluxcd.io, kind: HelmRelease}
    forbid:
      path: metadata.{annotations,labels}."helm.toolkit.fluxcd.io/driftDetection"
      patched: false
    message: "`{key}` is read from a chart's objects, and does nothing on {object} itself"
    help: Set `spec.driftDetection.mode`, or patch the key onto the chart's object with `postRenderers`.
why: |
  The manifest is valid and the key is spelt right, so nothing complains; the controller just never sees it.
examples:
  flagged:
    - |
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: migrate
        labels:
          argocd.argoproj.io/sync-wave: "1" # here
        annotations:
          argocd.argoproj.io/skip-reconcile: "true" # here
      spec:
        template:
          metadata:
            annotations:
              kustomize.toolkit.fluxcd.io/force: enabled # here
  clean:
    - files:
        job.yaml: "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}}"
        kustomization.yaml: |
          resources: [job.yaml]
          commonAnnotations: {kustomize.toolkit.fluxcd.io/force: enabled}
