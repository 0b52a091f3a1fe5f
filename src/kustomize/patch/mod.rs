//! `patches`, `patchesStrategicMerge` and `patchesJson6902`.

mod fragment;
mod json;
mod merge;
mod schema;

pub use fragment::{fold_fragments, fragments};
pub use schema::has_no_namespace;

use super::aim::near_target;
use super::documents::documents_read;
use super::edit::{each_item, each_value, given, with_strings_in, with_value, written};
use super::layer::{Run, is_encrypted};
use super::load::check_manifest;
use super::resource::{Identity, Resource, Trail};
use super::target::Target;
use super::{AimKind, Fault, FaultKind, Outcome, Role};
use crate::kube::flatten_lists;
use crate::text::{Evidence, Span};
use crate::yaml::{Entry, Node, Parsed};
use json::Operation;
use schema::Schema;

/// What an entry may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Either kind of patch, as under `patches`.
    Any,
    /// A JSON patch only, which is under this key if it is inline.
    Json(&'static str),
}

enum Body {
    Merges(Vec<Node>),
    Operations(Vec<Operation>),
}

impl Body {
    fn read(documents: &[Node], parsed: &Parsed) -> Outcome<Body> {
        if let Some(list) = documents.first().filter(|first| first.is_list()) {
            return list
                .items()
                .iter()
                .map(Operation::read)
                .collect::<Outcome<_>>()
                .map(Body::Operations);
        }
        let mut merges = Vec::new();
        for document in documents.iter().filter(|document| !document.is_empty()) {
            flatten_lists(document, &mut |patch| merges.push(with_first_keys(patch, parsed)));
        }
        if let Some(fault) = merges.iter().find_map(|patch| check_manifest(patch).err()) {
            let why = fault.evidence.fact("reason").unwrap_or("");
            let reason = format!("it is not a list of operations, and as a merge patch {why}");
            return Err(Fault::patch_fails(fault.evidence.span, reason));
        }
        Ok(Body::Merges(merges))
    }
}

/// Of a key that a merge patch repeats, kustomize takes the first.
fn with_first_keys(node: &Node, parsed: &Parsed) -> Node {
    if !(1..100).contains(&parsed.duplicates.len()) {
        return *node;
    }
    let first = |entry: &Entry| {
        let earlier = |entry: &Entry| {
            parsed.duplicates.iter().find(|d| d.second.key_span == entry.key_span).map(|d| d.first)
        };
        Ok(with_first_keys(&earlier(entry).unwrap_or(*entry).value, parsed))
    };
    let items = each_item(node, |item| Ok(with_first_keys(item, parsed)));
    items.and_then(|node| each_value(&node, first)).unwrap_or(*node)
}

/// The parts of its identity that a merge patch may change.
#[derive(Clone, Copy, Default)]
struct Allowed {
    name: bool,
    kind: bool,
}

