id: disruption-budget-missing
severity: warning
optIn: true
summary: A Deployment in production has no PodDisruptionBudget that selects it.
params:
  production: ["**/{prod,production}"]
match: {group: apps, kind: Deployment}
cases:
  - match: {file: $production}
  - match: {cluster: "{,*/,* }{prod,production}"}
require:
  other:
    match: {group: policy, kind: PodDisruptionBudget}
    where: {path: spec.selector, selects: spec.template.metadata.labels}
message: "no PodDisruptionBudget selects the pods of {object}, so draining nodes can stop them all at once"
help: Add one in the same namespace.
why: |
  Production is a cluster called `prod` or `production`, and whatever is typed in or built from a folder that
  the `production` parameter matches. The budget may come from any deployment of that cluster.
examples:
  flagged:
    - files:
        prod/web.yaml: |
          apiVersion: apps/v1
          kind: Deployment # here
          metadata: {name: web}
          spec: {template: {metadata: {labels: {app: web}}}}
          ---
          apiVersion: policy/v1
          kind: PodDisruptionBudget
          metadata: {name: cache}
          spec: {selector: {matchLabels: {app: cache}}}
  clean:
    - files:
        staging/web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}"
        prod/web.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec: {template: {metadata: {labels: {app: web}}}}
          ---
          apiVersion: policy/v1
          kind: PodDisruptionBudget
          metadata: {name: web}
          spec: {selector: {matchLabels: {app: web}}}
