//! Checks on what the kustomize builder saw.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::kustomize::{Aim, AimKind, FaultKind};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildFault {
    kind: FaultKind,
}

impl BuildFault {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let faults = scope.deployments().iter().flat_map(|deployment| &deployment.build_faults);
        faults
            .filter(|fault| fault.kind == self.kind)
            .map(|fault| Hit::in_file(fault.evidence.clone()))
            .collect()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MissedAim {
    kind: AimKind,
}

impl MissedAim {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let aims = || {
            let builds = scope.deployments().iter().flat_map(|deployment| &deployment.builds);
            builds.flat_map(|build| &build.aims).filter(|aim| aim.kind == self.kind)
        };
        let mut missed: FxHashMap<_, &Aim> = FxHashMap::default();
        for aim in aims().filter(|aim| aim.missed.is_some()) {
            missed.entry(aim.entry.span).or_insert(aim);
        }
        // A parent's patch hands the same entry to each of its children, the unseen ones too.
        let unseen = scope
            .deployments()
            .iter()
            .filter(|deployment| deployment.builds.is_empty())
            .filter_map(|deployment| deployment.spec);
        let unseen = unseen
            .flat_map(|spec| spec.node.items_at("spec.patches"))
            .filter_map(|patch| patch.at("target"));
        let excused: FxHashSet<_> = aims()
            .filter(|aim| aim.missed.is_none())
            .map(|aim| aim.entry.span)
            .chain(unseen.map(|target| target.span))
            .collect();
        missed
            .into_values()
            .filter(|aim| !excused.contains(&aim.entry.span))
            .filter_map(Aim::explain)
            .map(Hit::in_file)
            .collect()
    }
}
