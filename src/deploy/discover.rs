//! Finds each cluster's entry point with no configuration, and gathers what no cluster claims.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::{Entry, expand, is_deployer};
use super::hints::cluster_name;
use super::{
    Cluster, Context, Deployment, FaultKind, Fleet, Hints, Inventory, Origin, Tool, argocd, flux,
    paths_read, unapplied, unclaimed,
};
use crate::kube::Object;
use crate::kustomize::Builder;
use crate::repo::{Snapshot, path};

pub(super) fn fleet<'a>(snapshot: &'a Snapshot, builder: &Builder, hints: &'a Hints) -> Fleet<'a> {
    let inventory = Inventory::of(snapshot, hints);
    let unclaimed = unclaimed::units(snapshot, builder, &inventory, hints);

    let sources = flux::Sources::new(snapshot, &unclaimed);
    let mut entries = flux::entries(snapshot, hints, &unclaimed);
    let mut claims = flux::claims(&sources, &entries, &unclaimed);
    claims.extend(unclaimed.iter().flat_map(|unit| &unit.objects).flat_map(argocd::claims));
    let origin = Origin::infer(snapshot, &hints.repository, &claims);
    entries.extend(named_entries(hints, &entries));

    let context = Context { snapshot, builder, hints, origin: &origin, sources: &sources };
    let mut found = Found::default();
    let trees: Vec<_> = entries.par_iter().map(|entry| expand(&context, entry)).collect();
    for (entry, tree) in entries.iter().zip(trees) {
        found.add(entry.name.clone(), None, tree);
    }
    found.clusters.iter_mut().for_each(|cluster| cluster.bootstrapped = true);
    let rest = found.add_other_roots(&context, unclaimed);
    found.mark_dormant(&inventory);
    let has_v2 = found.deployments.iter().any(|deployment| deployment.tool == Tool::Flux);
    let named = hints.clusters.iter().filter(|(hint, _)| hint.controller == Tool::FluxV1);
    let mut flux_v1: Vec<_> = named.map(|(hint, _)| path::clamp(&hint.path)).collect();
    flux_v1.extend(flux::v1_folders(snapshot, &rest, has_v2).into_iter().map(String::from));
    for mut unit in rest {
        if flux_v1.iter().any(|folder| path::below(unit.folder(), folder).is_some()) {
            unit.tool = Tool::FluxV1;
        }
        found.add(unit.name(), Some(unit), Vec::new());
    }
    for (index, cluster) in found.clusters.iter_mut().enumerate() {
        let installer = entries.get(index).map_or(&[][..], |entry| &entry.beside);
        let members = &found.deployments[cluster.deployments.clone()];
        cluster.flux_version = flux::version_of(hints, &cluster.name, installer, members);
    }
    unapplied::excuse_gaps(snapshot, &mut found.deployments);
    unapplied::excuse_retired(builder, &mut found.deployments);
    found.finish(snapshot, hints, inventory, origin)
}

/// The configuration's entry points that inference did not find.
fn named_entries(hints: &Hints, known: &[Entry]) -> Vec<Entry> {
    let entry = |(hint, span): &(super::ClusterHint, _)| {
        let name = cluster_name(&hint.path);
        let root = match hint.controller {
            Tool::Flux => flux::assumed_root(&hint.path, *span),
            Tool::ArgoCd => argocd::root_application(&hint.path, *span),
            Tool::FluxV1 | Tool::Unknown => None,
        };
        let is_new = known.iter().all(|entry| entry.name != name);
        Some(Entry { name, roots: vec![root?], beside: Vec::new() }).filter(|_| is_new)
    };
    hints.clusters.iter().filter_map(entry).collect()
}

#[derive(Default)]
struct Found {
    clusters: Vec<Cluster>,
    names: FxHashSet<String>,
    deployments: Vec<Deployment>,
    /// The files that a controller reads.
    claimed: FxHashSet<&'static str>,
}

impl Found {
    /// Adds a cluster. `unit` holds the roots of `tree`, where they do not apply themselves.
    fn add(&mut self, name: String, unit: Option<Deployment>, tree: Vec<Deployment>) {
        self.claimed.extend(paths_read(&tree));
        let unit = unit.and_then(|mut unit| self.trim(&mut unit).then_some(unit));
        let start = self.deployments.len();
        let (holder, offset) = (unit.as_ref().map(|_| start), start + usize::from(unit.is_some()));
        let name = match unit.iter().chain(&tree).find_map(|first| first.inputs.first()) {
            Some(input) if self.names.contains(&name) => input.file.path.to_owned(),
            _ => name,
        };
        let cluster = self.clusters.len();
        self.deployments.extend(unit.map(|unit| Deployment { cluster, ..unit }));
        self.deployments.extend(tree.into_iter().map(|deployment| Deployment {
            cluster,
            parent: deployment.parent.map(|at| at + offset).or(holder),
            ..deployment
        }));
        self.names.insert(name.clone());
        let deployments = start..self.deployments.len();
        self.clusters.push(Cluster { name, deployments, ..Cluster::default() });
    }

