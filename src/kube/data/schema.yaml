# Kubernetes' own API groups, each with its kinds that have no namespace.
groups:
  "": [ComponentStatus, Namespace, Node, PersistentVolume]
  admissionregistration.k8s.io:
    - MutatingAdmissionPolicy
    - MutatingAdmissionPolicyBinding
    - MutatingWebhookConfiguration
    - ValidatingAdmissionPolicy
    - ValidatingAdmissionPolicyBinding
    - ValidatingWebhookConfiguration
  apiextensions.k8s.io: [CustomResourceDefinition]
  apiregistration.k8s.io: [APIService]
  apps: []
  authentication.k8s.io: [SelfSubjectReview, TokenReview]
  authorization.k8s.io: [SelfSubjectAccessReview, SelfSubjectRulesReview, SubjectAccessReview]
  autoscaling: []
  batch: []
  certificates.k8s.io: [CertificateSigningRequest, ClusterTrustBundle]
  coordination.k8s.io: []
  discovery.k8s.io: []
  events.k8s.io: []
  extensions: [PodSecurityPolicy]
  flowcontrol.apiserver.k8s.io: [FlowSchema, PriorityLevelConfiguration]
  internal.apiserver.k8s.io: [StorageVersion]
  networking.k8s.io: [IPAddress, IngressClass, ServiceCIDR]
  node.k8s.io: [RuntimeClass]
  policy: [PodSecurityPolicy]
  rbac.authorization.k8s.io: [ClusterRole, ClusterRoleBinding]
  resource.k8s.io: [DeviceClass, DeviceTaintRule, ResourceSlice]
  scheduling.k8s.io: [PriorityClass]
  storage.k8s.io: [CSIDriver, CSINode, StorageClass, VolumeAttachment, VolumeAttributesClass]
  storagemigration.k8s.io: [StorageVersionMigration]

# The lists that a strategic merge goes through item by item, as of Kubernetes 1.21, whose schema
# kustomize embeds. `$keys` tells items apart; it is empty for a set of scalars.
any kind: &object
  metadata:
    finalizers: { $keys: [] }
    ownerReferences: { $keys: [uid] }

parts:
  - &named { $keys: [name] }
  - &conditions { conditions: { $keys: [type] } }
  - &ephemeral-containers
    $keys: [name]
    env: *named
    volumeDevices: { $keys: [devicePath] }
    volumeMounts: { $keys: [mountPath] }
  - &containers
    <<: *ephemeral-containers
    ports: { $keys: [containerPort, protocol] }
  - &pod
    <<: *object
    spec:
      containers: *containers
      ephemeralContainers: *ephemeral-containers
      hostAliases: { $keys: [ip] }
      imagePullSecrets: *named
      initContainers: *containers
      topologySpreadConstraints: { $keys: [topologyKey, whenUnsatisfiable] }
      volumes: { $keys: [name], ephemeral: { volumeClaimTemplate: *object } }
  - &with-conditions { <<: *object, status: *conditions }
  - &workload { <<: *with-conditions, spec: { template: *pod } }

kinds:
  "":
    ComponentStatus: { <<: [*object, *conditions] }
    Namespace: *with-conditions
    Node:
      <<: *object
      spec: { podCIDRs: { $keys: [] } }
      status: { <<: *conditions, addresses: { $keys: [type] } }
    PersistentVolumeClaim: *with-conditions
    Pod: { <<: *pod, status: { <<: *conditions, podIPs: { $keys: [ip] } } }
    PodTemplate: { <<: *object, template: *pod }
    ReplicationController: *workload
    Service: { <<: *with-conditions, spec: { ports: { $keys: [port, protocol] } } }
    ServiceAccount: { <<: *object, secrets: *named }
  admissionregistration.k8s.io:
    MutatingWebhookConfiguration: { <<: *object, webhooks: *named }
    ValidatingWebhookConfiguration: { <<: *object, webhooks: *named }
  apiregistration.k8s.io:
    APIService: *with-conditions
  apps:
    DaemonSet: *workload
    Deployment: *workload
    ReplicaSet: *workload
    StatefulSet: *workload
  batch:
    CronJob: { <<: *object, spec: { jobTemplate: *workload } }
    Job: *workload
  policy:
    PodDisruptionBudget: *with-conditions
  storage.k8s.io:
    CSINode: { <<: *object, spec: { drivers: *named } }
