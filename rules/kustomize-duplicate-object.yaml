id: kustomize-duplicate-object
severity: error
summary: A build holds the same object twice.
check: {name: build-fault, kind: duplicate-object}
message: "{object} is in the build twice, so it fails"
help: Keep one. kustomize does not merge copies; to change an object, patch it.
labels: {first: the other copy, listed: brought in here}
why: |
  It often happens when two bases each declare the Namespace that they need, or when a folder with no
  kustomization holds both a base and its overlay.
examples:
  flagged:
    - files:
        kustomization.yaml: "resources: [a.yaml, b.yaml]"
        a.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
        b.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shop}} # here"
  clean:
    - files:
        kustomization.yaml: "resources: [a.yaml, b.yaml]"
        a.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}"
        b.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: blog}}"
