id: flux-suspended
severity: error
summary: A Flux object is committed with reconciliation suspended.
match:
  group: "*.toolkit.fluxcd.io"
  except: {kind: HelmRepository, where: {path: spec.type, equals: oci}}
cases:
  - forbid: {path: spec.suspend, type: [boolean], equals: true}
    message: "{object} is suspended in git: it no longer follows its source, and `flux resume` will not last"
    help: Remove the field. To pause for a while, run `flux suspend` against the cluster.
    fix: {remove: field}
  - forbid: {path: spec.suspend, type: [string], ignoreCase: true, equals: ["true", "false"]}
    message: "`suspend` is a string here, so the API server refuses {object} and its whole Kustomization fails"
    help: Remove the field. To pause for a while, run `flux suspend` against the cluster.
    fix: {remove: field}
  - forbid: {path: spec.suspended}
    message: "the field is called `suspend`, so the API server refuses {object} and its whole Kustomization fails"
    help: Remove the field. To pause for a while, run `flux suspend` against the cluster.
    fix: {remove: field}
why: |
  The parent Kustomization writes the field back on each run, so the pause outlives `flux resume` and is
  easily forgotten. A parent that waits for the object times out on its health check.
examples:
  flagged:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web}
      spec:
        suspend: true # here
    - files:
        base/kustomization.yaml: "resources: [web.yaml]"
        base/web.yaml: "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {interval: 1h}}"
        prod/kustomization.yaml: |
          resources: [../base]
          patches:
            - target: {kind: HelmRelease}
              patch: |
                - op: add
                  path: /spec/suspend
                  value: true # here
  clean:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web}
      spec:
        values: {suspend: true}
    - files:
        base/kustomization.yaml: "resources: [web.yaml]"
        base/web.yaml: "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {suspend: true}}"
        prod/kustomization.yaml: |
          resources: [../base]
          patches:
            - target: {kind: HelmRelease}
              patch: "- {op: remove, path: /spec/suspend}"
