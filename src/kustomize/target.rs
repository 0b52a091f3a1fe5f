//! The `target` of a patch, and the `select` and `reject` of a replacement.

use super::pattern::Pattern;
use super::resource::{Gvk, Resource};
use super::resources::Resources;
use super::{Fault, Outcome};
use crate::kube::{LabelSelector, Object};
use crate::yaml::Node;

pub struct Target {
    pub group: Pattern,
    pub version: Pattern,
    pub kind: Pattern,
    pub name: Pattern,
    pub namespace: Pattern,
    pub labels: LabelSelector,
    pub annotations: LabelSelector,
}

impl Target {
    pub fn read(node: &Node) -> Outcome<Target> {
        let span = |key| node.get(key).map_or(node.span, |value| value.span);
        let pattern = |key| Pattern::whole(node.text_at(key), span(key));
        let selector = |key| {
            LabelSelector::parse(node.text_at(key))
                .map_err(|reason| Fault::invalid(span(key), reason))
        };
        Ok(Target {
            group: pattern("group")?,
            version: pattern("version")?,
            kind: pattern("kind")?,
            name: pattern("name")?,
            namespace: pattern("namespace")?,
            labels: selector("labelSelector")?,
            annotations: selector("annotationSelector")?,
        })
    }

    pub fn matches_kind(&self, gvk: &Gvk) -> bool {
        self.kind.matches(gvk.kind)
            && self.group.matches(gvk.group)
            && self.version.matches(gvk.version)
    }

    pub fn matches_metadata(&self, object: &Node) -> bool {
        self.labels.matches(object.entries_at("metadata.labels"))
            && self.annotations.matches(object.entries_at("metadata.annotations"))
    }

    /// Those that pass `test`, which must turn down any that never had a matching name.
    pub fn find(
        &self,
        resources: &mut Resources,
        test: impl Fn(&Resource) -> bool,
    ) -> Vec<(usize, &'static Resource)> {
        let passes = |(_, resource): &(usize, &'static Resource)| test(resource);
        match self.name.literal() {
            Some(name) => resources.named(name).into_iter().filter(passes).collect(),
            None => resources.iter().filter(passes).collect(),
        }
    }

    /// What a patch applies to. The first and the present name count, and likewise the namespace.
    pub fn select(&self, resources: &mut Resources) -> Vec<(usize, &'static Resource)> {
        self.find(resources, |resource| {
            self.matches_kind(&resource.id.gvk) && {
                let ids = [resource.id, resource.first_id()];
                ids.iter().any(|id| self.name.matches(id.name))
                    && ids.iter().any(|id| self.namespace.matches(id.namespace))
                    && self.matches_metadata(&resource.node)
            }
        })
    }
}

/// Whether a target takes `object` under one of `names`. The namespace is left out, as the object
/// may have had another when the patch met it.
pub fn may_select(target: &Node, object: &Object, names: &[&str]) -> bool {
    Target::read(target).is_ok_and(|target| {
        target.kind.matches(object.id.kind)
            && names.iter().any(|name| target.name.matches(name))
            && target.matches_metadata(&object.node)
    })
}
