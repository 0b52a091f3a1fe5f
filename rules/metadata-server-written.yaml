id: metadata-server-written
severity: error
summary: Metadata that the API server writes was committed.
help: Remove the field. It came along when the object was exported from a cluster.
fix: {remove: field, safe: true}
cases:
  - forbid: {path: metadata.managedFields}
    message: "server-side apply refuses {object} while it has `managedFields`"
  - forbid: {path: metadata.resourceVersion, empty: false}
    message: "once {object} has changed in the cluster, each apply with this `resourceVersion` is a conflict"
  - forbid: {path: metadata.uid, empty: false}
    message: "the API server refuses to update {object} unless the live one has this very `uid`"
why: |
  These fields describe one object in one cluster at one moment. In git they make the apply fail, at once or
  from the second time on, and take the rest of the deployment with them.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: web
        resourceVersion: "8113" # here
        uid: 5cbdfb4d-1d53-4be2-ac4d-f2f4c11e68ff # here
        managedFields: [] # here
  clean:
    - |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: web, creationTimestamp: null, resourceVersion: ""}