impl Run<'_> {
    pub fn patch(&mut self, entry: &Node, form: Form) {
        if self.state.is_abandoned {
            return;
        }
        let body = self.body_of(entry, form);
        let allowed = Allowed {
            name: entry.is_true_at("options.allowNameChange"),
            kind: entry.is_true_at("options.allowKindChange"),
        };
        let Some(target) = entry.get("target") else {
            return match body {
                Some(Body::Merges(patches)) if form == Form::Any => {
                    patches.iter().for_each(|patch| self.merge_by_name(patch, allowed));
                }
                Some(Body::Operations(operations))
                    if form == Form::Any && operations.is_empty() => {}
                Some(_) => {
                    self.fault(Fault::patch_fails(entry.span, "a JSON patch needs a `target`"));
                    self.doubt_contents();
                }
                None => self.doubt_contents(),
            };
        };
        if form != Form::Any && given(target, "name").is_none() {
            self.fault(Fault::invalid(
                target.span,
                "the target of a `patchesJson6902` entry needs a `name`",
            ));
        }
        let Some(selector) = self.ok(Target::read(target)) else { return self.doubt_contents() };
        let selected: Vec<_> =
            selector.select(&mut self.resources).into_iter().map(|(at, _)| at).collect();
        if selected.is_empty() {
            let reads_contents = ["labelSelector", "annotationSelector"]
                .iter()
                .any(|key| given(target, key).is_some());
            let may_differ =
                reads_contents && self.resources.iter().any(|(_, resource)| resource.is_doubtful);
            let is_missed = self.sees_all() && !may_differ;
            self.aim(AimKind::PatchTarget, target, is_missed);
            if let Some(body) = body.as_ref().filter(|_| !is_missed) {
                self.notes.fragments.extend(fragment::of(body, Some(target)));
            }
        } else {
            self.aim(AimKind::PatchTarget, target, false);
        }
        let applied = body.and_then(|body| {
            let outcome = self.apply_body(&body, &selected, form, allowed, entry.span);
            self.ok(outcome)
        });
        if applied.is_none() {
            selected.iter().for_each(|&at| self.resources.doubt(at));
        }
    }

    fn apply_body(
        &mut self,
        body: &Body,
        selected: &[usize],
        form: Form,
        allowed: Allowed,
        span: Span,
    ) -> Outcome<()> {
        match (body, form) {
            (Body::Operations(operations), _) if form == Form::Any || !operations.is_empty() => {
                let annotates_all = self.annotates_all;
                for &at in selected {
                    self.edit(at, |resource, state| {
                        let mut resource =
                            if form == Form::Any { resource.remembered() } else { *resource };
                        resource.twins = Trail::EMPTY;
                        let has_annotations = annotates_all || resource.has_bookkeeping();
                        let node = json::apply(operations, &resource.node, has_annotations, state)?;
                        Ok(resource.with_node(node))
                    });
                }
            }
            (_, Form::Json(_)) => {
                return Err(Fault::patch_fails(span, "the patch must be a list of operations"));
            }
            (Body::Merges(patches), _) if patches.len() > 1 => {
                return Err(Fault::patch_fails(
                    patches[1].span,
                    "a patch with a `target` can have only one document",
                ));
            }
            (Body::Merges(patches), _) => {
                patches.iter().for_each(|patch| {
                    self.merge_into(selected, &with_string_metadata(patch), allowed)
                });
            }
            (Body::Operations(_), _) => {}
        }
        Ok(())
    }

    /// The entries of `patchesStrategicMerge`, each a file's name or a patch.
    pub fn patch_by_name(&mut self, entries: &[Node]) {
        let blanks = entries.iter().filter(|entry| self.merge_entry(entry) == Some(0)).count();
        if let Some(first) = entries.first().filter(|_| blanks == entries.len()) {
            self.fault(Fault::patch_fails(first.span, "the patch is empty"));
        }
    }

    /// How many patches it holds.
    fn merge_entry(&mut self, entry: &Node) -> Option<usize> {
        let is_inline = written(entry).contains('\n')
            || written(entry).contains(": ")
            || written(entry).starts_with('{');
        match self.body(entry, is_inline) {
            Some(Body::Merges(patches)) => {
                for patch in &patches {
                    self.merge_by_name(&with_string_metadata(patch), Allowed::default());
                }
                return Some(patches.len());
            }
            Some(Body::Operations(_)) => {
                self.fault(Fault::patch_fails(
                    entry.span,
                    "a JSON patch belongs under `patches`, with a `target`",
                ));
            }
            None => {}
        }
        self.doubt_contents();
        None
    }

    fn body_of(&mut self, entry: &Node, form: Form) -> Option<Body> {
        let key = if let Form::Json(key) = form { key } else { "patch" };
        match (
            entry.get(key).filter(|inline| !written(inline).trim().is_empty()),
            given(entry, "path"),
        ) {
            (Some(inline), None) => self.body(inline, true),
            (None, Some(path)) => self.body(path, false),
            _ => self.ok(Err(Fault::invalid(
                entry.span,
                format!("a patch needs either `path` or `{key}`"),
            ))),
        }
    }

    fn body(&mut self, scalar: &Node, is_inline: bool) -> Option<Body> {
        let (text, parsed) = match is_inline {
            true => (written(scalar).trim_start(), self.builder.parse_inside(scalar)),
            false => {
                self.find_file(scalar, Role::Patch).map(|file| (file.text(), file.parsed()))?
            }
        };
        if let Some(list) = parsed.documents.first().filter(|_| text.starts_with('['))
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
        {
            self.fault(Fault::patch_fails(
                list.span,
                "a patch that starts with `[` must be strict JSON",
            ));
        }
        // No other part of a check reads an inline patch, so its syntax is reported from here.
        if let Some(error) = parsed.error.as_ref().filter(|_| is_inline) {
            return self.ok(Err(Fault::patch_fails(
                error.span,
                format!("it is not valid YAML: {}", error.reason),
            )));
        }
        let documents = &self.parsed(parsed)?.documents;
        let body =
            Body::read(if is_inline { documents } else { documents_read(documents) }, parsed);
        if let Ok(Body::Merges(patches)) = &body {
            patches.iter().for_each(|patch| self.note_typed_keys(patch));
        }
        self.ok(body)
    }

    fn merge_by_name(&mut self, patch: &Node, allowed: Allowed) {
        let as_object = Resource::new(*patch);
        let (id, span) = (as_object.object().id, as_object.span());
        match self.resources.known_as(&Identity::of(patch))[..] {
            [(at, _)] => self.merge_into(&[at], patch, allowed),
            [.., (at, _)] => self.fault_in(
                at,
                Fault::patch_fails(span, format!("several objects have been named {id}")),
            ),
            [] if !self.sees_all() => {
                self.notes.fragments.extend(fragment::of(&Body::Merges(vec![*patch]), None))
            }
            [] => self.report_orphan(&as_object),
        }
    }

    fn report_orphan(&mut self, patch: &Resource) {
        let Identity { gvk, name, namespace } = patch.id;
        let parts = [
            ("group", gvk.group),
            ("version", gvk.version),
            ("kind", gvk.kind),
            ("name", name),
            ("namespace", namespace),
        ];
        let target = parts.map(|(key, text)| Entry::new(key, Node::string(text, patch.span())));
        let objects =
            if self.may_suggest() { self.resources.objects() } else { Default::default() };
        let near = near_target(&Node::map(&target, patch.span()), &objects);
        let decisive = match near.as_ref().map_or("name", |near| near.part) {
            "group" | "version" => "apiVersion",
            "kind" => "kind",
            "namespace" if !patch.namespace().is_empty() => "metadata.namespace",
            _ => "metadata.name",
        };
        let near = near.map(|near| near.object);
        let evidence =
            Evidence::at(patch.node.entry_at(decisive).map_or(patch.span(), Entry::span))
                .with("object", patch.object().id)
                .with_some("nearest", near.map(|object| object.id))
                .see("nearest", near.map(|object| object.span()));
        self.fault(Fault::new(FaultKind::PatchWithoutObject, evidence));
        if is_encrypted(patch.span().source.text) {
            self.doubt_contents();
        }
        for (at, _) in
            near.map_or(Vec::new(), |object| self.resources.known_as(&Identity::of(&object.node)))
        {
            self.resources.doubt(at);
        }
    }

    fn merge_into(&mut self, selected: &[usize], patch: &Node, allowed: Allowed) {
        // kustomize records an option as an annotation of the patch.
        let patch = &if allowed.name || allowed.kind {
            with_strings_in(patch, "annotations")
        } else {
            *patch
        };
        let directive = |path| patch.at(path).map_or("", |map| map.text_at("$patch"));
        let clears_annotations =
            patch.entry_at("metadata.annotations").is_some_and(|entry| entry.value.is_null())
                || ["metadata", "metadata.annotations"]
                    .into_iter()
                    .any(|path| matches!(directive(path), "replace" | "delete"));
        let kept = [
            ("apiVersion", true),
            ("kind", !allowed.kind),
            ("metadata.name", !allowed.name),
            ("metadata.namespace", true),
        ];
        let kept = || kept.into_iter().filter(|(_, is_kept)| *is_kept).map(|(path, _)| path);
        let patch = kept().fold(*patch, |patch, path| with_identity_entry(&patch, path, None));
        // kustomize drops the result when the whole object is to be replaced.
        if patch.text_at("$patch") == "replace" {
            return;
        }
        for &at in selected {
            self.edit(at, |old, state| {
                let resource = if allowed.name || allowed.kind { old.remembered() } else { *old };
                let schema = Schema::of(&old.node, state.openapi);
                let Some(merged) = merge::merge(Some(&old.node), Some(&patch), schema)? else {
                    return Ok(old.with_node(Node::map(&[], patch.span)));
                };
                let restore = |node, path| {
                    with_identity_entry(
                        &node,
                        path,
                        old.node.entry_at(path).filter(|e| !e.value.is_empty()),
                    )
                };
                let resource = resource.with_node(kept().fold(merged, restore));
                Ok(if clears_annotations { resource.forgetful() } else { resource })
            });
        }
    }
}

/// On most routes kustomize makes a patch's labels and annotations strings first, nulls included.
fn with_string_metadata(patch: &Node) -> Node {
    with_strings_in(&with_strings_in(patch, "labels"), "annotations")
}

/// Sets or removes an entry at the top or in `metadata`.
fn with_identity_entry(object: &Node, path: &'static str, entry: Option<&Entry>) -> Node {
    match (object.entry_at(path), entry, path.strip_prefix("metadata.")) {
        (None, None, _) => *object,
        (Some(now), Some(entry), _) if super::edit::is_same(&now.value, &entry.value) => *object,
        (_, Some(entry), Some(_)) => object.with_below(&["metadata"], *entry),
        (_, Some(entry), None) => object.with(*entry),
        (_, None, Some(key)) => object
            .entry("metadata")
            .map_or(*object, |metadata| with_value(object, metadata, metadata.value.without(key))),
        (_, None, None) => object.without(path),
    }
}
