id: live-field-stays
severity: error
summary: Another manager holds a field of the live object that git does not have.
params:
  managers: [kubectl, kubectl-*, before-first-apply, flux-client-side-apply, k9s]
  except: []
check:
  name: live-field
  managers: $managers
  except:
    - $except
    - "{status,status.*,metadata.finalizers,metadata.ownerReferences*,spec.finalizers}"
    - "*metadata.{annotations,labels}.{kubectl.kubernetes.io/*,deployment.kubernetes.io/*,deprecated.daemonset.*,kubernetes.io/{metadata.name,change-cause},pv.kubernetes.io/*,*fluxcd.io/*,flux.weave.works/*,argocd.argoproj.io/*}"
  defaults:
    {progressDeadlineSeconds: 600, replicas: 1, revisionHistoryLimit: 10, maxSurge: [25%, 0], maxUnavailable: [25%, 1],
     partition: 0, type: [RollingUpdate, ClusterIP, Opaque, ""], imagePullPolicy: [IfNotPresent, Always],
     terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, dnsPolicy: ClusterFirst,
     restartPolicy: Always, schedulerName: default-scheduler, terminationGracePeriodSeconds: 30, protocol: TCP,
     serviceAccount: "*", enableServiceLinks: true, defaultMode: 420, apiVersion: v1, scheme: HTTP,
     failureThreshold: 3, successThreshold: 1, periodSeconds: 10, timeoutSeconds: 1, divisor: "0",
     sessionAffinity: None, internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster, targetPort: "*",
     allocateLoadBalancerNodePorts: true, podManagementPolicy: OrderedReady, whenDeleted: Retain, whenScaled: Retain,
     volumeMode: Filesystem, backoffLimit: 6, completions: 1, parallelism: 1, completionMode: NonIndexed,
     suspend: false, manualSelector: false, podReplacementPolicy: TerminatingOrFailed, concurrencyPolicy: Allow,
     successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1, policyTypes: "*", minReplicas: 1,
     reclaimPolicy: Delete, volumeBindingMode: Immediate, persistentVolumeReclaimPolicy: Retain,
     preemptionPolicy: PreemptLowerPriority, strategy: None, listKind: "*", singular: "*", matchPolicy: Equivalent,
     failurePolicy: Fail, reinvocationPolicy: Never}
  derived:
    - "*.httpGet.path"
    - "{Job,ReplicationController}.metadata.labels.*"
    - "Pod.*.{hostPort,resources.requests*}"
    - Service.spec.sessionAffinityConfig*
    - "HorizontalPodAutoscaler.spec.{metrics,behavior.*}"
    - "*WebhookConfiguration.*.{timeoutSeconds,service.port}"
message: "git has no `{field}`, yet the live {object} keeps it: `{manager}` holds it, and {deployment} will not take it over"
help: |
  Add it to git, or remove it from the cluster. A null in the manifest often does not:
    kubectl patch {resource} --type={type} -p {patch|shell}
  To leave it, put this above the line:
    # gitops-lint: allow {rule} -- why
labels: {before: removed by this change}
why: |
  Server-side apply removes only the applier's own fields. Flux takes over what kubectl wrote, and Argo CD what a
  client-side `kubectl apply` wrote; anything else stays, with no diff. Fields of other controllers count only
  when the change removes them. Defaults and status never do. Needs `--live`.
examples:
  flagged:
    - appliedBy: argocd
      files:
        web.yaml: |
          apiVersion: v1
          kind: Service
          metadata: {name: web, namespace: shop}
          spec: {type: NodePort} # here
      live: &live |
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          namespace: shop
          managedFields:
            - {manager: kubectl-edit, operation: Update, fieldsV1: {"f:spec": {"f:sessionAffinity": {}}}}
        spec: {type: NodePort, sessionAffinity: ClientIP}
  clean:
    - appliedBy: flux
      files:
        web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: NodePort}}"
      live: *live
