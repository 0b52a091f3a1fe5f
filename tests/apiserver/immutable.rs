//! An edit has a finding exactly when the server refuses it.

use serde_json::Value;

use super::server::Server;
use crate::{Controller, FILE, cure, failing, manifest};

const POD: &str = "template: {metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: a, image: 'a:1'}]}}";
const JOB: &str = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:1', \
    resources: {limits: {cpu: 500m}}, env: [{name: A}, {name: B}]}]}}";
const CLAIM: &str = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}";

/// An object, and edits to it as the text to replace and its replacement.
struct Subject {
    kind: &'static str,
    body: String,
    refused: Vec<(&'static str, &'static str)>,
    accepted: Vec<(&'static str, &'static str)>,
}

fn subject(
    kind: &'static str,
    body: &str,
    refused: &[&'static str],
    accepted: &[&'static str],
) -> Subject {
    let edits =
        |edits: &[&'static str]| edits.iter().map(|it| it.split_once(" => ").unwrap()).collect();
    Subject { kind, body: body.to_owned(), refused: edits(refused), accepted: edits(accepted) }
}

#[rustfmt::skip]
fn subjects() -> Vec<Subject> {
    let workload = format!("spec: {{selector: {{matchLabels: {{app: a}}}}, {POD}}}");
    let selector = "{app: a} => {app: a, tier: b}";
    let claim = |class: &str| format!("spec: {{storageClassName: {class}, {CLAIM}}}");
    let role = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}";
    vec![
        subject("apps/v1 Deployment", &workload, &[selector], &["a:1 => a:2", "tier: b => tier: c"]),
        subject("apps/v1 DaemonSet", &workload, &[selector], &["a:1 => a:2"]),
        subject("apps/v1 ReplicaSet", &workload, &[selector], &[]),
        subject("apps/v1 StatefulSet",
            &format!("spec: {{serviceName: a, selector: {{matchLabels: {{app: a}}}}, {POD}, \
                volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{{CLAIM}}}}}]}}"),
            &[selector, "serviceName: a => serviceName: b", "2Gi => 3Gi", "name: data => name: data, labels: {a: b}",
              "serviceName: a => serviceName: a, podManagementPolicy: Parallel"],
            &["a:1 => a:2", "2Gi => 2048Mi", "accessModes => volumeMode: Filesystem, accessModes",
              "{metadata: {name: data} => {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}",
              "serviceName: a => serviceName: a, podManagementPolicy: OrderedReady, replicas: 3, minReadySeconds: 5"]),
        subject("batch/v1 Job", &format!("spec: {{{JOB}}}"),
            &["a:1 => a:2", "template: { => template: {metadata: {labels: {a: b}}, ", "500m => 1",
              "template => completions: 2, template", "template => completions: 1, completionMode: Indexed, template",
              "{name: A}, {name: B} => {name: B}, {name: A}",
              "template => podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}]}, template"],
            &["template => completions: 1, parallelism: 2, backoffLimit: 1, template", "500m => 0.5",
              "image => imagePullPolicy: IfNotPresent, securityContext: null, image"]),
        subject("batch/v1 Job", &format!("spec: {{completionMode: Indexed, completions: 2, parallelism: 2, {JOB}}}"),
            &["a:1 => a:2"], &["2, parallelism: 2 => 3, parallelism: 3"]),
        subject("batch/v1 CronJob", &format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{{JOB}}}}}}}"), &[], &["a:1 => a:2"]),
        subject("v1 Service", "spec: {ports: [{port: 80}]}",
            &["ports => clusterIP: None, ports"], &["ports => type: NodePort, selector: {a: b}, ports"]),
        subject("v1 Service", "spec: {clusterIP: 10.96.0.50, ports: [{port: 80}]}", &["0.50 => 0.51"], &[]),
        subject("v1 Service", "spec: {clusterIP: 10.96.0.60, ports: [{port: 80}]}", &[], &["clusterIP: 10.96.0.60,  => "]),
        subject("v1 PersistentVolumeClaim", &claim("growing"),
            &["growing => fixed", "storageClassName: growing,  => ", "Once => Many", "2Gi => 1Gi",
              "accessModes => volumeMode: Block, accessModes", "accessModes => selector: {matchLabels: {a: b}}, accessModes"],
            &["2Gi => 3Gi", "2Gi => 2048Mi", "accessModes => volumeMode: Filesystem, accessModes"]),
        subject("v1 PersistentVolumeClaim", &claim("growing"),
            &["accessModes => dataSource: {kind: PersistentVolumeClaim, name: a}, accessModes"], &[]),
        subject("v1 PersistentVolumeClaim", &claim("growing, dataSourceRef: {kind: PersistentVolumeClaim, name: a}"),
            &["name: a => name: b"],
            &["dataSourceRef => dataSource", "dataSourceRef: {kind: PersistentVolumeClaim, name: a},  => "]),
        subject("v1 Service", "spec: {type: LoadBalancer, loadBalancerClass: example.com/a, ports: [{port: 80}]}", &["com/a => com/b"], &[]),
        subject("v1 PersistentVolumeClaim", &claim("fixed"), &["2Gi => 3Gi"], &[]),
        subject("v1 PersistentVolumeClaim", &claim("fixed, volumeName: a"), &["volumeName: a => volumeName: b"], &[]),
        subject("v1 PersistentVolume",
            "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, nfs: {server: a.example.com, path: /a}}",
            &["a.example => b.example"], &["2Gi => 3Gi", "path => readOnly: false, path"]),
        subject("v1 PersistentVolume",
            "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, csi: {driver: example.com, volumeHandle: a}}",
            &["volumeHandle: a => volumeHandle: b", "driver => volumeAttributes: {a: b}, driver", "driver => fsType: xfs, driver",
              "driver => nodeStageSecretRef: {name: a, namespace: a}, driver"],
            &["driver => readOnly: false, controllerExpandSecretRef: {name: a, namespace: a}, driver",
              "csi => nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}, csi"]),
        subject("v1 PersistentVolume",
            "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, iscsi: {targetPortal: a.example.com, iqn: 'iqn.2001-04.com.example:a', lun: 1}, \
                nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}",
            &["lun: 1 => lun: 2", "key: a => key: b"], &["lun => iscsiInterface: default, lun"]),
        subject("node.k8s.io/v1 RuntimeClass", "handler: a", &["handler: a => handler: b"], &[]),
        subject("rbac.authorization.k8s.io/v1 RoleBinding", role,
            &["view => edit", "ClusterRole => Role"], &["roleRef => subjects: [{kind: User, name: a}], roleRef"]),
        subject("rbac.authorization.k8s.io/v1 ClusterRoleBinding", role, &["view => edit"], &[]),
        subject("storage.k8s.io/v1 StorageClass", "provisioner: example.com/a, parameters: {a: b}",
            &["com/a => com/b", "a: b => a: c", "parameters => reclaimPolicy: Retain, parameters",
              "parameters => volumeBindingMode: WaitForFirstConsumer, parameters"],
            &["parameters => reclaimPolicy: Delete, allowVolumeExpansion: true, mountOptions: [ro], parameters"]),
        subject("v1 ConfigMap", "immutable: true, data: {a: b}",
            &["a: b => a: c", "immutable: true,  => ", "true => false"], &["namespace: shop => namespace: shop, labels: {a: b}"]),
        subject("v1 ConfigMap", "data: {a: b}", &[], &["data: {a: b} => immutable: true, data: {a: c}"]),
        subject("v1 Secret", "immutable: true, data: {a: Yg==}", &["Yg== => Yw=="], &[]),
        subject("v1 Secret", "data: {username: Yg==}",
            &["data: {u => type: kubernetes.io/basic-auth, data: {u"], &["data: {u => type: Opaque, data: {u"]),
        subject("scheduling.k8s.io/v1 PriorityClass", "value: 10",
            &["value: 10 => value: 20", "value => preemptionPolicy: Never, value"],
            &["value => description: a, preemptionPolicy: PreemptLowerPriority, value"]),
        subject("networking.k8s.io/v1 IngressClass", "spec: {controller: example.com/a}", &["com/a => com/b"], &[]),
    ]
}

