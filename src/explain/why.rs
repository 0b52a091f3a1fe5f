//! Answers "why does my change do nothing?" for one file.

use super::Effect::{Carries, Limits, Stops};
use super::overrides::{overrides, patched_by};
use super::passed_over::{hiding, passed_over};
use super::{Effect, Step};
use crate::deploy::{Applied, Deployment, Fleet, Tool, argocd, flux};
use crate::kustomize::{Input, Role};
use crate::repo::File;

/// The lines of the account: for each cluster a verdict, and the steps from its entry point.
pub fn why(fleet: &Fleet, file: &'static File) -> Vec<String> {
    let readers = fleet.deployments.iter().filter(|by| by.input(file.path).is_some());
    let (live, idle): (Vec<_>, Vec<_>) =
        readers.partition(|by| by.tool != Tool::Unknown && !fleet.cluster_of(by).dormant);
    if live.is_empty() {
        let steps = way_out(fleet, &idle, file);
        let verdict = match worst(&steps) {
            Stops => "Nothing in this repository applies",
            _ => "Only something unseen can apply",
        };
        return block(format!("{verdict} {}.", file.path), &steps);
    }
    let account = |reader: &Deployment| {
        let mut steps = way_to(fleet, reader);
        steps.extend(listings(reader, file.path));
        steps.extend(contents(reader, file));
        steps.extend(holds(fleet, reader, file));
        let verdict = match worst(&steps) {
            Carries => "a change is applied",
            Limits => "a change is applied in part",
            Stops => "a change is not applied",
        };
        let place = match reader.tool {
            Tool::FluxV1 => format!("Flux v1 in {}", reader.name()),
            _ => format!("cluster {}", fleet.destination_of(reader)),
        };
        block(format!("{place}: {verdict}"), &steps)
    };
    live.into_iter().map(account).collect::<Vec<_>>().join(&String::new())
}

fn worst(steps: &[Step]) -> Effect {
    steps.iter().map(|step| step.effect).max().unwrap_or(Carries)
}

fn block(heading: String, steps: &[Step]) -> Vec<String> {
    let place = |step: &Step| step.at.map_or(String::new(), |at| format!("{at}  "));
    let width = steps.iter().map(|step| place(step).chars().count()).max().unwrap_or(0);
    let line = |step: &Step| {
        let sign = match step.effect {
            Carries => ' ',
            Limits => '~',
            Stops => '✗',
        };
        let width = if step.at.is_some() { width } else { 0 };
        format!("{sign} {:width$}{}", place(step), step.text)
    };
    std::iter::once(heading).chain(steps.iter().map(line)).collect()
}

/// From the top of each build that reads the file down to it, and what fails to take in that top.
fn way_out(fleet: &Fleet, readers: &[&Deployment], file: &'static File) -> Vec<Step> {
    if readers.is_empty() {
        return passed_over(fleet, file);
    }
    let mut steps = Vec::new();
    for reader in readers {
        let chain: Vec<_> = fleet.lineage(reader).collect();
        let declared_in = chain.iter().rev().find_map(|by| by.spec).map(|spec| spec.span().path());
        let first = chain.last().and_then(|unit| unit.top());
        let first = first.or_else(|| fleet.snapshot.file(declared_in?));
        steps.extend(passed_over(fleet, first.unwrap_or(file)));
        steps.extend(way_to(fleet, reader));
        steps.extend(listings(reader, file.path));
        steps.extend(contents(reader, file).into_iter().filter(|step| step.effect == Stops));
    }
    steps
}

/// The deployments from the entry point down to `last`.
fn way_to(fleet: &Fleet, last: &Deployment) -> Vec<Step> {
    let chain: Vec<_> = fleet.lineage(last).collect();
    let (mut steps, mut parent) = (Vec::new(), None);
    for deployment in chain.into_iter().rev() {
        if let Some(spec) = deployment.spec {
            steps.extend(parent.into_iter().flat_map(|by| listings(by, spec.span().path())));
            let name = deployment.name();
            steps.push(match deployment.folders.first() {
                Some((folder, at)) => Carries.at(*at, format!("{name} applies ./{folder}")),
                None if argocd::is_set(&spec) => {
                    Carries.at(spec.span(), format!("{name} generates Applications"))
                }
                None => Carries.at(spec.span(), format!("{name} renders a chart")),
            });
            // A pause further up does not stop the work of the deployers that it has applied.
            let pause = deployment.pause().filter(|_| !std::ptr::eq(deployment, last));
            let text = format!("pauses {name}; what it has applied goes on");
            steps.extend(pause.map(|at| Carries.at(at, text)));
        }
        parent = Some(deployment);
    }
    steps
}

