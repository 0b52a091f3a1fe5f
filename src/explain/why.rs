//! Answers "why does my change do nothing?" for one file.

use crate::deploy::flux::Hidden;
use crate::deploy::{Applied, Deployment, Fleet, Tool, argocd, flux};
use crate::kustomize::{Input, Role};
use crate::repo::{File, path};
use crate::text::Span;
use crate::yaml::Entry;

pub struct Line {
    pub depth: usize,
    pub at: Option<Span>,
    pub text: String,
    /// It keeps a change to the file from reaching the cluster.
    pub is_obstacle: bool,
}

fn heading(text: String) -> Line {
    Line { depth: 0, at: None, text, is_obstacle: false }
}

fn link(at: Span, text: String) -> Line {
    Line { depth: 1, at: Some(at), text, is_obstacle: false }
}

fn obstacle(at: impl Into<Option<Span>>, text: String) -> Line {
    Line { depth: 1, at: at.into(), text, is_obstacle: true }
}

pub fn why(fleet: &Fleet, file: &'static File) -> Vec<Line> {
    let readers =
        || fleet.deployments.iter().filter(|deployment| input_of(deployment, file.path).is_some());
    let mut lines = Vec::new();
    for reader in readers().filter(|reader| reader.spec.is_some()) {
        lines.push(heading(format!("cluster {}", fleet.destination_of(reader))));
        way_to(fleet, reader, &mut lines);
        listings(reader, file.path, &mut lines);
        let typed_here =
            reader.applied().filter(|applied| applied.object.span().path() == file.path);
        lines.extend(typed_here.map(fate));
    }
    if !lines.is_empty() {
        return lines;
    }
    lines.push(heading(format!("No controller in this repository applies {}.", file.path)));
    for unit in readers() {
        listings(unit, file.path, &mut lines);
        let typed_here = unit.applied().filter(|applied| {
            applied.object.span().path() == file.path && applied.hold().is_some()
        });
        lines.extend(typed_here.map(fate));
        let top = unit
            .inputs
            .iter()
            .find(|input| input.role == Role::Kustomization && input.listed_at.is_none());
        lines.extend(left_out(fleet, top.map_or(file, |top| top.file)));
    }
    if readers().next().is_none() {
        lines.extend(left_out(fleet, file));
        if !fleet.inventory.scaffolding.iter().any(|other| other.path == file.path) {
            lines.push(obstacle(
                file.parsed().error.as_ref().map(|error| error.span),
                "it holds no object that can be read".into(),
            ));
        }
    }
    lines
}

fn input_of<'a>(deployment: &'a Deployment, file: &str) -> Option<&'a Input> {
    deployment.inputs.iter().find(|input| input.file.path == file)
}

/// The deployments from the entry point down to `last`, and what holds each one up.
fn way_to(fleet: &Fleet, last: &Deployment, lines: &mut Vec<Line>) {
    let mut chain: Vec<_> = fleet.lineage(last).collect();
    chain.reverse();
    for (index, deployment) in chain.iter().enumerate() {
        let Some(spec) = deployment.spec else { continue };
        if let Some(parent) = index.checked_sub(1).map(|at| chain[at]) {
            listings(parent, spec.span().path(), lines);
        }
        let name = deployment.name();
        lines.push(match deployment.folders.first() {
            Some((folder, at)) => link(*at, format!("{name} applies ./{folder}")),
            None => link(spec.span(), format!("{name} generates Applications")),
        });
        // A pause above holds back changes to the deployers below it, and not their own work.
        if index + 1 < chain.len() {
            continue;
        }
        lines
            .extend(deployment.pause().map(|switch| obstacle(switch, format!("{name} is paused"))));
        if argocd::is_application(&spec) && !argocd::syncs_by_itself(&spec) {
            lines.push(obstacle(
                spec.span(),
                format!("{name} has no automated sync, so it waits for a manual one"),
            ));
        }
        let faults = deployment
            .faults
            .iter()
            .filter(|fault| fault.kind.stops_the_apply())
            .map(|fault| &fault.evidence);
        let first =
            faults.chain(deployment.build_faults.iter().map(|fault| &fault.evidence)).next();
        lines.extend(first.map(|fault| {
            obstacle(
                fault.span,
                format!("{name} fails, so it applies nothing; `gitops-lint` says why"),
            )
        }));
    }
    if fleet.cluster_of(last).dormant {
        let first = chain.iter().find_map(|deployment| deployment.spec).map(|spec| spec.span());
        lines.push(obstacle(first, "no bootstrapped cluster reaches this Kustomization".into()));
    }
}