struct Case {
    name: String,
    before: String,
    after: String,
    is_refused: bool,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for Subject { kind, body, refused, accepted } in subjects() {
        let edits =
            refused.iter().map(|it| (it, true)).chain(accepted.iter().map(|it| (it, false)));
        for ((old, new), is_refused) in edits {
            let name = format!("case-{:03}", cases.len());
            let before = manifest(kind, &name, &body);
            assert_eq!(before.matches(old).count(), 1, "`{old}` in {before}");
            cases.push(Case { name, after: before.replace(old, new), before, is_refused });
        }
    }
    cases
}

/// All cases go through kubectl together, since starting it is what takes time.
pub fn prove(server: &Server) {
    let class = |name, more| {
        manifest(
            "storage.k8s.io/v1 StorageClass",
            name,
            &format!("provisioner: example.com/a, {more}"),
        )
    };
    let classes = class("fixed", "") + &class("growing", "allowVolumeExpansion: true");
    let cases = cases();
    let before: String = cases.iter().map(|case| case.before.as_str()).collect();
    let after: String = cases.iter().map(|case| case.after.as_str()).collect();
    let repo = Controller::Flux.repository(&before).with("apps/shop/classes.yaml", &classes);
    let findings = failing(&repo.committed().with(FILE, &after), &["--base", "HEAD"]);

    Controller::Flux.apply(server, &(classes + &before)).unwrap();
    let claims: String = before
        .split_inclusive("}\n")
        .filter(|it| it.contains("kind: PersistentVolumeClaim"))
        .collect();
    let bound = r#"{"status":{"phase":"Bound","capacity":{"storage":"2Gi"}}}"#;
    server
        .kubectl(&format!("patch --subresource=status --type=merge -p '{bound}'"), &claims)
        .unwrap();

    let complaints = Controller::Flux.apply(server, &after).unwrap_err();
    let mut curable = String::new();
    for case in &cases {
        let is_about_it =
            |finding: &&Value| finding["message"].as_str().unwrap().contains(&case.name);
        let own: Vec<_> = findings.iter().filter(is_about_it).cloned().collect();
        let outcome = (complaints.contains(&format!("\"{}\"", case.name)), !own.is_empty());
        assert_eq!(
            outcome,
            (case.is_refused, case.is_refused),
            "refused, reported: {}{complaints}",
            case.after
        );
        assert!(own.iter().all(|finding| finding["rule"] == "immutable-field-changed"));
        if own.iter().any(|finding| finding["help"].as_str().unwrap().contains("kubectl ")) {
            curable += &case.after;
            cure(server, &own);
        }
    }
    Controller::Flux.apply(server, &curable).unwrap();
}
