id: flagger-annotation-copied
severity: warning
summary: Flagger copies an annotation to the primary, where it changes production with no canary run.
params:
  allow: []
  includeLabelPrefix: []
match: {kind: [Deployment, DaemonSet], repositoryHasGroup: flagger.app}
check:
  name: canary-copy
  allow: $allow
  includeLabelPrefix: $includeLabelPrefix
  acts:
    path: "*"
    noneOf: ["false", "False", never]
    key:
      glob:
        - "{,configmap.,secret.,secretproviderclass.}reloader.stakater.com/{auto,reload,search}"
        - wave.pusher.com/update-on-config-change
        - keel.sh/policy
message: "Flagger copies `{key}` to {name}-primary, which serves the traffic, and it acts there with no canary run"
help: |
  The copy is made with the primary, and lasts until the first promotion.{passing}
  The copy is made again at each promotion.{lasting}
  Remove it: Flagger tracks the ConfigMaps and Secrets that the pods use, and starts a run when they change.
labels: {canary: this Canary targets it}
fix: {remove: field}
why: |
  Flagger has no flag that filters annotations when it creates the primary. At a promotion it keeps only those
  that `--include-label-prefix` covers, and all of the pod template's. The flag is read from the repository,
  or from `includeLabelPrefix`. Reloader, Wave and Keel are known to act; with an `allow` list of prefixes,
  every other annotation counts too.
examples:
  flagged:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        annotations:
          configmap.reloader.stakater.com/reload: settings # here
      ---
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {targetRef: {kind: Deployment, name: web}}
  clean:
    - |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: cache, annotations: {reloader.stakater.com/auto: "true"}}
      ---
      apiVersion: flagger.app/v1beta1
      kind: Canary
      metadata: {name: web}
      spec: {targetRef: {kind: Deployment, name: web}}
