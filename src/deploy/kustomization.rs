//! The edits that Flux and Argo CD make to a kustomization before they build it.

use super::{Context, Deployment};
use crate::repo::{Lookup, path};
use crate::yaml::{Entry, Node};

pub(super) struct Kustomization {
    node: Node,
    is_edited: bool,
}

impl Kustomization {
    pub fn as_written(node: Node) -> Kustomization {
        Kustomization { node, is_edited: false }
    }

    pub fn generated(resources: Node) -> Kustomization {
        Kustomization {
            node: Node::map(&[Entry::new("resources", resources)], resources.span),
            is_edited: true,
        }
    }

    pub fn node(&self) -> Node {
        self.node
    }

    pub fn remove(&mut self, key: &str) {
        *self = Kustomization { node: self.node.without(key), is_edited: true };
    }

    pub fn set(&mut self, key: &'static str, value: Option<&Node>) {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            *self =
                Kustomization { node: self.node.with(Entry::new(key, *value)), is_edited: true };
        }
    }

    pub fn append(&mut self, key: &'static str, items: &[Node]) {
        if let Some(first) = items.first() {
            self.set(
                key,
                Some(&Node::list(&[self.node.items_at(key), items].concat(), first.span)),
            );
        }
    }

    pub fn merge(&mut self, key: &'static str, entries: &[Entry]) {
        for entry in entries {
            *self = Kustomization { node: self.node.with_below(&[key], *entry), is_edited: true };
        }
    }

    /// Appends items to a list, in place of those with the same `name`.
    pub fn replace_named(&mut self, key: &'static str, items: &[Node]) {
        if let Some(first) = items.first() {
            let is_replaced =
                |old: &Node| items.iter().any(|new| new.text_at("name") == old.text_at("name"));
            let kept = self.node.items_at(key).iter().filter(|old| !is_replaced(old));
            self.set(
                key,
                Some(&Node::list(&kept.chain(items).copied().collect::<Vec<_>>(), first.span)),
            );
        }
    }

    /// Takes the fields that a Flux Kustomization and an Argo CD source spell alike.
    pub fn take_common(&mut self, context: &Context, folder: &str, options: &Node) {
        self.set("namePrefix", options.at("namePrefix"));
        self.set("nameSuffix", options.at("nameSuffix"));
        self.append("patches", options.items_at("patches"));
        let is_missing = |component: &Node| {
            let place = path::join(folder, component.text().unwrap_or(""));
            place.is_none_or(|place| matches!(context.snapshot.lookup(&place), Lookup::Missing))
        };
        let mut components = options.items_at("components").to_vec();
        components.retain(|component| {
            !(options.is_true_at("ignoreMissingComponents") && is_missing(component))
        });
        self.append("components", &components);
    }

    pub fn build(self, context: &Context, folder: &str, deployment: &mut Deployment) {
        deployment.take(match self.is_edited {
            true => context.builder.build_as(folder, self.node),
            false => context.builder.build(folder),
        });
    }
}

/// Whether a kustomization says nothing beyond what it is.
pub(super) fn is_blank(node: &Node) -> bool {
    let is_header = |entry: &Entry| matches!(entry.key, "apiVersion" | "kind");
    node.entries().iter().all(|entry| is_header(entry) || entry.value.is_null()) && !node.is_list()
}
