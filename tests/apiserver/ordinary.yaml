# Manifests that leave as much as they can to the server's defaults.
---
apiVersion: v1
kind: Namespace
metadata: {name: NAME}
---
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: &metadata {name: NAME, namespace: shop}
    spec: &workload
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a}}
        spec:
          serviceAccountName: a
          initContainers: [{name: first, image: a}]
          containers:
            - name: a
              image: a:1
              ports: [{containerPort: 80}]
              env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
              resources: {limits: {cpu: 1}}
              livenessProbe: {httpGet: {port: 80}}
              readinessProbe: {grpc: {port: 80}}
              lifecycle: {preStop: {httpGet: {port: 80, path: /stop}}}
          volumes:
            - {name: a, configMap: {name: a}}
            - {name: b, secret: {secretName: a}}
            - {name: c, hostPath: {path: /a}}
            - {name: d, projected: {sources: [{serviceAccountToken: {path: a}}]}}
            - {name: e}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: *metadata, spec: *workload}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: *metadata
    spec:
      <<: *workload
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: batch/v1
    kind: Job
    metadata: *metadata
    spec: &job
      template:
        metadata: {labels: {app: a}}
        spec: {restartPolicy: Never, containers: [{name: a, image: a}]}
  - {apiVersion: batch/v1, kind: CronJob, metadata: *metadata, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  - apiVersion: v1
    kind: Pod
    metadata: *metadata
    spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}]}
  - {apiVersion: v1, kind: Service, metadata: *metadata, spec: {type: LoadBalancer, sessionAffinity: ClientIP, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *metadata, spec: *claim}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: NAME}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
  - {apiVersion: v1, kind: Secret, metadata: *metadata, stringData: {a: b}}
  - {apiVersion: v1, kind: ConfigMap, metadata: *metadata, data: {a: b}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: *metadata}
  - {apiVersion: v1, kind: LimitRange, metadata: {name: NAME, namespace: NAME}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}
  - {apiVersion: example.com/v1, kind: Widget, metadata: *metadata, spec: {}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: *metadata, spec: {minAvailable: 1}}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: *metadata, spec: {ingress: [{ports: [{port: 80}]}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: *metadata, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NAME}, provisioner: example.com/a}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NAME}, value: 1}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: *metadata
    spec:
      maxReplicas: 2
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
      behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: *metadata
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects: [{kind: User, name: a}]
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: NAME}
    # With no rules, it is never called.
    webhooks: [{name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: a, namespace: shop}}}]
