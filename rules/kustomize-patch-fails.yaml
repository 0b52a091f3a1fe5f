id: kustomize-patch-fails
severity: error
summary: A patch or replacement cannot be applied.
labels: {nearest: the nearest object, object: on this object}
cases:
  - check: {name: build-fault, kind: patch-without-object}
    message: "the build has no {object} for this patch, so it fails"
    help: |
      The nearest is {nearest}.
      A patch without `target` must match one object by apiVersion, kind, name and namespace.
  - check: {name: build-fault, kind: patch-fails}
    message: "this cannot be applied, so the build fails: {reason}"
    help: Compare it with the object as the bases build it, which `gitops-lint render` prints.
why: |
  It typically breaks when a base is renamed or restructured and one overlay is overlooked.
examples:
  flagged:
    - files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        kustomization.yaml: |
          resources: [web.yaml]
          patches:
            - target: {kind: Service}
              patch: "- {op: remove, path: /spec/type}" # here
    - files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        patch.yaml: "{apiVersion: v1, kind: Service, metadata: {name: wbe}} # here"
        kustomization.yaml: "{resources: [web.yaml], patches: [{path: patch.yaml}]}"
  clean:
    - files:
        patch.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        kustomization.yaml: "{resources: [https://git.example.com/another.git], patches: [{path: patch.yaml}]}"
