id: yaml-invalid
severity: error
summary: A manifest does not parse as YAML.
check: {name: yaml, problem: syntax}
message: "this manifest does not parse: {reason}"
help: Mend the syntax here. Until then, whatever applies this file fails as a whole.
why: |
  A controller stops at the first file that it cannot parse, and applies none of the others.
  Only files that a build reads, or that have `apiVersion` and `kind` and are no template, count.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: web
         namespace: shop # here
  clean:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ name }}
    - |
      steps: [not, a: manifest, {
