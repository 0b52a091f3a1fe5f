id: removed-field-may-stay
severity: note
optIn: true
summary: This change removes a field under Argo CD's server-side apply.
match: {appliedBy: [argocd], serverSide: true}
check: {name: removed, evidence: none}
message: "`{field}` stays on {object} if any other manager holds it, and Argo CD would show no difference"
help: |
  Once this is synced, look:
    kubectl get {resource} -o yaml --show-managed-fields
labels: {before: removed}
why: |
  Most removals work. Turn this on where objects were first applied by hand or by another tool.
examples:
  flagged:
    - appliedBy: argocd
      base:
        web.yaml: |
          apiVersion: v1
          kind: Service
          metadata: {name: web, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}
          spec: {type: NodePort, sessionAffinity: ClientIP}
      files:
        web.yaml: |
          apiVersion: v1
          kind: Service
          metadata: {name: web, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}
          spec: {type: NodePort} # here
  clean:
    - appliedBy: argocd
      base:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {sessionAffinity: ClientIP}}"
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {}}"
