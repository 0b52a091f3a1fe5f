//! Tells the gaps that are meant from the faults, in what no controller applies.

use std::cell::LazyCell;

use ignore::gitignore::GitignoreBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::feeds_a_secret;
use super::{Deployment, Fault, FaultKind, Tool};
use crate::kustomize::{self, Builder, Role};
use crate::repo::{File, Snapshot, path};
use crate::text::{Evidence, Span};
use crate::yaml::Node;

/// A kustomization that is built by hand, by a script or as another repository's base may lack
/// things in git.
///
/// With no controller in sight one elsewhere may build it, so the signs must then be plainer.
pub(super) fn excuse_gaps(snapshot: &Snapshot, deployments: &mut [Deployment]) {
    let has_controller = deployments.iter().any(|it| it.spec.is_some());
    let written = LazyCell::new(|| written_by_scripts(snapshot));
    // One note serves all that a pattern hides.
    let mut named = FxHashSet::default();
    let units = deployments.iter_mut().filter(|it| it.tool == Tool::Unknown);
    for unit in units.filter(|unit| !unit.build_faults.is_empty()) {
        for fault in std::mem::take(&mut unit.build_faults) {
            let is_missing = fault.kind == kustomize::FaultKind::MissingFile;
            let wanted = wanted_by(&fault.evidence).filter(|_| is_missing);
            let is_meant = |pattern: &String| {
                is_by_name(pattern)
                    || is_simply_missing(&fault)
                        && (has_controller || feeds_a_secret(snapshot, fault.evidence.span))
            };
            let pattern = wanted.as_ref().and_then(|wanted| ignore_pattern(snapshot, wanted));
            if let Some(pattern) = pattern.filter(is_meant) {
                if named.insert(pattern) {
                    unit.fault(FaultKind::InputKeptOutOfGit, fault.evidence);
                }
            } else if let Some(&line) = wanted.and_then(|wanted| written.get(last_two(&wanted))) {
                unit.fault(FaultKind::InputMadeByScript, fault.evidence.see("script", line));
            } else if fault.evidence.fact("lacks") == Some("metadata.namespace") {
                unit.cannot_see("user of a base", fault.evidence.span);
            } else {
                unit.build_faults.push(fault);
            }
        }
        excuse_stencil(snapshot, unit, if has_controller { 1 } else { 2 });
    }
}

fn excuse_stencil(snapshot: &Snapshot, unit: &mut Deployment, least_entries: usize) {
    if unit.top().is_some_and(|top| is_stencil(snapshot, top, least_entries)) {
        let faults = unit.build_faults.extract_if(.., |fault| is_simply_missing(fault));
        if let Some(first) = faults.min_by_key(|fault| fault.evidence.span.order()) {
            let wanted = wanted_by(&first.evidence);
            unit.fault(FaultKind::KustomizationAlone, first.evidence.with_some("path", wanted));
        }
    }
}

/// No file has a name so near that a slip would explain it.
pub(super) fn is_simply_missing(fault: &kustomize::Fault) -> bool {
    fault.kind == kustomize::FaultKind::MissingFile && fault.evidence.fact("suggestion").is_none()
}

/// The files that scripts send output to, by their folder's name and their own.
fn written_by_scripts(snapshot: &Snapshot) -> FxHashMap<&'static str, Span> {
    let targets = |script: &&'static File| {
        let source = script.source().ok();
        script.text().split('>').skip(1).filter_map(move |rest| {
            let target = rest.lines().next()?.split_whitespace().next()?.trim_matches(['"', '\'']);
            Some((last_two(target), source?.span_of(target))).filter(|_| target.contains('/'))
        })
    };
    snapshot.files().iter().filter(|file| file.is_script()).flat_map(targets).collect()
}

fn last_two(place: &str) -> &str {
    place.rmatch_indices('/').nth(1).map_or(place, |(at, _)| &place[at + 1..])
}

fn wanted_by(entry: &Evidence) -> Option<String> {
    path::join(path::parent(entry.span.path()), entry.fact("entry")?)
}

/// A pattern such as `*.env` may catch a file by accident; one with its name or folder does not.
fn is_by_name(pattern: &str) -> bool {
    let mut names = pattern.rsplit('/').filter(|name| !["", "*", "**"].contains(name));
    names.next().is_some_and(|name| !name.contains(['*', '?', '[']))
}

/// The pattern under which git ignores the file.
fn ignore_pattern(snapshot: &Snapshot, wanted: &str) -> Option<String> {
    let verdict = |folder: &str| {
        let mut patterns = GitignoreBuilder::new(".");
        for line in snapshot.file(&path::child(folder, ".gitignore"))?.text().lines() {
            // Git, too, passes over a line that is no pattern.
            patterns.add_line(None, line).ok();
        }
        let patterns = patterns.build().ok()?;
        let is_folder = !path::name(wanted).contains('.');
        let found = patterns.matched_path_or_any_parents(path::below(wanted, folder)?, is_folder);
        Some(Some(found.inner()?.original().to_owned()).filter(|_| found.is_ignore()))
    };
    path::ancestors(wanted).find_map(verdict)?
}

/// It lists only files of its own folder, and is the only YAML there: something copies it to
/// them, or them to it.
fn is_stencil(snapshot: &Snapshot, top: &'static File, least: usize) -> bool {
    let entries = top.parsed().documents.first().map_or(&[][..], |it| it.items_at("resources"));
    let is_own = |entry: &Node| {
        entry.text().is_some_and(|it| path::is_yaml(it) && !it.contains("..") && !it.contains(':'))
    };
    let mut beside = snapshot.below(top.folder()).iter().filter(|file| file.path != top.path);
    entries.len() >= least
        && entries.iter().all(is_own)
        && !beside.any(|file| path::is_yaml(file.path))
}

/// A deployer has been retired if its folder is gone, and the deployed kustomization above its
/// file does not list it.
pub(super) fn excuse_retired(builder: &Builder, deployments: &mut [Deployment]) {
    let is_gone = |fault: &Fault| {
        fault.kind == FaultKind::PathMissing && fault.evidence.fact("suggestion").is_none()
    };
    let mut deployed: Option<FxHashMap<&str, usize>> = None;
    for at in 0..deployments.len() {
        let own = &deployments[at];
        let unit = own.parent.map(|parent| &deployments[parent]);
        let unit = unit.filter(|it| it.tool == Tool::Unknown && own.faults.iter().any(is_gone));
        let Some(unit) = unit else { continue };
        let own_folder = Some(unit.folder()).filter(|_| unit.is_loose());
        let mut folders = own_folder.into_iter().chain(path::ancestors(unit.folder()));
        let Some(above) = folders.find_map(|folder| builder.file_in(folder)) else { continue };
        let deployed = deployed.get_or_insert_with(|| deployed_kustomizations(deployments));
        if deployed.get(above.path).is_some_and(|cluster| *cluster != own.cluster) {
            let faults = deployments[at].faults.iter_mut().filter(|fault| is_gone(fault));
            faults.for_each(|fault| fault.kind = FaultKind::PathRetired);
        }
    }
}

/// Each kustomization that a controller builds, with the first cluster that does.
fn deployed_kustomizations(deployments: &[Deployment]) -> FxHashMap<&'static str, usize> {
    let mut clusters = FxHashMap::default();
    for by in deployments.iter().filter(|by| by.spec.is_some()) {
        for input in by.inputs.iter().filter(|input| input.role == Role::Kustomization) {
            clusters.entry(input.file.path).or_insert(by.cluster);
        }
    }
    clusters
}
