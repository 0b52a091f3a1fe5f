//! The objects that a kustomization has gathered so far, in order, findable by name.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resource::{Identity, Resource};
use crate::kube::Object;
use crate::text::{Span, arena};

/// Up to this many, scanning is quicker than keeping an index.
const FEW: usize = 64;

#[derive(Default)]
pub struct Resources {
    /// A deleted one leaves a gap, so that places stay valid.
    places: Vec<Option<&'static Resource>>,
    /// The entry that brought in each.
    listed: Vec<Span>,
    /// Places by every name that they have had. Made on first use.
    by_name: Option<FxHashMap<&'static str, Vec<usize>>>,
    /// Two may have the same identity.
    pub may_clash: bool,
    /// Shared by the aims that miss, until an object comes, goes or is renamed.
    objects: Option<Arc<[Object]>>,
}

impl Resources {
    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &'static Resource)> {
        self.places.iter().enumerate().filter_map(|(at, place)| Some((at, (*place)?)))
    }

    pub fn all(&self) -> Vec<(usize, &'static Resource)> {
        self.iter().collect()
    }

    pub fn get(&self, at: usize) -> Option<&'static Resource> {
        self.places[at]
    }

    pub fn listed_at(&self, at: usize) -> Span {
        self.listed[at]
    }

    /// Adds some that do not clash with each other.
    pub fn extend(&mut self, resources: &[&'static Resource], listed: Span) {
        self.may_clash |= !self.places.is_empty();
        self.objects = None;
        for &resource in resources {
            if let Some(index) = &mut self.by_name {
                add_names(index, self.places.len(), resource);
            }
            self.places.push(Some(resource));
            self.listed.push(listed);
        }
    }

    pub fn push(&mut self, resource: Resource, listed: Span) {
        self.extend(&[arena::value(resource)], listed);
    }

    pub fn set(&mut self, at: usize, resource: Resource) {
        if self.places[at].is_none_or(|old| old.id != resource.id) {
            self.may_clash = true;
            self.objects = None;
            if let Some(index) = &mut self.by_name {
                index.entry(resource.id.name).or_default().push(at);
            }
        }
        self.places[at] = Some(arena::value(resource));
    }

    pub fn remove(&mut self, at: usize) {
        self.places[at] = None;
    }

    pub fn doubt(&mut self, at: usize) {
        if let Some(resource) = self.places[at].filter(|resource| !resource.is_doubtful) {
            self.set(at, resource.doubted());
        }
    }

    /// Those that have or had this name.
    pub fn named(&mut self, name: &str) -> Vec<(usize, &'static Resource)> {
        let has_name =
            |(_, resource): &(usize, &Resource)| resource.ids().any(|id| id.name == name);
        if self.places.len() <= FEW {
            return self.iter().filter(has_name).collect();
        }
        let mut index = self.by_name.take().unwrap_or_else(|| {
            let mut index = FxHashMap::default();
            self.iter().for_each(|(at, resource)| add_names(&mut index, at, resource));
            index
        });
        let found = index.get_mut(name).map_or(Vec::new(), |places| {
            places.sort_unstable();
            places.dedup();
            places.iter().filter_map(|&at| Some((at, self.places[at]?))).filter(has_name).collect()
        });
        self.by_name = Some(index);
        found
    }

    /// Those that have or had this identity.
    pub fn known_as(&mut self, wanted: &Identity) -> Vec<(usize, &'static Resource)> {
        let mut found = self.named(wanted.name);
        found.retain(|(_, resource)| resource.ids().any(|id| id == *wanted));
        found
    }

    /// All of them, as they were when one last came or was renamed, or at [`Self::refresh`].
    pub fn objects(&mut self) -> Arc<[Object]> {
        let present = self.places.iter().flatten();
        self.objects
            .get_or_insert_with(|| present.map(|resource| resource.object()).collect())
            .clone()
    }

    pub fn refresh(&mut self) {
        self.objects = None;
    }
}

fn add_names(index: &mut FxHashMap<&'static str, Vec<usize>>, at: usize, resource: &Resource) {
    resource.ids().for_each(|id| index.entry(id.name).or_default().push(at));
}
