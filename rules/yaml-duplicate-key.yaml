id: yaml-duplicate-key
severity: error
summary: A map has the same key twice.
check: {name: yaml, problem: duplicate-key}
message: "`{key}` is given twice in this map"
help: Merge the two, or remove one. If they belong to two objects, put `---` between them.
labels: {first: first given here}
why: |
  kustomize, and so Flux, refuses such a file, unless the key is an object's own `annotations`.
  Argo CD and kubectl keep the last value and drop the
  first without a word.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        labels: {team: shop}
        name: web
        labels: {tier: front} # here
  clean:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: web
        labels: &labels {team: shop}
        annotations: {<<: *labels, team: web}
