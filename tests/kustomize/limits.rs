//! Cycles, bombs and large builds.

use super::*;

fn kustomization(folder: String, text: String) -> (String, String) {
    (format!("{folder}/kustomization.yaml"), text)
}

fn with_leaf(mut files: Vec<(String, String)>, folder: &str) -> Vec<(String, String)> {
    files.push(kustomization(folder.into(), "resources: [web.yaml]".into()));
    files.push((format!("{folder}/web.yaml"), WEB.into()));
    files
}

#[test]
fn a_cycle_is_one_fault_wherever_a_build_enters_it() {
    let snapshot = Snapshot::of([
        ("a/kustomization.yaml", "resources: [../b]"),
        ("b/kustomization.yaml", "resources: [../c, ../0]"),
        ("c/kustomization.yaml", "resources: [../a]"),
        ("0/kustomization.yaml", "resources: []"),
    ]);
    let builder = Builder::new(&snapshot);
    assert_eq!(builder.tops(), ["a"]);
    ["c", "b", "a"].repeat(8).par_iter().for_each(|folder| {
        let build = builder.build(folder);
        assert_eq!(faults(build), ["Cycle c/kustomization.yaml:1"]);
        assert_eq!(build.faults[0].evidence.fact("chain"), Some("a -> b -> c -> a"));
    });
}

#[test]
fn bases_that_double_end_with_one_fault() {
    let twice = |n| kustomization(format!("{n}"), format!("resources: [../{0}, ../{0}/.]", n + 1));
    assert_eq!(
        kinds(build_owned(&with_leaf((0..60).map(twice).collect(), "60"), "0")),
        [FaultKind::DuplicateObject]
    );

    let prefixed = |n| {
        let side = |side| {
            kustomization(
                format!("{n}{side}"),
                format!("namePrefix: {side}\nresources: [../{}]", n + 1),
            )
        };
        [
            kustomization(format!("{n}"), format!("resources: [../{n}a, ../{n}b]")),
            side("a"),
            side("b"),
        ]
    };
    assert_eq!(
        kinds(build_owned(&with_leaf((0..40).flat_map(prefixed).collect(), "40"), "0")),
        [FaultKind::TooLarge]
    );
}

#[test]
fn components_that_double_end_with_one_fault() {
    let twice = |n| {
        kustomization(format!("{n}"), format!("{COMPONENT}components: [../{0}, ../{0}]", n + 1))
    };
    let last = kustomization("60".into(), format!("{COMPONENT}namespace: a"));
    let files: Vec<_> = (0..60).map(twice).chain([last]).collect();
    assert_eq!(kinds(build_owned(&files, "0")), [FaultKind::TooLarge]);
}

#[test]
fn a_long_chain_does_not_overflow_the_stack() {
    let chain = |length: usize| {
        let link = |n| kustomization(format!("{n}"), format!("resources: [../{}]", n + 1));
        build_owned(&with_leaf((0..length).map(link).collect(), &length.to_string()), "0")
    };
    assert_eq!(chain(kustomize::MAX_NESTING - 1).objects.len(), 1);
    assert_eq!(kinds(chain(5000)), [FaultKind::TooLarge]);
}

#[test]
fn copies_that_double_end_with_one_fault() {
    let operations = |path: fn(usize) -> String| {
        let copies: String = (0..300)
            .map(|n| format!("    - {{op: copy, from: /spec, path: {}}}\n", path(n)))
            .collect();
        format!("patches:\n- target: {{name: web}}\n  patch: |\n{copies}")
    };
    let replacement = "- {source: {name: web, fieldPath: metadata.name}, targets: [{select: {}, options: {delimiter: ., index: -1}}]}\n";
    let replacements = format!(
        "replacements:\n{}",
        replacement.replace("name: web,", "kind: Deployment,").repeat(60)
    );
    for bomb in
        [operations(|n| format!("/spec/{n}")), operations(|_| "/spec/a".into()), replacements]
    {
        assert_eq!(
            kinds(build(&format!("resources: [web.yaml]\n{bomb}"), &[])),
            [FaultKind::TooLarge]
        );
    }
}

/// In quadratic time this would take minutes.
#[test]
fn many_objects_each_with_a_patch_and_a_reference() {
    let each = |line: fn(usize) -> String| (0..5000).map(line).collect::<String>();
    let pods = each(|n| {
        format!(
            "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: p{n}}}, spec: {{volumes: [configMap: {{name: c{n}}}]}}}}\n"
        )
    });
    let maps = each(|n| format!("- {{name: c{n}}}\n"));
    let patches = each(|n| {
        format!("- {{target: {{name: p{n}}}, patch: '- {{op: add, path: /a, value: {n}}}'}}\n")
    });
    let text = format!(
        "namespace: a\nresources: [pods.yaml]\nconfigMapGenerator:\n{maps}patches:\n{patches}"
    );
    let build = build(&text, &[("app/pods.yaml", &pods)]);
    assert_eq!((faults(build), build.objects.len()), (vec![], 10_000));
    let (pod, map) = (build.objects[4999].node, build.objects[9999].id);
    assert_eq!(
        (pod.text_at("a"), pod.items_at("spec.volumes")[0].text_at("configMap.name")),
        ("4999", map.name)
    );
}
