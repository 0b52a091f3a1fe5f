id: removed-field-stays
severity: warning
summary: This change removes a field, and git shows that the cluster will keep it.
labels: {before: removed, evidence: because of this}
help: |
  Once this is merged, remove it from the live object:
    kubectl patch {resource} --type={type} -p {patch|shell}
  To let the change pass, add this line to any YAML file in this commit:
    {accept}
cases:
  - check: {name: removed, evidence: second-deployment}
    message: "`{field}` stays on {object}, since {other} still applies it"
    help: |
      Remove it there too, or leave the object to one of the two.
      To let the change pass, add this line to any YAML file in this commit:
        {accept}
  - check:
      name: removed
      evidence: other-tool
      # A selector is replaced whole, by whoever applies it last.
      except: [&atomic "*.{nodeSelector,selector}.*", "metadata.*{fluxcd.io,argoproj.io}/*", metadata.namespace]
    message: "`{field}` stays on {object}: {other} wrote it, and the tool that takes over removes only its own fields"
  - match: {serverSide: true}
    check: {name: removed, evidence: named-managers, except: [*atomic, spec.replicas, metadata.namespace]}
    message: "`{field}` stays on {object} if `{other}` holds it too, and Argo CD shows no difference"
  - match: {serverSide: true}
    check:
      name: removed
      evidence: empty-value
      fields: "*.{affinity,resources,env,volumes,volumeMounts,securityContext,initContainers,livenessProbe,readinessProbe,startupProbe,topologySpreadConstraints,rollingUpdate}"
    message: "an empty `{field}` removes nothing from {object}: server-side apply leaves what other managers hold in it"
  - match: {serverSide: true}
    check: {name: removed, evidence: null-value, fields: "*{metadata.annotations,metadata.labels,resources.limits,resources.requests}.*"}
    message: &blank "null does not remove `{field}` from {object}: it becomes an empty string or zero"
    help: &delete |
      Delete the line instead.
      To let the change pass, add this line to any YAML file in this commit:
        {accept}
  - match: {appliedBy: [argocd], serverSide: false}
    check: {name: removed, evidence: null-value, fields: metadata.annotations.*}
    message: *blank
    help: *delete
  - match: {appliedBy: [argocd, flux-v1], group: "", kind: Secret}
    check: {name: removed, evidence: string-data}
    message: "`{field}` stays in {object}: it was written as `stringData`, so no apply removes it"
  - match:
      group: ""
      kind: Service
      appliedBy: [flux, argocd]
      except: {where: {path: metadata.annotations."argocd.argoproj.io/sync-options", glob: ["*Force=true*Replace=true*", "*Replace=true*Force=true*"]}}
    check:
      name: no-longer
      holds: {path: spec.clusterIP, equals: None}
      after: {not: {any: [{path: spec.clusterIP}, {path: spec.type, equals: ExternalName}]}}
    message: "{object} stays headless although `clusterIP: None` is gone"
    help: |
      Once this is merged, delete it, and the controller makes it anew:
        kubectl delete {resource}
      To let the change pass, add this line to any YAML file in this commit:
        {accept}
  - match: {group: apps, kind: Deployment, serverSide: true}
    check:
      name: changed
      fields: spec.strategy.type
      before: {not: {path: spec.strategy.rollingUpdate, empty: false}}
      after: {path: spec.strategy.type, equals: Recreate}
    message: "the `rollingUpdate` that the server filled in stays on {object}, so `Recreate` is refused"
    help: |
      Change the live object first:
        kubectl patch {resource} --type=merge -p '{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}'
      Then add this line to any YAML file in this commit:
        {accept}
why: |
  Under server-side apply a field goes only when its last owner drops it, and no diff shows one that stays.
  Owners are recorded only in the cluster, so this rule speaks only where git gives evidence; `--live` shows
  the rest. Flux turns `stringData` into `data` before it applies, so a key dropped there does go.
examples:
  flagged:
    - appliedBy: argocd
      base:
        secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {user: a, token: b}}"
      files:
        secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {user: a}} # here"
    - appliedBy: flux
      base:
        web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostname: web}}}}"
      files:
        web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostname: web, affinity: {}}}}}"
  clean:
    - appliedBy: flux
      base:
        secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {user: a, token: b}}"
      files:
        secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {user: a}}"
