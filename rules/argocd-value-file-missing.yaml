id: argocd-value-file-missing
severity: error
summary: An Application names a Helm value file that is not there.
check: {name: deploy-fault, kind: value-file-missing}
message: "there is no value file `{path}`, so {deployment} cannot render its chart"
help: |
  Did you mean `{suggestion}`?
  It is read from the source's `path`, or after `$name/` from the root of the source with that `ref`.
fix: {replace: "{replacement}"}
why: |
  The Application shows a comparison error and stops syncing, unless `ignoreMissingValueFiles` is set.
examples:
  flagged:
    - files:
        chart/Chart.yaml: "name: web"
        chart/values-prod.yaml: "replicas: 2"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: web}
          spec:
            source:
              repoURL: https://git.example.com/platform.git
              path: chart
              helm:
                valueFiles: [values-prod.yml] # here
  clean:
    - files:
        values/web.yaml: "replicas: 2"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: web}
          spec:
            sources:
              - {repoURL: "https://charts.example.com", chart: web, helm: {valueFiles: [$git/values/web.yaml]}}
              - {repoURL: "https://git.example.com/platform.git", ref: git}
