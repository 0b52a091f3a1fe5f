//! Checks on deployments and on how they meet in a cluster.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Applied, Deployment, FaultKind, Tool, flux};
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
            by.faults
                .iter()
                .filter(|fault| fault.kind == self.kind)
                .map(move |fault| Hit::on_deployer(by, fault.evidence.clone()))
        };
        scope.deployments().iter().flat_map(of).collect()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AppliedTwice {
    /// Only where the two versions differ (`true`), or only where they agree.
    differing: Option<bool>,
}

impl AppliedTwice {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let mut hits = Vec::new();
        for cluster in fleet.clusters.iter().filter(|cluster| !cluster.dormant) {
            let mut first: FxHashMap<_, Applied> = FxHashMap::default();
            let members = fleet
                .members(cluster)
                .iter()
                .filter(|member| member.spec.is_some() && !is_templated(member.destination));
            for own in members.flat_map(Deployment::applied) {
                let other = *first.entry((own.by.destination, own.object.id)).or_insert(own);
                let is_unknown = || {
                    own.object.id.name.is_empty()
                        || is_templated(own.object.id.name)
                        || is_templated(own.object.id.namespace)
                };
                if std::ptr::eq(own.by, other.by)
                    || !own.is_updated()
                    || !other.is_updated()
                    || is_unknown()
                {
                    continue;
                }
                if self
                    .differing
                    .is_none_or(|wanted| wanted != own.object.node.same_data(&other.object.node))
                {
                    let evidence = Evidence::at(own.object.span())
                        .with("other", other.by.name())
                        .see("twin", other.object.span());
                    let path = |by: &Deployment| by.folders.first().map(|(_, span)| *span);
                    hits.push(Hit::on(
                        own,
                        evidence.see("own", path(own.by)).see("other", path(other.by)),
                    ));
                }
            }
        }
        hits
    }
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
            let source_of = |member: &Deployment| {
                Some(flux::target_of(&member.spec?, member.spec?.node.at("spec.sourceRef")?, ""))
            };
            let source = members
                .iter()
                .find(|member| member.spec.is_some_and(|spec| spec.id == id))
                .and_then(source_of);
            let waits = |member: &&Deployment| {
                let names_it = |spec: crate::kube::Object| {
                    spec.node.items_at("spec.dependsOn").iter().any(|item| {
                        item.at("readyExpr").is_none() && flux::dependency(&spec, item) == id
                    })
                };
                member.spec.is_some_and(names_it)
                    && source_of(member) == source
                    && member.pause().is_none()
            };
            let other = match self.what {
                Held::ItsOwnCure => Some(own.by)
                    .filter(|by| by.spec.iter().chain(&by.source).any(|object| object.id == id)),
                Held::Dependents => members.iter().find(waits),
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
