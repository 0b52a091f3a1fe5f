id: argocd-ignore-differences-ineffective
severity: warning
summary: An `ignoreDifferences` entry selects nothing, or its pointer leads nowhere.
match: {group: argoproj.io, kind: Application}
labels: {nearest: the nearest object}
cases:
  - forbid: {path: "spec.ignoreDifferences[*].group", equals: [core, v1, core/v1]}
    message: "no API group is called `{value}`, so this entry selects nothing"
    help: 'The core group is the empty string. Write `group: ""`, or leave the key out.'
    fix: {remove: field}
  - forbid: {path: "spec.ignoreDifferences[*].group", regex: '(?-u)^(?<group>[^/]+)/v[0-9]'}
    message: "a group has no version in it, so this entry selects nothing"
    help: Write `{group}`.
    fix: {replace: "{group}"}
  - forbid:
      path: spec.ignoreDifferences[*]
      all:
        - {path: kind, equals: [Deployment, StatefulSet, DaemonSet, Job, CronJob, HorizontalPodAutoscaler, Ingress, CustomResourceDefinition, MutatingWebhookConfiguration, ValidatingWebhookConfiguration, ClusterRole, APIService]}
        - {not: {path: group, empty: false}}
    message: "without `group` only core kinds are selected, and {value} is none"
    help: "Add the kind's API group, such as `group: apps`."
  - check: {name: ignore-differences, problem: selects-nothing}
    message: "this entry selects no object of {object}, so it hides no difference"
    help: |
      The nearest is {nearest}, whose {part} is "{actual}".
      Mend the entry, or remove it.
  - check: {name: ignore-differences, problem: unused}
    match: {except: {where: {path: "spec.ignoreDifferences[*].group", regex: '^(core|v1)$|/'}}}
    severity: note
    message: "{object} applies nothing like this, so the entry is not needed"
    help: Remove it. What an operator makes is not compared with git in any case.
  - forbid: {path: "spec.ignoreDifferences[*].jsonPointers[*]", regex: '^[A-Za-z]+(/|$)'}
    message: "`{value}` is no JSON pointer, so it hides no difference"
    help: Write `/{value}`.
    fix: {replace: "/{value}"}
  - forbid: {path: "spec.ignoreDifferences[*].jsonPointers[*]", regex: '(?-u)^[^/{$]'}
    message: "`{value}` is no JSON pointer, so it hides no difference"
    help: A pointer starts with `/` and has `/` between its keys, as in /spec/replicas.
  - forbid:
      path: spec.ignoreDifferences[*].jsonPointers[*]
      regex: '(?-u)^(?<head>.*/(annotations|labels)/[^/]+)/(?<tail>[^/]+)$'
    message: "the `/` inside this key is taken for a step of the pointer, so it hides no difference"
    help: Write `{head}~1{tail}`.
    fix: {replace: "{head}~1{tail}"}
  - forbid: {path: "spec.ignoreDifferences[*].jsonPointers[*]", regex: '/\*(/|$)|\[[0-9*]*\]'}
    message: "a JSON pointer has no wildcards or brackets, so `{value}` hides no difference"
    help: Write each index as a step, as in /webhooks/0, or use `jqPathExpressions`.
  - check: {name: ignore-differences, problem: misspelt-pointer}
    message: "the selected objects have no such field, so this pointer hides no difference"
    help: Did you mean `{suggestion}`?
    fix: {replace: "{suggestion}"}
why: |
  Argo CD accepts any entry. With one that misses, the Application stays OutOfSync, and self-healing keeps
  undoing the change that was meant to be left alone. An entry that comes near none of the objects is a note.
examples:
  flagged:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source: {repoURL: "https://charts.example.com", chart: web}
        ignoreDifferences:
          - group: core # here
            kind: ConfigMap
            jsonPointers:
              - /metadata/annotations/example.com/hash # here
          - kind: Deployment # here
    - files:
        shop/web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop}
          spec:
            source: {repoURL: "https://git.example.com/platform.git", path: shop}
            ignoreDifferences:
              - {group: apps, kind: Deployment, name: wbe} # here
              - {group: apps, kind: Deployment, jsonPointers: [/spec/replica]} # here
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source: {repoURL: "https://charts.example.com", chart: web}
        ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
