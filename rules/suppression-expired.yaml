id: suppression-expired
severity: warning
summary: An `allow` comment is past its date.
check: {name: comment, problem: expired}
message: "`{named}` was allowed only until {date}"
help: End what was meant to be temporary and remove the comment, or move the date.
why: |
  The date is there so that a temporary pause cannot be forgotten. The comment holds through that day, in UTC.
examples:
  flagged:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      spec:
        suspend: true # gitops-lint: allow flux-suspended until 2020-01-31 -- migration # here
  clean:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      spec:
        suspend: true # gitops-lint: allow flux-suspended until 2999-01-31 -- migration
