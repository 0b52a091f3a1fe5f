//! A dump of a cluster's objects, as `kubectl get -o yaml --show-managed-fields` prints it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::differences;
use crate::deploy::{Applied, Fleet};
use crate::kube::{self, Id, Object};
use crate::repo::File;
use crate::yaml::Reader;

pub struct Live {
    /// By identity without the namespace, and then by namespace.
    objects: FxHashMap<Id, BTreeMap<&'static str, Object>>,
    /// The cluster that it was taken from, where the user has said so.
    cluster: Option<String>,
}

/// Objects in git, each with its live twin if the dump has it.
type Twins<'a> = Vec<(Applied<'a>, Option<&'a Object>)>;

impl Live {
    pub fn read(file: &'static File, cluster: Option<String>) -> Result<Live> {
        let parsed = file.parsed();
        if let Some(error) = &parsed.error {
            bail!("cannot read the cluster dump {}: {}", error.span, error.reason);
        }
        if let Some(duplicate) = parsed.duplicates.first() {
            let at = duplicate.first.key_span;
            bail!(
                "cannot read the cluster dump {at}: this key is repeated. Put `---` between dumps"
            );
        }
        let mut items = Vec::new();
        for document in &parsed.documents {
            kube::flatten_lists(document, &mut |item| {
                items.push(Object::new(*item, Reader::Kubectl))
            });
        }
        let is_named = |item: &Option<Object>| item.is_some_and(|item| !item.id.name.is_empty());
        if parsed.documents.is_empty() || !items.iter().all(is_named) {
            bail!("{} is not the output of `kubectl get -o yaml --show-managed-fields`", file.path);
        }
        let mut objects: FxHashMap<_, BTreeMap<_, _>> = FxHashMap::default();
        for live in items.into_iter().flatten() {
            objects
                .entry(Id { namespace: "", ..live.id })
                .or_default()
                .insert(live.id.namespace, live);
        }
        Ok(Live { objects, cluster })
    }

    /// Git may give a namespace to a custom kind that has none, or leave it to whoever applies.
    fn twin_of(&self, id: Id) -> Option<&Object> {
        let namesakes = self.objects.get(&Id { namespace: "", ..id })?;
        let only = || namesakes.values().next().filter(|_| namesakes.len() == 1);
        match id.namespace {
            "" => only().or_else(|| namesakes.get("default")),
            namespace => namesakes.get(namespace).or_else(|| namesakes.get("")),
        }
    }

    /// The objects of the cluster that the dump is from.
    ///
    /// A dump does not name its cluster, and several entry points may lead to one. So they are taken
    /// in the order of their likeness to it, each unless it mostly repeats those taken before.
    pub fn twins<'a>(&'a self, fleet: &'a Fleet) -> Result<Twins<'a>> {
        let mut clusters: BTreeMap<String, Twins> = BTreeMap::new();
        for deployment in &fleet.deployments {
            let twins = deployment.applied().map(|git| (git, self.twin_of(git.object.id)));
            clusters.entry(fleet.destination_of(deployment)).or_default().extend(twins);
        }
        if let Some(name) = &self.cluster {
            let Some(twins) = clusters.remove(name) else {
                bail!("there is no cluster `{name}`; `gitops-lint tree` lists them")
            };
            return Ok(twins);
        }
        let mut clusters: Vec<_> = clusters.into_values().collect();
        clusters.sort_by_cached_key(|twins| Reverse(likeness(twins)));
        let (mut taken, mut claimed) = (Vec::new(), FxHashSet::default());
        for mut twins in clusters {
            let ids: Vec<_> = twins.iter().filter_map(|(_, live)| Some((*live)?.id)).collect();
            let repeated = ids.iter().filter(|id| claimed.contains(*id)).count();
            // With no twin at all, the likeliest cluster is still taken, to be counted as unseen.
            if taken.is_empty() || repeated * 2 < ids.len() {
                twins.retain(|(_, live)| live.is_none_or(|live| !claimed.contains(&live.id)));
                claimed.extend(ids);
                taken.extend(twins);
            }
        }
        Ok(taken)
    }
}

/// Clusters that controllers run come first, then those with more twins, then those that differ less.
fn likeness(twins: &Twins) -> impl Ord + use<> {
    let pairs = || twins.iter().filter_map(|(git, live)| Some((git, (*live)?)));
    let unlike = pairs().flat_map(|(git, live)| differences(live, git.object));
    let unlike = unlike.filter(|field| field.after.is_some()).count();
    (pairs().any(|(git, _)| git.by.spec.is_some()), pairs().count(), Reverse(unlike))
}
