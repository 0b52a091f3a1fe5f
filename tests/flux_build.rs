//! Compares each Flux Kustomization's objects with those of `flux build kustomization --dry-run`.
//!
//! `REPOSITORIES`, a list like `PATH`, adds other repositories to the comparison.

#![allow(clippy::unwrap_used)]

mod support;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use gitops_lint::deploy::{Deployment, Fleet, Hints, Tool};
use gitops_lint::kube::Object;
use gitops_lint::kustomize::Builder;
use gitops_lint::repo::{File, Repository, Tree};
use gitops_lint::yaml::Reader;
use serde_json::Value;
use support::{Ran, Repo};

/// `**SOPS**` in base64.
const MASK: &str = "KipTT1BTKio=";

const KUSTOMIZATIONS: &str = "
- path: ./plain
- path: ./plain
  targetNamespace: other
  namePrefix: a-
  nameSuffix: -z
- path: ./overlay
  targetNamespace: other
  namePrefix: a-
- path: ./overlay
  components: [../part, ../gone]
  ignoreMissingComponents: true
  patches:
    - target: {kind: Deployment, name: web}
      patch: '- {op: add, path: /spec/replicas, value: 3}'
    - target: {kind: StatefulSet}
      patch: '- {op: add, path: /spec/replicas, value: 3}'
    - patch: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec: {template: {spec: {containers: [{name: side, image: side}]}}}
- path: ./overlay
  images: [{name: web, newName: registry.example.com/web, newTag: v3}]
- path: ./plain
  images: [{name: web, digest: 'sha256:abc'}]
  commonMetadata:
    labels: {app: other, team: shop}
    annotations: {example.com/owner: shop}
- path: ./variables
  postBuild:
    substitute: {NAME: Web, PORT: '80', FLAG: 'true', QUOTED: '\"80\"', EMPTY: ''}
- path: ./variables
  postBuild: {}
";

const FILES: &[(&str, &str)] = &[
    ("plain/namespace.yml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"),
    ("plain/.hidden/a.yaml", "{apiVersion: v1, kind: Service, metadata: {name: hidden}}"),
    ("plain/left.json", r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "no"}}"#),
    ("plain/empty.yaml", "# nothing\n"),
    ("plain/.sourceignore", "draft.yaml\n"),
    ("plain/draft.yaml", "colour: blue\n"),
    ("plain/web/kustomization.yaml", "resources: [web.yaml]\n"),
    ("plain/web/unlisted.yaml", "{apiVersion: v1, kind: Service, metadata: {name: no}}"),
    (
        "plain/web/web.yaml",
        "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec: {template: {spec: {containers: [{name: web, image: 'web:v1', envFrom: [{configMapRef: {name: env}}]}]}}}
",
    ),
    (
        "overlay/kustomization.yaml",
        "
resources: [../plain/web]
namespace: shop
namePrefix: prod-
unknown: dropped
images: [{name: web, newTag: v2}]
configMapGenerator: [{name: env, literals: [A=b]}]
",
    ),
    (
        "part/kustomization.yaml",
        "
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
commonAnnotations: {example.com/part: 'yes'}
",
    ),
    (
        "variables/all.yaml",
        r#"
apiVersion: example.com/v1
kind: Thing
metadata: {name: 'thing-${NAME,,}'}
spec:
  number: '${PORT}'
  flag: "${FLAG}"
  string: ${QUOTED}
  around: 'port ${PORT}: open'
  defaults: ${UNSET:=a} ${EMPTY:-b} ${UNSET:=${NAME}}
  untouched: $NAME $(NAME) $${NAME} $$
  functions: ${#NAME} ${NAME:1:1} ${NAME^^} ${NAME/e/a} ${NAME#W} ${NAME%b}
  ${NAME}: key
  block: |
    ${PORT}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: script
  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}
data: {run: 'echo ${NAME}'}
"#,
    ),
];

#[test]
#[ignore = "needs flux"]
fn each_field_of_the_spec_builds_as_in_flux() {
    let repo = Repo::new(FILES);
    let specs: Vec<Value> = serde_yaml::from_str(KUSTOMIZATIONS).unwrap();
    for (index, spec) in specs.iter().enumerate() {
        let mut object = serde_json::json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
            "metadata": {"name": format!("case-{index}"), "namespace": "flux-system"}, "spec": spec,
        });
        object["spec"]["sourceRef"] =
            serde_json::json!({"kind": "GitRepository", "name": "flux-system"});
        repo.write(&format!("cluster/{index}.yaml"), object.to_string());
    }
    assert_eq!(compare(repo.root()), (specs.len(), Vec::new()));

    let others = std::env::var_os("REPOSITORIES");
    let differing = others.iter().flat_map(std::env::split_paths).filter(|root| {
        let (compared, differences) = compare(root);
        println!("{}: {} of {compared} differ", root.display(), differences.len());
        differences.iter().for_each(|difference| println!("  {difference}"));
        !differences.is_empty()
    });
    assert_eq!(differing.count(), 0);
}

