id: kubefed-selector-overruled
severity: warning
summary: A placement has both `clusters` and `clusterSelector`.
match: {group: types.kubefed.io}
forbid:
  all:
    - {path: spec.placement.clusterSelector}
    - {path: spec.placement.clusters}
message: "KubeFed places {object} by `clusters` alone, even if that is empty, and passes over this selector"
help: Remove one of the two.
fix: {remove: field, safe: true}
why: |
  A cluster that joins and matches the selector never gets the object.
examples:
  flagged:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec:
        placement:
          clusters: []
          clusterSelector: {} # here
  clean:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec: {placement: {clusterSelector: {}}}
