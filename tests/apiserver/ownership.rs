//! A field has a finding when it outlives its removal, and the printed command removes it.

use serde_json::Value;

use super::server::Server;
use crate::Controller::{self, ArgoCd, ArgoCdClientSide, Flux};
use crate::platform::{SERVER_SIDE, application};
use crate::support::Repo;
use crate::{FILE, cure, failing, manifest};

const AFFINITY: &str = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
    {nodeSelectorTerms: [{matchExpressions: [{key: left-over, operator: Exists}]}]}}},";
const ENV: &str = "env: [{name: A, value: left-over}, {name: B, value: left-over}, {name: KEPT}], \
    ports: [{containerPort: 80}, {containerPort: 81, name: left-over}],";
const FEWER: &str = "env: [{name: KEPT}], ports: [{containerPort: 80}],";
const BASE: [&str; 2] = ["--base", "HEAD"];

pub fn prove(server: &Server) {
    define_custom_kinds(server);
    a_sole_owner_removes(server);
    a_second_deployment_keeps(server);
    another_tool_keeps(server);
    a_named_manager_keeps(server);
    a_blank_removes_nothing(server);
    null_leaves_a_blank(server);
    string_data_stays(server);
    a_service_stays_headless(server);
    recreate_is_refused(server);
    what_a_person_wrote_stays(server);
    a_shared_field_stays(server);
    a_live_hold_outlasts_applies(server);
    defaults_are_no_finding(server);
}

fn deployment(name: &str, pod: &str, container: &str) -> String {
    let spec = format!(
        "spec: {{selector: {{matchLabels: {{app: a}}}}, template: {{metadata: {{labels: {{app: a}}}}, \
         spec: {{{pod} containers: [{{{container} name: a, image: 'a:1'}}]}}}}}}"
    );
    manifest("apps/v1 Deployment", name, &spec)
}

/// Whether the live object has this text, leaving aside records of earlier applies.
fn has(server: &Server, manifest: &str, text: &str) -> bool {
    let live = server.kubectl("get -o json", manifest).unwrap();
    live.lines().any(|line| line.contains(text) && !line.contains("last-applied-configuration"))
}

/// Applies `after`, and shows that `text` stays until the printed commands have run.
fn stays_until_cured(server: &Server, by: Controller, after: &str, text: &str, findings: &[Value]) {
    by.apply(server, after).unwrap();
    assert!(has(server, after, text), "`{text}` went: {after}");
    assert!(cure(server, findings) > 0, "no command for {after}");
    by.apply(server, after).unwrap();
    assert!(!has(server, after, text), "`{text}` is not cured: {after}");
}

fn changed(by: Controller, before: &str, after: &str) -> Vec<Value> {
    failing(&by.repository(before).committed().with(FILE, after), &BASE)
}

fn against_cluster(server: &Server, repo: &Repo, more: &[&str]) -> Vec<Value> {
    repo.write(".git/dump", server.dump(&repo.read(FILE)));
    failing(repo, &[&["--live", ".git/dump"], more].concat())
}

fn define_custom_kinds(server: &Server) {
    let definition = |group: &str, kind: &str, spec: &str| {
        let plural = kind.to_lowercase() + "s";
        let schema = format!(
            "{{type: object, properties: {{spec: {{type: object, properties: {{{spec}}}}}}}}}"
        );
        let body = format!(
            "spec: {{group: {group}, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}}, \
             versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}]}}"
        );
        manifest(
            "apiextensions.k8s.io/v1 CustomResourceDefinition",
            &format!("{plural}.{group}"),
            &body,
        )
    };
    let parts = "size: {type: integer, default: 3}, parts: {type: array, x-kubernetes-list-type: map, \
        x-kubernetes-list-map-keys: [name], items: {type: object, required: [name], properties: {name: {type: string}}}}";
    let all = definition("example.com", "Widget", parts)
        + &definition(
            "helm.toolkit.fluxcd.io",
            "HelmRelease",
            "suspend: {type: boolean}, interval: {type: string}",
        );
    server.kubectl("create", &all).unwrap();
    server.kubectl("wait --for=condition=Established", &all).unwrap();
    assert_eq!(against_cluster(server, &ArgoCd.repository(&all), &[]), [] as [Value; 0]);
}

fn a_sole_owner_removes(server: &Server) {
    for (by, name, blank) in [
        (Flux, "sole-a", ""),
        (ArgoCd, "sole-b", "affinity: {},"),
        (ArgoCdClientSide, "sole-c", ""),
    ] {
        let (before, after) = (deployment(name, AFFINITY, ENV), deployment(name, blank, FEWER));
        by.apply(server, &before).unwrap();
        let repo = by.repository(&before).committed().with(FILE, &after);
        assert!(against_cluster(server, &repo, &BASE).is_empty());
        by.apply(server, &after).unwrap();
        assert!(!has(server, &after, "left-over"));
    }
}

