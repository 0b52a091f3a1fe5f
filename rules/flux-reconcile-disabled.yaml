id: flux-reconcile-disabled
severity: error
summary: An annotation or label tells Flux to skip an object.
help: |
  Remove it. To hold an object for a while, put it on the live object with `kubectl annotate` instead.
  To have Flux create an object and then leave it alone, use `kustomize.toolkit.fluxcd.io/ssa: IfNotPresent`.
fix: {remove: field}
cases:
  - forbid:
      path: metadata.{annotations,labels}."kustomize.toolkit.fluxcd.io/reconcile"
      equals: disabled
      ignoreCase: true
    message: "Flux neither creates nor updates {object}, while its Kustomization stays Ready"
  - forbid:
      path: metadata.{annotations,labels}."kustomize.toolkit.fluxcd.io/ssa"
      equals: Ignore
      ignoreCase: true
    message: "Flux neither creates nor updates {object}, while its Kustomization stays Ready"
  - match: {group: fluxcd.controlplane.io}
    forbid: {path: metadata.annotations."fluxcd.controlplane.io/reconcile", equals: disabled, ignoreCase: true}
    message: "the Flux Operator does not reconcile {object}"
  - match: {group: source.extensions.fluxcd.io}
    forbid: {path: metadata.annotations."source.extensions.fluxcd.io/reconcile", equals: disabled, ignoreCase: true}
    message: "{object} is paused, so its artifacts go stale"
why: |
  A committed marker skips the apply: a new object is never made, an existing one drifts, and nothing reports
  it. Deleting the file still prunes the object, since the marker never reached the cluster.
  `prune: disabled` and `ssa: IfNotPresent` are fine.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
        labels:
          kustomize.toolkit.fluxcd.io/reconcile: Disabled # here
    - files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        kustomization.yaml: |
          resources: [web.yaml]
          commonAnnotations:
            kustomize.toolkit.fluxcd.io/ssa: Ignore # here
    - |
      apiVersion: fluxcd.controlplane.io/v1
      kind: ResourceSet
      metadata:
        annotations:
          fluxcd.controlplane.io/reconcile: disabled # here
  clean:
    - |
      apiVersion: v1
      kind: Secret
      metadata:
        name: seed
        annotations:
          kustomize.toolkit.fluxcd.io/prune: disabled
          kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
