id: image-tag-latest
severity: warning
optIn: true
summary: A container's image has the tag `latest`, or none.
forbid:
  path: $containers.image
  any:
    - {glob: "*:latest"}
    - {not: {regex: '(?-u)@|:[^:/]+$'}}
message: "`{value}` is whatever was pushed last, so git does not say what {object} runs"
help: Name a version or a digest.
why: |
  With a moving tag, a rollback in git changes nothing, and two nodes may run different code.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - image: registry.example.com:5000/web # here
          - image: web:latest # here
  clean:
    - files:
        web.yaml: "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: web}]}}"
        kustomization.yaml: "{resources: [web.yaml], images: [{name: web, newTag: 1.4.0}]}"
