//! Finds the line that takes an object out of a build, or renames it, where that is not its own.

use regex::Regex;

use crate::deploy::flux::Hidden;
use crate::deploy::{Applied, Deployment, argocd};
use crate::kube::{Id, LabelSelector, Object};
use crate::kustomize::Role;
use crate::repo::{Snapshot, path};
use crate::text::Span;
use crate::yaml::{self, Entry, Node};

/// The pattern under which `now` passes over the file of `pruned`.
pub(super) fn pattern(pruned: Applied, now: &Deployment, snapshot: &Snapshot) -> Option<Span> {
    let file = snapshot.file(pruned.object.span().path())?;
    if let Some(artifact) = &now.artifact {
        return match artifact.hides(file.path, false)? {
            Hidden::At(pattern) => Some(pattern),
            Hidden::ByDefault(_) => None,
        };
    }
    let leaves_out = |source: &Node| {
        let folder = path::clamp(source.at("path")?.text()?);
        argocd::why_not_read(source, path::below(file.path, &folder)?, file)?.0
    };
    sources(now).iter().filter(|_| now.input(file.path).is_none()).find_map(leaves_out)
}

/// The `$patch: delete` that is aimed at `pruned`, if `now` still reads its file.
pub(super) fn deleting_patch(pruned: Applied, now: &Deployment) -> Option<Span> {
    now.input(pruned.object.span().path())?;
    let Id { kind, name, .. } = pruned.object.id;
    let typed = pruned.object.node.at("metadata.name").map_or(name, typed_text);
    let aimed = |(holder, item): (Node, &Node)| {
        let body = item.get("path").or(item.get("patch")).unwrap_or(item);
        let documents = patch_file(now, &holder, body)
            .map_or_else(|| yaml::parse_inside(body).documents, <[Node]>::to_vec);
        documents.iter().find_map(|patch| {
            let directive = patch.entry("$patch").filter(|it| it.value.text() == Some("delete"))?;
            let is_aimed = match item.get("target") {
                Some(target) => selects(target, pruned.object, [name, typed]),
                None => {
                    patch.text_at("kind") == kind
                        && [name, typed].contains(&patch.text_at("metadata.name"))
                }
            };
            is_aimed.then(|| directive.span())
        })
    };
    let patches = |holder: Node| {
        let items = ["patches", "patchesStrategicMerge"].map(|key| holder.items_at(key));
        items.into_iter().flatten().map(move |item| (holder, item))
    };
    // One that was there before has spared it.
    let is_new = |(_, item): &(Node, &Node)| {
        item.get("target").is_none()
            || !settings(pruned.by).flat_map(patches).any(|(_, old)| old.same_data(item))
    };
    settings(now).flat_map(patches).filter(is_new).find_map(aimed)
}

/// The namespace is left out, as the object may have had another when the patch met it.
fn selects(target: &Node, object: &Object, names: [&str; 2]) -> bool {
    let matches = |key, text: &str| {
        let pattern = target.text_at(key);
        pattern.is_empty()
            || Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|it| it.is_match(text))
    };
    let passes = |key, field| {
        LabelSelector::parse(target.text_at(key))
            .is_ok_and(|it| it.matches(object.node.entries_at(field)))
    };
    matches("kind", object.id.kind)
        && names.iter().any(|name| matches("name", name))
        && passes("labelSelector", "metadata.labels")
        && passes("annotationSelector", "metadata.annotations")
}

/// What gives `new` another identity than `old`.
pub(super) fn new_name(old: Applied, new: Applied) -> Span {
    let is_same = old.object.id.name == new.object.id.name;
    let field = if is_same { "metadata.namespace" } else { "metadata.name" };
    let affix = || only_affix(new, old).or_else(|| only_affix(old, new));
    let affix = (!is_same && is_typed_alike(old, new)).then(affix).flatten();
    let entry = affix.or(new.object.node.entry_at(field));
    entry.map_or(new.object.span(), |entry| entry.span().first_line())
}

/// Whether the two had one name before any prefix or suffix was added.
pub(super) fn is_typed_alike(a: Applied, b: Applied) -> bool {
    let [a, b] = [a, b].map(|it| it.object.node.at("metadata.name").map(typed_text));
    a == b
}

fn typed_text(node: &Node) -> &'static str {
    node.span.text().trim_matches(['"', '\''])
}

/// A prefix or suffix in the name of `own` that the build of `other` does not have.
fn only_affix(own: Applied, other: Applied) -> Option<&'static Entry> {
    let affixes = |by| {
        settings(by).flat_map(|it| ["namePrefix", "nameSuffix"].map(|key| it.entry(key))).flatten()
    };
    let name = |entry: &Entry| (entry.key_span.path(), entry.key, entry.value.text());
    affixes(own.by).find(|affix| {
        affix.value.text().is_some_and(|text| own.object.id.name.contains(text))
            && affixes(other.by).all(|it| name(it) != name(affix))
    })
}

/// The kustomizations of a deployment, and the parts of its own object that add to them.
fn settings(by: &Deployment) -> impl Iterator<Item = Node> {
    let files = by.inputs.iter().filter(|input| input.role == Role::Kustomization);
    let written = files.filter_map(|input| input.file.parsed().documents.first());
    let by_argo_cd = sources(by).iter().filter_map(|source| source.get("kustomize"));
    let by_flux = by.spec.and_then(|spec| spec.node.get("spec"));
    written.chain(by_argo_cd).chain(by_flux).copied()
}

fn sources(by: &Deployment) -> &'static [Node] {
    by.spec.and_then(|spec| spec.node.get("spec")).map_or(&[], argocd::sources)
}

fn patch_file(by: &Deployment, holder: &Node, named: &Node) -> Option<&'static [Node]> {
    let file = path::join(path::parent(holder.span.path()), named.text()?)?;
    Some(&by.input(&file)?.file.parsed().documents)
}
