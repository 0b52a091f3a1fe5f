id: kubefed-override-replaces-annotations
severity: note
summary: A KubeFed override replaces an object's whole annotation map.
match: {group: types.kubefed.io}
forbid: {path: "spec.overrides[*].clusterOverrides[*].path", equals: /metadata/annotations}
message: "each update of {name} wipes the annotations that the member cluster's controllers wrote"
help: "To keep those, leave `annotations: {}` in the template and add each key with an override of its own."
why: |
  It is the simplest override that works when the object is created, and is fine where no other controller
  annotates the object.
examples:
  flagged:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec:
        overrides:
          - clusterName: east
            clusterOverrides:
              - {op: add, path: /metadata/annotations, value: {team: shop}} # here
  clean:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec:
        template: {metadata: {annotations: {}}}
        overrides: [{clusterName: east, clusterOverrides: [{op: add, path: /metadata/annotations/team, value: shop}]}]
