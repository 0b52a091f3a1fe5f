id: argocd-source-overruled
severity: error
summary: An Application has both `source` and `sources`.
match: {group: argoproj.io, kind: Application}
forbid:
  all:
    - {path: spec.source, empty: false}
    - {path: spec.sources, empty: false}
message: "Argo CD reads only `sources` of {object}, and passes over this `source`"
help: Move it into the `sources` list, or remove it.
fix: {remove: field, safe: true}
why: |
  A list that is not empty wins, with no error, so an edit under `source` is never deployed.
examples:
  flagged:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source: {repoURL: "https://charts.example.com", chart: web} # here
        sources: [{repoURL: "https://charts.example.com", chart: cache}]
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source: {repoURL: "https://charts.example.com", chart: web}
        sources: []
