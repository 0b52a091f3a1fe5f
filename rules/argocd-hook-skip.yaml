id: argocd-hook-skip
severity: warning
summary: "`hook: Skip` keeps an object out of every sync."
forbid: {path: metadata.annotations."argocd.argoproj.io/hook", regex: '(?-u)^\s*Skip\s*$'}
message: "Argo CD never applies {object}, and the Application still shows as Synced"
help: Remove the annotation, or take the object out of the Application.
fix: {remove: field}
why: |
  A skipped object is not applied and does not count in the sync status, so edits to it vanish unnoticed.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
        annotations:
          argocd.argoproj.io/hook: Skip # here
  clean:
    - |
      apiVersion: batch/v1
      kind: Job
      metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}}
