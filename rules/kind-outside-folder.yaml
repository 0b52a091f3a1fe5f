id: kind-outside-folder
severity: warning
optIn: true
summary: An object of some kind is declared outside the folders that are meant for it.
params:
  kinds: [ClusterRoleBinding]
  folders: ["**"]
match: {kind: $kinds}
require: {path: kind, file: $folders}
message: "{object} may be declared only under {folders}"
help: Move it there.
why: |
  Code owners are set by folder, so this keeps a powerful kind under the right people's review. For several
  kinds with different folders, use `overrides`.
examples:
  flagged:
    - params: {folders: [platform]}
      files:
        apps/admin.yaml: "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admin}} # here"
  clean:
    - params: {folders: [platform]}
      files:
        platform/rbac/admin.yaml: "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admin}}"
