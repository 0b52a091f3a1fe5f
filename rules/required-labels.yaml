id: required-labels
severity: warning
optIn: true
summary: An object lacks a label that the team requires.
params:
  labels: [app.kubernetes.io/name]
  kinds: [Deployment, StatefulSet, DaemonSet, CronJob]
match: {kind: $kinds}
require: {path: metadata.labels.$labels}
message: "{object} has no label `{key}`"
help: Add it to the object, or to all of a folder's objects under `labels` in its kustomization.
why: |
  Objects are judged as built, so a label that an overlay or `commonMetadata` adds counts.
examples:
  flagged:
    - params: {labels: [example.com/team]}
      files:
        web.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata: # here
            name: web
  clean:
    - files:
        web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}"
        kustomization.yaml: |
          resources: [web.yaml]
          labels: [{pairs: {app.kubernetes.io/name: web}}]
