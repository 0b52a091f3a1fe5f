id: argocd-skip-reconcile
severity: error
summary: Argo CD is told to stop processing an Application or a cluster.
replaces: metadata-not-string
forbid:
  path: metadata.annotations."argocd.argoproj.io/skip-reconcile"
  equals: ["1", t, T, "true", "True", "TRUE"]
cases:
  - match: {group: argoproj.io, kind: Application}
    message: "Argo CD no longer processes {object}: nothing syncs, and its status freezes"
  - match: {kind: Secret, labels: {argocd.argoproj.io/secret-type: cluster}}
    message: "Argo CD no longer processes any Application of the cluster in {object}"
help: Remove the annotation. To stop syncs for a while, use a sync window of the AppProject.
fix: {remove: field}
why: |
  The Application keeps its last status, so it goes on looking Synced and Healthy while commits pile up.
examples:
  flagged:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
        annotations:
          argocd.argoproj.io/skip-reconcile: "true" # here
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: ApplicationSet
      metadata: {name: shops}
      spec:
        generators: [{clusters: {}}]
        template:
          metadata:
            name: "shop-{{name}}"
            annotations:
              argocd.argoproj.io/skip-reconcile: "true" # here
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop, annotations: {argocd.argoproj.io/skip-reconcile: "false"}}
