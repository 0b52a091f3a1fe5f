id: kustomize-cycle
severity: error
summary: A kustomization includes itself.
check: {name: build-fault, kind: cycle}
message: "this entry closes a cycle, so the build fails: {chain}"
help: Move what both need into a base of its own.
why: |
  kustomize refuses a folder that it is already building.
examples:
  flagged:
    - files:
        a/kustomization.yaml: "resources: [../b]"
        b/kustomization.yaml: "resources: [../a]"
  clean:
    - files:
        a/kustomization.yaml: "resources: [../b]"
        b/kustomization.yaml: "resources: []"
