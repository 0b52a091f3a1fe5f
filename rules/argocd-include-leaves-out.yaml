id: argocd-include-leaves-out
severity: warning
summary: An `include` misses a manifest that it was plainly meant for, and nothing else deploys it.
replaces: argocd-pattern-unmatched
check: {name: deploy-fault, kind: include-leaves-out}
message: "`{pattern}` does not take {path}, and nothing else deploys it"
help: Write `{suggestion}`. The pattern is matched against the whole path below the source's `path`.
labels: {manifest: never deployed}
fix: {replace: "{suggestion}"}
why: |
  Unlike in git, `sealed-*.yaml` does not match in subfolders, and `**/*.yaml` does not match at the top.
examples:
  flagged:
    - files:
        shop/sealed-api.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: api}}"
        shop/access/sealed-reader.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: reader}}"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop}
          spec:
            source:
              repoURL: https://git.example.com/platform.git
              path: shop
              directory: {recurse: true, include: "sealed-*.yaml"} # here
  clean:
    - files:
        shop/sealed-api.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: api}}"
        shop/draft.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: draft}}"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop}
          spec:
            source: {repoURL: "https://git.example.com/platform.git", path: shop, directory: {include: "sealed-*.yaml"}}
