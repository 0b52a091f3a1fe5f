//! Where faults and misses stand, and what is not claimed.

use super::*;

#[test]
fn each_fault_stands_at_its_cause() {
    let json =
        |operation| format!("patches:\n- target: {{name: web}}\n  patch: |\n    - {operation}");
    let files = [
        ("app/loose/a.yaml", WEB),
        ("app/values.yaml", "\nreplicas: 1"),
        ("app/broken.yaml", "a: 1\nb: [\n"),
        ("app/twice.yaml", "kind: A\nmetadata: {name: a}\nspec: 1\nspec: 2"),
        ("app/ports.yaml", "kind: A\nmetadata: {name: a}\ndata:\n  80: web"),
        ("app/other.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: wbe"),
        ("app/dashes.yaml", "# Two objects\n--- {kind: A, metadata: {name: a}}\n"),
        ("app/part/kustomization.yaml", "kind: Component\nnamePrefix: a"),
    ];
    for (more, expected) in [
        ("- gone.yaml", "MissingFile app/kustomization.yaml:3"),
        ("- loose", "NoKustomization app/kustomization.yaml:3"),
        ("- ../../etc", "OutsideRepository app/kustomization.yaml:3"),
        ("- /etc/passwd", "OutsideRepository app/kustomization.yaml:3"),
        ("- web.yaml", "DuplicateObject app/web.yaml:2"),
        ("- ../base/web.yaml", "DuplicateObject app/kustomization.yaml:3"),
        ("- .", "Cycle app/kustomization.yaml:3"),
        ("- values.yaml", "NotAManifest app/values.yaml:2"),
        ("- broken.yaml", "Unparsable app/broken.yaml:2"),
        ("- twice.yaml", "Unparsable app/twice.yaml:4"),
        ("- ports.yaml", "Invalid app/ports.yaml:4"),
        ("- dashes.yaml", "Invalid app/dashes.yaml:2"),
        (
            "patches:\n- target: {}\n  patch: '[{op: remove, path: /spec}]'",
            "PatchFails app/kustomization.yaml:5",
        ),
        ("crds: [web.yaml]", "Invalid app/kustomization.yaml:3"),
        ("- part", "Invalid app/kustomization.yaml:3"),
        ("components: [../base]", "Invalid app/kustomization.yaml:3"),
        ("namesapce: a", "UnknownField app/kustomization.yaml:3"),
        ("images:\n- name: a\n  newTag: 1.2", "Invalid app/kustomization.yaml:5"),
        ("replicas:\n- count: 1\n  name: wbe", "Invalid app/kustomization.yaml:5"),
        ("patches: [{path: other.yaml}]", "PatchWithoutObject app/other.yaml:4"),
        ("patches: [{path: values.yaml}]", "PatchFails app/values.yaml:2"),
        (&json("op: remove\n      path: /spec/nothing"), "PatchFails app/kustomization.yaml:7"),
        (&json("{op: ad, path: /a}"), "PatchFails app/kustomization.yaml:6"),
        ("configMapGenerator:\n- name: a\n  behavior: merge", "Invalid app/kustomization.yaml:5"),
        (
            "replacements:\n- source: {kind: A}\n  targets: [{select: {}}]",
            "PatchFails app/kustomization.yaml:4",
        ),
        ("vars:\n- name: A", "Invalid app/kustomization.yaml:4"),
    ] {
        let above = [("top/kustomization.yaml", "namePrefix: a-\nresources: [../app]")];
        let snapshot =
            repository(&format!("resources:\n- ../base\n{more}"), &[&files[..], &above].concat());
        for folder in ["app", "top"] {
            assert_eq!(faults(Builder::new(&snapshot).build(folder)), [expected], "{more}");
        }
    }
}

#[test]
fn several_faults_come_from_one_build_with_suggestions() {
    let build = build("resources: [./Web.yml, gone]\nnamePrefx: a-", &[]);
    let suggestions: Vec<_> = build.faults.iter().map(|f| f.evidence.fact("suggestion")).collect();
    assert_eq!(suggestions, [Some("namePrefix"), Some("./web.yaml"), None]);
}

#[test]
fn a_reason_never_holds_a_secret() {
    let text = "\
secretGenerator:
- {name: a, literals: [hunter2, k=hunter2, k=hunter2]}
- {name: b, literals: [k=hunter2]}
patches:
- target: {name: b}
  patch: '- {op: test, path: /data/k, value: hunter2}'";
    let build = build(text, &[]);
    assert_eq!(build.faults.len(), 3);
    assert!(!format!("{:?}", build.faults).contains("hunter2"));
}

const DEPENDENT: &str = "
patches:
- patch: '{apiVersion: v1, kind: Service, metadata: {name: far}, spec: {type: NodePort}}'
- target: {kind: HelmRelease, name: far}
  patch: '- {op: add, path: /spec/suspend, value: true}'
images: [{name: far, newTag: a}]
replicas: [{name: far, count: 2}]
configMapGenerator: [{name: far, behavior: merge}]
replacements: [{source: {kind: Far}, targets: [{select: {kind: Far}}]}]
vars: [{name: FAR, objref: {kind: Far, name: far}}]";

