id: flagger-suspended
severity: error
summary: A Canary is committed suspended.
match: {group: flagger.app, kind: Canary}
forbid: {path: spec.suspend, type: [boolean], equals: true}
message: "{object} is suspended, so changes reach its target and never the primary that serves traffic"
help: Remove the field.
fix: {remove: field}
why: |
  Flagger stops everything for a suspended Canary, in the middle of a run too. The GitOps tool still reports
  each new version as applied.
examples:
  flagged:
    - |
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec:
        suspend: true # here
  clean:
    - |
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {suspend: false}
