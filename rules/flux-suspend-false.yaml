id: flux-suspend-false
severity: warning
summary: "A committed `suspend: false` undoes `flux suspend`."
params: {leftover: note}
match:
  group: "*.toolkit.fluxcd.io"
  except: {kind: HelmRepository, where: {path: spec.type, equals: oci}}
forbid: {path: spec.suspend, type: [boolean], equals: false, patched: false}
message: "`suspend: false` in git resumes {object} within one interval of each `flux suspend`"
help: Remove the field. Off is the default, and a pause made during an incident then holds.
fix: {remove: field, safe: true}
cases:
  - {match: {except: {group: notification.toolkit.fluxcd.io}}, leftover: $leftover}
  - {match: {group: notification.toolkit.fluxcd.io}, severity: note}
why: |
  With the field in git, the parent Kustomization owns it and writes `false` back on its next run.
  A patch that sets it is left alone, since it usually lifts a base's `true`. On an Alert, a Provider or a
  Receiver it is a note: no workload hangs on those.

  Many teams keep the field as a switch that they flip in git. So it is a warning when it is written, and after
  that a note, unless you set `leftover: warning`.
examples:
  flagged:
    - |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: shop}
      spec:
        interval: 10m
        suspend: false # here
  clean:
    - |
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: report}
      spec: {suspend: false}
