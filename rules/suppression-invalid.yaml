id: suppression-invalid
severity: warning
summary: A `gitops-lint:` comment is malformed or names no rule.
cases:
  - check: {name: comment, problem: unknown-rule}
    message: "there is no rule `{named}`, so this comment allows nothing"
    help: |
      Did you mean `{suggestion}`?
      `gitops-lint rules` lists the rules. A reason goes after ` -- `.
    fix: {replace: "{suggestion}", safe: true}
  - check: {name: comment, problem: malformed}
    message: this comment is not understood, so it allows nothing
    help: |
      Write one of these:
        # gitops-lint: allow RULE [until YYYY-MM-DD] -- reason
        # gitops-lint: allow-file RULE [until YYYY-MM-DD] -- reason
        # gitops-lint: accept RULE Kind/namespace/name -- reason
why: |
  A comment that silently does nothing leaves its author believing that the matter is settled.
examples:
  flagged:
    - |
      # gitops-lint: allow flux-suspnded -- migration # here
      apiVersion: v1
      kind: Namespace
    - |
      # gitops-lint: allow flux-suspended until Friday # here
      apiVersion: v1
      kind: Namespace
    - |
      # gitops-lint allow flux-suspended # here
      # gitops-lint-disable flux-suspended # here
      ## gitops-lint: ignore flux-suspended # here
      # gitops-lint allows what is listed above
      apiVersion: v1
      kind: Namespace
  clean:
    - |
      # gitops-lint: allow-file flux-suspended -- migration
      apiVersion: v1
      kind: Namespace