/// The entries through which a deployment comes to read `file`, from its top down.
fn listings(deployment: &Deployment, file: &str) -> Vec<Step> {
    let lister = |input: &&Input| {
        deployment.input(input.listed_at?.path()).filter(|it| it.role == Role::Kustomization)
    };
    let inputs = std::iter::successors(deployment.input(file), lister);
    let entries = inputs.take(deployment.inputs.len()).filter_map(|input| {
        let at = input.listed_at.filter(|at| deployment.folders.iter().all(|it| it.1 != *at))?;
        let verb = if input.role == Role::Data { "reads" } else { "lists" };
        Some(Carries.at(at, format!("{verb} {}", at.first_line().text())))
    });
    entries.collect::<Vec<_>>().into_iter().rev().collect()
}

/// The objects that the file declares or patches, and what becomes of each.
fn contents(reader: &Deployment, file: &'static File) -> Vec<Step> {
    let mut steps = Vec::new();
    let is_patch = reader.input(file.path).is_some_and(|input| input.role == Role::Patch);
    for applied in reader.applied() {
        let (id, at) = (applied.object.id, applied.object.span());
        if at.path() == file.path {
            steps.push(Carries.at(at, format!("declares {id}")));
            steps.extend(overrides(file, applied.object));
        } else if let Some(at) = is_patch.then(|| patched_by(file, &applied.object.node)).flatten()
        {
            steps.push(Carries.at(at, format!("patches {id}")));
        } else {
            continue;
        }
        steps.extend(switch_on(applied));
    }
    // One object that is held still is only a part of a file that has others.
    let count = |effect| steps.iter().filter(|step| step.effect == effect).count();
    if count(Stops) < count(Carries) {
        steps.iter_mut().for_each(|step| step.effect = step.effect.min(Limits));
    }
    if is_patch && steps.is_empty() && reader.is_whole() {
        steps.push(Limits.at(file.start(), "none of its values is in the built objects"));
    }
    steps
}

fn switch_on(applied: Applied) -> Option<Step> {
    let id = applied.object.id;
    let held = applied.hold().map(|at| Stops.at(at, format!("keeps {id} from being updated")));
    let suspended = flux::suspension(applied.object).filter(|_| id.group.ends_with("fluxcd.io"));
    let paused = suspended.or(argocd::pause(applied.object));
    held.or(paused.map(|at| Stops.at(at, format!("pauses {id}, so nothing acts on its spec"))))
}

/// What keeps the deployment that reads the file from applying.
fn holds(fleet: &Fleet, reader: &Deployment, file: &File) -> Vec<Step> {
    let (name, Some(spec)) = (reader.name(), reader.spec) else { return Vec::new() };
    let mut steps: Vec<Step> = Vec::new();
    steps.extend(reader.pause().map(|at| Stops.at(at, format!("pauses {name}"))));
    if argocd::is_application(&spec) && !argocd::syncs_by_itself(&spec) {
        let at = spec.node.entry_at("spec.syncPolicy.automated.enabled");
        let text = format!("{name} has no automated sync, so it waits for a manual one");
        steps.push(Stops.at(at.map_or(spec.span(), |entry| entry.span()), text));
    }
    for other in fleet.members(fleet.cluster_of(reader)) {
        if let Some(at) = other.spec.as_ref().and_then(flux::suspension)
            && flux::waits_for(reader, other)
        {
            steps.push(Stops.at(at, format!("pauses {}, for which {name} waits", other.name())));
        }
    }
    let failure = reader.failures().next().map(|fault| {
        Stops.at(fault.span, format!("makes {name} fail; `gitops-lint check` says why"))
    });
    steps.extend(hiding(reader, file).or(failure));
    steps
}
