id: image-registry
severity: warning
optIn: true
summary: A container's image is from a registry that the team does not allow.
params:
  allow: ["*"]
forbid: {path: $containers.image, not: {glob: $allow}}
message: "`{value}` is from none of the allowed places: {allow}"
help: Use a copy from one of them.
why: |
  Each entry of `allow` is a pattern for the whole image name. End it in `/*`, so that a longer host name does
  not pass.
examples:
  flagged:
    - params: {allow: [registry.example.com/*]}
      files:
        web.yaml: |
          apiVersion: v1
          kind: Pod
          metadata: {name: web}
          spec:
            containers:
              - image: registry.example.com.evil.io/web:1.4.0 # here
  clean:
    - params: {allow: [registry.example.com/*]}
      files:
        web.yaml: "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: registry.example.com/web:1.4.0}]}}"
