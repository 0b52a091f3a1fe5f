//! Puts the faults of one build into the words of the rules, for a command that runs no check.

use super::checks::Check;
use super::{ActiveRule, Catalog, World, judge};
use crate::deploy::{Cluster, Deployment, Fleet, Hints};
use crate::finding::Finding;
use crate::kustomize::Fault;
use crate::repo::Snapshot;

/// No configuration or comment plays a part: the build fails whatever they allow.
pub fn explain_faults(snapshot: &Snapshot, faults: &[Fault]) -> anyhow::Result<Vec<Finding>> {
    let catalog = Catalog::built_in()?;
    let mut rules = Vec::new();
    for rule in catalog.rules() {
        let mut checks = rule.file.complete_cases().into_iter().map(|case| case.check);
        if checks.any(|check| matches!(check, Some(Check::BuildFault(_) | Check::Yaml(_)))) {
            rules.extend(ActiveRule::new(rule, None, &[], true).map_err(anyhow::Error::msg)?);
        }
    }
    let cluster = Cluster { deployments: 0..1, ..Cluster::default() };
    let fleet = Fleet {
        snapshot,
        hints: &Hints::default(),
        inventory: Default::default(),
        origin: Default::default(),
        clusters: vec![cluster],
        deployments: vec![Deployment { build_faults: faults.to_vec(), ..Deployment::default() }],
    };
    Ok(judge(&World::new(&fleet, &[]), &rules, &catalog).findings)
}
