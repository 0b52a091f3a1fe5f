id: kubefed-override-invalid
severity: error
summary: A KubeFed override cannot be applied.
match: {group: types.kubefed.io}
labels: {first: first given here}
cases:
  - forbid: {path: "spec.overrides[*].clusterName", repeated: true}
    message: "the cluster `{value}` has two entries, which makes every override of {object} invalid"
    help: Merge them into one.
  - forbid: {path: "spec.overrides[*]", all: [{path: "clusterOverrides[*].path", repeated: true}]}
    message: "`{value}` is overridden twice for one cluster, which makes every override of {object} invalid"
    help: Keep one. To append twice, give each item's index.
  - forbid:
      path: spec.overrides[*].clusterOverrides[*].path
      equals: [/metadata/name, /metadata/namespace, /metadata/generateName, /kind]
    message: "`{value}` may not be overridden, which makes every override of {object} invalid"
    help: Remove it. Another name needs a federated object of its own.
  - forbid:
      path: spec.overrides[*].clusterOverrides[*].path
      regex: '(?-u)^(?<head>.*/(annotations|labels|matchLabels|nodeSelector)/[^/]+)/(?<tail>[^/]+)$'
    message: "the `/` inside this key is taken for a step of the path, so the override fails and its cluster gets no update"
    help: Write `{head}~1{tail}`.
    fix: {replace: "{head}~1{tail}"}
  - forbid: {path: "spec.overrides[*].clusterOverrides[*].path", regex: '^[A-Za-z]+(/|$)'}
    message: "`{value}` is no JSON pointer, so the override fails or sets another field"
    help: Write `/{value}`.
    fix: {replace: "/{value}"}
  - forbid: {path: "spec.overrides[*].clusterOverrides[*].path", not: {glob: "/*"}}
    message: "`{value}` is no JSON pointer, so the override fails or sets another field"
    help: Start with `/`, and put `/` between the keys, as in /spec/replicas.
  - forbid: {path: "spec.overrides[*].clusterOverrides[*].op", empty: false, noneOf: [add, remove, replace]}
    message: "KubeFed has no operation `{value}`, so the API server refuses {object}"
    help: "Use one of: {expected}."
    fix: {replace: "{suggestion}"}
  - require: {path: "spec.overrides[*].clusterOverrides[*].path"}
    message: "this override has no `path`, so the API server refuses {object}"
    help: Add one.
  - check: {name: override-misses}
    message: "the template has no `{missing}`, so this override fails, and KubeFed cannot create {name} in that cluster"
    help: |
      Mend the path: an item of a list goes by its index. Or add the missing map first, as an override makes no
      parents. For annotations, `annotations: {}` in the template does that.
why: |
  A failed override stops that cluster's create or update. A repeated cluster or path, or one that touches the
  object's identity, stops them for all clusters.
examples:
  flagged:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedDeployment
      metadata: {name: web}
      spec:
        overrides:
          - clusterName: east
            clusterOverrides:
              - {path: /metadata/labels/example.com/tier, value: gold} # here
              - {path: spec.replicas, value: 2} # here
              - {path: /spec/paused, value: true}
              - {path: /spec/paused, op: remove} # here
          - clusterName: east # here
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedService
      metadata: {name: web}
      spec:
        template: {spec: {ports: [{name: http, port: 80}]}}
        overrides:
          - {clusterName: east, clusterOverrides: [{op: add, path: /metadata/annotations/team, value: a}]} # here
          - {clusterName: west, clusterOverrides: [{path: /spec/ports/http/port, value: 81}]} # here
          - {clusterName: south, clusterOverrides: [{op: remove, path: /spec/type}]} # here
          - clusterName: north
            clusterOverrides:
              - {path: /spec/type, value: NodePort}
              - {op: add, path: /spec/ports/-, value: {port: 443}}
              - {path: /spec/ports/1/name, value: https}
              - {op: remove, path: /spec/ports/0}
              - {path: /spec/ports/1, value: {port: 8443}} # here
  clean:
    - |
      apiVersion: types.kubefed.io/v1beta1
      kind: FederatedDeployment
      metadata: {name: web}
      spec:
        template: {metadata: {labels: {}}}
        overrides:
          - {clusterName: east, clusterOverrides: [{op: add, path: /metadata/labels/example.com~1tier, value: a}]}
          - {clusterName: west, clusterOverrides: [{op: add, path: /metadata/labels/example.com~1tier, value: b}]}
