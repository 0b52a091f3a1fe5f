id: argocd-source-two-tools
severity: error
summary: A source has settings for two of Helm, kustomize, a plugin and plain files.
check: {name: deploy-fault, kind: several-tools}
message: "with both `{other}` and `{key}` in one source, {deployment} renders nothing"
help: Remove one of the blocks. To deploy both, list two sources under `sources`.
labels: {other: the other tool}
why: |
  Each block chooses the tool, and Argo CD refuses to pick between them. It drops a block that holds only
  defaults first, but not an empty `plugin`.
examples:
  flagged:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source:
          repoURL: https://charts.example.com
          chart: web
          helm: {releaseName: web}
          directory: {recurse: true} # here
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source: {repoURL: "https://charts.example.com", chart: web, helm: {releaseName: web}, directory: {recurse: false}}
