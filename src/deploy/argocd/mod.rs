//! Argo CD: Applications, their sources, and the ApplicationSets that generate them.

mod directory;
mod generator;
mod set;
mod source;
mod template;

pub use directory::why_not_read;
pub(super) use set::{blame_generator, generate};
pub(super) use source::deploy;

use serde_json::json;

use super::origin::Claim;
use crate::glob::{Dialect, Glob};
use crate::kube::Object;
use crate::repo::path;
use crate::text::Span;
use crate::yaml::{Node, Reader};

pub const GROUP: &str = "argoproj.io";
/// Makes the deletion of an Application delete what it applied.
pub const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
/// The `repoURL` of an Application that stands for an entry point from the configuration.
const THIS_REPOSITORY: &str = "(this repository)";

pub fn is_application(object: &Object) -> bool {
    object.is(GROUP, "Application")
}

pub fn is_set(object: &Object) -> bool {
    object.is(GROUP, "ApplicationSet")
}

/// The Application's `skip-reconcile`, where it is on.
pub fn pause(application: &Object) -> Option<Span> {
    let entry = application.annotation("argocd.argoproj.io/skip-reconcile")?;
    matches!(entry.value.text()?, "1" | "t" | "T" | "true" | "True" | "TRUE").then(|| entry.span())
}

pub fn syncs_by_itself(application: &Object) -> bool {
    let automated = application.node.at("spec.syncPolicy.automated");
    automated.is_some_and(|policy| policy.at("enabled").and_then(Node::boolean) != Some(false))
}

/// The sources that count: a hydrator's beats `sources`, which beats `source`.
pub fn sources(spec: &Node) -> &'static [Node] {
    match (spec.at("sourceHydrator.drySource"), spec.items_at("sources")) {
        (None, several @ [_, ..]) => several,
        (dry, _) => dry.or(spec.at("source")).map_or(&[], std::slice::from_ref),
    }
}

/// Where an Application's `syncOptions` has exactly `option`.
pub fn application_option(application: &Object, option: &str) -> Option<Span> {
    let mut options = application.node.items_at("spec.syncPolicy.syncOptions").iter();
    options.find(|item| item.text() == Some(option)).map(|item| item.span)
}

/// Where an object's `sync-options` annotation has `option`.
pub fn resource_option(object: &Object, option: &str) -> Option<Span> {
    let entry = object.annotation("argocd.argoproj.io/sync-options")?;
    entry.value.text()?.split(',').any(|piece| piece.trim() == option).then(|| entry.span())
}

/// Tells whether an entry of `ignoreDifferences` selects an object.
pub fn ignored_by(entry: &Node) -> impl Fn(&Object) -> bool + use<> {
    let [group, kind] =
        ["group", "kind"].map(|field| Glob::new(entry.text_at(field), Dialect::Argo).ok());
    let [name, namespace] = ["name", "namespace"].map(|field| entry.text_at(field));
    move |Object { id, .. }| {
        let fits =
            |glob: &Option<Glob>, actual| glob.as_ref().is_some_and(|glob| glob.matches(actual));
        ["", id.name].contains(&name)
            && ["", id.namespace].contains(&namespace)
            && fits(&kind, id.kind)
            && fits(&group, id.group)
    }
}

pub fn is_hook(object: &Object) -> bool {
    ["argocd.argoproj.io/hook", "helm.sh/hook"].iter().any(|key| object.annotation(key).is_some())
}

pub(super) fn claims(object: &Object) -> Vec<Claim> {
    let claim = |holder: &Node, revision, pattern: &str| {
        let literal =
            pattern.find(['*', '{', '[']).map_or(pattern, |at| path::parent(&pattern[..at]));
        let (url, revision) = (holder.text_at("repoURL").to_owned(), holder.text_at(revision));
        Claim {
            url,
            revision,
            folder: path::clamp(literal),
            file: object.span().path(),
            is_entry: false,
        }
    };
    let spec = match object.id.kind {
        _ if object.id.group != GROUP => None,
        "Application" => object.node.at("spec"),
        "ApplicationSet" => object.node.at("spec.template.spec"),
        _ => None,
    };
    let Some(spec) = spec else { return Vec::new() };
    let with_path = sources(spec).iter().filter(|source| source.at("path").is_some());
    let mut claims: Vec<_> =
        with_path.map(|source| claim(source, "targetRevision", source.text_at("path"))).collect();
    for file in sources(spec).iter().flat_map(|source| source.items_at("helm.valueFiles")) {
        let referred = file.text().and_then(|text| text.strip_prefix('$')?.split_once('/'));
        claims.extend(referred.and_then(|(name, rest)| {
            let source = sources(spec).iter().find(|source| source.text_at("ref") == name)?;
            Some(claim(source, "targetRevision", path::parent(rest)))
        }));
    }
    for git in generator::git_generators(object.node.items_at("spec.generators")) {
        claims.extend(
            git.items_at("directories")
                .iter()
                .map(|item| claim(git, "revision", item.text_at("path"))),
        );
        claims.extend(
            git.items_at("files")
                .iter()
                .map(|item| claim(git, "revision", path::parent(item.text_at("path")))),
        );
    }
    claims
}

/// An Application for a folder that the configuration names as an entry point.
pub(super) fn root_application(folder: &str, span: Span) -> Option<Object> {
    let application = json!({
        "apiVersion": format!("{GROUP}/v1alpha1"), "kind": "Application", "metadata": {"name": "root"},
        "spec": {"source": {"repoURL": THIS_REPOSITORY, "path": folder}},
    });
    Object::new(Node::from_json(&application, span), Reader::Kubectl)
}
