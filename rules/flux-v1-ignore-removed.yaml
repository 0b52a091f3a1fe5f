id: flux-v1-ignore-removed
severity: note
summary: A Flux v1 ignore annotation left git, and may still be on the live object.
match: {appliedBy: [flux-v1, unknown], except: {appliedBy: [unknown], repositoryHasGroup: "*.toolkit.fluxcd.io"}}
check:
  name: no-longer
  holds: {path: 'metadata.annotations.{"fluxcd.io/ignore", "flux.weave.works/ignore"}', equals: "true"}
message: "if the live {object} still has `{key}`, Flux v1 goes on skipping it, this change included"
help: |
  Clear it in the cluster too:
    kubectl annotate {resource} {key|shell}-
labels: {before: removed}
why: |
  Flux v1 skips an object whose live copy has the annotation, so no commit can take it off. This is a note, so
  that it does not block the commit that mends `flux-v1-ignored`.
examples:
  flagged:
    - base:
        web.yaml: '{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {fluxcd.io/ignore: "true"}}}'
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}} # here"
  clean:
    - appliedBy: flux
      base:
        web.yaml: '{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {fluxcd.io/ignore: "true"}}}'
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
