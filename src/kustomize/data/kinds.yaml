# The kinds in the schema that kustomize embeds, that of Kubernetes 1.21. It merges lists by key
# in these alone, and gives a namespace to every kind that is not both here and cluster-scoped.
v1:
  [Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node,
   PersistentVolume, PersistentVolumeClaim, Pod, PodTemplate, ReplicationController,
   ResourceQuota, Secret, Service, ServiceAccount]
apps/v1: [ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet]
rbac.authorization.k8s.io/v1: &rbac [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
rbac.authorization.k8s.io/v1beta1: *rbac
admissionregistration.k8s.io/v1: &webhooks
  [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
admissionregistration.k8s.io/v1beta1: *webhooks
apiextensions.k8s.io/v1: [CustomResourceDefinition]
apiextensions.k8s.io/v1beta1: [CustomResourceDefinition]
apiregistration.k8s.io/v1: [APIService]
apiregistration.k8s.io/v1beta1: [APIService]
autoscaling/v1: [HorizontalPodAutoscaler, Scale]
autoscaling/v2beta1: [HorizontalPodAutoscaler]
autoscaling/v2beta2: [HorizontalPodAutoscaler]
batch/v1: [CronJob, Job]
batch/v1beta1: [CronJob]
certificates.k8s.io/v1: [CertificateSigningRequest]
certificates.k8s.io/v1beta1: [CertificateSigningRequest]
coordination.k8s.io/v1: [Lease]
coordination.k8s.io/v1beta1: [Lease]
discovery.k8s.io/v1: [EndpointSlice]
discovery.k8s.io/v1beta1: [EndpointSlice]
events.k8s.io/v1: [Event]
events.k8s.io/v1beta1: [Event]
extensions/v1beta1: [Ingress]
flowcontrol.apiserver.k8s.io/v1beta1: [FlowSchema, PriorityLevelConfiguration]
networking.k8s.io/v1: [Ingress, IngressClass, NetworkPolicy]
networking.k8s.io/v1beta1: [Ingress, IngressClass]
node.k8s.io/v1: [RuntimeClass]
node.k8s.io/v1beta1: [RuntimeClass]
policy/v1: [PodDisruptionBudget]
policy/v1beta1: [Eviction, PodDisruptionBudget, PodSecurityPolicy]
scheduling.k8s.io/v1: [PriorityClass]
scheduling.k8s.io/v1beta1: [PriorityClass]
storage.k8s.io/v1: [CSIDriver, CSINode, StorageClass, VolumeAttachment]
storage.k8s.io/v1beta1: [CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttachment]
