//! Checks on deployments and on how they meet in a cluster.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Applied, Deployment, FaultKind, Fleet, Tool, flux};
use crate::rules::language::At;
use crate::text::{Evidence, is_templated};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeployFault {
    kind: FaultKind,
}

impl DeployFault {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let of = |by: &'a Deployment| {
            let faults = by.faults.iter().filter(|fault| fault.kind == self.kind);
            faults.map(move |fault| Hit::on_deployer(by, with_replacement(&fault.evidence)))
        };
        scope.deployments().iter().flat_map(of).collect()
    }
}

/// A suggested path can take the place of one that was typed whole, and not of a template.
fn with_replacement(evidence: &Evidence) -> Evidence {
    let is_as_typed = evidence.fact("path") == Some(evidence.span.text().trim_matches(['"', '\'']));
    evidence.clone().with_some("replacement", evidence.fact("suggestion").filter(|_| is_as_typed))
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AppliedTwice {
    copies: Copies,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Copies {
    Differ,
    Agree,
    /// They agree, and Flux deletes the object only with its file: a Kustomization's path holds
    /// that of its child, or neither of the two prunes it.
    Harmless,
}

impl AppliedTwice {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let mut hits = Vec::new();
        for cluster in fleet.clusters.iter().filter(|cluster| !cluster.dormant) {
            let mut first: FxHashMap<_, Applied> = FxHashMap::default();
            let mut named = FxHashSet::default();
            let members = fleet.members(cluster).iter().filter(|member| {
                member.spec.is_some_and(|spec| !is_templated(spec.id.name))
                    && !is_templated(member.destination)
            });
            for own in members.flat_map(Deployment::applied) {
                let other = *first.entry((own.by.destination, own.object.id)).or_insert(own);
                // One Application is reached twice where a cluster goes by two names.
                let pair = [own, other].map(|it| it.by.spec.map(|spec| spec.id));
                if pair[0] == pair[1] || compare(fleet, own, other) != Some(self.copies) {
                    continue;
                }
                // Two deployments that read the same files have one cause between them.
                if own.object.span() != other.object.span() || named.insert(pair) {
                    let path = |by: &Deployment| by.folders.first().map(|(_, span)| *span);
                    let evidence = Evidence::at(own.object.span())
                        .with("other", other.by.name())
                        .see("twin", other.object.span())
                        .see("own", path(own.by))
                        .see("other", path(other.by));
                    hits.push(Hit::on(own, evidence));
                }
            }
        }
        hits
    }
}

/// `None` where the two may be different objects, or one of them is left alone.
fn compare(fleet: &Fleet, own: Applied, earlier: Applied) -> Option<Copies> {
    let id = own.object.id;
    let is_unknown = id.name.is_empty() || is_templated(id.name) || is_templated(id.namespace);
    if is_unknown || !own.is_updated() || !earlier.is_updated() {
        return None;
    }
    let is_swept_up = own.object.span() == earlier.object.span()
        && fleet.lineage(own.by).any(|above| std::ptr::eq(above, earlier.by));
    let is_kept = own.pruned().or(earlier.pruned()).is_none();
    Some(match own.object.node.same_data(&earlier.object.node) {
        false => Copies::Differ,
        true if own.by.tool == Tool::Flux && (is_swept_up || is_kept) => Copies::Harmless,
        true => Copies::Agree,
    })
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SuspendHolds {
    what: Held,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Held {
    /// The deployment that would have to apply the commit that lifts the suspension.
    ItsOwnCure,
    /// Kustomizations that depend on it and read the same source.
    Dependents,
}

impl SuspendHolds {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let mut hits = Vec::new();
        for own in scope.objects().filter(|own| own.by.tool == Tool::Flux || own.by.spec.is_none())
        {
            let switch = flux::suspension(own.object).and(own.object.node.entry_at("spec.suspend"));
            let Some(switch) = switch else { continue };
            let (id, members) = (own.object.id, fleet.members(fleet.cluster_of(own.by)));
            let other = match self.what {
                Held::ItsOwnCure => Some(own.by)
                    .filter(|by| by.spec.iter().chain(&by.source).any(|object| object.id == id)),
                Held::Dependents => {
                    let held = members.iter().find(|it| it.spec.is_some_and(|spec| spec.id == id));
                    let waits = |member: &&Deployment| {
                        held.is_some_and(|held| flux::waits_for(member, held))
                            && member.pause().is_none()
                    };
                    members.iter().find(waits)
                }
            };
            let evidence = |other: &Deployment| {
                At::entry(switch)
                    .evidence()
                    .with("other", other.name())
                    .see("other", other.spec.map(|spec| spec.span()))
            };
            hits.extend(other.map(|other| Hit::on(own, evidence(other))));
        }
        hits
    }
}
