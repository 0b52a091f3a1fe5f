id: kubefed-template-metadata-dropped
severity: error
summary: KubeFed drops the annotations and finalizers of a federated template.
match: {group: types.kubefed.io}
cases:
  - forbid: {path: spec.template.metadata.annotations, empty: false}
    message: "KubeFed drops these annotations, so no member cluster gets them on {name}"
    help: |
      Leave `annotations: {}` in the template, and add each one for each cluster under `spec.overrides`,
      with `~1` for a `/` in the key:
        - clusterName: CLUSTER
          clusterOverrides:
            - {op: add, path: /metadata/annotations/example.com~1team, value: shop}
  - forbid: {path: spec.template.metadata.finalizers, empty: false}
    message: "KubeFed drops these finalizers, so no member cluster gets them on {name}"
    help: |
      Add them for each cluster under `spec.overrides`:
        - clusterName: CLUSTER
          clusterOverrides:
            - {op: add, path: /metadata/finalizers, value: [example.com/keep]}
why: |
  KubeFed leaves both to the controllers of each member cluster. The only sign is a Warning event. Labels, and
  the annotations of a pod template inside, do get through.
examples:
  flagged:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec:
        template:
          metadata:
            annotations: {example.com/team: shop} # here
  clean:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec:
        template:
          metadata: {annotations: {}, labels: {team: shop}}
