id: immutable-field-changed
severity: error
summary: This change edits a field that the API server does not let change.
message: "`{field}` of {object} cannot change, so the apply fails and holds back the rest of {deployment}"
help: |
  Give the object a new name, or have it recreated: annotate it with `kustomize.toolkit.fluxcd.io/force: enabled`
  (Flux) or `argocd.argoproj.io/sync-options: Force=true,Replace=true` (Argo CD). Or delete it once this is merged:
    kubectl delete {resource}
  If that is the plan, or the old value never reached the cluster, add this line to any YAML file in this commit:
    {accept}
labels: {before: it was}
cases:
  - match: {group: apps, kind: [Deployment, DaemonSet, ReplicaSet]}
    check: {name: changed, fields: spec.selector}
  - match: {group: apps, kind: StatefulSet}
    check:
      name: changed
      fields: [spec.selector, spec.serviceName, spec.podManagementPolicy, spec.volumeClaimTemplates]
      defaults: {podManagementPolicy: OrderedReady, apiVersion: v1, kind: PersistentVolumeClaim, volumeMode: Filesystem, phase: Pending}
    help: |
      Once this is merged, delete the StatefulSet and keep its pods and claims; the controller then makes it anew:
        kubectl delete {resource} --cascade=orphan
      If that is the plan, add this line to any YAML file in this commit:
        {accept}
  - match: &job
      group: batch
      kind: Job
      appliedBy: [flux, flux-v1, argocd]
    check:
      name: changed
      fields: [spec.template, spec.completionMode, spec.podFailurePolicy]
      before: &lasting {not: {any: [{path: spec.ttlSecondsAfterFinished}, {path: spec.suspend, type: [boolean], equals: true}]}}
      defaults:
        {completionMode: NonIndexed, dnsPolicy: ClusterFirst, schedulerName: default-scheduler, protocol: TCP,
         terminationGracePeriodSeconds: 30, imagePullPolicy: [IfNotPresent, Always], defaultMode: 420,
         terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  - match: *job
    check:
      name: changed
      fields: spec.completions
      before: {all: [*lasting, {not: {path: spec.completionMode, equals: Indexed}}]}
      defaults: {completions: 1}
  - match: {group: "", kind: Service}
    check:
      name: changed
      fields: spec.clusterIP
      before: {not: {path: spec.type, equals: ExternalName}}
      after: {path: spec.clusterIP, equals: None}
  - match: {group: "", kind: Service}
    check: {name: changed, fields: [spec.clusterIP, spec.loadBalancerClass], edited: true}
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, fields: [spec.accessModes, spec.volumeMode, spec.selector], defaults: {volumeMode: Filesystem}}
    help: &claim |
      Make a claim with another name and copy the data over. Deleting this one deletes its data.
      If you have seen to it, add this line to any YAML file in this commit:
        {accept}
  # Where git leaves these out, the cluster fills them in, perhaps with what git now says.
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, fields: spec.storageClassName, before: {path: spec.storageClassName}}
    help: *claim
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, fields: [spec.volumeName, spec.dataSource, spec.dataSourceRef], edited: true}
    help: *claim
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, fields: [spec.dataSource, spec.dataSourceRef], before: {not: {path: "spec.{dataSource,dataSourceRef}"}}}
    help: *claim
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, fields: spec.resources.requests.storage, resize: down}
    message: "a claim cannot shrink, so the apply of {object} fails and holds back the rest of {deployment}"
    help: *claim
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, fields: spec.resources.requests.storage, resize: up-in-fixed-class}
    message: &fixed "the StorageClass of {object} does not let it grow, so the apply fails and holds back the rest of {deployment}"
    help: &expand |
      Set `allowVolumeExpansion: true` on the class, if its driver can do that, or copy the data to a new claim.
      If you have seen to it, add this line to any YAML file in this commit:
        {accept}
  # The server forbids this and does not call it invalid, so force does not step in.
  - match: {group: "", kind: PersistentVolumeClaim}
    check: {name: changed, forced: true, fields: spec.resources.requests.storage, resize: up-in-fixed-class}
    message: *fixed
    help: *expand
  - match: {group: "", kind: PersistentVolume}
    check:
      name: changed
      fields:
        [spec.nfs, spec.hostPath, spec.local, spec.iscsi, spec.fc, spec.cephfs, spec.awsElasticBlockStore,
         spec.gcePersistentDisk, spec.azureFile, spec.volumeMode, spec.csi.driver, spec.csi.volumeHandle,
         spec.csi.volumeAttributes, spec.csi.fsType, spec.csi.readOnly, spec.csi.nodeStageSecretRef,
         spec.csi.nodePublishSecretRef, spec.csi.controllerPublishSecretRef]
      defaults: {volumeMode: Filesystem, readOnly: false, iscsiInterface: default}
    help: &volume |
      Make a volume and a claim with other names.
      If you have seen to it, add this line to any YAML file in this commit:
        {accept}
  - match: {group: "", kind: PersistentVolume}
    check: {name: changed, fields: spec.nodeAffinity, edited: true}
    help: *volume
  - match: {group: apiextensions.k8s.io, kind: CustomResourceDefinition}
    check: {name: changed, fields: [spec.scope, spec.names.kind], edited: true}
    help: |
      Define a kind with another name. Deleting this definition deletes all its objects.
      If you have seen to it, add this line to any YAML file in this commit:
        {accept}
  - match: {group: rbac.authorization.k8s.io, kind: [RoleBinding, ClusterRoleBinding]}
    check: {name: changed, fields: [roleRef.kind, roleRef.name]}
  - match: {group: storage.k8s.io, kind: StorageClass}
    check:
      name: changed
      fields: [provisioner, parameters, reclaimPolicy, volumeBindingMode]
      defaults: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
  - match: {group: "", kind: [ConfigMap, Secret]}
    check: {name: changed, fields: [data, binaryData, stringData, immutable], before: {path: immutable, type: [boolean], equals: true}}
  - match: {group: "", kind: Secret}
    check: {name: changed, fields: type, defaults: {type: Opaque}}
  - match: {group: scheduling.k8s.io, kind: PriorityClass}
    check: {name: changed, fields: [value, preemptionPolicy], defaults: {preemptionPolicy: PreemptLowerPriority}}
  - match: {group: node.k8s.io, kind: RuntimeClass}
    check: {name: changed, fields: handler}
  - match: {group: networking.k8s.io, kind: IngressClass}
    check: {name: changed, fields: spec.controller}
why: |
  The manifest is valid, and applies to an empty cluster. Against the live object it is refused, and Flux then
  applies nothing else of that Kustomization. A label added through `commonLabels` is the usual way in. Hooks,
  forced objects and Jobs that delete themselves are not reported.
examples:
  flagged:
    - appliedBy: flux
      base:
        kustomization.yaml: "resources: [web.yaml]"
      files:
        web.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}}}"
        kustomization.yaml: |
          resources: [web.yaml]
          commonLabels:
            team: shop # here
  clean:
    - appliedBy: flux
      base:
        job.yaml: "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {completions: 2}}"
      files:
        job.yaml: |
          apiVersion: batch/v1
          kind: Job
          metadata: {name: migrate, annotations: {kustomize.toolkit.fluxcd.io/force: enabled}}
          spec: {completions: 3}
    - appliedBy: argocd
      base:
        secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}}"
      files:
        secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}, type: Opaque}"
