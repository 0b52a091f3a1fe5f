id: annotation-prefix
severity: warning
summary: An annotation's prefix is denied, or is not among those allowed.
params:
  allow: []
  deny: []
  unprefixed: allow
check:
  name: prefix
  path: $metadata.annotations
  allow: $allow
  always: [kubernetes.io, k8s.io]
  deny: $deny
  unprefixed: $unprefixed
message: "the annotation `{key}` {reason}"
help: |
  Did you mean `{suggestion}`?
  Remove it, or change the parameters of `annotation-prefix` in .gitops-lint.yaml.
fix: {rename: "{suggestion}"}
why: |
  Kubernetes accepts any key, so one with a mistyped prefix is applied and read by nothing. This rule is silent
  until it has a list; `gitops-lint init` writes one. An entry is a domain, which covers its subdomains and
  nothing else, or a whole key. `deny` beats `allow`. Kubernetes' own prefixes are allowed unless denied.
  `unprefixed: deny` also refuses keys with no prefix.
examples:
  flagged:
    - params: {allow: [example.com], deny: [nginx.ingress.kubernetes.io/server-snippet], unprefixed: deny}
      files:
        web.yaml: |
          apiVersion: v1
          kind: Service
          metadata:
            name: web
            annotations:
              example.com.evil.io/team: shop # here
              notexample.com/team: shop # here
              nginx.ingress.kubernetes.io/server-snippet: x # here
              owner: shop # here
  clean:
    - params: {allow: [example.com]}
      files:
        web.yaml: |
          apiVersion: v1
          kind: Service
          metadata:
            name: web
            annotations: {billing.example.com/team: shop, service.beta.kubernetes.io/x: z, owner: shop}
