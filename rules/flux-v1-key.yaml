id: flux-v1-key
severity: warning
summary: A Flux v1 annotation stands in a repository that Flux v2 applies.
forbid:
  path: metadata.annotations.*
  key:
    glob:
      - "{fluxcd.io,flux.weave.works}/{ignore,automated,locked,locked_user,locked_msg,tag_all,tag.*}"
      - "{filter,registry,repository,tag}.fluxcd.io/*"
  # Switched off, these ask for what Flux v2 does anyway.
  not: {equals: "false"}
cases:
  - match: {appliedBy: [flux]}
    fix: {remove: field, safe: true}
  - match: {appliedBy: [unknown], repositoryHasGroup: "*.toolkit.fluxcd.io"}
    fix: {remove: field}
message: "`{key}` is Flux v1's, and does nothing under Flux v2"
help: |
  Remove it. Image updates now take an ImageUpdateAutomation with `$imagepolicy` comments, and
  `ignore: sync_only` has become `kustomize.toolkit.fluxcd.io/prune: disabled`.
why: |
  Flux v2 reads none of v1's annotations: images stop updating, locks stop holding, and objects that were
  safe from garbage collection no longer are.
examples:
  flagged:
    - appliedBy: flux
      files:
        web.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: web
            annotations:
              fluxcd.io/automated: "true" # here
  clean:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {fluxcd.io/automated: 'false'}}}"
    - |
      apiVersion: helm.fluxcd.io/v1
      kind: HelmRelease
      metadata: {name: web, annotations: {fluxcd.io/automated: "true"}}