fn a_second_deployment_keeps(server: &Server) {
    let (before, after) = (deployment("twice", AFFINITY, ""), deployment("twice", "", ""));
    let repo = Flux.repository(&before).with("apps/other/object.yaml", &before);
    let repo =
        repo.with("clusters/prod/other.yaml", application("other", "apps/other", SERVER_SIDE));
    assert_eq!(failing(&repo.committed().with(FILE, &after), &BASE).len(), 1);
    for (by, manifest) in [(ArgoCd, &before), (Flux, &before), (Flux, &after)] {
        by.apply(server, manifest).unwrap();
    }
    assert!(has(server, &after, "left-over"));
    ArgoCd.apply(server, &after).unwrap();
    assert!(!has(server, &after, "left-over"));
}

fn another_tool_keeps(server: &Server) {
    let before =
        deployment("moved", &format!("{AFFINITY} nodeSelector: {{a: b, c: left-over}},"), ENV);
    let after = deployment("moved", "nodeSelector: {a: b},", FEWER);
    let repo = Flux.repository(&before).committed().with(FILE, &after);
    repo.write("clusters/prod/shop.yaml", application("shop", "apps/shop", SERVER_SIDE));
    let findings = failing(&repo, &BASE);
    assert_eq!(findings.len(), 4);
    Flux.apply(server, &before).unwrap();
    stays_until_cured(server, ArgoCd, &after, "left-over", &findings);
    assert!(has(server, &after, "KEPT"));
}

fn a_named_manager_keeps(server: &Server) {
    let (before, after) = (deployment("named", AFFINITY, ""), deployment("named", "", ""));
    let named =
        "ignoreDifferences: [{group: apps, kind: Deployment, managedFieldsManagers: [tuner]}]";
    let repo = crate::platform::argo_cd(&format!("{SERVER_SIDE}, {named}")).with(FILE, &before);
    let findings = failing(&repo.committed().with(FILE, &after), &BASE);
    server.kubectl("apply --server-side --field-manager=tuner", &before).unwrap();
    ArgoCd.apply(server, &before).unwrap();
    stays_until_cured(server, ArgoCd, &after, "left-over", &findings);
}

fn a_blank_removes_nothing(server: &Server) {
    for (name, pod, container) in [
        ("blank-a", ["affinity: null,", AFFINITY], ["", ""]),
        ("blank-b", ["affinity: {},", AFFINITY], ["", ""]),
        ("blank-c", ["", ""], ["env: [],", "env: [{name: left-over}],"]),
    ] {
        let after = deployment(name, pod[0], container[0]);
        server.kubectl("create", &deployment(name, pod[1], container[1])).unwrap();
        let findings = changed(ArgoCd, &deployment(name, "", ""), &after);
        stays_until_cured(server, ArgoCd, &after, "left-over", &findings);
    }
    let after = deployment("atomic", "nodeSelector: null,", "");
    server.kubectl("create", &deployment("atomic", "nodeSelector: {a: left-over},", "")).unwrap();
    assert!(changed(ArgoCd, &deployment("atomic", "", ""), &after).is_empty());
    ArgoCd.apply(server, &after).unwrap();
    assert!(!has(server, &after, "left-over"));
}

