//! The fields in which two versions of an object differ.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{FieldPath, Step, quantity};
use crate::kube::{Object, Shape};
use crate::text::Span;
use crate::yaml::{Entry, Node};

/// Maps that a manifest may leave out, and whose keys still come and go one by one.
const HOLDERS: [&str; 5] = ["metadata", "annotations", "labels", "data", "stringData"];

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: FieldPath,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    /// Where it shows in the later version: the field, or the key above one that is gone.
    pub span: Span,
}

/// The outermost fields that differ, in the later version's order and then those that are gone.
pub fn differences(before: &Object, after: &Object) -> Vec<Difference> {
    let mut walk = Walk::default();
    walk.descend(&before.node, &after.node, shape_of(after), after.span());
    walk.found
}

/// The same at and below one dotted path.
pub fn differences_at(before: &Object, after: &Object, field: &'static str) -> Vec<Difference> {
    let path = FieldPath(field.split('.').map(Step::Key).collect());
    let shape = path.keys().fold(shape_of(after), |shape, key| shape?.field(key));
    let [old, new] = [before, after].map(|object| object.node.entry_at(field).copied());
    let mut walk = Walk { path, found: Vec::new() };
    walk.compare(old, new, shape, after.span());
    walk.found
}

/// The object with its keys where the server keeps them: a Secret's `stringData` is in `data`.
pub fn as_stored(object: &Object) -> Object {
    let strings = object.node.entry("stringData").filter(|_| object.is("", "Secret"));
    let Some(strings) = strings else { return *object };
    let shadowed = |entry: &&Entry| strings.value.get(entry.key).is_some();
    let data = object.node.entries_at("data").iter().filter(|entry| !shadowed(entry));
    let data: Vec<_> = data.chain(strings.value.entries()).copied().collect();
    let data = Entry { key: "data", value: Node::map(&data, strings.value.span), ..*strings };
    Object { node: object.node.without("stringData").with(data), ..*object }
}

fn shape_of(object: &Object) -> Option<Shape> {
    Shape::of(object.id.group, object.id.kind)
}

#[derive(Default)]
struct Walk {
    path: FieldPath,
    found: Vec<Difference>,
}

impl Walk {
    fn compare(
        &mut self,
        old: Option<Entry>,
        new: Option<Entry>,
        shape: Option<Shape>,
        above: Span,
    ) {
        let span = new.map_or(above, |entry| entry.span().first_line());
        let nothing = Node::map(&[], span);
        let is_holder =
            |entry: &Entry| HOLDERS.contains(&entry.key) && !entry.value.entries().is_empty();
        let is_different = match (old.map(|entry| entry.value), new.map(|entry| entry.value)) {
            (None, None) => false,
            (Some(a), Some(b)) if a.same_data(&b) || self.is_same_amount(&a, &b) => false,
            (Some(a), Some(b)) if a.is_map() && b.is_map() || a.is_list() && b.is_list() => {
                self.descend(&a, &b, shape, span)
            }
            (Some(a), None) if old.as_ref().is_some_and(is_holder) => {
                self.descend(&a, &nothing, shape, span)
            }
            (None, Some(b)) if new.as_ref().is_some_and(is_holder) => {
                self.descend(&nothing, &b, shape, span)
            }
            _ => true,
        };
        if is_different {
            self.found.push(Difference { path: self.path.clone(), before: old, after: new, span });
        }
    }

    /// Gives whether the two are lists that differ only in the order of their items.
    fn descend(&mut self, before: &Node, after: &Node, shape: Option<Shape>, above: Span) -> bool {
        let key = shape.and_then(Shape::merge_keys).and_then(|keys| keys.first().copied());
        let key = key.filter(|key| tells_apart(key, before) && tells_apart(key, after));
        let (old, new) = (children(before, key), children(after, key));
        let mut unmatched: BTreeMap<_, _> = old.iter().map(|child| (name(child), *child)).collect();
        let count = self.found.len();
        let mut visit = |step: Step, old, new| {
            let shape =
                if let Step::Key(key) = step { shape.and_then(|it| it.field(key)) } else { shape };
            self.path.0.push(step);
            self.compare(old, new, shape, above);
            self.path.0.pop();
        };
        for child in &new {
            visit(child.0, unmatched.remove(&name(child)).map(|old| old.1), Some(child.1));
        }
        unmatched.into_values().for_each(|(step, entry)| visit(step, Some(entry), None));
        after.is_list()
            && self.found.len() == count
            && !old.iter().map(name).eq(new.iter().map(name))
    }

    fn is_same_amount(&self, a: &Node, b: &Node) -> bool {
        let [a, b] = [a, b].map(|node| node.text().and_then(quantity));
        matches!(self.path.0[..], [.., Step::Key("requests" | "limits"), _])
            && a.is_some()
            && a == b
    }
}

fn tells_apart(key: &str, list: &Node) -> bool {
    let mut seen = FxHashSet::default();
    list.items()
        .iter()
        .all(|item| item.get(key).and_then(Node::text).is_some_and(|it| seen.insert(it)))
}

fn children(node: &Node, key: Option<&str>) -> Vec<(Step, Entry)> {
    let item = |(at, item): (usize, &Node)| {
        (
            Step::Item { at, key: key.and_then(|key| item.entry(key).copied()) },
            Entry::new("", *item),
        )
    };
    let entries = node.entries().iter().map(|entry| (Step::Key(entry.key), *entry));
    entries.chain(node.items().iter().enumerate().map(item)).collect()
}

/// What a child goes by in both versions.
fn name((step, _): &(Step, Entry)) -> (&'static str, usize) {
    match *step {
        Step::Key(key) => (key, 0),
        Step::Item { key: Some(key), .. } => (key.value.text().unwrap_or(""), 0),
        Step::Item { at, key: None } => ("", at),
    }
}
