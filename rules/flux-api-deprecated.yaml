id: flux-api-deprecated
severity: note
summary: The cluster's Flux release has a successor to this API version.
match: {group: "*.toolkit.fluxcd.io", appliedBy: [flux]}
message: "{value} is deprecated for {kind}, and a later Flux no longer serves it"
help: Move to the current version before you upgrade Flux. `flux migrate -f` rewrites the version alone.
forbid: {path: apiVersion, glob: "*/v?beta[12]"}
cases:
  - match: {fluxSince: "2.0", kind: [GitRepository, Kustomization, Receiver]}
  - match: {fluxSince: "2.2", kind: [Alert, Provider]}
  - match: {fluxSince: "2.3", kind: [HelmRelease, HelmRepository, HelmChart]}
  - match: {fluxSince: "2.4", kind: Bucket}
  - match: {fluxSince: "2.6", kind: OCIRepository}
  - match: {fluxSince: "2.7", group: image.toolkit.fluxcd.io}
why: |
  It works today. Flux 2.7, 2.8 and 2.9 each removed beta versions, and an object of a removed version fails
  its whole Kustomization.
examples:
  flagged:
    - appliedBy: flux
      files:
        gotk-components.yaml: |
          apiVersion: v1
          kind: Namespace
          metadata:
            name: flux-system
            labels: {app.kubernetes.io/part-of: flux, app.kubernetes.io/version: v2.3.0}
        web.yaml: |
          apiVersion: helm.toolkit.fluxcd.io/v2beta2 # here
          kind: HelmRelease
          metadata: {name: web}
  clean:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web}
