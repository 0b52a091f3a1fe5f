//! Generated kustomizations.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Any small YAML value made of the words that mean something to the builder.
fn values() -> impl Strategy<Value = String> {
    const KEYS: &str = "name kind path patch target source targets select fieldPath fieldPaths options \
        create delimiter index op from value metadata spec containers image $patch behavior literals files \
        envs count objref pairs fields newTag labelSelector namespace annotations template apiVersion";
    const WORDS: &str = "web Deployment web.yaml other.yaml ../base . '' null true 1 -1 add move copy remove \
        replace delete merge /spec /spec/template/spec/containers/0 / spec.template.spec.containers.0 \
        metadata.name.a spec.* '[' '(' a=é é:/@ apps/v1 builtin spec/template '$(web)' '$('";
    let words = |text: &'static str| select(text.split(' ').collect::<Vec<_>>());
    words(WORDS).prop_map(String::from).prop_recursive(4, 24, 4, move |inner| {
        let pairs = prop::collection::btree_map(words(KEYS), inner.clone(), 0..5);
        let pairs = pairs.prop_map(|pairs| {
            pairs.iter().map(|(key, value)| format!("{key}: {value}, ")).collect::<String>()
        });
        prop_oneof![
            pairs.prop_map(|pairs| format!("{{{pairs}}}")),
            prop::collection::vec(inner, 0..3).prop_map(|items| format!("[{}]", items.join(", "))),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_kustomization_builds_without_a_panic(a in values(), b in values(), c in values()) {
        let other = format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web, labels: {b}}}, spec: {a}}}");
        let operations = format!("[{{op: add, path: {b}, value: {a}}}, {{op: move, from: {b}, path: {c}}}, {c}]");
        for line in [
            format!("resources: [web.yaml, {a}]\ncomponents: [{b}]\ntransformers: [{c}]"),
            format!("resources: [other.yaml]\nnamespace: {b}\ncommonLabels: {{a: b}}\nimages: [{{name: {c}}}]"),
            format!("resources: [web.yaml]\npatches: [{{path: other.yaml}}, {a}]\nlabels: [{b}]"),
            format!("resources: [other.yaml]\npatches: [{{path: web.yaml}}]\nvars: [{c}]\nreplicas: [{b}]"),
            "resources: [web.yaml]\npatches: [{target: {}, path: operations.yaml}]".into(),
            format!("resources: [other.yaml]\nconfigMapGenerator: [{{name: a, literals: [{b}], files: [{c}]}}, {a}]"),
            format!("resources: [other.yaml]\nreplacements: [{{source: {{fieldPath: {b}}}, targets: [{{select: {{}}, fieldPaths: [{c}], options: {{create: true}}}}]}}]"),
        ] {
            let build = build(&line, &[("app/other.yaml", &other), ("app/operations.yaml", &operations)]);
            build.aims.iter().for_each(|aim| drop(aim.explain()));
            prop_assert_eq!(documents(&kustomize::render(build)).len(), build.objects.len());
        }
    }
}
