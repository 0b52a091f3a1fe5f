//! Edits of nodes that give back the very same node when nothing changes, so that it stays shared.

use rustc_hash::FxHashMap;

use super::reprint::stable;
use super::{Fault, Outcome};
use crate::text::{EMPTY, Span, arena};
use crate::yaml::{Entry, Node, Reader, Type, Value};

/// Whether one is an unedited copy of the other.
pub fn is_same(a: &Node, b: &Node) -> bool {
    match (a.value, b.value) {
        (Value::Scalar(x, s), Value::Scalar(y, t)) => {
            std::ptr::eq(x, y) && s == t && a.span == b.span
        }
        (Value::List(x), Value::List(y)) => std::ptr::eq(x, y) || x.is_empty() && y.is_empty(),
        (Value::Map(x), Value::Map(y)) => std::ptr::eq(x, y) || x.is_empty() && y.is_empty(),
        _ => false,
    }
}

/// A scalar as it was written, a null too; empty for a map or list.
pub fn written(node: &Node) -> &'static str {
    match node.value {
        Value::Scalar(text, _) => text,
        _ => EMPTY,
    }
}

pub fn is_scalar(node: &Node) -> bool {
    matches!(node.value, Value::Scalar(..))
}

pub fn is_string(node: &Node) -> bool {
    node.type_for(Reader::Kustomize) == Type::String
}

pub fn string(text: &str, span: Span) -> Node {
    Node::string(arena::text(text), span)
}

/// The scalar at a dotted path, unless it is empty.
pub fn given(node: &Node, path: &str) -> Option<&'static Node> {
    node.at(path).filter(|value| !value.is_empty())
}

/// `map` with `value` in place of that of `entry`, which is one of its own.
pub fn with_value(map: &Node, entry: &Entry, value: Node) -> Node {
    if is_same(&entry.value, &value) { *map } else { map.with(Entry { value, ..*entry }) }
}

pub fn each_item(list: &Node, mut edit: impl FnMut(&Node) -> Outcome<Node>) -> Outcome<Node> {
    let mut copy: Option<Vec<Node>> = None;
    for (at, item) in list.items().iter().enumerate() {
        let new = edit(item)?;
        if !is_same(item, &new) {
            copy.get_or_insert_with(|| list.items().to_vec())[at] = new;
        }
    }
    Ok(copy.map_or(*list, |items| Node::list(&items, list.span)))
}

pub fn each_value(map: &Node, mut edit: impl FnMut(&Entry) -> Outcome<Node>) -> Outcome<Node> {
    let mut copy: Option<Vec<Entry>> = None;
    for (at, entry) in map.entries().iter().enumerate() {
        let new = edit(entry)?;
        if !is_same(&entry.value, &new) {
            copy.get_or_insert_with(|| map.entries().to_vec())[at].value = new;
        }
    }
    Ok(copy.map_or(*map, |entries| Node::map(&entries, map.span)))
}

/// Finds the keys of a map: by scanning while it is small, else by hashing.
pub struct Keys<'a> {
    entries: &'a [Entry],
    index: FxHashMap<&'static str, usize>,
}

impl<'a> Keys<'a> {
    pub fn of(entries: &'a [Entry]) -> Keys<'a> {
        let indexed = if entries.len() > 32 { entries } else { &[] };
        Keys { entries, index: indexed.iter().enumerate().map(|(at, e)| (e.key, at)).collect() }
    }

    pub fn get(&self, key: &str) -> Option<&'a Entry> {
        if self.index.is_empty() {
            return self.entries.iter().find(|entry| entry.key == key);
        }
        self.index.get(key).map(|&at| &self.entries[at])
    }
}

/// The entries of both, with those of `over` winning.
pub fn overlaid(under: &[Entry], over: &[Entry]) -> Vec<Entry> {
    let replaced = Keys::of(over);
    under.iter().filter(|old| replaced.get(old.key).is_none()).chain(over).copied().collect()
}

/// `object` as it is once kustomize has read its labels or annotations as strings and set them
/// again: every value is a string, and an empty map is gone.
pub fn with_strings_in(object: &Node, field: &str) -> Node {
    let Some(metadata) = object.entry("metadata") else { return *object };
    let Some(pairs) = metadata.value.entry(field) else { return *object };
    if pairs.value.entries().is_empty() {
        return with_value(object, metadata, metadata.value.without(field));
    }
    let strings = each_value(&pairs.value, |Entry { value, .. }| {
        Ok(if is_string(value) { stable(value).unwrap_or(*value) } else { as_string(value) })
    });
    with_value(object, metadata, with_value(&metadata.value, pairs, strings.unwrap_or(pairs.value)))
}

pub fn as_string(node: &Node) -> Node {
    Node::string(written(node), node.span)
}

/// About how many bytes a node takes once written out, and how deep it nests.
pub fn extent(node: &Node) -> (usize, usize) {
    let add = |(size, depth): (usize, usize), (more, below): (usize, usize)| {
        (size + more, depth.max(below + 1))
    };
    match node.value {
        Value::Scalar(text, _) => (16 + text.len(), 0),
        Value::List(items) => items.iter().map(extent).fold((16, 1), add),
        Value::Map(entries) => entries.iter().fold((16, 1), |(size, depth), entry| {
            add((size + entry.key.len(), depth), extent(&entry.value))
        }),
    }
}

pub fn check_depth(depth: usize, span: Span) -> Outcome<()> {
    let limit = crate::yaml::MAX_DEPTH;
    if depth > limit {
        return Err(Fault::too_large(
            span,
            format!("an object would nest deeper than {limit} levels"),
        ));
    }
    Ok(())
}

/// Splits at each `separator` that has no backslash before it. A leading one does not count.
pub fn split_path(path: &'static str, separator: char) -> Vec<&'static str> {
    let mut after_backslash = false;
    let is_end = |c| !std::mem::replace(&mut after_backslash, c == '\\') && c == separator;
    let unescape = |part: &'static str| match part.contains(separator) {
        true => arena::text(&part.replace(&format!("\\{separator}"), &separator.to_string())),
        false => part,
    };
    path.strip_prefix(separator).unwrap_or(path).split(is_end).map(unescape).collect()
}
