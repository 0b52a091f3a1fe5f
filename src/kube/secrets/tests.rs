use super::*;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n";

fn hides(path: &str, text: &str) -> bool {
    let (source, at) = (Source::new(path, text), text.find("hunter2").unwrap());
    Secrets::default().of(source).iter().any(|range| range.start <= at && at + 7 <= range.end)
}

#[test]
fn covers_values_wherever_they_are_written() {
    for text in [
        "{kind: Secret, data: {a: hunter2}}",
        "kind: Secret\nstringData:\n  a: hunter2\n  a: other\n",
        "kind: Secret\ndata: [hunter2\n",
        "  a: hunter2\nkind: Secret\n",
        "kind: secret\nmetadata: {}\nstringdata: {a: hunter2}\n",
        "kind: Secret\ndata: {a: hunter2}\nkind: Deployment\n",
        "type: Opaque\ndata: {a: hunter2}\n",
        "apiVersion: v1\nkind: Secert\ndata: {a: hunter2}\n",
        "kind: FederatedSecret\nspec:\n  template:\n    a: hunter2\n",
        "secretGenerators:\n- literals: [a=hunter2]\n",
        "generator:\n- literals: [a=hunter2]\n",
        "secretGenerator:\n- envs:\n  - a.env\n  - a=hunter2\n",
        "secretGenerator:\n- files: ['a=https://me:hunter2@example.com']\n",
        "secretGenerator:\n- literals:\n  - a=hunter2: b\n",
        "- {op: add, path: /data/a, value: hunter2}\n",
        "- {op: add, path: /data/a, valeu: hunter2}\n",
        "- op: add\n  value: hunter2\n",
        "- op: add\n  path: /data/a\n---\n  value: hunter2\n- op: remove\n",
        "- op: add\n  path: /dtaa/a\n  value: hunter2\n",
        "- {path: /data/a, value: hunter2}\n",
        "- {op: add, path: /data/a, value: hunter2\n",
        "patches:\n- target: {kind: Secret}\n  patch: |\n    - {op: add, path: /x, value: hunter2}\n",
        "patches:\n- patch: |\n    kind: Secret\n    data: {a: hunter2}\n",
        "# kind: Secret\n# data:\n#   a: hunter2\nkind: Service\n",
        "# kind: Secret\r\r# data:\r#   a: hunter2\rkind: Service\r",
    ] {
        assert!(hides("a.yaml", text), "{text}");
    }
    assert!(hides("db.properties", "a=hunter2") && hides("token", "a: hunter2"));
}

#[test]
fn covers_a_value_that_has_slipped_out_of_the_data() {
    for rest in [
        "  a: hunter2\n",
        "  annotations:\n    example.com/b: c\n    a: hunter2\n",
        "  annotations:\n    example.com/copy: '{\"a\": \"hunter2\"}'\n",
        "spec:\n  a: hunter2\n",
        "type: Opaque\n  hunter2\n",
        "---\na: hunter2\n",
        "data: {a:hunter2}\n",
        "data:\n  a: #hunter2\n",
        "data:\n  a: &hunter2\n",
        "data:\n  a: !hunter2\n",
        "data:\n  a: b\n\n  # c: hunter2\n",
    ] {
        assert!(hides("a.yaml", &[SECRET, rest].concat()), "{rest}");
    }
}

#[test]
fn leaves_the_rest_to_be_seen() {
    for text in [
        "kind: ConfigMap\ndata: {a: Secret, b: hunter2}",
        "kind: ExternalSecret\nspec: [hunter2\n",
        "kind: Secret\n---\nkind: Service\nspec: [hunter2\n",
        "kind: Secret\n---\n# hunter2\nkind: Service\n",
        "kind: Pod\nsecretName: hunter2\nsecretName: a\n",
        "secretGenerator:\n- files: [tls.crt=certs/hunter2.pem]\n",
        "- op: add\n  path: /spec/a\n  value: hunter2\n",
        "valuesFrom: [{kind: Secret, name: hunter2}]",
        "configMapGenerator:\n- literals: [a=hunter2]\nsecretGenerator: []\n",
        "kind: Secret\nmetadata:\n  name: hunter2\n",
        "kind: Secret\nmetadata:\n  annotations: {example.com/a: hunter2}\n",
        "kind: Secret\ndata:\n  hunter2: a\n",
        "kind: Secret # gitops-lint: allow hunter2\n",
    ] {
        assert!(!hides("a.yaml", text), "{text}");
    }
}
