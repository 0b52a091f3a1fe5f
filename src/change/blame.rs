//! Finds the line that removes an object or a field, or renames an object, where it is not its own.

use super::{FieldPath, Step};
use crate::deploy::flux::Hidden;
use crate::deploy::{Applied, Deployment, argocd};
use crate::kube::Id;
use crate::kustomize::{Role, may_select};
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

/// The path that leads `now` away from the file of `pruned`, which is still there.
pub(super) fn new_path(pruned: Applied, now: &Deployment, snapshot: &Snapshot) -> Option<Span> {
    let file = snapshot.file(pruned.object.span().path())?;
    let is_left = now.folder() != pruned.by.folder() && now.input(file.path).is_none();
    let spec = now.spec.filter(|_| is_left)?.node;
    spec.entry_at("spec.path").or(spec.entry_at("spec.source.path")).map(Entry::span)
}

/// The `$patch: delete` that is aimed at `pruned`, if `now` still reads its file.
pub(super) fn deleting_patch(pruned: Applied, now: &Deployment) -> Option<Span> {
    now.input(pruned.object.span().path())?;
    in_new_patch(pruned, now, |patch| {
        patch.entry("$patch").filter(|it| it.value.text() == Some("delete")).map(Entry::span)
    })
}

/// The operation or the null by which a patch of `now` takes a field from `before`.
pub fn removing_patch(before: Applied, now: &Deployment, field: &FieldPath) -> Option<Span> {
    let mut as_typed = field.clone();
    if as_typed.find_in(&before.object.node).is_none() {
        *as_typed.0.first_mut()? = Step::Key("stringData");
    }
    let pointer = as_typed.pointer();
    in_new_patch(before, now, |patch| {
        let removes = |it: &&Node| it.text_at("op") == "remove" && it.text_at("path") == pointer;
        let by_operation = patch.items().iter().find(removes).and_then(|it| it.entry("path"));
        let by_merge = || {
            let (Step::Key(key), above) = as_typed.0.split_last()? else { return None };
            FieldPath(above.to_vec()).find_in(patch)?.entry(key).filter(|it| it.value.is_null())
        };
        by_operation.or_else(by_merge).map(Entry::span)
    })
}

/// Searches the patches that `now` aims at the object. One that was there before has spared it.
fn in_new_patch(
    old: Applied,
    now: &Deployment,
    find: impl Fn(&Node) -> Option<Span>,
) -> Option<Span> {
    let Id { kind, name, .. } = old.object.id;
    let names = [name, old.object.node.at("metadata.name").map_or(name, typed_text)];
    patches(now).find_map(|(item, patch)| {
        let found = find(&patch)?;
        let is_aimed = match item.get("target") {
            Some(target) => may_select(target, old.object, &names),
            None => {
                patch.text_at("kind") == kind && names.contains(&patch.text_at("metadata.name"))
            }
        };
        let is_same =
            |earlier: (&Node, Node)| earlier.0.same_data(item) && earlier.1.same_data(&patch);
        (is_aimed && !patches(old.by).any(is_same)).then_some(found)
    })
}

/// Each document of each patch, after the item that lists it.
fn patches(by: &Deployment) -> impl Iterator<Item = (&'static Node, Node)> {
    settings(by).flat_map(move |holder| {
        let keys = ["patches", "patchesStrategicMerge", "patchesJson6902"];
        keys.into_iter().flat_map(move |key| holder.items_at(key)).flat_map(move |item| {
            let body = item.get("path").or(item.get("patch")).unwrap_or(item);
            let documents = patch_file(by, &holder, body)
                .map_or_else(|| yaml::parse_inside(body).documents, <[Node]>::to_vec);
            documents.into_iter().map(move |patch| (item, patch))
        })
    })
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
