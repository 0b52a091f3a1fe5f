id: limit-exceeded
severity: error
summary: A file, a build or a chain of deployments is past one of gitops-lint's limits.
cases:
  - check: {name: yaml, problem: over-limit}
  - check: {name: build-fault, kind: too-large}
  - check: {name: deploy-fault, kind: too-large}
message: "this is too large to check: {reason}"
help: Split or simplify it, or list the file under `exclude` in .gitops-lint.yaml.
why: |
  The limits lie far above what real repositories hold, and keep a run quick on any input.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: ConfigMap
      a: &a [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
      b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
      c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
      d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c] # here
  clean:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: web, labels: &labels {team: shop}, annotations: *labels}
