id: flux-input-hidden
severity: error
summary: Flux's artifact lacks a file or folder that a build needs.
labels: {needed: needed here}
cases:
  - check: {name: deploy-fault, kind: input-ignored}
    message: "this keeps {path} out of the artifact, so {deployment} fails, though it builds on your disk"
    help: Let it into the artifact, or stop listing it.
  - check: {name: deploy-fault, kind: input-excluded-by-default}
    message: "Flux's default exclusion `{pattern}` keeps {path} out of the artifact, so {deployment} fails"
    help: Rename or move the file. Any pattern in a `.sourceignore` also switches the whole default list off.
  - check: {name: deploy-fault, kind: input-is-link}
    message: "{path} is reached through a symbolic link, which Flux's artifact leaves out, so {deployment} fails"
    help: Name the link's target instead.
why: |
  kustomize-controller builds from the source's artifact and not from the repository. Ignore patterns, the
  default list, a sparse checkout and an ArtifactGenerator all take files out of it.
examples:
  flagged:
    - appliedBy: flux
      files:
        kustomization.yaml: "resources: [web.yaml]"
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        .sourceignore: "/web.yaml # here"
    - appliedBy: flux
      files:
        logo.png: image
        kustomization.yaml: |
          configMapGenerator:
            - {name: logo, files: [logo.png]} # here
  clean:
    - appliedBy: flux
      files:
        logo.png: image
        kustomization.yaml: "configMapGenerator: [{name: logo, files: [logo.png]}]"
        .sourceignore: "*.md"
