id: kustomize-file-unlisted
severity: warning
summary: A manifest stands beside a kustomization, and nothing lists it.
params:
  aside:
    - "{example,examples,sample,samples,tmpl,dist,placeholder,disabled,bak}"
    - "*{secret,secrets}[-_.]template.*"
    - "*_{admin,editor,viewer}_role.yaml"
cases:
  - check: {name: unlisted, stock: false, aside: $aside}
  - check: {name: unlisted, stock: true, aside: $aside}
    severity: note
message: "nothing lists this file, so {object} is never applied"
help: Add `{entry}` to the kustomization, or delete the file. To keep it out on purpose, list it in a comment.
labels: {kustomization: not listed here}
why: |
  kustomize builds only what is listed, and the controller reports success. The same goes for a new folder
  beside those that a deployed kustomization lists. A file counts as left out on
  purpose when a comment of a kustomization, a script or a command in the docs names it, when a word of its
  name is under `aside`, or when it is the build's own output. Four or more left out of one kustomization are
  a stock to pick from, and each is a note.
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
