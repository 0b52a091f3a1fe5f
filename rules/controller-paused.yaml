id: controller-paused
severity: warning
summary: The pause switch of a Deployment, a Rollout, KEDA, Crossplane or Cluster API is committed.
help: Remove it. If the pause is meant, allow it with a date, so that it cannot be forgotten.
fix: {remove: field}
cases:
  - match: {group: "{apps,extensions}", kind: Deployment}
    forbid: {path: spec.paused, type: [boolean], equals: true}
    message: "{object} is paused, so changes to its pods are accepted and never rolled out"
  - match: {group: argoproj.io, kind: Rollout}
    forbid: {path: spec.paused, type: [boolean], equals: true}
    message: "{object} is paused, so changes to its pods are accepted and never rolled out"
  - match: {group: keda.sh, kind: [ScaledObject, ScaledJob]}
    forbid:
      path: metadata.annotations.{"autoscaling.keda.sh/paused", "autoscaling.keda.sh/paused-scale-in", "autoscaling.keda.sh/paused-scale-out"}
      equals: ["1", t, T, "true", "True", "TRUE"]
    message: "`{key}` stops KEDA from scaling {object} with its load"
  - match: {group: keda.sh, kind: ScaledObject}
    forbid: {path: metadata.annotations."autoscaling.keda.sh/paused-replicas"}
    message: "KEDA holds {object} at {value} replicas, whatever the load"
  - forbid: {path: metadata.annotations."crossplane.io/paused", equals: "true"}
    message: "Crossplane does not reconcile {object}, and cannot finish deleting it"
  - forbid: {path: metadata.annotations."cluster.x-k8s.io/paused", type: [string, boolean, "null"]}
    message: "Cluster API does not reconcile {object}: the annotation pauses it whatever its value"
  - match: {group: cluster.x-k8s.io, kind: [Cluster, MachineDeployment]}
    forbid: {path: spec.paused, type: [boolean], equals: true}
    message: "{object} is paused, so Cluster API does not act on changes to it"
why: |
  The GitOps tool applies each later commit and reports success, while the controller behind the object does
  nothing with it. A resume by hand lasts until the next apply.
examples:
  flagged:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        paused: true # here
    - |
      apiVersion: keda.sh/v1alpha1
      kind: ScaledObject
      metadata:
        annotations:
          autoscaling.keda.sh/paused-replicas: "0" # here
          crossplane.io/paused: "true" # here
          cluster.x-k8s.io/paused: "false" # here
  clean:
    - |
      apiVersion: keda.sh/v1alpha1
      kind: ScaledObject
      metadata:
        annotations: {autoscaling.keda.sh/paused: "false", crossplane.io/paused: "false"}
