id: live-object-held
severity: error
summary: The live object is ignored or suspended, and git says no such thing.
message: "the live {object} has `{key}: {value}`, so it does not follow git, and no commit clears that"
help: |
  Clear it:
    kubectl annotate {resource} {key|shell}-
  If it is meant to stay that way, put this above the line:
    # gitops-lint: allow {rule} -- why
cases:
  - match: {appliedBy: [flux, unknown]}
    check:
      name: live-only
      holds:
        path: metadata.annotations.{"kustomize.toolkit.fluxcd.io/reconcile", "kustomize.toolkit.fluxcd.io/ssa", "fluxcd.controlplane.io/reconcile", "source.extensions.fluxcd.io/reconcile"}
        equals: [disabled, Ignore]
        ignoreCase: true
  - match: {appliedBy: [flux, unknown]}
    check:
      name: live-only
      holds:
        path: metadata.labels.{"kustomize.toolkit.fluxcd.io/reconcile", "kustomize.toolkit.fluxcd.io/ssa"}
        equals: [disabled, Ignore]
        ignoreCase: true
    help: |
      Clear it:
        kubectl label {resource} {key|shell}-
      If it is meant to stay that way, put this above the line:
        # gitops-lint: allow {rule} -- why
  - match: {appliedBy: [flux-v1, unknown], except: {appliedBy: [unknown], repositoryHasGroup: "*.toolkit.fluxcd.io"}}
    check: {name: live-only, holds: {path: 'metadata.annotations.{"fluxcd.io/ignore", "flux.weave.works/ignore"}', equals: "true"}}
  - match: {group: argoproj.io, kind: Application}
    check:
      name: live-only
      clearedByApply: true
      holds: {path: metadata.annotations."argocd.argoproj.io/skip-reconcile", equals: ["1", t, T, "true", "True", "TRUE"]}
  - check: {name: live-only, clearedByApply: true, holds: {path: 'metadata.annotations.{"crossplane.io/paused", "autoscaling.keda.sh/paused"}', equals: "true"}}
  - match: {group: ["*.toolkit.fluxcd.io", flagger.app, apps, argoproj.io, cluster.x-k8s.io]}
    check: {name: live-only, clearedByApply: true, holds: {path: "spec.{suspend,paused}", type: [boolean], equals: true}}
    message: "the live {object} has `{key}: true` and git does not, so nothing acts on commits to it"
    help: |
      Resume it:
        kubectl patch {resource} --type=merge -p '{"spec":{"{key}":null}}'
      If it is meant to stay that way, put this above the line:
        # gitops-lint: allow {rule} -- why
  - match: {group: argoproj.io, kind: Application, where: {path: spec.syncPolicy.automated}}
    check: {name: live-only, clearedByApply: true, holds: {path: spec.syncPolicy.automated.enabled, type: [boolean], equals: false}}
    message: "the live {object} has automatic sync turned off and git does not, so commits are not synced"
    help: |
      Turn it on:
        kubectl patch {resource} --type=merge -p '{"spec":{"syncPolicy":{"automated":{"enabled":null}}}}'
      If it is meant to stay that way, put this above the line:
        # gitops-lint: allow {rule} -- why
why: |
  Someone paused the object during an incident. Flux reads its markers from the live object too, and skips the
  very apply that would remove them. Needs `--live`.
examples:
  flagged:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}} # here"
      live: |
        apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}
  clean:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}"
      live: |
        apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: shop, annotations: {fluxcd.io/ignore: "true"}}
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {paused: True}}"
      live: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {paused: true}}"
