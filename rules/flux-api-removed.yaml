id: flux-api-removed
severity: error
summary: The cluster's Flux release does not serve this API version.
replaces: flux-api-deprecated
match: {group: ["*.toolkit.fluxcd.io", helm.fluxcd.io, flux.weave.works], appliedBy: [flux]}
message: "this cluster's Flux does not serve {value}, so {deployment} fails on {object}"
help: Move to the current version, and check the fields against it. `flux migrate -f` rewrites the version alone.
cases:
  - match: {fluxSince: "2.7"}
    forbid: {path: apiVersion, glob: ["{source,kustomize,image,notification}.toolkit.fluxcd.io/v1beta1", helm.toolkit.fluxcd.io/v2beta1]}
  - match: {fluxSince: "2.8"}
    forbid: {path: apiVersion, glob: ["{source,kustomize}.toolkit.fluxcd.io/v1beta2", helm.toolkit.fluxcd.io/v2beta2]}
  - match: {fluxSince: "2.9"}
    forbid: {path: apiVersion, glob: "{image,notification}.toolkit.fluxcd.io/v1beta2"}
  - match: {fluxSince: "2.0", kind: [Alert, Provider]}
    forbid: {path: apiVersion, equals: notification.toolkit.fluxcd.io/v1}
    help: Use notification.toolkit.fluxcd.io/v1beta3. Only Receiver has a v1.
  - match: {group: [helm.fluxcd.io, flux.weave.works], kind: HelmRelease}
    severity: warning
    forbid: {path: apiVersion}
    message: "Flux v2 does not act on {value}, so {object} is released only while the old Helm Operator runs"
    help: Rewrite it as a HelmRelease of helm.toolkit.fluxcd.io/v2.
why: |
  The release is read from `gotk-components.yaml`, a FluxInstance, or `clusters[].fluxVersion` in the
  configuration. Where none shows it, the rule is silent.
examples:
  flagged:
    - files:
        .gitops-lint.yaml: 'clusters: [{path: prod, fluxVersion: "2.8"}]'
        prod/web.yaml: |
          apiVersion: helm.toolkit.fluxcd.io/v2beta2 # here
          kind: HelmRelease
          metadata: {name: web}
  clean:
    - files:
        .gitops-lint.yaml: 'clusters: [{path: prod, fluxVersion: "2.7"}]'
        prod/web.yaml: "{apiVersion: helm.toolkit.fluxcd.io/v2beta2, kind: HelmRelease, metadata: {name: web}}"
