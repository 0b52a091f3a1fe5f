id: edit-will-not-land
severity: note
summary: This change edits an object that is suspended, ignored or created only once.
labels: {hold: because of this}
help: Lift the hold, or make the same edit in the cluster.
cases:
  - check: {name: edit-held, by: pause}
    message: "{deployment} is paused, so this edit to {object} waits until it is resumed"
    help: Lift the pause when the edit should go out.
  - check: {name: edit-held, by: drift-filter}
    message: "{deployment} ignores differences in `{field}`, so this edit to {object} does not land by itself"
  - match: {group: ["*.toolkit.fluxcd.io", flagger.app]}
    check: {name: edit-held, below: spec, by: {path: spec.suspend, type: [boolean], equals: true}}
    message: "{object} is suspended, so nothing acts on this edit until it is resumed"
    help: Lift the pause when the edit should go out.
  - match: {group: [apps, argoproj.io], kind: [Deployment, Rollout]}
    check: {name: edit-held, below: spec.template, by: {path: spec.paused, type: [boolean], equals: true}}
    message: "{object} is paused, so this edit reaches no pod until it is resumed"
    help: Lift the pause when the edit should go out.
  - match: {appliedBy: [flux, unknown]}
    check:
      name: edit-held
      by: {path: 'metadata.{annotations,labels}."kustomize.toolkit.fluxcd.io/ssa"', equals: IfNotPresent, ignoreCase: true}
    message: "Flux creates {object} once and never updates it, so this edit reaches only new clusters"
  - match: {appliedBy: [flux, unknown]}
    check:
      name: edit-held
      by:
        path: metadata.{annotations,labels}.{"kustomize.toolkit.fluxcd.io/reconcile", "kustomize.toolkit.fluxcd.io/ssa"}
        equals: [disabled, Ignore]
        ignoreCase: true
  - match: {appliedBy: [flux-v1, unknown]}
    check: {name: edit-held, by: {path: 'metadata.annotations.{"fluxcd.io/ignore", "flux.weave.works/ignore"}', equals: "true"}}
  - match: {appliedBy: [argocd, unknown]}
    check: {name: edit-held, by: {path: metadata.annotations."argocd.argoproj.io/hook", equals: Skip}}
message: "{object} is skipped, so this edit does not reach the cluster"
why: |
  The commit is merged and the controller reports success, while the cluster stays as it was.
examples:
  flagged:
    - appliedBy: flux
      base:
        seed.yaml: |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: seed, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}
          data: {level: info}
      files:
        seed.yaml: |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: seed, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}
          data: {level: debug} # here
  clean:
    - base:
        web.yaml: "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {suspend: true}}"
      files:
        web.yaml: "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {interval: 1h}}"