fn null_leaves_a_blank(server: &Server) {
    let annotated =
        |name| manifest("v1 ConfigMap", name, "").replace("shop", "shop, annotations: {a: x}");
    for (by, before, blank) in [
        (ArgoCd, annotated("null-a"), r#""a": """#),
        (ArgoCdClientSide, annotated("null-b"), r#""a": """#),
        (ArgoCd, deployment("null-c", "", "resources: {limits: {cpu: 1}},"), r#""cpu": "0""#),
    ] {
        let after = before.replace("a: x", "a: null").replace("cpu: 1", "cpu: null");
        assert_eq!(changed(by, &before, &after).len(), 1, "{after}");
        by.apply(server, &before).unwrap();
        by.apply(server, &after).unwrap();
        assert!(has(server, &after, blank), "{after}");
    }
}

fn string_data_stays(server: &Server) {
    for (by, name) in [(ArgoCd, "strings-a"), (ArgoCdClientSide, "strings-b")] {
        let before = manifest(
            "v1 Secret",
            name,
            "stringData: {a: b, left-over: c}, data: {gone: Yg==, d: Yg==}",
        );
        let after = manifest("v1 Secret", name, "stringData: {a: b}, data: {d: Yg==}");
        let findings = changed(by, &before, &after);
        assert_eq!(findings.len(), 1);
        by.apply(server, &before).unwrap();
        stays_until_cured(server, by, &after, "left-over", &findings);
        assert!(!has(server, &after, "gone"));

        let after = manifest("v1 Secret", name, "stringData: {a: b}");
        assert!(changed(by, &before, &after).is_empty());
        by.apply(server, &before).unwrap();
        by.apply(server, &after).unwrap();
        assert!(!has(server, &after, "left-over"), "{name}");
    }
}

fn a_service_stays_headless(server: &Server) {
    let before = manifest("v1 Service", "headless", "spec: {clusterIP: None, ports: [{port: 80}]}");
    let after = before.replace("clusterIP: None, ", "");
    Flux.apply(server, &before).unwrap();
    stays_until_cured(
        server,
        Flux,
        &after,
        r#""clusterIP": "None""#,
        &changed(Flux, &before, &after),
    );
}

fn recreate_is_refused(server: &Server) {
    for (by, name, earlier, is_refused) in [
        (Flux, "recreate-a", "", true),
        (ArgoCd, "recreate-b", "strategy: {type: RollingUpdate},", true),
        (Flux, "recreate-c", "strategy: {rollingUpdate: {maxSurge: 1}},", false),
        (ArgoCdClientSide, "recreate-d", "", false),
    ] {
        let with = |strategy| {
            deployment(name, "", "").replace("selector", &format!("{strategy} selector"))
        };
        let (before, after) = (with(earlier), with("strategy: {type: Recreate},"));
        by.apply(server, &before).unwrap();
        assert_eq!(by.apply(server, &after).is_err(), is_refused, "{name}");
        assert_eq!(cure(server, &changed(by, &before, &after)), usize::from(is_refused), "{name}");
        by.apply(server, &after).unwrap();
    }
}

fn what_a_person_wrote_stays(server: &Server) {
    let widget = |parts| {
        manifest("example.com/v1 Widget", "by-hand", &format!("spec: {{parts: [{parts}]}}"))
    };
    let by_hand = deployment("by-hand", AFFINITY, ENV)
        .replace("shop", "shop, annotations: {\"a/left-over\": b}")
        + &widget("{name: a}, {name: left-over}");
    let git = deployment("by-hand", "", FEWER) + &widget("{name: a}");
    server
        .kubectl("apply --server-side", &by_hand.replace("selector", "replicas: 2, selector"))
        .unwrap();
    ArgoCd.apply(server, &git).unwrap();
    server.succeed("kubectl scale deployment/by-hand -n shop --replicas=7");
    let repo = ArgoCd.repository(&git);
    let findings = against_cluster(server, &repo, &[]);
    assert_eq!(findings.len(), 7, "{findings:?}");
    stays_until_cured(server, ArgoCd, &git, "left-over", &findings);
    assert!(against_cluster(server, &repo, &[]).is_empty());
    assert!(has(server, &git, "KEPT") && !has(server, &git, r#""replicas": 7"#));
}

fn a_shared_field_stays(server: &Server) {
    for (by, name, stays) in [(Flux, "shared-a", true), (ArgoCdClientSide, "shared-b", false)] {
        let (before, after) = (deployment(name, AFFINITY, ""), deployment(name, "", ""));
        server.kubectl("create --field-manager=helm", &before).unwrap();
        by.apply(server, &before).unwrap();
        let findings =
            against_cluster(server, &by.repository(&before).committed().with(FILE, &after), &BASE);
        assert_eq!(findings.len(), usize::from(stays), "{name}");
        by.apply(server, &after).unwrap();
        assert_eq!(has(server, &after, "left-over"), stays, "{name}");
        cure(server, &findings);
        assert!(!has(server, &after, "left-over"));
    }
}

fn a_live_hold_outlasts_applies(server: &Server) {
    let git = manifest("helm.toolkit.fluxcd.io/v1 HelmRelease", "held", "spec: {interval: 1h}");
    let repo = Flux.repository(&git);
    Flux.apply(server, &git.replace("spec: {", "spec: {suspend: true, ")).unwrap();
    assert!(against_cluster(server, &repo, &[]).is_empty());
    Flux.apply(server, &git).unwrap();
    assert!(!has(server, &git, "suspend"));

    for (command, text) in [
        (r#"patch --field-manager=flux --type=merge -p '{"spec":{"suspend":true}}'"#, "suspend"),
        ("annotate kustomize.toolkit.fluxcd.io/reconcile=disabled", "disabled"),
        ("label kustomize.toolkit.fluxcd.io/ssa=Ignore", "Ignore"),
    ] {
        server.kubectl(command, &git).unwrap();
        stays_until_cured(server, Flux, &git, text, &against_cluster(server, &repo, &[]));
    }
}

fn defaults_are_no_finding(server: &Server) {
    let verbs = [("created", "create"), ("applied", "apply"), ("served", "apply --server-side")];
    let mut git = String::new();
    for (name, verb) in verbs {
        let manifests = include_str!("ordinary.yaml").replace("NAME", name);
        server.kubectl(verb, &manifests).unwrap();
        git += &manifests;
    }
    let unmigrated =
        "syncPolicy: {syncOptions: [ServerSideApply=true, ClientSideApplyMigration=false]}";
    let repo = crate::platform::argo_cd(unmigrated).with(FILE, &git);
    let messages =
        |findings: Vec<Value>| Vec::from_iter(findings.iter().map(|it| it["message"].to_string()));
    assert_eq!(messages(against_cluster(server, &repo, &[])), crate::support::NONE);
    let unseen = &repo.report(&["--live", ".git/dump"])["summary"]["unseen"];
    assert_eq!(unseen["object without a live twin"], 3, "only the repository's own three");
}
