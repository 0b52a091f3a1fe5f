//! Makes fields that name an object follow it to its new name and namespace.

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Field;
use super::edit::{each_item, is_scalar, is_string, written};
use super::layer::Run;
use super::resource::{Gvk, NO_NAMESPACE, Resource, Trail, or_default};
use super::resources::Resources;
use super::{Fault, Outcome};
use crate::yaml::Node;

/// Stands for every namespace in the keys of [`Index`].
const ANYWHERE: &str = "";

struct Index {
    /// By a name that they had, and the namespace that they are in.
    renamed: FxHashMap<(&'static str, &'static str), Vec<&'static Resource>>,
    /// Each first namespace, with a namespace that an object from it is in.
    moves: FxHashSet<(&'static str, &'static str)>,
}

impl Index {
    fn of(resources: &Resources) -> Index {
        let mut index = Index { renamed: FxHashMap::default(), moves: FxHashSet::default() };
        for (_, resource) in resources.iter() {
            for namespace in [resource.id.namespace, ANYWHERE] {
                index.moves.insert((resource.first_id().namespace, namespace));
                for earlier in resource.earlier_ids() {
                    let known = index.renamed.entry((earlier.name, namespace)).or_default();
                    if known.last().is_none_or(|last| !std::ptr::eq(*last, resource)) {
                        known.push(resource);
                    }
                }
            }
        }
        index
    }
}

impl Run<'_> {
    pub fn follow_references(&mut self) {
        let (index, config) = (Index::of(&self.resources), self.state.config());
        self.edit_all(|referrer, _| {
            let subjects = referrer
                .node
                .items_at("subjects")
                .iter()
                .filter(|_| referrer.id.gvk.kind == "RoleBinding");
            let mut namespaces = subjects
                .filter(|s| s.text_at("kind") == "ServiceAccount")
                .filter_map(|s| s.entry("namespace"));
            if let Some(blank) = namespaces.find(|entry| !is_string(&entry.value)) {
                return Err(Fault::invalid(
                    blank.span(),
                    "the namespace of a subject must be a string",
                ));
            }
            let mut references = config.references_from(referrer.first_id().gvk).peekable();
            if references.peek().is_none() {
                return Ok(*referrer);
            }
            let reach = reach(referrer);
            let node = references.try_fold(referrer.node, |node, (target, field)| {
                let search = Search { index: &index, referrer, reach: &reach, target, field };
                field.edit(&node, None, &mut |value| match value.is_list() {
                    true => each_item(value, |item| search.follow(item)),
                    false => search.follow(value),
                })
            })?;
            Ok(referrer.with_node(node))
        });
    }
}

/// The namespaces in which an object can refer to others.
fn reach(referrer: &Resource) -> Vec<&'static str> {
    if referrer.id.is_cluster_scoped() {
        return vec![ANYWHERE];
    }
    let mut reach = vec![referrer.id.namespace, NO_NAMESPACE];
    if referrer.id.gvk.kind == "RoleBinding" {
        let accounts = referrer
            .node
            .items_at("subjects")
            .iter()
            .filter(|s| s.text_at("kind") == "ServiceAccount");
        reach.extend(
            accounts.filter_map(|account| account.get("namespace")?.text()).map(or_default),
        );
        reach.sort_unstable();
        reach.dedup();
    }
    reach
}

struct Search<'a> {
    index: &'a Index,
    referrer: &'a Resource,
    reach: &'a [&'static str],
    target: &'a Gvk,
    field: &'a Field,
}

impl Search<'_> {
    fn follow(&self, value: &Node) -> Outcome<Node> {
        if value.is_null() {
            return Ok(*value);
        }
        if is_scalar(value) {
            return Ok(self.find(value, None)?.map_or(*value, |found| renamed(value, found)));
        }
        let Some(name) = value.entry("name") else {
            return Err(Fault::invalid(value.span, "kustomize needs a `name` in this reference"));
        };
        let Some(found) = self.find(&name.value, Some(value))? else { return Ok(*value) };
        let value = super::edit::with_value(value, name, renamed(&name.value, found));
        Ok(
            match found.node.entry_at("metadata.namespace").filter(|entry| !entry.value.is_empty())
            {
                Some(namespace) if value.text_at("namespace") != found.namespace() => {
                    value.with(*namespace)
                }
                _ => value,
            },
        )
    }

    /// The object that had `name`. A `holder` is the map that the name is in, if it is one.
    fn find(&self, name: &Node, holder: Option<&Node>) -> Outcome<Option<&'static Resource>> {
        let in_reach = self
            .reach
            .iter()
            .filter_map(|namespace| self.index.renamed.get(&(written(name), *namespace)));
        let mut found: Vec<_> =
            in_reach.flatten().copied().filter(|other| self.may_mean(other)).collect();
        if let Some(namespace) = holder.and_then(|holder| holder.get("namespace")).map(written) {
            let is_first =
                self.reach.iter().any(|now| self.index.moves.contains(&(namespace, *now)));
            found.retain(|other| {
                namespace == if is_first { other.first_id() } else { other.id }.namespace
            });
        }
        for allows_none in [true, false] {
            if found.len() > 1 {
                found.retain(|other| {
                    end_alike(other.prefixes, self.referrer.prefixes, allows_none)
                        && end_alike(other.suffixes, self.referrer.suffixes, allows_none)
                });
            }
        }
        let outcome = |other: &Resource| (other.id.name, holder.map(|_| other.namespace()));
        match found.iter().find(|other| outcome(other) != outcome(found[0])) {
            Some(_) if found.iter().any(|other| other.is_doubtful) => Ok(None),
            Some(other) => {
                let (one, other) = (found[0].object().id, other.object().id);
                Err(Fault::invalid(name.span, format!("this name could mean {one} or {other}")))
            }
            None => Ok(found.first().copied()),
        }
    }

    fn may_mean(&self, other: &Resource) -> bool {
        let was = |gvk: &Gvk| other.earlier_ids().any(|id| gvk.selects(&id.gvk));
        let role = self
            .referrer
            .node
            .get("roleRef")
            .filter(|_| self.field.path.ends_with(&["roleRef", "name"]));
        let role = role.and_then(|role| {
            Some(Gvk {
                group: written(role.get("apiGroup")?),
                kind: written(role.get("kind")?),
                version: "",
            })
        });
        was(self.target)
            && role.is_none_or(|role| was(&role))
            && (self.referrer.id.is_cluster_scoped()
                || other.id.is_cluster_scoped()
                || other.id.gvk.kind == "ServiceAccount" && !other.namespace().is_empty()
                || other.id.namespace == self.referrer.id.namespace)
    }
}

/// The reference was typed where it stands, whatever its object is now called.
fn renamed(name: &Node, object: &Resource) -> Node {
    if written(name) == object.id.name { *name } else { Node::string(object.id.name, name.span) }
}

/// Whether the outermost prefixes, or suffixes, of two objects are the same.
fn end_alike(a: Trail<&'static str>, b: Trail<&'static str>, allows_none: bool) -> bool {
    (allows_none || a.is_empty() == b.is_empty()) && a.iter().zip(b.iter()).all(|(a, b)| a == b)
}
