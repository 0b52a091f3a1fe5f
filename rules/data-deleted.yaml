id: data-deleted
severity: error
summary: This change has a controller delete an object that holds data.
params:
  kinds: [Namespace, PersistentVolumeClaim, PersistentVolume, CustomResourceDefinition, StatefulSet]
  moreKinds: []
labels: {setting: because of this, listed: it was listed here, lost: this is deleted, force: because of this, before: it was}
help: |
  To keep it, take two commits, since protection counts only once it is live. First annotate it with
  `kustomize.toolkit.fluxcd.io/prune: disabled` (Flux) or `argocd.argoproj.io/sync-options: Prune=false` (Argo CD).
  When that has been applied, make this change.
  If the deletion is meant, add this line to any YAML file in this commit:
    {accept}
cases:
  - check: {name: deleted, cause: removed, kinds: &kinds [$kinds, $moreKinds]}
    message: "{object} is no longer in the build, so {deployment} deletes it with all that it holds"
  - check: {name: deleted, cause: renamed, kinds: *kinds}
    message: "{successor} is a new object, so {deployment} deletes {object} with all that it holds"
  - check: {name: deleted, cause: ignored, kinds: *kinds}
    message: "this pattern takes {object} out of the build, so {deployment} deletes it with all that it holds"
  - check: {name: deleted, cause: moved, kinds: *kinds}
    message: "{object} is left to {other}, and {deployment} deletes it if it happens to run first"
  - check: {name: deleted, cause: deployment-removed, kinds: *kinds}
    message: "{object} is removed, renamed or moved, and deleting the old one deletes {lost}"
    help: |
      To keep them, take two commits, since protection counts only once it is live. First set
      `deletionPolicy: Orphan` (Flux; before 2.5, `prune: false`), or remove the resources finalizer (Argo CD;
      for an ApplicationSet, set `preserveResourcesOnDeletion`). When that has been applied, make this change.
      If the deletion is meant, add this line to any YAML file in this commit:
        {accept}
  - match: {group: "", kind: PersistentVolumeClaim}
    check:
      name: changed
      forced: true
      fields: [spec.accessModes, spec.volumeMode, spec.selector]
      defaults: {volumeMode: Filesystem}
    message: &forced "the server refuses this `{field}` and the apply is forced, so {object} is deleted and made anew, empty"
    help: &copy |
      To keep the data, copy it to a claim with another name.
      If the deletion is meant, add this line to any YAML file in this commit:
        {accept}
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, forced: true, fields: spec.storageClassName, before: {path: spec.storageClassName}}
    message: *forced
    help: *copy
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, forced: true, fields: spec.resources.requests.storage, resize: down}
    message: *forced
    help: *copy
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, forced: true, fields: [spec.volumeName, spec.dataSource, spec.dataSourceRef], edited: true}
    message: *forced
    help: *copy
  - match: {group: "", kind: PersistentVolumeClaim}
    check:
      name: changed
      forced: true
      fields: [spec.dataSource, spec.dataSourceRef]
      before: {not: {path: "spec.{dataSource,dataSourceRef}"}}
    message: *forced
    help: *copy
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, forced: true, replaced: true, fields: [spec, metadata]}
    message: "with `Force=true` and `Replace=true`, a sync deletes {object} and makes it anew, empty"
    help: |
      Take `Force=true` off the claim. Argo CD also reads the options of the live claim, so if they are there
      already, remove them from it first.
      If you have, or if the deletion is meant, add this line to any YAML file in this commit:
        {accept}
why: |
  Pruning follows `prune`, `deletionPolicy`, finalizers and opt-outs as they are in the cluster, which is as
  the commit before left them. An object is pruned whether its file was deleted, unlisted or ignored. Add your
  databases' kinds to `moreKinds`.
examples:
  flagged:
    - appliedBy: flux
      base:
        claim.yaml: "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads}}"
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
    - base:
        argocd/shop.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop, finalizers: [resources-finalizer.argocd.argoproj.io]}
          spec: {source: {repoURL: "https://git.example.com/platform.git", path: shop}}
      files:
        shop/claim.yaml: "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads}}"
        argocd/root.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: root}
          spec:
            source: {repoURL: "https://git.example.com/platform.git", path: argocd}
            syncPolicy: {automated: {prune: true}}
  clean:
    - appliedBy: flux
      base:
        claim.yaml: |
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata: {name: uploads, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
    - appliedBy: flux
      base:
        claim.yaml: "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads}}"
        storage/uploads.yaml: null
      files:
        storage/uploads.yaml: "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads}}"
