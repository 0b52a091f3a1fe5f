id: flux-variable-invalid
severity: error
summary: postBuild substitution cannot parse an expression or a variable's name.
labels: {substitution: substitution is on here}
cases:
  - check: {name: deploy-fault, kind: variable-syntax}
    message: "Flux cannot parse `{value}`, so {deployment} fails"
    help: "If it is meant for another program, double the `$`, or annotate the object with `kustomize.toolkit.fluxcd.io/substitute: disabled`."
  - check: {name: deploy-fault, kind: variable-name}
    message: "`{key}` is no variable name, so {deployment} fails even if nothing uses it"
    help: Use letters, digits and `_`, and do not start with a digit.
why: |
  Flux's expressions are a subset of a shell's. `${a.b}`, `${a[0]}`, `${X-d}` and `${{ x }}` all fail the build.
examples:
  flagged:
    - files:
        prod/shop.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec:
            path: ./shop
            sourceRef: {kind: GitRepository, name: flux-system}
            postBuild: {substitute: {cluster-name: north}} # here
        shop/settings.yaml: |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: web}
          data: {log: "${app.home}/log"} # here
  clean:
    - appliedBy: flux
      files:
        settings.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {log: '${app.home}/log'}}"
