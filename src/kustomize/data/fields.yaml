# The fields that each transformer sets, unless `configurations` adds more. A row stands for each
# of its `paths`, under `below`, in each of its `kinds`. A kind is `Kind` or `group/version/Kind`,
# where an empty part matches anything; a row without kinds is for all. `create` makes a field
# that is missing.
namePrefix: [{ paths: [metadata/name] }]
nameSuffix: [{ paths: [metadata/name] }]

namespace:
  - { kinds: [Namespace], paths: [metadata/name], create: true }
  - { kinds: [apiregistration.k8s.io//APIService], paths: [spec/service/namespace], create: true }
  - kinds: [apiextensions.k8s.io//CustomResourceDefinition]
    paths: [spec/conversion/webhook/clientConfig/service/namespace]

templateLabels:
  - &own-labels { paths: [metadata/labels], create: true }
  - &pod-labels
    kinds: [/v1/ReplicationController, Deployment, ReplicaSet, DaemonSet, apps//StatefulSet, batch//Job]
    paths: [spec/template/metadata/labels]
    create: true
  - &claim-labels
    kinds: [apps//StatefulSet]
    paths: ["spec/volumeClaimTemplates[]/metadata/labels"]
    create: true
  - &job-labels
    kinds: [batch//CronJob]
    below: spec/jobTemplate
    paths: [metadata/labels, spec/template/metadata/labels]
    create: true

commonLabels:
  - *own-labels
  - *pod-labels
  - *claim-labels
  - *job-labels
  - { kinds: [/v1/Service, /v1/ReplicationController], paths: [spec/selector], create: true }
  - kinds: [Deployment, ReplicaSet, DaemonSet, apps//StatefulSet]
    paths: [spec/selector/matchLabels]
    create: true
  - kinds: [apps//Deployment, apps//StatefulSet]
    below: spec/template/spec
    paths:
      - affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels
      - affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels
      - affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels
      - affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels
      - topologySpreadConstraints/labelSelector/matchLabels
  - { kinds: [batch//Job, policy//PodDisruptionBudget], paths: [spec/selector/matchLabels] }
  - { kinds: [batch//CronJob], paths: [spec/jobTemplate/spec/selector/matchLabels] }
  - kinds: [networking.k8s.io//NetworkPolicy]
    below: spec
    paths: [podSelector/matchLabels, ingress/from/podSelector/matchLabels, egress/to/podSelector/matchLabels]

commonAnnotations:
  - { paths: [metadata/annotations], create: true }
  - kinds: [/v1/ReplicationController, Deployment, ReplicaSet, DaemonSet, StatefulSet, batch//Job]
    paths: [spec/template/metadata/annotations]
    create: true
  - kinds: [batch//CronJob]
    below: spec/jobTemplate
    paths: [metadata/annotations, spec/template/metadata/annotations]
    create: true

images:
  - below: spec
    paths: &images ["containers[]/image", "initContainers[]/image", "volumes[]/image/reference"]
    create: true
  - { below: spec/template/spec, paths: *images, create: true }

replicas:
  - kinds: [Deployment, ReplicationController, ReplicaSet, StatefulSet]
    paths: [spec/replicas]
    create: true

varReference:
  - paths: [metadata/labels, metadata/annotations]
  - kinds: [Pod]
    below: spec
    paths: &in-containers
      - containers/args
      - containers/command
      - containers/env/value
      - containers/volumeMounts/mountPath
      - initContainers/args
      - initContainers/command
      - initContainers/env/value
      - initContainers/volumeMounts/mountPath
  - kinds: &workloads [Deployment, ReplicaSet, DaemonSet, StatefulSet, Job]
    below: spec/template/spec
    paths: *in-containers
  - { kinds: [CronJob], below: &cron-pod spec/jobTemplate/spec/template/spec, paths: *in-containers }
  - { kinds: [Pod], paths: [spec/volumes/nfs/server] }
  - { kinds: [DaemonSet, Deployment, Job, ReplicaSet], paths: [spec/template/spec/volumes/nfs/server] }
  - { kinds: [CronJob], paths: [spec/jobTemplate/spec/template/volumes/nfs/server] }
  - { kinds: [StatefulSet], paths: [spec/volumeClaimTemplates/spec/nfs/server] }
  - { kinds: [PersistentVolume], paths: [spec/nfs/server] }
  - { kinds: [Deployment], paths: [spec/template/metadata/annotations] }
  - { kinds: [Ingress], below: spec, paths: [rules/host, tls/hosts, tls/secretName] }
  - { kinds: [Service], below: spec/ports, paths: [port, targetPort] }

# By the kind that is referred to: the fields that hold its name.
nameReference:
  Deployment: &scaled [{ kinds: [HorizontalPodAutoscaler], paths: [spec/scaleTargetRef/name] }]
  ReplicaSet: *scaled
  ReplicationController: *scaled
  StatefulSet: *scaled

  /v1/ConfigMap:
    - kinds: [/v1/Pod]
      below: spec
      paths: &config-maps
        - containers/env/valueFrom/configMapKeyRef/name
        - containers/envFrom/configMapRef/name
        - initContainers/env/valueFrom/configMapKeyRef/name
        - initContainers/envFrom/configMapRef/name
        - volumes/configMap/name
        - volumes/projected/sources/configMap/name
    - { kinds: [PodTemplate], below: template/spec, paths: *config-maps }
    - { kinds: *workloads, below: spec/template/spec, paths: *config-maps }
    - { kinds: [CronJob], below: *cron-pod, paths: *config-maps }
    - { kinds: [Node], paths: [spec/configSource/configMap] }
    - &roles { kinds: [Role, ClusterRole], paths: [rules/resourceNames] }
    - kinds: [Ingress]
      paths: [metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap]

  /v1/Secret:
    - kinds: [/v1/Pod]
      below: spec
      paths: &secrets
        - containers/env/valueFrom/secretKeyRef/name
        - containers/envFrom/secretRef/name
        - imagePullSecrets/name
        - initContainers/env/valueFrom/secretKeyRef/name
        - initContainers/envFrom/secretRef/name
        - volumes/projected/sources/secret/name
        - volumes/secret/secretName
    - { kinds: [PodTemplate], below: template/spec, paths: *secrets }
    - { kinds: *workloads, below: spec/template/spec, paths: *secrets }
    - { kinds: [CronJob], below: *cron-pod, paths: *secrets }
    - *roles
    - kinds: [Ingress]
      paths:
        - spec/tls/secretName
        - metadata/annotations/ingress.kubernetes.io\/auth-secret
        - metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret
        - metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret
    - { kinds: [ServiceAccount], paths: [imagePullSecrets/name] }
    - kinds: [StorageClass]
      below: parameters
      paths: [secretName, adminSecretName, userSecretName, secretRef]
    - kinds: [serving.knative.dev/v1/Service]
      paths: [spec/template/spec/containers/env/valueFrom/secretKeyRef/name]
    - { kinds: [PersistentVolume], paths: [spec/azureFile/secretName] }

  /v1/Service:
    - { kinds: [apps//StatefulSet], paths: [spec/serviceName] }
    - kinds: [Ingress]
      below: spec
      paths:
        - backend/serviceName
        - defaultBackend/service/name
        - rules/http/paths/backend/service/name
        - rules/http/paths/backend/serviceName
    - { kinds: [apiregistration.k8s.io//APIService], paths: [spec/service/name] }
    - kinds:
        - admissionregistration.k8s.io//MutatingWebhookConfiguration
        - admissionregistration.k8s.io//ValidatingWebhookConfiguration
      paths: [webhooks/clientConfig/service]

  rbac.authorization.k8s.io//Role:
    - { kinds: [rbac.authorization.k8s.io//RoleBinding], paths: [roleRef/name] }
  rbac.authorization.k8s.io//ClusterRole:
    - kinds: &bindings [rbac.authorization.k8s.io//RoleBinding, rbac.authorization.k8s.io//ClusterRoleBinding]
      paths: [roleRef/name]

  /v1/ServiceAccount:
    - { kinds: *bindings, paths: [subjects] }
    - { kinds: [Pod], paths: [spec/serviceAccountName] }
    - kinds: &controllers [DaemonSet, Deployment, Job, ReplicationController, StatefulSet]
      paths: [spec/template/spec/serviceAccountName]
    - { kinds: [CronJob], below: *cron-pod, paths: [serviceAccountName] }

  /v1/PersistentVolumeClaim:
    - { kinds: [Pod], below: spec, paths: &claims [volumes/persistentVolumeClaim/claimName] }
    - { kinds: *controllers, below: spec/template/spec, paths: *claims }
    - { kinds: [CronJob], below: *cron-pod, paths: *claims }

  /v1/PersistentVolume:
    - { kinds: [PersistentVolumeClaim], paths: [spec/volumeName] }
    - { kinds: [ClusterRole], paths: [rules/resourceNames] }

  storage.k8s.io/v1/StorageClass:
    - { kinds: [PersistentVolume, PersistentVolumeClaim], paths: [spec/storageClassName] }
    - { kinds: [StatefulSet], paths: [spec/volumeClaimTemplates/spec/storageClassName] }

  scheduling.k8s.io/v1/PriorityClass:
    - { kinds: [Pod], paths: [spec/priorityClassName] }
    - { kinds: *controllers, paths: [spec/template/spec/priorityClassName] }
    - { kinds: [CronJob], below: *cron-pod, paths: [priorityClassName] }

  admissionregistration.k8s.io//ValidatingAdmissionPolicy:
    - kinds: [admissionregistration.k8s.io//ValidatingAdmissionPolicyBinding]
      paths: [spec/policyName]
