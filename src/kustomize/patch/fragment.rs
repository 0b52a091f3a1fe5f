//! Patches on something unseen, shaped as the part of an object that they would set.

use rustc_hash::FxHashMap;

use super::json::{Operation, Segment};
use super::schema::Schema;
use super::{Body, merge, with_identity_entry};
use crate::kube::Object;
use crate::kustomize::edit::{given, string, with_strings_in, written};
use crate::kustomize::pattern::is_plain;
use crate::kustomize::resource::Resource;
use crate::yaml::{self, Entry, MAX_DEPTH, Node};

/// What the `patches`-shaped entries would set, for patches on something that is never seen.
pub fn fragments(patches: &[Node]) -> Vec<Object> {
    let shaped = patches.iter().filter_map(|entry| {
        let mut documents = match entry.get("patch") {
            // A HelmRelease's older fields hold their patches as YAML, not as text.
            Some(text) if text.text().is_some() => yaml::parse_inside(text).documents,
            Some(list) => vec![*list],
            None => vec![*entry.get("kind").and(Some(entry))?],
        };
        let body = match documents.first().filter(|first| first.is_list()) {
            Some(list) => Body::Operations(
                list.items().iter().filter_map(|op| Operation::read(op).ok()).collect(),
            ),
            None => {
                documents.retain(Node::is_map);
                Body::Merges(documents)
            }
        };
        Some(of(&body, entry.at("target")))
    });
    fold_fragments(shaped.flatten().collect())
}

pub(super) fn of(body: &Body, target: Option<&Node>) -> Vec<Object> {
    let parts: Vec<Node> = match body {
        Body::Merges(patches) => patches.clone(),
        Body::Operations(operations) => operations.iter().filter_map(nested).collect(),
    };
    let shape = |part: &Node| {
        // Merging it with nothing drops what it deletes.
        let part = merge::merge(None, Some(part), Schema::of(part, None)).ok()??;
        let part = target.map_or(part, |target| addressed(&part, target));
        Some(Resource::new(with_strings_in(&part, "annotations")).object())
    };
    parts.iter().filter_map(shape).collect()
}

/// The value of an `add` or `replace`, inside the maps and lists that its path goes through.
fn nested(operation: &Operation) -> Option<Node> {
    let path = operation.pointer("path").ok().filter(|path| path.len() < MAX_DEPTH)?;
    let wrap = |inner: Node, &(key, key_span): &Segment| match key == "-"
        || key.parse::<isize>().is_ok()
    {
        true => Node::list(&[inner], key_span),
        false => Node::map(&[Entry { key, key_span, value: inner }], key_span),
    };
    let part = path.iter().rev().fold(operation.value, wrap);
    (matches!(operation.name, "add" | "replace") && part.is_map()).then_some(part)
}

/// The part with the kind, API version and name that its target gives.
fn addressed(part: &Node, target: &Node) -> Node {
    let named = |key| {
        target.entry(key).filter(|entry| !entry.value.is_empty() && is_plain(written(&entry.value)))
    };
    let kind = named("kind")
        .copied()
        .unwrap_or(Entry::new("kind", Node::string("", target.span.first_line())));
    let api_version = match (named("group"), given(target, "version")) {
        (Some(group), _) => {
            let text = [written(&group.value), "/", target.text_at("version")].concat();
            Some(Entry::new("apiVersion", string(&text, group.value.span)))
        }
        (None, _) if part.text_at("kind") == written(&kind.value) => {
            part.entry("apiVersion").copied()
        }
        (None, version) => version.map(|version| Entry::new("apiVersion", *version)),
    };
    let identity = [
        ("apiVersion", api_version.as_ref()),
        ("kind", Some(&kind)),
        ("metadata.name", named("name")),
        ("metadata.namespace", named("namespace")),
    ];
    identity.into_iter().fold(*part, |part, (path, entry)| with_identity_entry(&part, path, entry))
}

/// Merges the fragments of one target, so that what a later patch overrides is gone.
pub fn fold_fragments(fragments: Vec<Object>) -> Vec<Object> {
    let mut folded: Vec<Object> = Vec::new();
    let mut places: FxHashMap<_, usize> = FxHashMap::default();
    for fragment in fragments {
        // Without a name, only the parts of one patch are known to share their objects.
        let key = (fragment.id, fragment.id.name.is_empty().then(|| fragment.span().order()));
        let earlier = places.get(&key).map(|&at| (at, folded[at].node));
        // A list would replace the earlier one, and each may be a different item of the real list.
        let merged = earlier.filter(|(_, node)| !share_a_list(node, &fragment.node)).and_then(
            |(at, node)| {
                Some((at, merge::merge(Some(&node), Some(&fragment.node), Schema::Unknown).ok()??))
            },
        );
        match merged {
            Some((at, node)) => folded[at].node = node,
            None => {
                places.insert(key, folded.len());
                folded.push(fragment);
            }
        }
    }
    folded
}

fn share_a_list(a: &Node, b: &Node) -> bool {
    a.is_list()
        || b.entries()
            .iter()
            .any(|entry| a.get(entry.key).is_some_and(|a| share_a_list(a, &entry.value)))
}
