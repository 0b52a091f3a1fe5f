//! Checks on files as they are written.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Deployment, objects_in};
use crate::kustomize::{FaultKind, Role};
use crate::repo::{File, FileKind, path};
use crate::text::Evidence;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Yaml {
    problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Problem {
    Syntax,
    DuplicateKey,
    /// The file's bytes cannot be had, or are not text.
    Unreadable,
    OverLimit,
}

impl Yaml {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let faults = scope.deployments().iter().flat_map(|deployment| &deployment.build_faults);
        let needed = faults
            .filter(|fault| fault.kind == FaultKind::Unparsable)
            .filter_map(|fault| fleet.snapshot.file(fault.evidence.span.path()));
        let mut files: Vec<&'static File> =
            needed.chain(fleet.inventory.broken.iter().copied()).collect();
        if self.problem == Problem::DuplicateKey {
            files.extend(fleet.inventory.manifests.iter().chain(&fleet.inventory.kustomizations));
            let duplicates = files.iter().flat_map(|file| &file.parsed().duplicates);
            let evidence = duplicates.map(|keys| {
                Evidence::at(keys.second.key_span)
                    .with("key", keys.second.key)
                    .see("first", keys.first.key_span)
            });
            return evidence.map(Hit::in_file).collect();
        }
        let evidence = |file: &'static File| {
            let error = file.parsed().error.as_ref();
            let (problem, reason) = match (error, file.source()) {
                (Some(error), _) if error.over_limit => (Problem::OverLimit, error.reason.as_str()),
                (_, Ok(source)) if source.text.contains('\0') => {
                    (Problem::Unreadable, "it is binary, or UTF-16 without a byte order mark")
                }
                (_, Ok(source)) if !source.malformed && file.kind != FileKind::Link => {
                    (Problem::Syntax, error?.reason.as_str())
                }
                _ => (Problem::Unreadable, error?.reason.as_str()),
            };
            let span = error
                .filter(|_| !file.text().contains('\0'))
                .map_or(file.start(), |error| error.span);
            (problem == self.problem).then(|| Evidence::at(span).with("reason", reason))
        };
        files.into_iter().filter_map(evidence).map(Hit::in_file).collect()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlisted {}

impl Unlisted {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let is_loose = |deployment: &&Deployment| {
            deployment.spec.is_none()
                && deployment.inputs.iter().all(|input| input.role == Role::Resource)
        };
        let loose: Vec<_> = scope.deployments().iter().filter(is_loose).collect();
        if loose.is_empty() {
            return Vec::new();
        }
        // The kustomization that a file belongs to: its folder's, or the nearest above that lists a file beside it.
        let mut owners: FxHashMap<&str, &'static File> = FxHashMap::default();
        for input in scope
            .deployments()
            .iter()
            .flat_map(|deployment| &deployment.inputs)
            .filter(|input| input.role == Role::Resource)
        {
            let lister = input
                .listed_at
                .filter(|at| path::below(input.file.folder(), path::parent(at.path())).is_some());
            if let Some(lister) = lister
                .filter(|_| !owners.contains_key(input.file.folder()))
                .and_then(|at| fleet.snapshot.file(at.path()))
            {
                owners.insert(input.file.folder(), lister);
            }
        }
        owners.retain(|_, lister| crate::kustomize::FILE_NAMES.contains(&lister.name()));
        owners.extend(fleet.inventory.kustomizations.iter().map(|file| (file.folder(), *file)));
        // Where a build fails, an entry may be misspelt or misplaced, and that is the finding.
        let build_faults = scope
            .deployments()
            .iter()
            .flat_map(|deployment| &deployment.build_faults)
            .map(|fault| &fault.evidence);
        let faults = scope
            .deployments()
            .iter()
            .flat_map(|deployment| &deployment.faults)
            .map(|fault| &fault.evidence);
        let faulty: FxHashSet<&str> =
            build_faults.chain(faults).map(|evidence| evidence.span.path()).collect();

        let mut hits = Vec::new();
        for unit in loose {
            let Some(owner) =
                owners.get(unit.folder()).filter(|owner| !faulty.contains(owner.path))
            else {
                continue;
            };
            // A commented-out entry counts, and so does a mention by a generator or a script beside it.
            let neighbours = fleet
                .snapshot
                .children(owner.folder())
                .into_iter()
                .filter_map(|child| fleet.snapshot.file(child));
            let scripts: Vec<_> = neighbours
                .filter(|file| {
                    file.name().ends_with(".sh")
                        || file.name() == "Makefile"
                        || file.text().contains("viaduct.ai")
                })
                .collect();
            let is_mentioned = |file: &File| {
                std::iter::once(owner)
                    .chain(&scripts)
                    .any(|other| mentions(other.text(), file.name()))
            };
            for file in
                unit.inputs.iter().map(|input| input.file).filter(|file| !is_mentioned(file))
            {
                let Some(object) =
                    objects_in(file).into_iter().find(|object| !object.id.name.is_empty())
                else {
                    continue;
                };
                let listing = owner
                    .parsed()
                    .documents
                    .first()
                    .and_then(|top| top.entry("resources"))
                    .map_or(owner.start(), |entry| entry.key_span);
                let evidence = Evidence::at(object.span())
                    .with("entry", path::relative(file.path, owner.folder()));
                hits.push(Hit::in_file(
                    evidence.with("object", object.id).see("kustomization", listing),
                ));
            }
        }
        hits
    }
}

/// Whether `name` stands in `text` as a whole file name.
fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || "-_.".contains(c)))
}
