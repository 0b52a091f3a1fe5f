//! Nodes to and from JSON's data model, typed as kustomize types them.

use serde::{Serialize, Serializer};

use super::{Entry, Node, Reader, Value};
use crate::text::{Span, arena};

impl Node {
    /// Data that a controller makes, all traced to `span`.
    pub fn from_json(json: &serde_json::Value, span: Span) -> Node {
        let node = |json| Node::from_json(json, span);
        match json {
            serde_json::Value::Array(items) => {
                Node::list(&items.iter().map(node).collect::<Vec<_>>(), span)
            }
            serde_json::Value::Object(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| Entry::new(arena::text(key), node(value)));
                Node::map(&entries.collect::<Vec<_>>(), span)
            }
            serde_json::Value::String(text) => Node::string(arena::text(text), span),
            other => Node::plain(arena::text(&other.to_string()), span),
        }
    }

    /// A JSON merge patch: maps merge, null removes, anything else replaces.
    pub fn merged(&self, patch: &Node) -> Node {
        if !self.is_map() || !patch.is_map() {
            return *patch;
        }
        patch.entries().iter().fold(*self, |node, entry| match self.get(entry.key) {
            _ if entry.value.is_null() => node.without(entry.key),
            Some(old) => node.with(Entry { value: old.merged(&entry.value), ..*entry }),
            None => node.with(*entry),
        })
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Value::List(items) => out.collect_seq(items),
            Value::Map(entries) => out.collect_map(entries.iter().map(|e| (e.key, &e.value))),
            Value::Scalar(text, _) => {
                if self.is_null() {
                    out.serialize_unit()
                } else if let Some(boolean) = self.boolean_for(Reader::Kustomize) {
                    out.serialize_bool(boolean)
                } else if let Some(integer) = self.integer().and_then(|n| i64::try_from(n).ok()) {
                    out.serialize_i64(integer)
                } else if let Some(number) = self.number() {
                    out.serialize_f64(number)
                } else {
                    out.serialize_str(text)
                }
            }
        }
    }
}
