id: not-a-manifest
severity: error
summary: A build takes in YAML that is no Kubernetes object.
labels: {listed: taken in here}
cases:
  - check: {name: build-fault, kind: not-a-manifest}
    message: "this is applied as a manifest and is none, so the whole deployment fails: {reason}"
    help: |
      Complete the object, or keep the file out: move it, or list the folder's manifests in a kustomization.
      Without one, Flux takes every YAML file below its path that `.sourceignore` lets through.
  - match: {appliedBy: [flux, argocd], where: {path: kind}}
    forbid: {path: apiVersion, exists: false}
    message: "{object} has no `apiVersion`, so the whole deployment fails"
    help: Add it.
why: |
  A values file or a tool's settings, saved in a folder that has no kustomization, breaks all that the folder
  deploys.
examples:
  flagged:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        values.yaml: "replicas: 2 # here"
  clean:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        values.yaml: "replicas: 2"
        .sourceignore: values.yaml
