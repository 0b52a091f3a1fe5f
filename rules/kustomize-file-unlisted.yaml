id: kustomize-file-unlisted
severity: warning
summary: A manifest stands beside a kustomization, and nothing lists it.
params:
  aside:
    - "{example,examples,sample,samples,tmpl,dist,placeholder,disabled,bak}"
    - "*{secret,secrets}[-_.]template.*"
    - "*_{admin,editor,viewer}_role.yaml"
  leftover: note
check: {name: unlisted, aside: $aside, leftover: $leftover}
message: "nothing lists this file, so {object} is never applied"
help: Add `{entry}` to the kustomization, or delete the file. To keep it out on purpose, list it in a comment.
labels: {kustomization: not listed here}
why: |
  kustomize builds only what is listed, and the controller reports success. The same goes for a new folder
  beside those that a deployed kustomization lists. A file counts as left out on
  purpose when a comment of a kustomization, a script or a command in the docs names it, when a word of its
  name is under `aside`, or when it is the build's own output.

  The warning comes when the file is added or edited, or loses its entry: since the base, or with no base, in
  the last commit or after it. An older one has often been retired on purpose, and four or more left out of one
  kustomization are a stock to pick from. Both kinds are notes, unless you set `leftover: warning`.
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
