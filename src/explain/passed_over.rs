//! Finds the line that would have brought a file into a deployment, and does not.

use super::Effect::{Limits, Stops};
use super::Step;
use crate::deploy::flux::Hidden;
use crate::deploy::{Deployment, Fleet, Tool, argocd, objects_in};
use crate::kustomize::FILE_NAMES;
use crate::repo::{File, path};
use crate::text::is_templated;

/// Why the nearest deployments or kustomization above `file` pass it by.
pub(super) fn passed_over(fleet: &Fleet, file: &'static File) -> Vec<Step> {
    let is_kustomization = FILE_NAMES.contains(&file.name());
    let place = if is_kustomization { file.folder() } else { file.path };
    if let Some(comment) = fleet.inventory.commented_out(file) {
        return vec![Stops.at(comment, "the entry is commented out")];
    }
    for folder in path::ancestors(file.path) {
        let is_pointing =
            |by: &&Deployment| by.spec.is_some() && by.folders.iter().any(|it| it.0 == folder);
        let pointing = fleet.deployments.iter().filter(is_pointing);
        let steps = distinct(pointing.filter_map(|by| skipped(by, folder, file)).collect());
        if !steps.is_empty() {
            return steps;
        }
        let mut kustomizations = fleet.inventory.kustomizations.iter();
        if let Some(other) = kustomizations.find(|it| it.folder() == folder && it.path != file.path)
        {
            let resources = other.parsed().documents.first().and_then(|top| top.entry("resources"));
            let at = resources.map_or(other.start(), |entry| entry.key_span);
            return vec![Stops.at(at, format!("does not list {}", path::relative(place, folder)))];
        }
    }
    let steps = distinct(fleet.deployments.iter().flat_map(|by| astray(by, file)).collect());
    if !steps.is_empty() {
        return steps;
    }
    vec![match &file.parsed().error {
        Some(error) if path::is_yaml(file.path) => Stops.at(error.span, "it does not parse"),
        _ if !is_kustomization && objects_in(file).is_empty() => {
            Stops.at(None, "it holds no Kubernetes object, and no build reads it")
        }
        _ if fleet.deployments.iter().all(|by| by.spec.is_none()) => {
            Limits.at(None, "this repository declares no Kustomization or Application")
        }
        _ => {
            Stops.at(None, format!("no Kustomization or Application has a path that holds {place}"))
        }
    }]
}

/// Several clusters and generated Applications share their lines.
fn distinct(mut steps: Vec<Step>) -> Vec<Step> {
    steps.sort_by_key(|step| step.at.map(|at| at.order()));
    steps.dedup_by_key(|step| step.at);
    steps
}

/// The line that keeps a file out of the artifact of a Flux Kustomization.
pub(super) fn hiding(by: &Deployment, file: &File) -> Option<Step> {
    let name = by.name();
    Some(match by.artifact.as_ref()?.hides(file.path, false)? {
        Hidden::At(pattern) => Stops.at(pattern, format!("keeps it out of what {name} reads")),
        Hidden::ByDefault(pattern) => Stops.at(
            by.folders.first()?.1,
            format!("Flux's default exclusion `{pattern}` hides it from {name}"),
        ),
    })
}

/// Why a deployment of `folder` does not read a file below it, unless its kustomization decides.
fn skipped(by: &Deployment, folder: &str, file: &File) -> Option<Step> {
    let (name, named_at) = (by.name(), by.folders.iter().find(|it| it.0 == folder)?.1);
    if let Some(step) = hiding(by, file) {
        return Some(step);
    } else if by.top().is_some() {
        return None;
    } else if by.tool == Tool::Flux {
        let text = format!("{name} takes only files that end in .yaml or .yml");
        return (!path::is_yaml(file.path)).then(|| Stops.at(named_at, text));
    } else if let Some(unseen) = by.unseen.iter().find(|unseen| unseen.span == named_at) {
        return Some(
            Limits.at(named_at, format!("{name} renders ./{folder} through a {}", unseen.what)),
        );
    }
    let mut sources = argocd::sources(by.spec?.node.at("spec")?).iter();
    let source = sources.find(|source| path::clamp(source.text_at("path")) == folder)?;
    let (at, reason) = argocd::why_not_read(source, path::below(file.path, folder)?, file)?;
    Some(Stops.at(at.unwrap_or(named_at), format!("{name} {reason}")))
}

/// Deployers with no folder, whose path may have been meant for the file.
fn astray(by: &Deployment, file: &File) -> Vec<Step> {
    let name = by.name();
    let holds_it = |folder: &str| path::below(file.path, &path::clamp(folder)).is_some();
    let faults = by.faults.iter().filter_map(|fault| {
        let evidence = &fault.evidence;
        let text = match (evidence.fact("path"), evidence.fact("suggestion")) {
            (Some(folder), _) if holds_it(folder) => format!("keeps {name} from reading it"),
            (Some(folder), Some(near)) if holds_it(near) => {
                format!("{name} names {folder} instead")
            }
            _ => return None,
        };
        Some(Stops.at(evidence.span, text))
    });
    let sources = by.spec.and_then(|spec| spec.node.at("spec")).into_iter();
    let paths = sources.flat_map(|spec| argocd::sources(spec).iter().chain([spec]));
    let unseen = paths.filter_map(|source| {
        let named = source.at("path")?;
        let unseen = by.unseen.iter().find(|unseen| unseen.span == named.span)?;
        let text = named.text()?;
        let known =
            if is_templated(text) { path::parent(text.split(['{', '$']).next()?) } else { text };
        let text = format!("{name} has a {} that may hold it", unseen.what);
        (!path::clamp(known).is_empty() && holds_it(known)).then(|| Limits.at(named.span, text))
    });
    let excluded = by.patterns.iter().filter(|used| used.excluded.iter().any(|it| holds_it(it)));
    let excluded = excluded.map(|used| Stops.at(used.span, format!("excludes it from {name}")));
    faults.chain(unseen).chain(excluded).collect()
}