/// The entries through which a deployment comes to read `file`, from its top down.
fn listings(deployment: &Deployment, file: &str, lines: &mut Vec<Line>) {
    let lister = |input: &&Input| {
        input_of(deployment, input.listed_at?.path())
            .filter(|lister| lister.role == Role::Kustomization)
    };
    let inputs =
        std::iter::successors(input_of(deployment, file), lister).take(deployment.inputs.len());
    let is_named = |at: &Span| deployment.folders.iter().all(|(_, folder)| folder != at);
    let line = |input: &Input| {
        let target =
            if input.role == Role::Kustomization { input.file.folder() } else { input.file.path };
        Some(link(input.listed_at.filter(is_named)?, format!("lists {target}")))
    };
    lines.extend(inputs.filter_map(line).collect::<Vec<_>>().into_iter().rev());
}

fn fate(applied: Applied) -> Line {
    let id = applied.object.id;
    match (
        applied.hold(),
        flux::suspension(applied.object)
            .filter(|_| id.group.ends_with("fluxcd.io"))
            .or(argocd::pause(applied.object)),
    ) {
        (Some(switch), _) => obstacle(switch, format!("{id} is not updated")),
        (_, Some(switch)) => {
            obstacle(switch, format!("{id} is applied, but its own controller is paused"))
        }
        _ => link(applied.object.span(), format!("declares {id}")),
    }
}

/// Why the nearest deployments or kustomization above `file` pass it by.
fn left_out(fleet: &Fleet, file: &'static File) -> Vec<Line> {
    let shown =
        if crate::kustomize::FILE_NAMES.contains(&file.name()) { file.folder() } else { file.path };
    for folder in path::ancestors(file.path) {
        let pointing = fleet
            .deployments
            .iter()
            .filter(|by| by.spec.is_some() && by.folders.iter().any(|(named, _)| *named == folder));
        let mut lines: Vec<_> = pointing.filter_map(|by| passed_over(by, folder, file)).collect();
        lines.dedup_by_key(|line| line.at);
        let kustomization = fleet
            .inventory
            .kustomizations
            .iter()
            .find(|other| other.folder() == folder && other.path != file.path);
        if let Some(other) = kustomization.filter(|_| lines.is_empty()) {
            let entry = path::relative(shown, folder);
            let commented = other.text().lines().find(|line| {
                line.trim_start().starts_with('#') && line.trim_end().ends_with(&entry)
            });
            let listing = other
                .parsed()
                .documents
                .first()
                .and_then(|top| top.entry("resources"))
                .map_or(other.start(), Entry::span);
            lines.push(match commented {
                Some(line) => obstacle(
                    other.start().source.span_of(line),
                    format!("the entry for {entry} is commented out"),
                ),
                None => obstacle(listing, format!("does not list {entry}")),
            });
        }
        if !lines.is_empty() {
            return lines;
        }
    }
    let hidden = fleet.deployments.iter().flat_map(|by| &by.faults).find(|fault| {
        fault.evidence.fact("path").is_some_and(|folder| path::below(file.path, folder).is_some())
    });
    vec![match hidden {
        Some(fault) => obstacle(
            fault.evidence.span,
            format!(
                "keeps {} from reading {shown}",
                fault.evidence.fact("deployment").unwrap_or("")
            ),
        ),
        None => obstacle(
            None,
            format!("no Kustomization or Application here has a path that holds {shown}"),
        ),
    }]
}

fn passed_over(by: &Deployment, folder: &str, file: &File) -> Option<Line> {
    let (name, named_at) = (by.name(), by.folders.first()?.1);
    if by.tool == Tool::ArgoCd {
        let source = argocd::sources(by.spec?.node.at("spec")?)
            .iter()
            .find(|source| path::clamp(source.text_at("path")) == folder)?;
        let (at, reason) = argocd::why_not_read(source, path::below(file.path, folder)?)
            .filter(|_| by.builds.is_empty())?;
        return Some(obstacle(at.unwrap_or(named_at), format!("{name} {reason}")));
    }
    Some(match by.artifact.as_ref()?.hides(file.path, false) {
        Some(Hidden::At(pattern)) => {
            obstacle(pattern, format!("keeps it out of the artifact that {name} reads"))
        }
        Some(Hidden::ByDefault(pattern)) => {
            obstacle(named_at, format!("Flux's default exclusion `{pattern}` hides it from {name}"))
        }
        None if path::is_yaml(file.path)
            || by
                .inputs
                .iter()
                .any(|input| input.role == Role::Kustomization && input.listed_at.is_none()) =>
        {
            return None;
        }
        None => obstacle(named_at, format!("{name} takes only files that end in .yaml or .yml")),
    })
}
