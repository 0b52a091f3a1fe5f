id: flagger-service-conflict
severity: error
summary: A committed Service has the name of one that Flagger generates.
match: {group: "", kind: Service, repositoryHasGroup: flagger.app}
forbid:
  other:
    match: {group: flagger.app, kind: Canary}
    where:
      all: [{path: spec.targetRef.kind, equals: [Deployment, DaemonSet]}]
      any:
        - {path: spec.service.name, sameAs: metadata.name, withSuffix: [-primary, -canary]}
        - all:
            - {path: spec.targetRef.name, sameAs: metadata.name, withSuffix: [-primary, -canary]}
            - {path: spec.service.name, exists: false}
message: "Flagger and git keep rewriting {object}, and git's selector sends traffic to pods that are scaled to zero"
help: Take the Service out of git, with its pruning off, and describe it under the Canary's `spec.service`.
labels: {other: this Canary generates it}
why: |
  Flagger makes three Services for each Canary and sets their selectors and ports on every pass.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Service # here
      metadata: {name: web}
      ---
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {targetRef: {kind: Deployment, name: web}}
  clean:
    - |
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      ---
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {targetRef: {kind: Deployment, name: web}, service: {name: storefront}}
