//! What differs between two commits, or between git and a cluster.

mod deletion;
mod fields;
mod live;
mod ownership;

pub use deletion::{Cause, Deletion};
pub use fields::{Difference, FieldPath, Step, differences};
pub use live::Live;
pub use ownership::{Held, held_fields};

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::deploy::{Applied, Deployment, Fleet};
use crate::kube::{Id, Object};

pub struct Change<'a> {
    pub before: &'a Fleet<'a>,
    pub after: &'a Fleet<'a>,
    pub deltas: Vec<Delta<'a>>,
    /// The later version of each deployment that differs, by the address of the earlier one.
    successors: FxHashMap<usize, &'a Deployment>,
}

/// One object that is not as it was. With both sides, it was edited or has moved.
#[derive(Clone, Copy)]
pub struct Delta<'a> {
    pub before: Option<Applied<'a>>,
    pub after: Option<Applied<'a>>,
    /// Another deployment applies it now.
    pub has_moved: bool,
}

impl<'a> Delta<'a> {
    pub fn both(&self) -> Option<(Applied<'a>, Applied<'a>)> {
        self.before.zip(self.after)
    }
}

impl<'a> Change<'a> {
    pub fn between(before: &'a Fleet<'a>, after: &'a Fleet<'a>) -> Change<'a> {
        let mut pairs: BTreeMap<_, [Option<&Deployment>; 2]> = BTreeMap::new();
        for (side, fleet) in [before, after].into_iter().enumerate() {
            for deployment in &fleet.deployments {
                let key = (
                    fleet.cluster_of(deployment).name.as_str(),
                    deployment.destination,
                    deployment.spec.map(|spec| spec.id),
                );
                pairs.entry(key).or_default()[side] = Some(deployment);
            }
        }
        let mut change =
            Change { before, after, deltas: Vec::new(), successors: FxHashMap::default() };
        // Below a deployment that cannot be compared, what seems gone or new may only be out of sight.
        let blind = pairs
            .values()
            .filter(|pair| matches!(pair, [Some(old), Some(new)] if !are_comparable(old, new)));
        let blind: FxHashSet<usize> =
            blind.flatten().flatten().map(|deployment| address(deployment)).collect();
        let is_blind = |fleet: &Fleet, deployment| {
            fleet.lineage(deployment).any(|link| blind.contains(&address(link)))
        };
        for pair in pairs.into_values() {
            match pair {
                [Some(old), Some(new)]
                    if blind.contains(&address(old)) || is_same(&old.objects, &new.objects) => {}
                [Some(old), None] if old.fails() || is_blind(before, old) => {}
                [None, Some(new)] if new.fails() || is_blind(after, new) => {}
                [old, new] => change.compare(old, new),
            }
        }
        change.pair_moves();
        change
    }

    fn compare(&mut self, old: Option<&'a Deployment>, new: Option<&'a Deployment>) {
        self.successors.extend(old.map(address).zip(new));
        let mut sides: BTreeMap<Id, [Option<Applied>; 2]> = BTreeMap::new();
        for (side, deployment) in [old, new].into_iter().enumerate() {
            for applied in deployment.into_iter().flat_map(Deployment::applied) {
                sides.entry(applied.object.id).or_default()[side] = Some(applied);
            }
        }
        let differs = |pair: &[Option<Applied>; 2]| !matches!(pair, [Some(a), Some(b)] if a.object.node.same_data(&b.object.node));
        self.deltas.extend(sides.into_values().filter(differs).map(|[before, after]| Delta {
            before,
            after,
            has_moved: false,
        }));
    }

    /// Joins each removal with the addition of that object elsewhere in its cluster. Where no
    /// controller is known, or a whole cluster was renamed, any such place will do.
    fn pair_moves(&mut self) {
        let names = |fleet: &'a Fleet| {
            fleet.clusters.iter().map(|cluster| cluster.name.as_str()).collect::<FxHashSet<_>>()
        };
        let lasting = &names(self.before) & &names(self.after);
        let key = |fleet: &'a Fleet, Applied { by, object }: Applied| {
            let name = fleet.cluster_of(by).name.as_str();
            (
                Some(name).filter(|name| by.spec.is_some() && lasting.contains(name)),
                by.destination,
                object.id,
            )
        };
        let mut added: BTreeMap<_, Vec<Applied>> = BTreeMap::new();
        for applied in self
            .deltas
            .extract_if(.., |delta| delta.before.is_none())
            .filter_map(|delta| delta.after)
        {
            added.entry(key(self.after, applied)).or_default().push(applied);
        }
        self.deltas.retain_mut(|delta| {
            let (Some(old), None) = (delta.before, delta.after) else { return true };
            let key = key(self.before, old);
            let Some(candidates) = added.get_mut(&key).filter(|candidates| !candidates.is_empty())
            else {
                return true;
            };
            let twin =
                candidates.iter().position(|new| new.object.node.same_data(&old.object.node));
            if twin.is_none() && key.0.is_none() && candidates.len() > 1 {
                return true;
            }
            *delta = Delta {
                after: Some(candidates.remove(twin.unwrap_or(0))),
                has_moved: key.0.is_some(),
                ..*delta
            };
            delta.has_moved || twin.is_none()
        });
        self.deltas.extend(added.into_values().flatten().map(|new| Delta {
            before: None,
            after: Some(new),
            has_moved: false,
        }));
    }

    /// Each object that is on both sides and differs, or has moved.
    pub fn edits(&self) -> impl Iterator<Item = (Applied<'a>, Applied<'a>)> {
        self.deltas.iter().filter_map(Delta::both)
    }

    fn successor(&self, old: &Deployment) -> Option<&'a Deployment> {
        self.successors.get(&address(old)).copied()
    }
}

fn address(deployment: &Deployment) -> usize {
    std::ptr::from_ref(deployment).addr()
}

fn is_same(old: &[Object], new: &[Object]) -> bool {
    old.len() == new.len()
        && old
            .iter()
            .zip(new)
            .all(|(a, b)| a.node.same_data(&b.node) && a.id.namespace == b.id.namespace)
}

/// Both sides build, and no object can have moved into or out of something unseen.
fn are_comparable(old: &Deployment, new: &Deployment) -> bool {
    let unseen = |deployment: &Deployment| {
        deployment.unseen.iter().map(|unseen| unseen.what).collect::<Vec<_>>()
    };
    !old.fails() && !new.fails() && unseen(old) == unseen(new)
}
