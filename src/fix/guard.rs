//! Builds the fixed texts in memory, and holds back each fix after which a working build fails.
//!
//! An edit that is right in its own file can still pull a field from under another file's patch.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{Plan, Refusal};
use crate::deploy::{Deployment, Fleet, Hints};
use crate::finding::Fix;
use crate::kustomize::Builder;
use crate::repo::Snapshot;

/// How often the repository is built in search of the fixes that break something.
const MAX_TRIALS: usize = 32;

const BREAKS_A_BUILD: Refusal = "a build that works now would fail";
const UNTRIED: Refusal = "it was not told apart from fixes that break a build";

/// Plans those of `fixes` that leave every working build working. Nothing is written.
pub fn plan(fixes: Vec<&Fix>, snapshot: &Snapshot, hints: &Hints) -> Plan {
    let builder = LazyCell::new(|| Builder::new(snapshot));
    let working = LazyCell::new(|| {
        let fleet = Fleet::new(snapshot, &builder, hints);
        let identities = |fails: bool| -> FxHashSet<_> {
            let chosen = fleet.deployments.iter().filter(|it| it.fails() == fails);
            chosen.map(|it| identity(&fleet, it)).collect()
        };
        &identities(false) - &identities(true)
    });
    // The paths that the newly failing builds read; `None` when there are no such builds.
    let suspects = |plan: &Plan| -> Option<FxHashSet<&'static str>> {
        plan.files.first()?;
        let fixed = snapshot.with(plan.results().into_iter());
        let fleet = Fleet::new(&fixed, &Builder::sharing(&fixed, &builder), hints);
        let is_broken = |it: &&Deployment| it.fails() && working.contains(&identity(&fleet, it));
        let broken: Vec<_> = fleet.deployments.iter().filter(is_broken).collect();
        let inputs = broken.iter().flat_map(|it| &it.inputs).map(|input| input.file.path);
        (!broken.is_empty()).then(|| inputs.collect())
    };

    let (mut accepted, mut result, mut refused) = (Vec::new(), Plan::default(), Plan::default());
    let mut batches = vec![fixes];
    for _ in 0..MAX_TRIALS {
        let Some(batch) = batches.pop() else { break };
        let together = [&accepted[..], &batch].concat();
        let plan = Plan::of(together.clone());
        match (suspects(&plan), &batch[..]) {
            (None, _) => (accepted, result) = (together, plan),
            (Some(_), [fix]) => refused.skip(fix, BREAKS_A_BUILD),
            (Some(suspects), _) => batches.extend(split(batch, &suspects)),
        }
    }
    batches.concat().iter().for_each(|fix| refused.skip(fix, UNTRIED));
    result.skipped.extend(refused.skipped);
    result.skipped.sort_by_key(|skipped| skipped.span.order());
    result
}

fn identity(fleet: &Fleet, deployment: &Deployment) -> (String, String) {
    (fleet.destination_of(deployment), deployment.name())
}

/// Parts the fixes in suspect files from the others, or else halves them. The last is tried first.
fn split<'a>(mut batch: Vec<&'a Fix>, suspects: &FxHashSet<&str>) -> [Vec<&'a Fix>; 2] {
    let is_suspect = |fix: &&Fix| suspects.contains(fix.target.path());
    batch.sort_by_key(is_suspect);
    let cleared = batch.partition_point(|fix| !is_suspect(fix));
    let at = if (1..batch.len()).contains(&cleared) { cleared } else { batch.len() / 2 };
    [batch.split_off(at), batch]
}
