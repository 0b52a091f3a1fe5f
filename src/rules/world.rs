//! All that rules can look at, with the indexes that make looking quick.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::language::{Globs, Selector};
use crate::change::Change;
use crate::deploy::{Applied, Deployment, Fleet, paths_read};
use crate::kube::Object;
use crate::repo::{File, Git};
use crate::text::Span;
use crate::yaml::Node;

/// Objects in groups of one API group and kind. No group is empty.
type ByKind<'a> = Vec<Vec<Applied<'a>>>;

/// A cluster, a destination and a namespace.
type Home = (usize, &'static str, &'static str);

pub struct World<'a> {
    pub fleet: &'a Fleet<'a>,
    pub change: Option<&'a Change<'a>>,
    pub git: Option<&'a Git>,
    /// The objects of the cluster that a dump is from, each with its live twin.
    pub live: Option<Vec<(Applied<'a>, &'a Object)>>,
    /// The configuration's `exclude` patterns.
    pub excludes: &'a [Node],
    by_kind: ByKind<'a>,
    groups: Vec<&'static str>,
    by_home: OnceLock<FxHashMap<Home, ByKind<'a>>>,
    whole_clusters: OnceLock<Vec<bool>>,
    files: OnceLock<Vec<&'static File>>,
}

impl<'a> World<'a> {
    pub fn new(fleet: &'a Fleet<'a>, excludes: &'a [Node]) -> World<'a> {
        let mut by_kind: FxHashMap<_, Vec<Applied>> = FxHashMap::default();
        for applied in fleet.objects() {
            by_kind
                .entry((applied.object.id.group, applied.object.id.kind))
                .or_default()
                .push(applied);
        }
        let groups =
            by_kind.keys().map(|(group, _)| *group).collect::<FxHashSet<_>>().into_iter().collect();
        let by_kind = by_kind.into_values().collect();
        let (by_home, whole_clusters, files) = Default::default();
        World {
            fleet,
            change: None,
            git: None,
            live: None,
            excludes,
            by_kind,
            groups,
            by_home,
            whole_clusters,
            files,
        }
    }

    /// The fleet that holds a deployment: a deleted object's is the earlier commit's.
    pub(super) fn fleet_of(&self, deployment: &Deployment) -> &'a Fleet<'a> {
        let is_earlier = |fleet: &&Fleet| {
            fleet.deployments.as_ptr_range().contains(&std::ptr::from_ref(deployment))
        };
        self.change.map(|change| change.before).filter(is_earlier).unwrap_or(self.fleet)
    }

    /// Those of `paths` that were there before the work at hand: in the base, or with no base,
    /// before the last commit.
    pub(super) fn earlier(&self, paths: &[&str]) -> Vec<&'static File> {
        match (self.change, self.git) {
            (Some(change), _) => {
                paths.iter().filter_map(|path| change.before.snapshot.file(path)).collect()
            }
            (None, Some(git)) if !paths.is_empty() => git.before_last_commit(paths),
            _ => Vec::new(),
        }
    }

    /// Those of `spans` on a line that their file had as often before the work at hand.
    pub(super) fn old_lines(&self, spans: impl Iterator<Item = Span>) -> FxHashSet<Span> {
        let mut spans: FxHashSet<_> = spans.collect();
        let texts: FxHashMap<_, _> = spans.iter().map(|it| (it.path(), it.source.text)).collect();
        let earlier = self.earlier(&Vec::from_iter(texts.keys().copied()));
        let mut gained: FxHashMap<(&str, &str), isize> = FxHashMap::default();
        for file in earlier {
            for (text, step) in [(texts[file.path], 1), (file.text(), -1)] {
                text.lines()
                    .for_each(|line| *gained.entry((file.path, line.trim())).or_default() += step);
            }
        }
        spans.retain(|span| {
            let line = span.source.text[span.source.line(span.start().line)].trim();
            gained.get(&(span.path(), line)).is_some_and(|count| *count <= 0)
        });
        spans
    }

    pub(super) fn has_group(&self, globs: &Globs) -> bool {
        self.groups.iter().any(|group| globs.matches(group))
    }

    pub(super) fn by_kind(&self) -> &[Vec<Applied<'a>>] {
        &self.by_kind
    }

    pub(super) fn of_kind(&self, group: &str, kind: &str) -> &[Applied<'a>] {
        self.by_kind.iter().find(|all| all[0].object.is(group, kind)).map_or(&[], Vec::as_slice)
    }

    /// The other objects in the same cluster and namespace that `selector` takes.
    pub(super) fn beside<'s>(
        &'s self,
        own: Applied<'s>,
        selector: &'s Selector,
    ) -> impl Iterator<Item = Applied<'s>> {
        let home = |applied: &Applied| {
            (applied.by.cluster, applied.by.destination, applied.object.id.namespace)
        };
        let by_home = self.by_home.get_or_init(|| {
            let mut by_home: FxHashMap<Home, ByKind> = FxHashMap::default();
            for applied in self.by_kind.iter().flatten() {
                let kinds = by_home.entry(home(applied)).or_default();
                match kinds.last_mut().filter(|last| {
                    last[0].object.is(applied.object.id.group, applied.object.id.kind)
                }) {
                    Some(last) => last.push(*applied),
                    None => kinds.push(vec![*applied]),
                }
            }
            by_home
        });
        let kinds = by_home
            .get(&home(&own))
            .into_iter()
            .flatten()
            .filter(|all| selector.takes_kind(all[0].object.id));
        kinds.flatten().copied().filter(move |other| {
            !std::ptr::eq(other.object, own.object)
                && selector.takes_one_of_its_kind(self, (*other).into())
        })
    }

    /// Whether no object beside a deployment's own can be out of sight. What a chart or another
    /// repository deploys is taken to serve its own objects.
    pub(super) fn sees_all_beside(&self, deployment: &Deployment) -> bool {
        let builds = |cluster| !self.fleet.members(cluster).iter().any(Deployment::fails);
        let whole =
            self.whole_clusters.get_or_init(|| self.fleet.clusters.iter().map(builds).collect());
        deployment.is_whole() && whole.get(deployment.cluster) == Some(&true)
    }

    /// The files that are judged: manifests, kustomizations, and all that a deployment reads.
    pub(super) fn files(&self) -> &[&'static File] {
        self.files.get_or_init(|| {
            let inventory = &self.fleet.inventory;
            let shelved = [&inventory.manifests, &inventory.kustomizations, &inventory.broken]
                .into_iter()
                .flatten();
            let paths: FxHashSet<&str> =
                shelved.map(|file| file.path).chain(paths_read(&self.fleet.deployments)).collect();
            self.fleet
                .snapshot
                .files()
                .iter()
                .copied()
                .filter(|file| paths.contains(file.path))
                .collect()
        })
    }
}
