id: kustomize-file-unlisted
severity: warning
summary: A manifest stands beside a kustomization, and nothing lists it.
check: {name: unlisted}
message: "nothing lists this file, so {object} is never applied"
help: Add `{entry}` to the kustomization, or delete the file. To keep it out on purpose, list it in a comment.
labels: {kustomization: not listed here}
why: |
  kustomize builds only what is listed, and the controller reports success. A file that a comment of the
  kustomization names counts as left out on purpose.
examples:
  flagged:
    - files:
        kustomization.yaml: "resources: [web.yaml]"
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        cache.yaml: "{apiVersion: v1, kind: Service, metadata: {name: cache}} # here"
  clean:
    - files:
        kustomization.yaml: |
          resources:
            - web.yaml
            # - cache.yaml
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        cache.yaml: "{apiVersion: v1, kind: Service, metadata: {name: cache}}"
