id: flux-v1-ignored
severity: error
summary: A Flux v1 ignore annotation is switched on.
replaces: [flux-v1-key, metadata-not-string]
forbid:
  path: metadata.annotations.{"fluxcd.io/ignore", "flux.weave.works/ignore"}
  equals: "true"
message: "Flux v2 does not know `{key}`, so {object} is applied and pruned like any other object"
help: |
  To keep the object off the cluster, take it out of the build.
  To have Flux leave it alone, annotate the live object:
    kubectl annotate {resource} kustomize.toolkit.fluxcd.io/reconcile=disabled
cases:
  - match: {appliedBy: [flux]}
    fix: {remove: field}
  - match: {appliedBy: [unknown], repositoryHasGroup: "*.toolkit.fluxcd.io"}
    fix: {remove: field}
  - match: {appliedBy: [argocd]}
    message: "Argo CD does not know `{key}`, so {object} is applied and pruned like any other object"
    help: To keep the object off the cluster, take it out of the Application. Otherwise remove the annotation.
    fix: {remove: field}
  - message: "Flux v1 skips {object}, and goes on skipping it after git drops `{key}` if the live object has it too"
    help: |
      Remove the annotation from git, and from the live object:
        kubectl annotate {resource} {key|shell}-
    fix: {remove: field}
why: |
  Flux v1 skips an object when its file or its live copy has the annotation. Once the live copy has it, the
  apply that would remove it is skipped too. Flux v2 does not read it at all, so after a migration every
  object that was parked this way comes back.
examples:
  flagged:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        annotations:
          fluxcd.io/ignore: "true" # here
  clean:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        annotations: {fluxcd.io/ignore: "false", flux.weave.works/ignore: sync_only}
