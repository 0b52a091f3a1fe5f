id: metadata-malformed
severity: error
summary: The API server refuses this annotation key, label key or label value.
cases:
  - forbid:
      path: $metadata.annotations.*
      key:
        not: {regex: '(?-u)^([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'}
  - forbid:
      path: $metadata.labels.*
      key:
        not: {regex: '(?-u)^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$'}
  # Where no controller applies the file, a script may fill its blanks.
  - match: {except: {appliedBy: [unknown], where: {path: "$metadata.labels.*", glob: ["*$*", "__*__", "%*%", "@*@"]}}}
    forbid:
      path: $metadata.labels.*
      type: [string]
      not: {regex: '(?-u)^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$'}
    message: "the API server refuses {object}: `{value}` is no valid label value"
    help: Use at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end; or make it an annotation.
message: "the API server refuses {object}: `{key}` is no valid key"
help: |
  A key is an optional DNS name and one `/`, then at most 63 letters, digits, `-`, `_` and `.`, with a letter
  or digit at each end.
why: |
  One refused object fails the whole apply under Flux, and the sync under Argo CD.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
        annotations:
          example.com/team/shop: a # here
        labels:
          Example.com/team: shop # here
          version: 1.0+build # here
  clean:
    - |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
        annotations: {Example.com/on_call: "a b"}
        labels: {version: "${VERSION}", tier: ""}
