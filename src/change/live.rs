//! A dump of a cluster's objects, as `kubectl get -o yaml --show-managed-fields` prints it.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::differences;
use crate::deploy::{Applied, Fleet};
use crate::kube::{self, Id, Object};
use crate::repo::File;
use crate::yaml::Reader;

pub struct Live {
    objects: FxHashMap<Id, Object>,
    /// The cluster that it was taken from, where the user has said so.
    cluster: Option<String>,
}

impl Live {
    pub fn read(file: &'static File, cluster: Option<String>) -> Result<Live> {
        let parsed = file.parsed();
        if let Some(error) = &parsed.error {
            bail!("cannot read the cluster dump {}: {}", error.span, error.reason);
        }
        if parsed.documents.is_empty()
            || parsed.documents.iter().any(|document| document.at("kind").is_none())
        {
            bail!("{} is not the output of `kubectl get -o yaml --show-managed-fields`", file.path);
        }
        let mut objects = FxHashMap::default();
        for document in &parsed.documents {
            kube::flatten_lists(document, &mut |node| {
                objects.extend(Object::new(*node, Reader::Kubectl).map(|live| (live.id, live)))
            });
        }
        Ok(Live { objects, cluster })
    }

    /// The objects of the cluster that the dump is from, each with its live twin if the dump has it.
    ///
    /// A dump does not name its cluster. Of those that controllers run, it is taken to be from the
    /// one that shares the most objects with it, and then the one that differs least.
    pub fn twins<'a>(&'a self, fleet: &'a Fleet) -> Result<Vec<(Applied<'a>, Option<&'a Object>)>> {
        let mut clusters: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for deployment in &fleet.deployments {
            let twins =
                deployment.applied().map(|applied| (applied, self.objects.get(&applied.object.id)));
            clusters.entry(fleet.destination_of(deployment)).or_default().extend(twins);
        }
        if let Some(name) = &self.cluster {
            let Some(twins) = clusters.remove(name) else {
                bail!("there is no cluster `{name}`; `gitops-lint tree` lists them")
            };
            return Ok(twins);
        }
        let is_run =
            |twins: &Vec<(Applied, _)>| twins.iter().any(|(applied, _)| applied.by.spec.is_some());
        let likeness = |twins: &Vec<(Applied, Option<&Object>)>| {
            let pairs =
                || twins.iter().filter_map(|(applied, live)| Some((applied.object, (*live)?)));
            let unlike = |(git, live): (&Object, &Object)| {
                differences(&live.node, &git.node, git.span())
                    .iter()
                    .filter(|field| field.after.is_some())
                    .count()
            };
            (pairs().count(), std::cmp::Reverse(pairs().map(unlike).sum::<usize>()))
        };
        let (run, unclaimed): (Vec<_>, Vec<_>) = clusters.into_values().partition(is_run);
        let best = run.into_iter().rev().max_by_key(likeness).filter(|best| likeness(best).0 > 0);
        Ok(best.unwrap_or_else(|| unclaimed.concat()))
    }
}
