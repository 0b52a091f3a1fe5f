//! Flux v2: source-controller's artifacts and kustomize-controller's builds.

mod admission;
mod artifact;
mod build;
mod cluster;
mod entry;
mod generated;
mod ignore;
mod substitute;
mod version;

pub(super) use admission::excuse_injected;
pub use artifact::{Artifact, Hidden, is_this_tree};
pub(super) use artifact::{Sources, claims};
pub(super) use build::deploy;
pub(super) use cluster::{ClusterState, Readiness};
pub use entry::is_placeholder;
pub(super) use entry::{assumed_root, entries, v1_folders};
pub use ignore::{IgnoreLine, sourceignore_lines, spec_ignore_lines};
pub(super) use substitute::excuse_inherited;
pub use version::Version;
pub(super) use version::version_of;

use super::Deployment;
use crate::kube::{Id, Object};
use crate::kustomize;
use crate::text::Span;
use crate::yaml::{Entry, Node};

pub const KUSTOMIZE_GROUP: &str = "kustomize.toolkit.fluxcd.io";
pub const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";

pub fn is_kustomization(object: &Object) -> bool {
    object.is(KUSTOMIZE_GROUP, "Kustomization")
}

/// The object's `spec.suspend: true`.
pub fn suspension(object: &Object) -> Option<Span> {
    object
        .node
        .entry_at("spec.suspend")
        .filter(|entry| entry.value.boolean() == Some(true))
        .map(Entry::span)
}

/// One of kustomize-controller's switches, which it reads from labels too and in any letter case.
pub fn switch(object: &Object, name: &str, value: &str) -> Option<&'static Entry> {
    let places = ["metadata.annotations", "metadata.labels"].into_iter();
    places.flat_map(|place| object.node.entries_at(place)).find(|entry| {
        entry.key.split_once('/') == Some((KUSTOMIZE_GROUP, name))
            && entry.value.text().is_some_and(|text| text.eq_ignore_ascii_case(value))
    })
}

/// What a `{kind, name, namespace}` reference inside `holder` names.
pub fn target_of(holder: &Object, reference: &Node, group: &'static str) -> Id {
    let namespace = reference.at("namespace").and_then(Node::text).unwrap_or(holder.id.namespace);
    Id { group, kind: reference.text_at("kind"), namespace, name: reference.text_at("name") }
}

/// The same for a reference within one API group, whose kind defaults to the holder's.
pub fn dependency(holder: &Object, reference: &Node) -> Id {
    let target = target_of(holder, reference, holder.id.group);
    Id { kind: if target.kind.is_empty() { holder.id.kind } else { target.kind }, ..target }
}

/// Whether one Kustomization applies a commit only after another has. That takes the same source.
pub fn waits_for(waiting: &Deployment, other: &Deployment) -> bool {
    let (Some(own), Some(other)) = (waiting.spec, other.spec) else { return false };
    let source = |spec: Object| spec.node.at("spec.sourceRef").map(|it| target_of(&spec, it, ""));
    let names_it =
        |item: &Node| item.at("readyExpr").is_none() && dependency(&own, item) == other.id;
    own.node.items_at("spec.dependsOn").iter().any(names_it) && source(own) == source(other)
}

/// What a chart or a ResourceSet makes is unseen, but patches and templates are judged as written.
pub(super) fn add_unseen_parts(deployment: &mut Deployment) {
    for object in &deployment.objects {
        match object.id.kind {
            "HelmRelease" => {
                deployment.charts.push(object.span());
                let renderers = object.node.items_at("spec.postRenderers").iter();
                let patches = renderers.map(|renderer| renderer.items_at("kustomize.patches"));
                deployment.fragments.extend(patches.flat_map(kustomize::fragments));
            }
            "ResourceSet" => {
                let templates = object.node.items_at("spec.resources").iter();
                let templates = templates.filter_map(|node| Object::new(*node, object.reader));
                deployment.fragments.extend(templates);
            }
            _ => {}
        }
    }
}
