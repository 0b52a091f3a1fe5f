id: flagger-selector-unusable
severity: error
summary: A Canary's target has no selector label that Flagger can use.
params:
  labels: [app, name, app.kubernetes.io/name]
match: {kind: [Deployment, DaemonSet], repositoryHasGroup: flagger.app}
check: {name: canary-selector, labels: $labels}
message: "the selector of {object} has none of {labels}, so its Canary never initialises"
help: Select by one of them in `matchLabels`, or add your label to Flagger's `--selector-labels`.
labels: {canary: this Canary targets it}
why: |
  Flagger tells the primary's pods from the target's by changing the value of one selector label.
examples:
  flagged:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {service: web}} # here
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
      spec: {selector: {matchLabels: {service: web}}}
      ---
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {targetRef: {kind: Deployment, name: web}}
      ---
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: flagger}
      spec: {values: {selectorLabels: "app,service"}}
