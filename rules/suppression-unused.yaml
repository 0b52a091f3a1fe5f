id: suppression-unused
severity: warning
summary: An `allow` comment has nothing left to allow.
check: {name: comment, problem: unused}
message: "`{named}` finds nothing here any more"
help: Remove the comment. If the finding is still reported, move the comment to the line that it shows.
fix: {remove: comment, safe: true}
why: |
  A leftover comment would hide the next real finding on its line. Rules that are off, and rules about a
  change or a cluster dump, do not count.
examples:
  flagged:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      spec:
        # gitops-lint: allow flux-suspended -- migration # here
        interval: 1h
  clean:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      spec:
        # gitops-lint: allow flux-suspended -- migration
        suspend: true
