//! Strategic merge as kustomize does it, which is not quite as the API server does.
//!
//! The whole object is walked, patched or not: fields with no value at all are dropped on the way,
//! and so are list items that repeat a key.

use rustc_hash::FxHashSet;

use super::schema::Schema;
use crate::kustomize::edit::{Keys, as_string, each_item, is_same, is_scalar, is_string, written};
use crate::kustomize::reprint::{is_folded, stable};
use crate::kustomize::{Fault, Outcome};
use crate::yaml::{Entry, Node, Style, Value};

/// Matching the items of two lists takes quadratic time.
const MAX_MERGED_ITEMS: usize = 2000;

#[derive(PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

/// `None` when the field is to go.
pub fn merge(old: Option<&Node>, patch: Option<&Node>, schema: Schema) -> Outcome<Option<Node>> {
    let (old, patch) = match (old, patch) {
        (_, Some(patch)) if patch.is_null() => return Ok(None),
        (Some(old), None) if old.is_null() => {
            return Ok(Some(*old).filter(|old| !written(old).is_empty()));
        }
        (old, patch) => (old.filter(|old| !old.is_null()), patch),
    };
    if let (Some(old), Some(patch)) = (old, patch)
        && shape(old) != shape(patch)
    {
        let reason = format!("the patch has {} where the object has {}", shape(patch), shape(old));
        return Err(Fault::patch_fails(patch.span, reason));
    }
    let Some(either) = patch.or(old) else { return Ok(None) };
    let keys = match either.value {
        // The quotes of the old value stay, and make the new one a string.
        Value::Scalar(_, Style::Plain) if old.is_some_and(is_quoted) && patch.is_some() => {
            return Ok(Some(as_string(either)));
        }
        Value::Scalar(_, Style::Block)
            if old.is_some_and(|old| !is_folded(old)) && patch.is_some() =>
        {
            return Ok(stable(either).or(Some(*either)));
        }
        Value::Scalar(..) => return Ok(Some(*either)),
        Value::Map(_) => None,
        Value::List(_) => match schema.merge_keys() {
            None => return Ok(Some(*either)),
            keys => keys,
        },
    };
    // A list that the object lacks is not searched for a directive.
    let directed = patch.filter(|patch| old.is_some() || patch.is_map());
    let (directive, bare) = directed.map_or(Ok((Directive::Merge, *either)), take_directive)?;
    if directive == Directive::Delete {
        return Ok(None);
    }
    // What is new is merged with itself, which clears its nulls and directives.
    let old =
        old.filter(|old| directive == Directive::Merge && !is_same(old, either)).unwrap_or(&bare);
    let patch = patch.map(|_| &bare);
    match keys {
        None => merge_maps(old, patch, schema).map(Some),
        Some([]) => Ok(Some(merge_sets(old, patch))),
        Some(keys) => merge_lists(old, patch, keys, schema.item()).map(Some),
    }
}

fn shape(node: &Node) -> &'static str {
    match node.value {
        Value::Scalar(..) => "a single value",
        Value::List(_) => "a list",
        Value::Map(_) => "a map",
    }
}

/// A string that a transformer made has quotes only where it needs them.
fn is_quoted(node: &Node) -> bool {
    match node.value {
        Value::Scalar(text, Style::Quoted) => {
            let bare = Node::plain(text, node.span);
            node.span.text().starts_with(['"', '\''])
                || !is_string(&bare)
                || bare.boolean().is_some()
        }
        Value::Scalar(_, style) => style == Style::Block,
        _ => false,
    }
}

fn take_directive(patch: &Node) -> Outcome<(Directive, Node)> {
    let lone = patch
        .items()
        .iter()
        .find(|item| item.get("$patch").is_some())
        .filter(|item| item.entries().len() == 1);
    let Some(word) = lone.unwrap_or(patch).get("$patch") else {
        return Ok((Directive::Merge, *patch));
    };
    let directive = match written(word) {
        "merge" => Directive::Merge,
        "replace" => Directive::Replace,
        "delete" => Directive::Delete,
        _ => {
            return Err(Fault::patch_fails(word.span, "`$patch` must be merge, replace or delete"));
        }
    };
    let others = patch.items().iter().filter(|item| item.text_at("$patch") != written(word));
    let bare = lone.map(|_| Node::list(&others.copied().collect::<Vec<_>>(), patch.span));
    Ok((directive, bare.unwrap_or_else(|| patch.without("$patch"))))
}

fn merge_maps(old: &Node, patch: Option<&Node>, schema: Schema) -> Outcome<Node> {
    let schema = match schema {
        Schema::Unknown if old.get("apiVersion").is_some() => Schema::of(old, None),
        known => known,
    };
    let changes = patch.map_or(&[][..], Node::entries);
    let (in_old, in_patch) =
        (Keys::of(if changes.is_empty() { &[] } else { old.entries() }), Keys::of(changes));
    let mut copy: Option<Vec<Entry>> = None;
    for (at, entry) in old.entries().iter().enumerate() {
        let change = in_patch.get(entry.key);
        let value =
            merge(Some(&entry.value), change.map(|change| &change.value), schema.field(entry.key))?;
        if copy.is_none() && value.is_some_and(|value| is_same(&value, &entry.value)) {
            continue;
        }
        // A map that is merged into stays where it was typed; anything else is the patch's.
        let source = change.filter(|_| !entry.value.is_map()).unwrap_or(entry);
        let entries = copy.get_or_insert_with(|| old.entries()[..at].to_vec());
        entries.extend(value.map(|value| Entry { value, ..*source }));
    }
    for change in changes.iter().filter(|change| in_old.get(change.key).is_none()) {
        if let Some(value) = merge(None, Some(&change.value), schema.field(change.key))? {
            copy.get_or_insert_with(|| old.entries().to_vec()).push(Entry { value, ..*change });
        }
    }
    Ok(copy.map_or(*old, |entries| Node::map(&entries, old.span)))
}

