id: metadata-not-string
severity: error
summary: An annotation or label value reaches the API server as something other than a string.
message: "the value of `{key}` is not a string, so {object} is refused"
cases:
  - match: {appliedBy: [flux]}
    forbid: {path: "metadata.labels.*", type: [boolean, number], not: {typedAs: "*${*"}}
    message: "the value of `{key}` is not a string, so Flux applies {object} without any of its labels"
    help: &quote "Quote it: \"{value}\"."
    fix: {quote: true, safe: true}
  - forbid: {path: "$metadata.{annotations,labels}.*", type: [boolean, number], not: {typedAs: "*${*"}}
    help: *quote
    fix: {quote: true, safe: true}
  - forbid: {path: "$metadata.{annotations,labels}.*", type: [boolean, number]}
    message: "after substitution the value of `{key}` is not a string, so {object} is refused, or loses its labels"
    help: |
      Flux drops needless quotes before it substitutes. Put quotes into the variable's value, or define a
      variable Q as one quote character and write ${Q} on each side.
  - forbid: {path: "$metadata.{annotations,labels}.*", type: [list, map]}
    help: Write the value as text, in quotes or after `|`.
why: |
  kubectl and Argo CD read YAML 1.1, where `true`, `yes`, `on` and `1.10` are not strings. kustomize turns an
  object's own annotations into strings, but not its labels or the metadata of its pod template; this rule
  follows whichever tool reads the file. Where one of an object's own labels is no string, Flux drops them all
  and reports nothing.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
        annotations:
          prometheus.io/scrape: true # here
          example.com/public: yes # here
        labels:
          version: 1.10 # here
  clean:
    - files:
        kustomization.yaml: "resources: [web.yaml]"
        web.yaml: |
          apiVersion: v1
          kind: Service
          metadata:
            name: web
            annotations: {prometheus.io/scrape: true}
            labels: {released: 2026-01-31}
