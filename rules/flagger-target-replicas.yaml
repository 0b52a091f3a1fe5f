id: flagger-target-replicas
severity: note
summary: A Canary's target sets `replicas` in git.
match: {group: apps, kind: Deployment, repositoryHasGroup: flagger.app}
forbid:
  path: spec.replicas
  greaterThan: 0
  other:
    match: {group: flagger.app, kind: Canary}
    where:
      all:
        - {path: spec.targetRef.name, sameAs: metadata.name}
        - {path: spec.targetRef.kind, sameAs: kind}
message: "Flagger scales {object} to zero between releases and git scales it back, so idle pods keep running"
help: Remove `replicas`, and size the service with an autoscaler under the Canary's `autoscalerRef`.
fix: {remove: field}
labels: {other: this Canary targets it}
why: |
  Without an autoscaler, a promotion copies the count to the primary, so it may well be meant.
examples:
  flagged:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3 # here
      ---
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {targetRef: {kind: Deployment, name: web}}
  clean:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec: {replicas: 3}
