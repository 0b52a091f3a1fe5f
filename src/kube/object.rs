//! A node that is a Kubernetes object.

use std::fmt;

use crate::text::{EMPTY, Span};
use crate::yaml::{Entry, Node, Reader};

/// What makes two objects the same one in a cluster. The API version is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id {
    pub kind: &'static str,
    pub namespace: &'static str,
    pub name: &'static str,
    /// Empty for the core group.
    pub group: &'static str,
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.namespace {
            "" => write!(out, "{}/{}", self.kind, self.name),
            namespace => write!(out, "{}/{namespace}/{}", self.kind, self.name),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub node: Node,
    pub id: Id,
    /// The tool that decides what its plain scalars mean.
    pub reader: Reader,
}

impl Object {
    /// `None` unless the node has a kind.
    pub fn new(node: Node, reader: Reader) -> Option<Object> {
        let id = Id {
            kind: node.get("kind")?.text()?,
            namespace: node.text_at("metadata.namespace"),
            name: node.text_at("metadata.name"),
            group: node.text_at("apiVersion").split_once('/').map_or(EMPTY, |(group, _)| group),
        };
        Some(Object { node, id, reader })
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.id.kind == kind && self.id.group == group
    }

    pub fn version(&self) -> &'static str {
        self.node.text_at("apiVersion").rsplit('/').next().unwrap_or("")
    }

    /// The line that stands for the object: its `kind`, which overlays leave alone.
    pub fn span(&self) -> Span {
        self.node.entry("kind").map_or_else(|| self.node.span.first_line(), Entry::span)
    }

    /// Whether `span` is in the document that declares the object, and not in a patch on it.
    pub fn is_own(&self, span: Span) -> bool {
        self.node.span.contains(span)
    }

    pub fn annotation(&self, key: &str) -> Option<&'static Entry> {
        self.node.at("metadata.annotations")?.entry(key)
    }

    pub fn label(&self, key: &str) -> Option<&'static Entry> {
        self.node.at("metadata.labels")?.entry(key)
    }
}

/// Calls `visit` with a document, or with each item where it is a `List` of any kind.
pub fn flatten_lists(document: &Node, visit: &mut impl FnMut(&Node)) {
    match document.get("items") {
        Some(items)
            if document.text_at("kind").ends_with("List")
                && (items.is_list() || items.is_null()) =>
        {
            items.items().iter().for_each(|item| flatten_lists(item, visit));
        }
        _ => visit(document),
    }
}
