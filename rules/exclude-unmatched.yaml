id: exclude-unmatched
severity: warning
summary: A pattern under `exclude` in `.gitops-lint.yaml` matches nothing.
check: {name: pattern, of: configuration}
message: "`{pattern}` matches no file of the repository"
help: |
  Did you mean `{suggestion}`?
  Patterns are from the root; `*` stops at `/` and `**` does not. Files that git ignores need no pattern.
cases:
  - {check: {name: pattern, of: configuration, mendable: true}, fix: {replace: "{suggestion}"}}
  - {fix: {remove: pattern, safe: true}}
why: |
  A leftover pattern would one day hide a new folder of that name.
examples:
  flagged:
    - files:
        archive/web.yaml: "{apiVersion: v1, kind: Service}"
        .gitops-lint.yaml: |
          exclude:
            - archives # here
  clean:
    - files:
        archive/web.yaml: "{apiVersion: v1, kind: Service}"
        .gitops-lint.yaml: "exclude: [archive/]"
