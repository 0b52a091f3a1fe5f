//! Decides which object of the later commit is which of the earlier one.
//!
//! Deployments are paired first, then the objects within each pair. What is left over on one side
//! may have moved to another deployment.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Delta, address};
use crate::deploy::{Applied, Deployment, Fleet};
use crate::kube::Id;
use crate::text::is_templated;

/// The earlier version of something, and the later one.
type Pair<T> = [Option<T>; 2];

struct Sides<'a> {
    fleets: [&'a Fleet<'a>; 2],
    /// The clusters that both have. Each is named after a folder, which a change may rename.
    lasting: FxHashSet<&'a str>,
}

pub(super) fn deltas<'a>(before: &'a Fleet<'a>, after: &'a Fleet<'a>) -> Vec<Delta<'a>> {
    let names = |fleet: &'a Fleet| -> FxHashSet<_> {
        fleet.clusters.iter().map(|cluster| cluster.name.as_str()).collect()
    };
    let sides = Sides { fleets: [before, after], lasting: &names(before) & &names(after) };
    let pairs = sides.deployments();
    let (failing, veiled) = (failing(&pairs), veiled(&pairs));
    let mut deltas = Vec::new();
    for pair in pairs {
        let is_below = |marked: &FxHashSet<usize>| {
            let lineage = |side: usize| {
                pair[side].into_iter().flat_map(move |own| [before, after][side].lineage(own))
            };
            lineage(0).chain(lineage(1)).any(|link| marked.contains(&address(link)))
        };
        let [old, new] = pair.map(|deployment| deployment.and_then(|it| it.spec));
        let is_declared_alike = old.zip(new).is_some_and(|(a, b)| a.node.same_data(&b.node));
        // A parent that fails may have left out its children, or its patches on them.
        let is_blind = pair.iter().flatten().any(|deployment| deployment.fails())
            || !is_declared_alike && is_below(&failing)
            || pair.iter().any(Option::is_none) && is_below(&veiled);
        if !is_blind {
            deltas.extend(compare(pair, &veiled));
        }
    }
    sides.without_strays(sides.join_moves(deltas))
}

/// Both versions of each deployment that does not build on one side.
fn failing(pairs: &[Pair<&Deployment>]) -> FxHashSet<usize> {
    let fails = |pair: &&Pair<&Deployment>| pair.iter().flatten().any(|it| it.fails());
    pairs.iter().filter(fails).flatten().flatten().map(|it| address(*it)).collect()
}

/// Each deployment whose other version has an unseen part of its own, which may hold its objects.
fn veiled(pairs: &[Pair<&Deployment>]) -> FxHashSet<usize> {
    let unseen = |deployment: &Deployment| -> FxHashSet<_> {
        deployment.unseen.iter().map(|unseen| (unseen.what, unseen.span.text())).collect()
    };
    let both = pairs.iter().filter_map(|&[old, new]| old.zip(new));
    both.flat_map(|(old, new)| [(old, new), (new, old)])
        .filter(|(own, other)| !unseen(other).is_subset(&unseen(own)))
        .map(|(own, _)| address(own))
        .collect()
}

fn compare<'a>(pair: Pair<&'a Deployment>, veiled: &FxHashSet<usize>) -> Vec<Delta<'a>> {
    let is_same = |a: Applied, b: Applied| {
        a.object.id == b.object.id && a.object.node.same_data(&b.object.node)
    };
    if let [Some(old), Some(new)] = pair
        && old.objects.len() == new.objects.len()
        && old.applied().zip(new.applied()).all(|(a, b)| is_same(a, b))
    {
        return Vec::new();
    }
    let mut objects: BTreeMap<Id, Pair<Applied>> = BTreeMap::new();
    for (side, deployment) in pair.into_iter().enumerate() {
        for applied in deployment.into_iter().flat_map(Deployment::applied) {
            objects.entry(applied.object.id).or_default()[side] = Some(applied);
        }
    }
    objects.retain(|_, pair| !matches!(*pair, [Some(a), Some(b)] if is_same(a, b)));

    // A name with a variable in it may stand for any name that only the other side has.
    let lone = |side: usize| objects.iter().filter(move |(_, pair)| pair[1 - side].is_none());
    let is_open = |id: &Id| is_templated(id.name) || is_templated(id.namespace);
    let [gone, new] =
        [0, 1].map(|side| lone(side).map(|(id, _)| id.kind).collect::<FxHashSet<_>>());
    let open = lone(0).chain(lone(1)).filter(|(id, _)| is_open(id)).map(|(id, _)| id.kind);
    let unsure: FxHashSet<_> =
        open.filter(|kind| gone.contains(kind) && new.contains(kind)).collect();

    let is_sure = |pair: &&Pair<Applied>| match pair {
        [Some(only), None] | [None, Some(only)] => {
            !veiled.contains(&address(only.by)) && !unsure.contains(only.object.id.kind)
        }
        _ => true,
    };
    let delta = |&[before, after]: &Pair<Applied<'a>>| Delta {
        before,
        after,
        has_moved: false,
        left_behind: pair[1],
    };
    objects.values().filter(is_sure).map(delta).collect()
}

