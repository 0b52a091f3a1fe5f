//! The way to one field of an object, and the patch that removes it.

use std::fmt;

use serde_json::{Value, json};

use crate::kube::{self, Id};
use crate::yaml::{Entry, Node, pointer};

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Key(&'static str),
    /// An item of a list, with the field that tells it from the others where there is one.
    Item {
        at: usize,
        key: Option<Entry>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct FieldPath(pub Vec<Step>);

impl FieldPath {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|step| if let Step::Key(key) = step { Some(*key) } else { None })
    }

    /// Whether it leads into a list that has no keys, which every apply replaces whole.
    pub fn is_in_atomic_list(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::Item { key: None, .. }))
    }

    /// What stands here in another version of the object.
    pub fn find_in(&self, node: &Node) -> Option<Node> {
        self.0.iter().try_fold(*node, |node, step| match *step {
            Step::Key(key) => node.get(key).copied(),
            Step::Item { key: Some(key), .. } => {
                node.items().iter().find(|item| has_key(item, &key)).copied()
            }
            Step::Item { at, key: None } => node.items().get(at).copied(),
        })
    }

    pub fn pointer(&self) -> String {
        pointer(&self.0)
    }

    /// The type and the text of a `kubectl patch` that removes the field from the object `id`.
    ///
    /// A merge names list items, so it is right wherever they stand in the live list and whichever
    /// other patch ran first. Only built-in kinds can have one that goes into a list.
    pub fn removal(&self, id: Id) -> (&'static str, String) {
        let is_keys_only = self.0.iter().all(|step| matches!(step, Step::Key(_)));
        match self.merge_patch(id) {
            Some(patch) => (if is_keys_only { "merge" } else { "strategic" }, patch.to_string()),
            None => ("json", self.json_patch().to_string()),
        }
    }

    fn merge_patch(&self, id: Id) -> Option<Value> {
        let mut above: Vec<_> = self.keys().collect();
        self.0.iter().rev().try_fold(Value::Null, |below, step| match step {
            Step::Key(key) => above.pop().map(|_| json!({*key: below})),
            Step::Item { key, .. } => {
                let merge_key = kube::merge_keys(id.group, id.kind, &above).first()?;
                let key = key.filter(|key| key.key == *merge_key)?;
                let mut item = json!({key.key: scalar(&key.value)});
                let rest = if below.is_null() { json!({"$patch": "delete"}) } else { below };
                item.as_object_mut()?.extend(rest.as_object()?.clone());
                Some(json!([item]))
            }
        })
    }

    /// It fails if an item is no longer at its index.
    fn json_patch(&self) -> Value {
        let test = |(depth, step): (usize, &Step)| {
            let Step::Item { key: Some(key), .. } = step else { return None };
            let path = format!("{}/{}", pointer(&self.0[..=depth]), key.key);
            Some(json!({"op": "test", "path": path, "value": scalar(&key.value)}))
        };
        let tests = self.0.iter().enumerate().filter_map(test);
        tests.chain([json!({"op": "remove", "path": self.pointer()})]).collect()
    }
}

pub(super) fn has_key(item: &Node, key: &Entry) -> bool {
    item.get(key.key).is_some_and(|value| value.same_data(&key.value))
}

fn pointer(steps: &[Step]) -> String {
    let segment = |step: &Step| match step {
        Step::Key(key) => format!("/{}", pointer::escape(key)),
        Step::Item { at, .. } => format!("/{at}"),
    };
    steps.iter().map(segment).collect()
}

fn scalar(node: &Node) -> Value {
    let integer = node.integer().and_then(|integer| i64::try_from(integer).ok());
    integer.map_or_else(|| node.text().into(), Value::from)
}

impl fmt::Display for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if depth == 0 => write!(out, "{key}"),
            Step::Key(key) => write!(out, ".{key}"),
            Step::Item { key: Some(key), .. } => {
                write!(out, "[{}]", key.value.text().unwrap_or(""))
            }
            Step::Item { at, key: None } => write!(out, "[{at}]"),
        })
    }
}