    /// Takes out of `unit` what a controller applies. Gives whether anything is left.
    fn trim(&self, unit: &mut Deployment) -> bool {
        if let Some(top) = unit.top() {
            return !self.claimed.contains(top.path);
        }
        unit.inputs.retain(|input| !self.claimed.contains(input.file.path));
        unit.objects.retain(|object| !self.claimed.contains(object.node.span.path()));
        !unit.inputs.is_empty()
    }

    /// Makes a cluster of each unit with deployers that nothing else applies, and gives back the others.
    ///
    /// A unit's tree holds the trees of the units that it applies, so the largest come first.
    fn add_other_roots(
        &mut self,
        context: &Context,
        mut units: Vec<Deployment>,
    ) -> Vec<Deployment> {
        units.retain_mut(|unit| self.trim(unit));
        let deployers =
            |unit: &Deployment| unit.objects.iter().filter(|object| is_deployer(object)).count();
        let (roots, mut rest): (Vec<_>, Vec<_>) =
            units.into_iter().partition(|unit| deployers(unit) > 0);
        let mut trees: Vec<_> =
            roots.into_par_iter().map(|unit| (expand(context, &entry_of(&unit)), unit)).collect();
        trees.sort_by_key(|(tree, _)| Reverse(tree.len()));
        for (tree, mut unit) in trees {
            let before = deployers(&unit);
            match self.trim(&mut unit).then(|| deployers(&unit)) {
                None => {}
                Some(0) => rest.push(unit),
                Some(left) => {
                    let tree =
                        if left == before { tree } else { expand(context, &entry_of(&unit)) };
                    if unclaimed::is_cluster_folder(unit.folder())
                        && unit.objects.iter().any(flux::is_kustomization)
                    {
                        unit.tool = Tool::Flux;
                    }
                    self.add(unit.name(), Some(unit), tree);
                }
            }
        }
        rest.retain_mut(|unit| self.trim(unit));
        rest
    }

    /// Deployers that are commented out are not live. Nor are Flux Kustomizations beside bootstrapped
    /// clusters, unless they stand where clusters are kept; or in a folder whose kustomization
    /// another one builds without them.
    fn mark_dormant(&mut self, inventory: &Inventory) {
        let bootstrapped = self.clusters.partition_point(|cluster| cluster.bootstrapped);
        let (live, others) = self.clusters.split_at_mut(bootstrapped);
        let by_flux =
            self.deployments.iter().filter(|by| by.tool == Tool::Flux && by.spec.is_some());
        let built: FxHashMap<&str, usize> = by_flux.map(|by| (by.folder(), by.cluster)).collect();
        for cluster in others {
            let members = &mut self.deployments[cluster.deployments.clone()];
            let Some(unit) = members.first() else { continue };
            let is_in_live = live.iter().any(|it| path::below(&cluster.name, &it.name).is_some());
            let is_kept_with_clusters = path::ancestors(&cluster.name)
                .any(|above| path::name(above) == "clusters" && !is_in_live)
                || live.iter().any(|it| path::parent(&it.name) == path::parent(&cluster.name));
            let first = unit.first_file();
            let is_left_out = path::ancestors(&cluster.name).any(|above| {
                !above.is_empty() && built.get(above).is_some_and(|by| *by != unit.cluster)
            });
            cluster.dormant = first.is_some_and(|file| inventory.commented_out(file).is_some())
                || (!live.is_empty() || is_left_out)
                    && !is_kept_with_clusters
                    && members.iter().all(|member| member.tool != Tool::ArgoCd);
            for member in members.iter_mut().filter(|_| cluster.dormant) {
                member.faults.clear();
                member.patterns.clear();
            }
        }
    }

    fn finish<'a>(
        mut self,
        snapshot: &'a Snapshot,
        hints: &'a Hints,
        mut inventory: Inventory,
        origin: Origin,
    ) -> Fleet<'a> {
        for deployment in &mut self.deployments {
            // A manifest that one `include` leaves out may be another deployment's.
            let is_claimed = |fault: &super::Fault| {
                fault.evidence.related.iter().any(|(_, span)| self.claimed.contains(span.path()))
            };
            deployment
                .faults
                .retain(|fault| fault.kind != FaultKind::IncludeLeavesOut || !is_claimed(fault));
            flux::add_unseen_parts(deployment);
        }
        inventory.reclaim(snapshot, &paths_read(&self.deployments).collect());
        Fleet {
            snapshot,
            hints,
            inventory,
            origin,
            clusters: self.clusters,
            deployments: self.deployments,
        }
    }
}

fn entry_of(unit: &Deployment) -> Entry {
    let leads_back = |object: &&Object| {
        let named = ["spec.path", "spec.source.path"]
            .into_iter()
            .find_map(|field| object.node.at(field)?.text());
        is_deployer(object)
            && named
                .is_some_and(|folder| path::below(unit.folder(), &path::clamp(folder)).is_some())
    };
    Entry {
        name: unit.name(),
        roots: unit.objects.iter().filter(leads_back).copied().collect(),
        beside: unit.objects.clone(),
    }
}