impl<'a> Sides<'a> {
    fn is_run(&self, side: usize, deployment: &Deployment) -> bool {
        deployment.spec.is_some() && !self.fleets[side].cluster_of(deployment).dormant
    }

    /// The cluster of a deployment, if a controller runs it and both sides have that cluster.
    fn home(&self, side: usize, deployment: &Deployment) -> Option<&'a str> {
        let name = self.fleets[side].cluster_of(deployment).name.as_str();
        Some(name).filter(|name| self.is_run(side, deployment) && self.lasting.contains(name))
    }

    /// In a cluster that was renamed, a deployment is known by the folder that it builds.
    fn deployments(&self) -> Vec<Pair<&'a Deployment>> {
        let mut alike: BTreeMap<_, [Vec<&Deployment>; 2]> = BTreeMap::new();
        for (side, fleet) in self.fleets.into_iter().enumerate() {
            for deployment in &fleet.deployments {
                let cluster = fleet.cluster_of(deployment).name.as_str();
                let place = match self.lasting.contains(cluster) {
                    true => (Some(cluster), ""),
                    false => (None, deployment.folder()),
                };
                let key = (place, deployment.destination, deployment.spec.map(|spec| spec.id));
                alike.entry(key).or_default()[side].push(deployment);
            }
        }
        let mut pairs = Vec::new();
        for [old, new] in alike.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                pairs.push([Some(*old), Some(*new)]);
            } else {
                pairs.extend(old.into_iter().map(|old| [Some(old), None]));
                pairs.extend(new.into_iter().map(|new| [None, Some(new)]));
            }
        }
        pairs
    }

    /// Joins each removal with the addition of that object somewhere else.
    fn join_moves(&self, mut deltas: Vec<Delta<'a>>) -> Vec<Delta<'a>> {
        let key = |applied: Applied| (applied.by.destination, applied.object.id);
        let mut added: BTreeMap<_, Vec<Applied>> = BTreeMap::new();
        for new in deltas.extract_if(.., |delta| delta.before.is_none()).filter_map(|it| it.after) {
            added.entry(key(new)).or_default().push(new);
        }
        deltas.retain_mut(|delta| {
            let (Some(old), None) = (delta.before, delta.after) else { return true };
            let Some(candidates) = added.get_mut(&key(old)) else { return true };
            let Some(at) = self.successor(old, candidates) else { return true };
            let new = candidates.remove(at);
            delta.after = Some(new);
            delta.has_moved = self.home(0, old.by).or(self.home(1, new.by)).is_some();
            delta.has_moved || !old.object.node.same_data(&new.object.node)
        });
        let addition =
            |new| Delta { before: None, after: Some(new), has_moved: false, left_behind: None };
        deltas.extend(added.into_values().flatten().map(addition));
        deltas
    }

    /// A file that a controller starts or stops applying also leaves or joins those that none
    /// applies, which changes no cluster.
    fn without_strays(&self, mut deltas: Vec<Delta<'a>>) -> Vec<Delta<'a>> {
        let lone = |delta: &Delta<'a>| {
            let (side, only) = match (delta.before, delta.after) {
                (Some(only), None) => (0, only),
                (None, Some(only)) => (1, only),
                _ => return None,
            };
            Some((side, self.is_run(side, only.by), only.object.span().path()))
        };
        let all: FxHashSet<_> = deltas.iter().filter_map(lone).collect();
        let is_stray = |(side, is_run, file): (usize, bool, _)| {
            !is_run && all.contains(&(1 - side, true, file))
        };
        deltas.retain(|delta| !lone(delta).is_some_and(is_stray));
        deltas
    }

    /// Which of the objects with the identity of `old` is the same one in a cluster.
    fn successor(&self, old: Applied, candidates: &[Applied]) -> Option<usize> {
        let home = self.home(0, old.by);
        let is_unplaced = |new: &Applied| home.is_none() && self.home(1, new.by).is_none();
        let is_neighbour = |new: &Applied| home.is_some() && self.home(1, new.by) == home;
        let is_copy =
            |new: &Applied| is_unplaced(new) && new.object.node.same_data(&old.object.node);
        // Flux and Argo CD may share a cluster, though neither entry point leads to the other.
        let is_likely = |new: &Applied| match (old.by.spec, new.by.spec) {
            (Some(_), Some(_)) => old.by.tool != new.by.tool,
            _ => is_unplaced(new),
        };
        let only = Some(0).filter(|_| matches!(candidates, [new] if is_likely(new)));
        candidates.iter().position(is_neighbour).or(candidates.iter().position(is_copy)).or(only)
    }
}
