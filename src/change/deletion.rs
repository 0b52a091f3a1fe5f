//! What a change makes the controllers delete.
//!
//! Opt-outs count as they are live: as a dump shows them, or else as the earlier commit has them.

use super::{Change, Delta, blame};
use crate::deploy::flux::{self, waits_for};
use crate::deploy::{Applied, Deployment, Tool, argocd};
use crate::kube::Object;
use crate::text::Span;

/// One object that is pruned, with all that goes with it.
pub struct Deletion<'a> {
    pub cause: Cause,
    /// Where the cause was typed, or else the object as it was.
    pub span: Span,
    /// The pruned object, as it was.
    pub pruned: Applied<'a>,
    /// The object as another deployment applies it now, or under its new name.
    pub successor: Option<Applied<'a>>,
    /// The objects that matter among it and all that it deploys, each with the setting that deletes it.
    pub lost: Vec<(Applied<'a>, Span)>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The object is no longer in any build.
    Removed,
    /// It has another name or namespace, which makes it another object.
    Renamed,
    /// An ignore pattern, or Argo CD's `exclude` or `include`, now hides its file.
    Ignored,
    /// Another deployment applies it, and the old one may prune first.
    Moved,
    /// Its Kustomization or Application was removed, renamed or moved.
    DeploymentRemoved,
}

impl<'a> Change<'a> {
    /// The deletions that lose an object which `matters`.
    pub fn deletions(&self, matters: impl Fn(&Object) -> bool) -> Vec<Deletion<'a>> {
        let left = self.deltas.iter().filter(|delta| delta.after.is_none() || delta.has_moved);
        left.filter_map(|delta| self.deletion(delta, &matters)).collect()
    }

    fn deletion(
        &self,
        delta: &Delta<'a>,
        matters: impl Fn(&Object) -> bool,
    ) -> Option<Deletion<'a>> {
        // The objects of a deployment that is gone are found from the object that declared it.
        let (pruned, now) = (delta.before?, delta.left_behind?);
        let mut lost = self.with_all_it_deploys(pruned, self.pruning(pruned, now)?);
        lost.retain(|(applied, _)| matters(applied.object));
        let is_deployer = lost.first()?.0.object.id != pruned.object.id;

        let is_twin =
            |other: &Applied| other.object.id == pruned.object.id && other.by.spec.is_some();
        let taker = delta.after.or_else(|| self.after.neighbours(now).find(is_twin));
        if taker.is_some_and(|taker| waits_for(pruned.by, taker.by) && waits_for(now, taker.by)) {
            return None;
        }
        let pattern = blame::pattern(pruned, now, self.after.snapshot);
        let (cause, span, successor) = match (taker, pattern) {
            (Some(_), _) => (Cause::Moved, pruned.object.span(), taker),
            (None, Some(pattern)) => (Cause::Ignored, pattern, None),
            (None, None) => match self.renamed(pruned, now) {
                Some(new) => (Cause::Renamed, blame::new_name(pruned, new), Some(new)),
                None => {
                    let line = blame::deleting_patch(pruned, now)
                        .or_else(|| blame::new_path(pruned, now, self.after.snapshot));
                    (Cause::Removed, line.unwrap_or(pruned.object.span()), None)
                }
            },
        };
        let cause = if is_deployer { Cause::DeploymentRemoved } else { cause };
        Some(Deletion { cause, span, pruned, successor, lost })
    }

    /// The setting under which `now` deletes an object that it no longer builds.
    fn pruning(&self, pruned: Applied<'a>, now: &'a Deployment) -> Option<Span> {
        let refuses_empty = now.is_whole()
            && now.objects.is_empty()
            && now.spec.is_some_and(|spec| {
                argocd::is_application(&spec)
                    && !spec.node.is_true_at("spec.syncPolicy.automated.allowEmpty")
            });
        let is_idle =
            self.after.cluster_of(now).dormant || now.pause().and(pruned.by.pause()).is_some();
        let live = self.as_live(pruned).filter(|_| !refuses_empty && !is_idle)?;
        // The new spec and the new revision reach the controller in either order.
        Applied { by: now, ..live }.pruned().or_else(|| live.pruned())
    }

    /// `None` where a dump shows a marker that makes Flux leave the object alone.
    fn as_live(&self, applied: Applied<'a>) -> Option<Applied<'a>> {
        let Some(object) = self.live(applied) else { return Some(applied) };
        let is_spared = applied.by.tool == Tool::Flux
            && flux::switch(object, "reconcile", "disabled").is_some();
        (!is_spared).then_some(Applied { object, ..applied })
    }

    fn with_all_it_deploys(&self, pruned: Applied<'a>, setting: Span) -> Vec<(Applied<'a>, Span)> {
        let mut lost = vec![(pruned, setting)];
        let mut next = 0;
        while let Some(&(owner, _)) = lost.get(next) {
            next += 1;
            let owned = self.declared_by(owner).into_iter().flat_map(Deployment::applied);
            lost.extend(owned.filter_map(|applied| {
                Some((applied, self.as_live(applied)?.deleted_with_deployment()?))
            }));
        }
        lost
    }

    /// The earlier commit's deployment that `owner` declares. Only a child counts, so this ends.
    fn declared_by(&self, owner: Applied) -> Option<&'a Deployment> {
        if !matches!(owner.object.id.kind, "Kustomization" | "Application" | "ApplicationSet") {
            return None;
        }
        let is_child = |child: &&Deployment| {
            child.spec.is_some_and(|spec| spec.id == owner.object.id)
                && child
                    .parent
                    .is_some_and(|at| std::ptr::eq(&self.before.deployments[at], owner.by))
        };
        let mut members = self.before.members(self.before.cluster_of(owner.by)).iter();
        members.find(is_child).filter(|child| !child.fails())
    }

    /// The one new object that the same file gives the same deployment in place of `pruned`.
    fn renamed(&self, pruned: Applied, now: &Deployment) -> Option<Applied<'a>> {
        let is_like = |other: &Applied| {
            other.object.id.kind == pruned.object.id.kind
                && other.object.span().path() == pruned.object.span().path()
        };
        let added = self.deltas.iter().filter(|delta| delta.before.is_none());
        let added = added.filter_map(|delta| delta.after).filter(|new| std::ptr::eq(new.by, now));
        let mut alike: Vec<_> = added.filter(is_like).collect();
        if alike.len() > 1 {
            alike.retain(|new| blame::is_typed_alike(pruned, *new));
        }
        if let [only] = alike[..] { Some(only) } else { None }
    }
}
