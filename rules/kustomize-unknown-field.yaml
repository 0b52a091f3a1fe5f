id: kustomize-unknown-field
severity: error
summary: A kustomization has a key that kustomize does not know.
help: |
  Did you mean `{suggestion}`?
  Remove the key, or check its indentation.
fix: {rename: "{suggestion}"}
cases:
  - check: {name: deploy-fault, kind: key-dropped}
    message: "Flux drops the unknown key `{key}` without a word, and builds {deployment} without it"
  - check: {name: build-fault, kind: unknown-field}
    message: "kustomize knows no key `{key}` here, so the build fails"
why: |
  kustomize fails on it. Flux rewrites the kustomization at a Kustomization's `path` and loses the key
  instead: with `resource:` for `resources:`, it builds nothing and prunes everything.
examples:
  flagged:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        kustomization.yaml: |
          resource: [web.yaml] # here
    - files:
        kustomization.yaml: |
          resources: []
          namspace: shop # here
  clean:
    - files:
        kustomization.yaml: "{resources: [], namespace: shop}"
