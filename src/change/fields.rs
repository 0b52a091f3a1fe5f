//! The fields in which two versions of an object differ.

use std::fmt;

use crate::text::Span;
use crate::yaml::{Entry, Node};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Key(&'static str),
    /// An item of a list: its index and, where items go by name, its `name`.
    Item(usize, Option<&'static str>),
}

#[derive(Clone, Debug, Default)]
pub struct FieldPath(pub Vec<Step>);

impl FieldPath {
    pub fn last_key(&self) -> &'static str {
        let key = |step: &Step| if let Step::Key(key) = step { Some(*key) } else { None };
        self.0.iter().rev().find_map(key).unwrap_or("")
    }

    /// What stands here in another version of the object.
    pub fn find_in(&self, node: &Node) -> Option<Node> {
        self.0.iter().try_fold(*node, |node, step| match *step {
            Step::Key(key) => node.get(key).copied(),
            Step::Item(_, Some(name)) => {
                node.items().iter().find(|item| item.text_at("name") == name).copied()
            }
            Step::Item(at, None) => node.items().get(at).copied(),
        })
    }

    /// A JSON patch that removes this field, and fails if a named item is no longer at its index.
    pub fn removal(&self) -> String {
        let (mut pointer, mut operations) = (String::new(), Vec::new());
        for step in &self.0 {
            match step {
                Step::Key(key) => {
                    pointer += &format!("/{}", key.replace('~', "~0").replace('/', "~1"))
                }
                Step::Item(at, _) => pointer += &format!("/{at}"),
            }
            if let Step::Item(_, Some(name)) = step {
                operations.push(serde_json::json!({"op": "test", "path": format!("{pointer}/name"), "value": name}));
            }
        }
        operations.push(serde_json::json!({"op": "remove", "path": pointer}));
        serde_json::Value::from(operations).to_string()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, step)| match step {
            Step::Key(key) if index == 0 => write!(out, "{key}"),
            Step::Key(key) => write!(out, ".{key}"),
            Step::Item(_, Some(name)) => write!(out, "[{name}]"),
            Step::Item(at, None) => write!(out, "[{at}]"),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: FieldPath,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    /// Where it shows in the later version: the field, or the key above one that is gone.
    pub span: Span,
}

/// The outermost fields that differ, in the later version's order and then those that are gone.
pub fn differences(before: &Node, after: &Node, whole: Span) -> Vec<Difference> {
    let mut found = Vec::new();
    descend(before, after, whole, &mut FieldPath::default(), &mut found);
    found
}

fn descend(
    before: &Node,
    after: &Node,
    above: Span,
    path: &mut FieldPath,
    found: &mut Vec<Difference>,
) {
    let by_name = [before, after]
        .iter()
        .all(|list| list.items().iter().all(|item| item.at("name").is_some()));
    let (old, new) = (children(before, by_name), children(after, by_name));
    let key = |step: &Step| match *step {
        Step::Key(name) | Step::Item(_, Some(name)) => (name, 0),
        Step::Item(at, None) => ("", at),
    };
    let mut unmatched: std::collections::BTreeMap<_, _> =
        old.iter().map(|child| (key(&child.0), *child)).collect();
    let mut pairs: Vec<_> = new
        .iter()
        .map(|&(step, entry)| (step, unmatched.remove(&key(&step)).map(|old| old.1), Some(entry)))
        .collect();
    pairs.extend(unmatched.into_values().map(|(step, entry)| (step, Some(entry), None)));
    for (step, before, after) in pairs {
        path.0.push(step);
        let span = after.map_or(above, |entry| entry.span().first_line());
        // A map that is gone or new is compared with an empty one, down to its own fields.
        let is_holder = |entry: Entry| {
            entry.value.is_map()
                && matches!(
                    entry.key,
                    "metadata" | "annotations" | "labels" | "data" | "stringData"
                )
        };
        let nothing = Node::map(&[], span);
        match (before, after) {
            (Some(old), Some(new)) if old.value.same_data(&new.value) => {}
            (Some(Entry { value: old, .. }), Some(Entry { value: new, .. }))
                if old.is_map() && new.is_map() || old.is_list() && new.is_list() =>
            {
                descend(&old, &new, span, path, found);
            }
            (Some(old), None) if is_holder(old) => descend(&old.value, &nothing, span, path, found),
            _ => found.push(Difference { path: path.clone(), before, after, span }),
        }
        path.0.pop();
    }
}

fn children(node: &Node, by_name: bool) -> Vec<(Step, Entry)> {
    let item = |(at, item): (usize, &Node)| {
        (Step::Item(at, by_name.then(|| item.text_at("name"))), Entry::new("", *item))
    };
    let entries = node.entries().iter().map(|entry| (Step::Key(entry.key), *entry));
    entries.chain(node.items().iter().enumerate().map(item)).collect()
}
