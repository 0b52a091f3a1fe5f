//! The ways in which a cluster gets its first Flux Kustomization.

use serde_json::json;

use super::artifact::ROOT_FIELD;
use super::{KUSTOMIZE_GROUP, SOURCE_GROUP, is_kustomization};
use crate::deploy::expand::Entry;
use crate::deploy::hints::cluster_name;
use crate::deploy::origin::is_remote;
use crate::deploy::{Deployment, Hints};
use crate::kube::Object;
use crate::repo::{File, Snapshot, path};
use crate::text::Span;
use crate::yaml::{self, Node, Reader};

pub(in crate::deploy) fn entries(
    snapshot: &Snapshot,
    hints: &Hints,
    units: &[Deployment],
) -> Vec<Entry> {
    let mut entries = Vec::new();
    for unit in units {
        entries.extend(unit.objects.iter().filter_map(|object| bootstrapped(unit, object)));
        entries.extend(unit.objects.iter().filter_map(|object| operated(snapshot, hints, object)));
    }
    let inputs = units.iter().flat_map(|unit| &unit.inputs).map(|input| input.file);
    for file in inputs.filter(|file| is_placeholder(file) && file.name() == "gotk-sync.yaml") {
        let folder = path::parent(file.folder());
        let roots = assumed_root(folder, file.start()).into_iter().collect();
        entries.push(Entry { name: cluster_name(folder), roots, beside: Vec::new() });
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries.dedup_by(|a, b| a.name == b.name);
    entries
}

/// A repository that is yet to be bootstrapped has Flux's two files with nothing in them.
pub fn is_placeholder(file: &'static File) -> bool {
    ["gotk-components.yaml", "gotk-sync.yaml"].iter().any(|name| file.path.ends_with(name))
        && file.parsed().documents.is_empty()
        && file.parsed().error.is_none()
}

/// `flux bootstrap` commits a Kustomization that applies the folder that it is in.
fn bootstrapped(unit: &Deployment, spec: &Object) -> Option<Entry> {
    let is_bootstrap =
        || spec.id.name == "flux-system" || path::name(spec.span().path()) == "gotk-sync.yaml";
    if !is_kustomization(spec) || !is_bootstrap() {
        return None;
    }
    let folder = path::clamp(spec.node.text_at("spec.path"));
    path::below(unit.folder(), &folder)?;
    let beside = unit.objects.iter().filter(|object| !is_kustomization(object)).copied().collect();
    Some(Entry { name: cluster_name(&folder), roots: vec![*spec], beside })
}

/// The Flux Operator makes a source and a Kustomization of a FluxInstance's `sync`, which may
/// stand in the values of its chart.
pub(super) fn instance_of(object: &Object) -> Option<Node> {
    match object.id.kind {
        "FluxInstance" => object.node.at("spec").copied(),
        "HelmRelease" => object.node.at("spec.values.instance").copied(),
        "ConfigMap" => {
            let values = object.node.at("data")?.get("values.yaml")?;
            let mentions_it = values.text()?.lines().any(|line| line.starts_with("instance:"));
            mentions_it
                .then(|| yaml::parse_inside(values))?
                .documents
                .first()?
                .at("instance")
                .copied()
        }
        _ => None,
    }
}

fn operated(snapshot: &Snapshot, hints: &Hints, object: &Object) -> Option<Entry> {
    let sync = instance_of(object)?.at("sync")?;
    let (url, written) = (sync.at("url")?, sync.at("path")?);
    let folder = path::clamp(written.text()?);
    let kind = sync.at("kind").and_then(Node::text).unwrap_or("GitRepository");
    // CI may push a subfolder as the artifact; the instance is then somewhere below that one.
    let mut roots: Vec<&str> = path::ancestors(object.span().path()).collect();
    roots.retain(|root| root.is_empty() || kind != "GitRepository");
    let has = |folder: &str| snapshot.is_folder(folder);
    let is_ours = || {
        is_remote(&hints.repository, url.text().unwrap_or(""))
            || snapshot.near_path(&folder).is_some_and(|near| has(&near))
    };
    let root = roots.into_iter().rfind(|root| has(&path::child(root, &folder)));
    let root = root.or_else(|| (kind == "GitRepository" && is_ours()).then_some(""))?;

    let namespace =
        Some(object.id.namespace).filter(|known| !known.is_empty()).unwrap_or("flux-system");
    let name = sync.at("name").and_then(Node::text).unwrap_or(namespace);
    let reference = if kind == "GitRepository" { "name" } else { "tag" };
    let source = json!({
        "apiVersion": format!("{SOURCE_GROUP}/v1"), "kind": kind, "metadata": {"name": name, "namespace": namespace},
        "spec": {"url": url.text(), "ref": {reference: sync.text_at("ref")}}, ROOT_FIELD: root,
    });
    let source = Object::new(Node::from_json(&source, url.span), Reader::Kustomize)?;
    let mut spec = bootstrap_kustomization(name, namespace, written.text()?, written.span)?;
    spec.node = spec
        .node
        .with_below(&["spec", "sourceRef"], yaml::Entry::new("kind", Node::string(kind, url.span)));
    // The instance's own patches may reach the two objects, most often to turn decryption on.
    let patches = crate::kustomize::fragments(instance_of(object)?.items_at("kustomize.patches"));
    let [spec, source] = [spec, source].map(|mut object| {
        for patch in patches.iter().filter(|patch| patch.id.kind == object.id.kind) {
            object.node = object.node.merged(&patch.node.without("apiVersion").without("metadata"));
        }
        object
    });
    Some(Entry {
        name: cluster_name(&path::child(root, &folder)),
        roots: vec![spec],
        beside: vec![source, *object],
    })
}

/// The root of a cluster of which only the folder is known. It may decrypt, for all that we can tell.
pub(in crate::deploy) fn assumed_root(folder: &str, span: Span) -> Option<Object> {
    let root = bootstrap_kustomization("flux-system", "flux-system", folder, span)?;
    let provider = yaml::Entry::new("provider", Node::string("sops", span));
    Some(Object { node: root.node.with_below(&["spec", "decryption"], provider), ..root })
}

/// The Kustomization that a bootstrap makes, where no file holds it.
fn bootstrap_kustomization(
    name: &str,
    namespace: &str,
    folder: &str,
    span: Span,
) -> Option<Object> {
    let spec = json!({
        "apiVersion": format!("{KUSTOMIZE_GROUP}/v1"), "kind": "Kustomization",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"path": folder, "prune": true, "sourceRef": {"kind": "GitRepository", "name": name}},
    });
    Object::new(Node::from_json(&spec, span), Reader::Kustomize)
}

/// The folders below which Flux v1 applies whatever nothing else claims.
pub(in crate::deploy) fn v1_folders(
    snapshot: &Snapshot,
    units: &[Deployment],
    has_v2: bool,
) -> Vec<&'static str> {
    let is_v1 = |object: &Object| {
        let runs_fluxd = |container: &Node| {
            ["fluxcd/flux:", "weaveworks/flux:"]
                .iter()
                .any(|image| container.text_at("image").contains(image))
        };
        matches!(object.id.group, "helm.fluxcd.io" | "flux.weave.works")
            || object.id.kind == "Deployment"
                && object.node.items_at("spec.template.spec.containers").iter().any(runs_fluxd)
    };
    let settings = snapshot.files().iter().filter(|file| file.path.ends_with(".flux.yaml"));
    let folders: Vec<_> = settings.map(|file| file.folder()).collect();
    let is_all_v1 =
        !has_v2 && (!folders.is_empty() || units.iter().flat_map(|unit| &unit.objects).any(is_v1));
    if is_all_v1 { vec![""] } else { folders }
}
