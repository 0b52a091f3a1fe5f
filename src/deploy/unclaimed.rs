//! The repository as it stands before any controller is followed: each kustomization that no other
//! lists, and each folder of manifests that none of them reads.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::inventory::is_chart;
use super::scaffolding::{environment_of, is_scaffolding};
use super::{Deployment, Hints, Inventory, argocd, flux, objects_in, paths_read};
use crate::kube::Object;
use crate::kustomize::{Builder, FaultKind, Role};
use crate::repo::{File, Snapshot, path};

pub(super) fn units(
    snapshot: &Snapshot,
    builder: &Builder,
    inventory: &Inventory,
    hints: &Hints,
) -> Vec<Deployment> {
    let is_meant = |folder: &str| !is_scaffolding(snapshot, folder, &hints.asked_about);
    let build_all = |folders: Vec<&'static str>| -> Vec<Deployment> {
        let meant = folders.into_par_iter().with_max_len(1).filter(|folder| is_meant(folder));
        meant.filter_map(|folder| built(snapshot, builder, folder)).collect()
    };
    let mut units = build_all(builder.tops());
    let mut read: FxHashSet<&str> = paths_read(&units).collect();

    // These are listed only by test data.
    let others = inventory.kustomizations.iter().filter(|file| !read.contains(file.path));
    let mut others = build_all(others.map(|file| file.folder()).collect());
    let listed = others.iter().flat_map(|unit| &unit.inputs);
    let listed: FxHashSet<&str> =
        listed.filter(|input| input.listed_at.is_some()).map(|input| input.file.path).collect();
    others.retain(|unit| unit.top().is_none_or(|top| !listed.contains(top.path)));
    read.extend(paths_read(&others));
    units.extend(others);

    let mut loose = inventory.manifests.clone();
    loose.retain(|file| !read.contains(file.path));
    units.extend(gathered(inventory, &loose));
    units
}

fn built(snapshot: &Snapshot, builder: &Builder, folder: &'static str) -> Option<Deployment> {
    // A file that does not parse is reported with the inventory, unless it is a template.
    let file = builder.file_in(folder).filter(|file| file.parsed().error.is_none())?;
    let mut unit = Deployment { folders: vec![(folder, file.start())], ..Deployment::default() };
    let spec = file.parsed().documents.first();
    if spec.is_none_or(super::kustomization::is_blank) {
        // Each entry is commented out. kustomize refuses that, but nothing here asks it to build.
        unit.read(file, Role::Kustomization, None);
        return Some(unit);
    }
    unit.take(builder.build(folder));
    let lacks_input = unit.build_faults.iter().any(|fault| fault.kind == FaultKind::MissingFile);
    if spec.is_some_and(|spec| spec.text_at("kind") == "Component") {
        // What a component's patches hit depends on the build that takes it in.
        use FaultKind::{Invalid, PatchFails, PatchWithoutObject};
        unit.build_faults
            .retain(|fault| !matches!(fault.kind, Invalid | PatchFails | PatchWithoutObject));
        unit.builds.clear();
        unit.cannot_see("user of a component", file.start());
    } else if lacks_input && is_post_renderer(snapshot, folder) {
        unit.build_faults.clear();
        unit.cannot_see("Helm chart", file.start());
    }
    Some(unit)
}

/// A kustomization inside a chart works on a file that `helm template` writes just before.
pub(super) fn is_post_renderer(snapshot: &Snapshot, folder: &str) -> bool {
    is_chart(snapshot, folder) || is_chart(snapshot, path::parent(folder))
}

/// Flux syncs `clusters/NAME` with its subfolders, also where Terraform and not git says so.
pub(super) fn is_cluster_folder(folder: &str) -> bool {
    path::name(path::parent(folder)) == "clusters"
}

/// Groups files by the cluster that they would go to, which is mostly their folder.
fn gathered(inventory: &Inventory, files: &[&'static File]) -> Vec<Deployment> {
    let files: Vec<(&'static File, Vec<Object>)> =
        files.par_iter().map(|&file| (file, objects_in(file))).collect();
    let synced = files.iter().filter(|(file, objects)| {
        is_cluster_folder(file.folder()) && objects.iter().any(flux::is_kustomization)
    });
    let synced: FxHashSet<&str> = synced.map(|(file, _)| file.folder()).collect();

    let mut units: BTreeMap<_, Deployment> = BTreeMap::new();
    for (file, objects) in files {
        let folder = path::ancestors(file.path).find(|folder| synced.contains(folder));
        let folder = folder.unwrap_or(file.folder());
        // Applications in files named after different environments go to different clusters.
        let environment = environment_of(file.path)
            .filter(|_| objects.iter().any(|it| argocd::is_application(it) || argocd::is_set(it)));
        let is_switched_off = inventory.commented_out(file).is_some();
        let unit = units.entry((folder, is_switched_off, environment)).or_insert_with(|| {
            Deployment { folders: vec![(folder, file.start())], ..Deployment::default() }
        });
        unit.objects.extend(objects);
        unit.read(file, Role::Resource, None);
    }
    units.into_values().collect()
}