fn merge_sets(old: &Node, patch: Option<&Node>) -> Node {
    let mut seen = FxHashSet::default();
    let items = patch.map_or(&[][..], Node::items).iter().chain(old.items());
    let items: Vec<_> =
        items.filter(|item| !item.is_null() && seen.insert(written(item))).copied().collect();
    if patch.is_none() && items.len() == old.items().len() {
        *old
    } else {
        Node::list(&items, old.span)
    }
}

/// The values of an item's merge keys, empty for those that it lacks.
type Key = Vec<&'static str>;

fn key_of(item: &Node, keys: &[&str]) -> Key {
    keys.iter().map(|key| item.get(key).and_then(Node::text).unwrap_or("")).collect()
}

/// Whether the item has each value that `key` gives.
fn has_key(item: &Node, keys: &[&str], key: &[&str]) -> bool {
    keys.iter()
        .zip(key)
        .all(|(name, value)| value.is_empty() || item.get(name).map(written) == Some(value))
}

/// The patch's items come first, then the rest.
fn merge_lists(old: &Node, patch: Option<&Node>, keys: &[&str], schema: Schema) -> Outcome<Node> {
    let changes = patch.map_or(&[][..], Node::items);
    let mut firsts = FxHashSet::default();
    let is_distinct =
        |item: &Node| item.get(keys[0]).and_then(Node::text).is_some_and(|key| firsts.insert(key));
    if changes.is_empty() && old.items().iter().all(is_distinct) {
        return each_item(old, |item| Ok(merge(Some(item), None, schema)?.unwrap_or(*item)));
    }
    if old.items().len().max(changes.len()) > MAX_MERGED_ITEMS {
        return Err(Fault::too_large(
            old.span,
            format!("a patch merges a list of more than {MAX_MERGED_ITEMS} items"),
        ));
    }
    if let Some(item) =
        changes.iter().chain(old.items()).find(|item| is_scalar(item) && !item.is_null())
    {
        return Err(Fault::patch_fails(
            item.span,
            format!("the items of this list must be maps with `{}`", keys[0]),
        ));
    }
    let wanted = keys_to_visit(changes.iter().chain(old.items()), keys);
    let is_used = |at: &usize| wanted.iter().any(|key| !key[*at].is_empty());
    let used: Vec<_> = (0..keys.len()).filter(is_used).map(|at| keys[at]).collect();
    let used = if used.is_empty() { keys } else { &used };

    let mut rest = old.items().to_vec();
    let mut merged = Vec::new();
    for key in &wanted {
        let is_blank = key.iter().all(|value| value.is_empty());
        let find =
            |items: &[Node]| items.iter().position(|item| !is_blank && has_key(item, keys, key));
        let (at, change) = (find(&rest), find(changes).map(|at| &changes[at]));
        // An item without a value for a key stands for all the items that have one.
        let is_named = |item: &Node| {
            has_key(item, keys, key) && used.iter().all(|name| item.get(name).is_some())
        };
        let Some(item) =
            merge(at.map(|at| &rest[at]), change, schema)?.filter(|item| !item.is_empty())
        else {
            rest.retain(|item| !is_named(item));
            continue;
        };
        // A replaced item is a new node, and the old one, which is still in `rest`, wins below.
        let is_replaced = change.is_some_and(|change| change.text_at("$patch") == "replace");
        if let Some(at) =
            at.filter(|at| !is_replaced || change.is_some_and(|change| is_same(change, &rest[*at])))
        {
            rest[at] = item;
        }
        put(&mut merged, item, is_named);
    }
    for item in rest.into_iter().filter(|item| !item.is_empty()) {
        let values: Key = used.iter().filter_map(|name| item.get(name).map(written)).collect();
        let is_twin = |other: &Node| has_key(other, used, &values);
        if values.is_empty() || used.len() > 1 {
            merged.retain(|other| !is_twin(other));
        }
        put(&mut merged, item, is_twin);
    }
    Ok(Node::list(&merged, old.span))
}

/// Each key once. Two that differ only in a part which one of them lacks become the fuller one.
fn keys_to_visit<'a>(items: impl Iterator<Item = &'a Node>, keys: &[&str]) -> Vec<Key> {
    let mut seen = FxHashSet::default();
    let mut all: Vec<Key> =
        items.map(|item| key_of(item, keys)).filter(|key| seen.insert(key.clone())).collect();
    for i in (0..all.len()).filter(|_| keys.len() > 1) {
        let one = all[i].clone();
        for j in 0..all.len() {
            let pairs = || one.iter().zip(&all[j]);
            if pairs().any(|(a, b)| a == b)
                && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty())
            {
                all[j] = pairs().map(|(a, b)| if a.is_empty() { *b } else { *a }).collect();
                all[i] = all[j].clone();
            }
        }
    }
    all
}

/// Puts `item` in place of each that it stands for, or else at the end.
fn put(items: &mut Vec<Node>, item: Node, stands_for: impl Fn(&Node) -> bool) {
    let replaced = items.iter_mut().filter(|old| stands_for(old)).map(|old| *old = item).count();
    items.extend((replaced == 0).then_some(item));
}
