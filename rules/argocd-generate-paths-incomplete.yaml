id: argocd-generate-paths-incomplete
severity: warning
summary: A build reads a file that `manifest-generate-paths` does not list.
check: {name: deploy-fault, kind: outside-generate-paths}
message: "a commit to {path} does not refresh {deployment}, which keeps its cached manifests"
help: |
  `{relative}` is taken from the source's own path. Put a `/` before it, or write `.` for that path.
  Add `{entry}` to the annotation, after a `;`.
labels: {needed: read from here}
why: |
  With the annotation, Argo CD renders again only when a listed path changes. The source's own path is not
  implied, and neither are its bases or value files. Releases before 2.11 read the annotation only when a webhook
  calls.
examples:
  flagged:
    - files:
        base/kustomization.yaml: "resources: []"
        prod/kustomization.yaml: "resources: [../base]"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata:
            name: shop
            annotations:
              argocd.argoproj.io/manifest-generate-paths: . # here
          spec:
            source: {repoURL: "https://git.example.com/platform.git", path: prod}
  clean:
    - files:
        base/kustomization.yaml: "resources: []"
        prod/kustomization.yaml: "resources: [../base]"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop, annotations: {argocd.argoproj.io/manifest-generate-paths: ".;../base"}}
          spec:
            source: {repoURL: "https://git.example.com/platform.git", path: prod}
