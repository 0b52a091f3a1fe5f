# The order of kinds in the output, unless `sortOptions` gives another.
orderFirst:
  [Namespace, ResourceQuota, StorageClass, CustomResourceDefinition, ServiceAccount,
   PodSecurityPolicy, Role, ClusterRole, RoleBinding, ClusterRoleBinding, ConfigMap, Secret,
   Endpoints, Service, LimitRange, PriorityClass, PersistentVolume, PersistentVolumeClaim,
   Deployment, StatefulSet, CronJob, PodDisruptionBudget]
orderLast: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
