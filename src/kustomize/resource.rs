//! An object on its way through a build, with the names that it had before.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::edit::written;
use crate::kube::{self, Id, Object};
use crate::text::{EMPTY, Span, arena};
use crate::yaml::{self, Node, Reader};

/// What stands for the namespace of an object that cannot have one.
pub const NO_NAMESPACE: &str = "_non_namespaceable_";

/// Group, version and kind. As a filter, an empty part matches anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gvk {
    pub kind: &'static str,
    pub group: &'static str,
    pub version: &'static str,
}

impl Gvk {
    pub fn new(api_version: &'static str, kind: &'static str) -> Gvk {
        let (group, version) = api_version.split_once('/').unwrap_or((EMPTY, api_version));
        Gvk { group, version, kind }
    }

    pub fn of_object(node: &Node) -> Gvk {
        Gvk::new(node.text_at("apiVersion"), node.text_at("kind"))
    }

    /// From the keys `group`, `version` and `kind`.
    pub fn of_filter(node: &Node) -> Gvk {
        let [group, version, kind] = ["group", "version", "kind"].map(|key| node.text_at(key));
        Gvk { group, version, kind }
    }

    pub fn selects(&self, other: &Gvk) -> bool {
        let fits = |wanted: &str, found: &str| wanted.is_empty() || wanted == found;
        fits(self.kind, other.kind)
            && fits(self.group, other.group)
            && fits(self.version, other.version)
    }

    /// Whether kustomize's embedded schema has it.
    pub fn is_known(&self) -> bool {
        static KNOWN: LazyLock<FxHashSet<Gvk>> = LazyLock::new(|| {
            let versions = yaml::table(include_str!("data/kinds.yaml")).entries().iter();
            versions.flat_map(|api| api.value.texts().map(|kind| Gvk::new(api.key, kind))).collect()
        });
        KNOWN.contains(self)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.is_known() && kube::is_cluster_scoped(self.group, self.kind)
    }
}

/// What kustomize tells objects apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub name: &'static str,
    /// Never empty: `default` or [`NO_NAMESPACE`] stand in.
    pub namespace: &'static str,
    pub gvk: Gvk,
}

impl Identity {
    pub fn new(gvk: Gvk, namespace: &'static str, name: &'static str) -> Identity {
        let namespace = if gvk.is_cluster_scoped() { NO_NAMESPACE } else { or_default(namespace) };
        Identity { gvk, namespace, name }
    }

    pub fn of(node: &Node) -> Identity {
        let (namespace, name) = (node.text_at("metadata.namespace"), node.text_at("metadata.name"));
        Identity::new(Gvk::of_object(node), namespace, name)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.namespace == NO_NAMESPACE
    }
}

pub fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}

/// A list, newest first, that shares its tail with the copies it grew from.
#[derive(Clone, Copy)]
pub struct Trail<T: 'static>(Option<&'static (T, Trail<T>)>);

impl<T: Copy> Trail<T> {
    pub const EMPTY: Trail<T> = Trail(None);

    pub fn push(&mut self, item: T) {
        self.0 = Some(arena::value((item, *self)));
    }

    pub fn iter(self) -> impl Iterator<Item = T> {
        std::iter::successors(self.0, |(_, rest)| rest.0).map(|(item, _)| *item)
    }

    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

#[derive(Clone, Copy)]
pub struct Resource {
    pub node: Node,
    pub id: Identity,
    /// Kind, namespace and name before each step that may have changed them.
    earlier: Trail<[&'static str; 3]>,
    pub prefixes: Trail<&'static str>,
    pub suffixes: Trail<&'static str>,
    /// The `vars` that take their value from it.
    pub vars: Trail<&'static str>,
    /// Values that may stand in several of its fields as one.
    pub twins: Trail<&'static [Node]>,
    pub is_generated: bool,
    /// The `metadata` of the object under `generators` that made it.
    pub generator: Option<&'static Node>,
    pub needs_hash: bool,
    /// A step that was unseen or failed may have changed it, so nothing about it is a fault.
    pub is_doubtful: bool,
}

impl Resource {
    pub fn new(node: Node) -> Resource {
        Resource {
            node,
            id: Identity::of(&node),
            earlier: Trail::EMPTY,
            prefixes: Trail::EMPTY,
            suffixes: Trail::EMPTY,
            vars: Trail::EMPTY,
            twins: Trail::EMPTY,
            is_generated: false,
            generator: None,
            needs_hash: false,
            is_doubtful: false,
        }
    }

    pub fn with_node(&self, node: Node) -> Resource {
        if super::edit::is_same(&node, &self.node) {
            return *self;
        }
        Resource { node, id: Identity::of(&node), ..*self }
    }

    pub fn doubted(&self) -> Resource {
        Resource { is_doubtful: true, ..*self }
    }

    /// Records its present identity, by which patches and references can still find it.
    pub fn remembered(&self) -> Resource {
        let mut copy = *self;
        let now = [self.id.gvk.kind, self.id.namespace, self.id.name];
        if self.earlier.iter().next() != Some(now) {
            copy.earlier.push(now);
        }
        copy
    }

    /// kustomize keeps all of this in annotations, so a patch that clears those clears it too.
    pub fn forgetful(&self) -> Resource {
        Resource {
            vars: self.vars,
            twins: self.twins,
            is_doubtful: self.is_doubtful,
            ..Resource::new(self.node)
        }
    }

    /// Whether nothing but its node can have changed since it was `old`.
    pub fn has_history_of(&self, old: &Resource) -> bool {
        self.earlier.0.map(std::ptr::from_ref) == old.earlier.0.map(std::ptr::from_ref)
            && self.needs_hash == old.needs_hash
            && self.twins.is_empty() == old.twins.is_empty()
    }

    /// Whether kustomize has annotations of its own on it at this point.
    pub fn has_bookkeeping(&self) -> bool {
        self.is_generated || !self.earlier.is_empty()
    }

    pub fn earlier_ids(&self) -> impl Iterator<Item = Identity> + use<> {
        let gvk = self.id.gvk;
        let identity = move |[kind, namespace, name]: [&'static str; 3]| Identity {
            gvk: Gvk { kind, ..gvk },
            namespace,
            name,
        };
        self.earlier.iter().map(identity)
    }

    pub fn ids(&self) -> impl Iterator<Item = Identity> + use<> {
        std::iter::once(self.id).chain(self.earlier_ids())
    }

    pub fn first_id(&self) -> Identity {
        self.earlier_ids().last().unwrap_or(self.id)
    }

    /// The namespace as it is written, perhaps empty.
    pub fn namespace(&self) -> &'static str {
        self.node.text_at("metadata.namespace")
    }

    pub fn annotation(&self, key: &str) -> Option<&'static str> {
        self.node.at("metadata.annotations")?.get(key).map(written)
    }

    pub fn object(&self) -> Object {
        let Identity { gvk: Gvk { kind, group, .. }, name, .. } = self.id;
        let id = Id { kind, group, name, namespace: self.namespace() };
        Object { node: self.node, id, reader: Reader::Kustomize }
    }

    pub fn span(&self) -> Span {
        self.object().span()
    }
}