/// How many Kustomizations were compared, and the first difference of each.
fn compare(root: &Path) -> (usize, Vec<String>) {
    let (snapshot, _) = Repository::open(root).snapshots(Tree::Working, None).unwrap();
    let (builder, hints) = (Builder::new(&snapshot), Hints::default());
    let fleet = Fleet::new(&snapshot, &builder, &hints);
    let is_comparable =
        |by: &&Deployment| by.tool == Tool::Flux && by.is_whole() && !fleet.cluster_of(by).dormant;
    let comparable: Vec<_> = fleet.deployments.iter().filter(is_comparable).collect();
    let differ =
        |by: &&Deployment| Some(format!("{}: {}", by.name(), difference(root, &fleet, by)?));
    (comparable.len(), comparable.iter().filter_map(differ).collect())
}

fn difference(root: &Path, fleet: &Fleet, deployment: &Deployment) -> Option<String> {
    let spec = deployment.spec.unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, serde_json::to_string(&spec.node).unwrap()).unwrap();
    let mut flux = Command::new("flux");
    flux.args([
        "build",
        "kustomization",
        spec.id.name,
        "--dry-run",
        "--namespace",
        spec.id.namespace,
    ]);
    flux.arg("--path")
        .arg(root.join(deployment.folder()))
        .arg("--kustomization-file")
        .arg(file.path());
    let ran = Ran::from(flux.output().unwrap());
    if ran.code != 0 {
        return Some(format!("flux fails: {}", ran.stderr.trim()));
    }
    let documents = &File::holding("built", Ok(ran.stdout.into())).parsed().documents;
    let theirs = by_name(documents.iter().filter_map(|node| Object::new(*node, Reader::Kustomize)));
    let ours = by_name(deployment.objects.iter().copied());

    // A dry run reads no variables from the cluster, and masks what SOPS has encrypted. An undefined
    // variable, which it empties, is a finding here and stays as written.
    let lacks_variables = spec.node.at("spec.postBuild.substituteFrom").is_some()
        || fleet
            .lineage(deployment)
            .flat_map(|by| &by.faults)
            .any(|it| it.evidence.fact("variable").is_some());
    let is_unsure = |object: &Object| {
        object.node.at("sops").is_some() || lacks_variables && has_variable(object)
    };
    if ours.len() != theirs.len() {
        return Some(format!("{} objects here and {} there", ours.len(), theirs.len()));
    }
    let mut sure = ours.iter().filter(|(_, object)| !is_unsure(object));
    sure.find_map(|(name, own)| match theirs.get(name) {
        Some(other) => Some(format!("{name} at {}", first_difference(&data(own), &data(other))?)),
        None => Some(format!("{name} is only here")),
    })
}

fn has_variable(object: &Object) -> bool {
    let mut is_found = false;
    object.node.rewrite(&mut |scalar| {
        is_found |=
            scalar.span.text().contains('$') || scalar.text().is_some_and(|it| it.contains('$'));
        None
    });
    is_found
}

fn by_name(objects: impl Iterator<Item = Object>) -> BTreeMap<String, Object> {
    let name = |it: &Object| {
        let namespace = it.node.text_at("metadata.namespace");
        format!("{}.{}/{namespace}/{}", it.id.kind, it.id.group, it.id.name)
    };
    objects.map(|object| (name(&object), object)).collect()
}

/// The object without the labels that name its owner.
fn data(object: &Object) -> Value {
    let mut data = serde_json::to_value(object.node).unwrap();
    let metadata = data["metadata"].as_object_mut().unwrap();
    if let Some(Value::Object(labels)) = metadata.get_mut("labels") {
        labels.remove("kustomize.toolkit.fluxcd.io/name");
        labels.remove("kustomize.toolkit.fluxcd.io/namespace");
    }
    metadata
        .retain(|_, value| !value.is_null() && value.as_object().is_none_or(|it| !it.is_empty()));
    data
}

fn first_difference(ours: &Value, theirs: &Value) -> Option<String> {
    match (ours, theirs) {
        _ if ours == theirs || ours.is_number() && ours.as_f64() == theirs.as_f64() => None,
        // Flux masks encrypted data, and its printer adds blank lines to some folded scalars.
        (Value::String(a), Value::String(b)) if b == MASK || filled_lines(a) == filled_lines(b) => {
            None
        }
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .find_map(|key| Some(format!(".{key}{}", first_difference(&ours[key], &theirs[key])?))),
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len()))
            .find_map(|at| Some(format!("[{at}]{}", first_difference(&ours[at], &theirs[at])?))),
        _ => Some(format!(": {:.60} here, {:.60} there", ours.to_string(), theirs.to_string())),
    }
}

fn filled_lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty()).collect()
}
