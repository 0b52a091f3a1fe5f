id: helmrelease-unpinned
severity: warning
optIn: true
summary: A HelmRelease does not pin its chart's version.
match:
  group: helm.toolkit.fluxcd.io
  kind: HelmRelease
  where: {path: spec.chart.spec.sourceRef.kind, equals: HelmRepository}
require: {path: spec.chart.spec.version, regex: '^v?[0-9]+\.[0-9]+\.[0-9]+([-+][-+.0-9A-Za-z]+)?$'}
message: "{object} upgrades itself whenever a matching chart is published, with no commit"
help: Set `spec.chart.spec.version` to one exact version.
why: |
  Without a version, Flux takes the newest. Charts from a GitRepository, a Bucket or a `chartRef` are pinned by
  their source instead.
examples:
  flagged:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web}
      spec:
        chart:
          spec:
            version: 1.x # here
            sourceRef: {kind: HelmRepository, name: charts}
  clean:
    - |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: web}
      spec:
        chart:
          spec: {version: 1.4.0, sourceRef: {kind: HelmRepository, name: charts}}
