id: flux-reference-missing
severity: error
summary: A `sourceRef`, `chartRef` or `dependsOn` names something that its cluster does not have.
match: {group: "*.toolkit.fluxcd.io", kind: [Kustomization, HelmRelease, HelmChart, ImageUpdateAutomation]}
labels: {found: this one exists, unapplied: declared here, comment: commented out here}
fix: {replace: "{replacement}"}
cases:
  - check:
      name: reference
      path: &paths ["spec.{sourceRef, chartRef, chart.spec.sourceRef}", "spec.dependsOn[*]"]
      groups: &groups "{source,kustomize,helm}.toolkit.fluxcd.io"
      differs: namespace
    help: "Set `namespace: {suggestion}` here. If it is made outside git, list it under `external` in .gitops-lint.yaml."
  - check: {name: reference, path: *paths, groups: *groups, differs: kind}
    help: |
      Name a source by its own kind. `dependsOn` takes only the holder's kind: a Kustomization waits for the
      Kustomization that applies a release. If it is made outside git, list it under `external` in .gitops-lint.yaml.
  - check: {name: reference, path: *paths, groups: *groups, differs: name}
    help: "Did you mean `{suggestion}`? If it is made outside git, list it under `external` in .gitops-lint.yaml."
  - check: {name: reference, path: "spec.dependsOn[*]", groups: *groups, differs: cluster}
    message: "nothing applies {wanted} to this cluster, so {object} waits for ever"
    help: Apply it here too, or remove the entry. If it is made outside git, list it under `external` in .gitops-lint.yaml.
message: "this cluster has {found} but no {wanted}, so {object} waits for ever"
why: |
  Flux retries a missing reference without end. Things do get made outside git, so this rule needs evidence:
  the same name in another namespace or on another kind, or a name that is one letter off.
examples:
  flagged:
    - appliedBy: flux
      files:
        charts.yaml: "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: flux-system}}"
        web.yaml: |
          apiVersion: helm.toolkit.fluxcd.io/v2
          kind: HelmRelease
          metadata: {name: web, namespace: shop}
          spec:
            chart:
              spec:
                sourceRef: {kind: HelmRepository, name: charts} # here
  clean:
    - appliedBy: flux
      files:
        web.yaml: |
          apiVersion: helm.toolkit.fluxcd.io/v2
          kind: HelmRelease
          metadata: {name: web, namespace: shop}
          spec:
            chartRef: {kind: OCIRepository, name: made-by-terraform}
