//! What is known of Kubernetes' own kinds without asking a cluster.

use std::sync::LazyLock;

use crate::text::arena;
use crate::yaml::{self, Node};

static SCHEMA: LazyLock<Node> = LazyLock::new(|| yaml::table(include_str!("data/schema.yaml")));

fn group_entry(group: &str) -> Option<&'static Node> {
    SCHEMA.get("groups")?.get(group)
}

/// Whether this is one of Kubernetes' own API groups.
pub fn is_built_in(group: &str) -> bool {
    group_entry(group).is_some()
}

/// Whether this is a built-in kind that has no namespace.
pub fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    group_entry(group).is_some_and(|kinds| kinds.items().iter().any(|k| k.text() == Some(kind)))
}

/// The fields that tell apart the items of the list at `path`, which holds map keys only.
/// Empty when the list is atomic or holds scalars, or the kind is unknown.
pub fn merge_keys(group: &str, kind: &str, path: &[&str]) -> &'static [&'static str] {
    let list = path.iter().fold(Shape::of(group, kind), |shape, key| shape?.field(key));
    list.and_then(Shape::merge_keys).unwrap_or(&[])
}

/// A part of a built-in kind that leads to lists which merge. A list and its items share one.
#[derive(Clone, Copy)]
pub struct Shape(&'static Fields);

struct Fields {
    keys: Option<&'static [&'static str]>,
    below: &'static [(&'static str, Shape)],
}

static KINDS: LazyLock<[Option<Shape>; 2]> =
    LazyLock::new(|| ["kinds", "any kind"].map(|key| SCHEMA.get(key).map(Shape::read)));

impl Shape {
    pub fn of(group: &str, kind: &str) -> Option<Shape> {
        let [kinds, any] = *KINDS;
        kinds?
            .field(group)
            .and_then(|kinds| kinds.field(kind))
            .or(any.filter(|_| is_built_in(group)))
    }

    pub fn field(self, key: &str) -> Option<Shape> {
        self.0.below.iter().find(|(known, _)| *known == key).map(|(_, shape)| *shape)
    }

    /// `None` for an atomic list; empty for a set of scalars.
    pub fn merge_keys(self) -> Option<&'static [&'static str]> {
        self.0.keys
    }

    fn read(node: &Node) -> Shape {
        let texts = |keys: &Node| arena::slice(&keys.texts().collect::<Vec<_>>());
        let fields = node.entries().iter().filter(|entry| entry.key != "$keys");
        let below: Vec<_> = fields.map(|entry| (entry.key, Shape::read(&entry.value))).collect();
        Shape(arena::value(Fields {
            keys: node.get("$keys").map(texts),
            below: arena::slice(&below),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_built_in_kinds_only() {
        assert!(
            is_built_in("") && is_built_in("apps") && !is_built_in("gateway.networking.k8s.io")
        );
        assert!(
            is_cluster_scoped("", "Namespace") && !is_cluster_scoped("example.com", "Namespace")
        );
        let ports = ["spec", "template", "spec", "containers", "ports"];
        assert_eq!(merge_keys("apps", "Deployment", &ports), ["containerPort", "protocol"]);
        assert_eq!(merge_keys("", "Secret", &["metadata", "ownerReferences"]), ["uid"]);
        assert!(merge_keys("", "Pod", &["spec", "tolerations"]).is_empty());
        assert!(merge_keys("example.com", "Deployment", &ports).is_empty());
    }
}