#[test]
fn nothing_is_claimed_that_depends_on_what_is_unseen_or_lost() {
    let locked = [
        ("app/locked.yaml", "\0GITCRYPT\0"),
        ("app/plugin.yaml", "{kind: A, metadata: {name: a}}"),
    ];
    for (source, unseen, faults) in [
        ("resources: ['https://example.com/repo//base?ref=v1']", Some("remote base"), 0),
        ("resources: [git@example.com:team/repo]", Some("remote base"), 0),
        ("helmCharts: [{name: far}]", Some("Helm chart"), 0),
        ("generators: [plugin.yaml]", Some("plugin"), 0),
        ("resources: [locked.yaml]", Some("encrypted file"), 0),
        ("resources: [gone.yaml]", None, 1),
        (COMPONENT, None, 0),
    ] {
        // Generators of the first kind run before charts and plugins, so those are in a base.
        let inner = [("app/inner/kustomization.yaml", &*source.replace("[p", "[../p"))];
        let is_late = source.starts_with("helm") || source.starts_with("gen");
        let text = [if is_late { "resources: [inner]" } else { source }, DEPENDENT].concat();
        let build = build(&text, &[&locked[..], &inner].concat());
        assert_eq!(build.faults.len(), faults, "{source}: {:?}", build.faults);
        assert_eq!(build.unseen.first().map(|unseen| unseen.what), unseen);
        assert!(build.aims.len() == 2 && build.aims.iter().all(|aim| aim.missed.is_none()));
        let [service, release] = build.fragments[..] else { panic!("{source}") };
        assert_eq!(service.node.text_at("spec.type"), "NodePort");
        assert!(release.id.kind == "HelmRelease" && release.node.is_true_at("spec.suspend"));
    }
    assert_eq!(build(&["resources: [web.yaml]", DEPENDENT].concat(), &[]).faults.len(), 5);
}

#[test]
fn a_patch_that_builds_on_a_lost_one_is_no_fault() {
    let text = "\
resources: [web.yaml]
patches:
- path: gone.yaml
- target: {name: web}
  patch: '- {op: remove, path: /spec/addedByTheLostPatch}'";
    assert_eq!(kinds(build(text, &[])), [FaultKind::MissingFile]);
}

#[test]
fn a_replaced_value_of_the_wrong_type_fails_only_if_it_stays() {
    let text = "\
resources: [web.yaml]
replicas: [{name: web, count: 1}]
replacements: [{source: {name: web}, targets: [{select: {}, fieldPaths: [spec.replicas]}]}]";
    let mended = "resources: [../app]\nreplicas: [{name: web, count: 2}]";
    let snapshot = repository(text, &[("top/kustomization.yaml", mended)]);
    let builder = Builder::new(&snapshot);
    assert_eq!(faults(builder.build("app")), ["PatchFails app/kustomization.yaml:3"]);
    assert_eq!(faults(builder.build("top")), [""; 0]);
}

#[test]
fn files_that_sops_encrypted_cause_no_fault() {
    let variables = |key| format!("{key}=ENC[AES256_GCM,data:a]\nsops_version=3\n");
    let whole = r#"{"data": "ENC[AES256_GCM,data:a]", "sops": {}}"#;
    let text = "secretGenerator: [{name: a, envs: [a.env, b.env]}]\npatches: [{path: p.yaml}]";
    let build = build(
        text,
        &[("app/a.env", &variables("A")), ("app/b.env", &variables("B")), ("app/p.yaml", whole)],
    );
    assert_eq!((faults(build), build.unseen.len()), (vec![], 1));
}

#[test]
fn a_miss_names_the_nearest_object_and_the_part_that_differs() {
    let patch = |target| format!("patches: [{{target: {target}, path: web.yaml}}]");
    for (entry, part, suggestion) in [
        (patch("{kind: Deployment, version: v2}"), "version", "v1"),
        (patch("{kind: Deployment, name: wbe}"), "name", "web"),
        (patch("{kind: deployment, name: web}"), "kind", "Deployment"),
        ("images: [{name: web, newTag: a}]".into(), "name", "example.com/web"),
    ] {
        let build = build(&format!("resources: [../base]\n{entry}"), &[]);
        let miss = build.aims.iter().find_map(Aim::explain).unwrap();
        let facts = ["nearest", "part", "suggestion"].map(|name| miss.fact(name).unwrap());
        assert_eq!(facts, ["Deployment/web", part, suggestion]);
    }
}

#[test]
fn a_variable_in_a_target_is_ordinary_text() {
    let text = "resources: [../base]\npatches: [{target: {name: '${APP}'}, path: web.yaml}]";
    assert_eq!(faults(build(text, &[])), [""; 0]);
}

#[test]
fn a_later_patch_on_something_unseen_overrides_an_earlier_one() {
    let entry = |value| {
        format!(
            "- {{target: {{name: a}}, patch: '- {{op: add, path: /spec/suspend, value: {value}}}'}}\n"
        )
    };
    let [fragment] = kustomize::fragments(documents(&(entry(true) + &entry(false)))[0].items())[..]
    else {
        panic!()
    };
    let suspend = fragment.node.at("spec.suspend").unwrap();
    assert_eq!(
        (fragment.id.kind, suspend.text(), suspend.span.start().line),
        ("", Some("false"), 2)
    );
}
