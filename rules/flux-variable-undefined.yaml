id: flux-variable-undefined
severity: error
summary: postBuild substitution meets a variable that nothing defines.
cases:
  - check: {name: deploy-fault, kind: variable-undefined}
  - {match: {fluxSince: "2.9"}, check: {name: deploy-fault, kind: variable-in-schema}}
message: "{deployment} has no variable `{variable}`: Flux puts nothing in its place, or from 2.9 on fails"
help: |
  Did you mean `{suggestion}`?
  Define it or give it a default. If it is meant for a shell or another program, double the `$`, or annotate
  the object with `kustomize.toolkit.fluxcd.io/substitute: disabled`.
labels: {substitution: substitution is on here}
why: |
  Substitution is textual and covers every object of the build, scripts and dashboards included. The rule
  speaks only when git, or `clusters[].variables` in the configuration, holds all of the variables.
  It names a variable once in each file, and in the prose of a CRD only where Flux is 2.9 or later.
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
            postBuild: {substitute: {REGION: north}}
        shop/scripts.yaml: |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: scripts}
          data:
            start.sh: |
              echo "${REGION}" "$${HOME}" "${LEVEL:=info}"
              cd "${workdir}" # here
  clean:
    - files:
        prod/shop.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec:
            path: ./shop
            sourceRef: {kind: GitRepository, name: flux-system}
            postBuild: {substituteFrom: [{kind: Secret, name: made-by-hand}]}
        shop/settings.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {region: '${REGION}'}}"
