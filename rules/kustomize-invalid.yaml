id: kustomize-invalid
severity: error
summary: kustomize refuses a kustomization for another reason.
check: {name: build-fault, kind: invalid}
message: "with kustomize 5.8 the build fails: {reason}"
help: Mend this entry. `kustomize build` on its folder shows the same failure.
why: |
  This covers what has no rule of its own, such as a generator that merges into nothing or a value of the
  wrong type. Older releases accept more: a plain path under `patches` before 5.0, an empty kustomization before
  5.1, and `images` beside a PodSecurityPolicy before 5.7.
examples:
  flagged:
    - files:
        kustomization.yaml: |
          configMapGenerator:
            - {name: settings, behavior: merge, literals: [a=b]} # here
  clean:
    - files:
        kustomization.yaml: |
          configMapGenerator:
            - {name: settings, literals: [a=b]}
