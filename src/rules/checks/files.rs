//! Checks on files as they are written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::kustomize::{FaultKind, Role, skipped_documents};
use crate::repo::{File, FileKind};
use crate::text::Evidence;
use crate::yaml::Node;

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
    /// kustomize does not see where a document starts.
    SkippedDocument,
}

impl Yaml {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        if self.problem == Problem::SkippedDocument {
            return skipped(scope);
        }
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

fn skipped<'a>(scope: &Scope<'a>) -> Vec<Hit<'a>> {
    let builds = scope.deployments().iter().flat_map(|deployment| &deployment.builds);
    let inputs = builds.flat_map(|build| &build.inputs);
    let split = inputs.filter(|input| matches!(input.role, Role::Resource | Role::Patch));
    let hit = |(document, reason): (&Node, _)| {
        Hit::in_file(Evidence::at(document.span.first_line()).with("reason", reason))
    };
    split.flat_map(|input| skipped_documents(&input.file.parsed().documents)).map(hit).collect()
}
