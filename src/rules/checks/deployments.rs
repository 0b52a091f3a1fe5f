//! Checks on deployments and on how they meet in a cluster.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Applied, Deployment, FaultKind, Fleet, Tool, flux};
use crate::rules::language::{At, Ceiling, Globs};
use crate::text::{Evidence, is_templated};
use crate::yaml::{Entry, Node};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeployFault {
    kind: FaultKind,
    /// The severity where the file that it lacks was not there before the work at hand either.
    #[serde(default)]
    leftover: Ceiling,
}

impl DeployFault {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let of = |by: &'a Deployment| {
            let faults = by.faults.iter().filter(|fault| fault.kind == self.kind);
            faults.map(move |fault| Hit::on_deployer(by, with_replacement(&fault.evidence)))
        };
        let mut hits: Vec<_> = scope.deployments().iter().flat_map(of).collect();
        if let Some(ceiling) = self.leftover.0 {
            let lacked: Vec<_> = hits.iter().filter_map(|hit| hit.evidence.fact("path")).collect();
            let gone = scope.world.earlier(&lacked);
            for hit in &mut hits {
                let is_fresh = gone.iter().any(|file| hit.evidence.fact("path") == Some(file.path));
                hit.at_most = (!is_fresh).then_some(ceiling);
            }
        }
        hits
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
    /// Kinds that lose nothing when one deployment prunes them and the other makes them again.
    #[serde(default)]
    stateless: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Copies {
    Differ,
    Agree,
    /// They agree, and Flux can lose nothing: a Kustomization's path holds that of its child,
    /// neither of the two prunes the object, or it is stateless.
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
                if pair[0] == pair[1] || self.compare(fleet, own, other) != Some(self.copies) {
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

    /// `None` where the two may be different objects, or one of them is left alone.
    fn compare(&self, fleet: &Fleet, own: Applied, earlier: Applied) -> Option<Copies> {
        let id = own.object.id;
        let is_unknown = id.name.is_empty() || is_templated(id.name) || is_templated(id.namespace);
        if is_unknown || !own.is_updated() || !earlier.is_updated() {
            return None;
        }
        let is_swept_up = own.object.span() == earlier.object.span()
            && fleet.lineage(own.by).any(|above| std::ptr::eq(above, earlier.by));
        let is_kept = own.pruned().or(earlier.pruned()).is_none();
        let is_safe = is_swept_up || is_kept || self.stateless.matches(id.kind);
        let is_encrypted = [own, earlier].iter().any(|it| it.object.node.get("sops").is_some());
        Some(match content(own).same_data(&content(earlier)) {
            // Ciphertexts differ even where the values do not.
            false if is_encrypted => Copies::Agree,
            false => Copies::Differ,
            true if own.by.tool == Tool::Flux && is_safe => Copies::Harmless,
            true => Copies::Agree,
        })
    }
}

/// An object less what its deployment stamps on all that it applies, and the labels that only say
/// whose it is.
fn content(Applied { by, object }: Applied) -> Node {
    let Some(written) = object.node.get("metadata") else { return object.node };
    let common = by.spec.and_then(|spec| spec.node.at("spec.commonMetadata"));
    let mut metadata = written.without("namespace");
    for place in ["annotations", "labels"] {
        let stamps = common.and_then(|common| common.get(place));
        let mut entries = written.entries_at(place).to_vec();
        entries.retain(|entry| {
            stamps.is_none_or(|stamps| stamps.get(entry.key).is_none())
                && !entry.key.starts_with("app.kubernetes.io/")
        });
        metadata = metadata.with(Entry::new(place, Node::map(&entries, written.span)));
    }
    let spec = object.node.get("spec").filter(|_| object.id.group.ends_with("toolkit.fluxcd.io"));
    // How often Flux looks is no part of what runs.
    let node = spec
        .map_or(object.node, |spec| object.node.with(Entry::new("spec", spec.without("interval"))));
    node.with(Entry::new("metadata", metadata))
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
