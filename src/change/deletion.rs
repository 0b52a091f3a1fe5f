//! What a change makes the controllers delete.
//!
//! Opt-outs are read from the earlier commit: the live objects carry those, not this commit's.

use super::{Change, Delta};
use crate::deploy::flux::Hidden;
use crate::deploy::{Applied, Deployment, Tool, argocd};
use crate::text::Span;

/// One object that is pruned, with all that goes with it.
pub struct Deletion<'a> {
    pub cause: Cause,
    /// The pruned object, as it was.
    pub pruned: Applied<'a>,
    /// The setting that has it pruned.
    pub setting: Span,
    /// Where it is applied from now, if it has moved.
    pub successor: Option<Applied<'a>>,
    /// The pattern that now keeps its file out of the artifact.
    pub ignored_at: Option<Span>,
    /// Itself, and for a deployer what it applied, each with the setting that deletes it.
    pub lost: Vec<(Applied<'a>, Span)>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The object is no longer in any build.
    Removed,
    /// An ignore pattern now hides its file.
    Ignored,
    /// Another deployment applies it now, and the old one may prune first.
    Moved,
    /// Its Kustomization or Application was removed, renamed or moved.
    DeploymentRemoved,
}

impl<'a> Change<'a> {
    pub fn deletions(&self) -> Vec<Deletion<'a>> {
        self.deltas
            .iter()
            .filter(|delta| delta.after.is_none() || delta.has_moved)
            .filter_map(|delta| self.deletion(delta))
            .collect()
    }

    fn deletion(&self, delta: &Delta<'a>) -> Option<Deletion<'a>> {
        let pruned = delta.before?;
        // The objects of a deployment that is gone are found from the object that declared it.
        let now = self.successor(pruned.by)?;
        // The new spec and the new revision reach the controller in either order.
        let setting = Applied { by: now, ..pruned }.pruned().or_else(|| pruned.pruned())?;
        let refuses_empty = now.tool == Tool::ArgoCd
            && now.objects.is_empty()
            && now.spec.is_some_and(|spec| {
                argocd::is_application(&spec)
                    && !spec.node.is_true_at("spec.syncPolicy.automated.allowEmpty")
            });
        if refuses_empty || now.pause().and(pruned.by.pause()).is_some() {
            return None;
        }
        let file = self.after.snapshot.file(pruned.object.span().path());
        let ignored_at = match file
            .zip(now.artifact.as_ref())
            .and_then(|(file, artifact)| artifact.hides(file.path, false))
        {
            Some(Hidden::At(span)) => Some(span),
            _ => None,
        };
        let mut lost = vec![(pruned, setting)];
        let mut next = 0;
        while let Some(&(owner, _)) = lost.get(next) {
            next += 1;
            let owned = self.declared_by(owner).into_iter().flat_map(Deployment::applied);
            lost.extend(
                owned.filter_map(|applied| Some((applied, applied.deleted_with_deployment()?))),
            );
        }
        let cause = match ignored_at {
            _ if lost.len() > 1 => Cause::DeploymentRemoved,
            _ if delta.has_moved => Cause::Moved,
            Some(_) => Cause::Ignored,
            None => Cause::Removed,
        };
        Some(Deletion { cause, pruned, setting, successor: delta.after, ignored_at, lost })
    }

    /// The earlier commit's deployment that `owner` declares. Only a child counts, so this ends.
    fn declared_by(&self, owner: Applied) -> Option<&'a Deployment> {
        let is_child = |child: &&Deployment| {
            child.spec.is_some_and(|spec| {
                spec.id.name == owner.object.id.name && spec.id == owner.object.id
            }) && child
                .parent
                .is_some_and(|at| std::ptr::eq(&self.before.deployments[at], owner.by))
        };
        let could_declare =
            matches!(owner.object.id.kind, "Kustomization" | "Application" | "ApplicationSet");
        could_declare
            .then(|| self.before.members(self.before.cluster_of(owner.by)).iter().find(is_child))?
    }
}
