//! Who applies which objects from which files, per cluster.

mod applied;
pub mod argocd;
mod deployment;
mod discover;
mod expand;
mod fault;
pub mod flux;
mod hints;
mod inventory;
mod kustomization;
mod origin;
mod pattern;
mod scaffolding;
mod unapplied;
mod unclaimed;

pub use applied::Applied;
pub use deployment::{Cluster, Deployment, Tool, paths_read};
pub use fault::{Fault, FaultKind};
pub use hints::{ClusterHint, Hints, RepositoryHint};
pub use inventory::{Inventory, objects_in, switched_off};
pub use origin::Origin;
pub use pattern::{PatternRole, PatternUse, respelt, suggest};

use crate::kustomize::Builder;
use crate::repo::Snapshot;

/// Everything that a snapshot deploys.
pub struct Fleet<'a> {
    pub snapshot: &'a Snapshot,
    pub hints: &'a Hints,
    pub inventory: Inventory,
    pub origin: Origin,
    pub clusters: Vec<Cluster>,
    /// Parents come before their children. Each manifest that is judged is in at least one.
    pub deployments: Vec<Deployment>,
}

impl<'a> Fleet<'a> {
    pub fn new(snapshot: &'a Snapshot, builder: &Builder, hints: &'a Hints) -> Fleet<'a> {
        discover::fleet(snapshot, builder, hints)
    }

    pub fn cluster_of(&self, deployment: &Deployment) -> &Cluster {
        &self.clusters[deployment.cluster]
    }

    /// Whether it is reached only from an entry that a kustomization has commented out.
    pub fn is_switched_off(&self, deployment: &Deployment) -> bool {
        let root = self.members(self.cluster_of(deployment)).first();
        let file = root.filter(|root| root.tool == Tool::Unknown).and_then(Deployment::first_file);
        file.is_some_and(|file| self.inventory.commented_out(file).is_some())
    }

    /// The deployments that one cluster's controllers run.
    pub fn members(&self, cluster: &Cluster) -> &[Deployment] {
        &self.deployments[cluster.deployments.clone()]
    }

    /// The name of the cluster that a deployment's objects go to.
    pub fn destination_of(&self, deployment: &Deployment) -> String {
        match deployment.destination {
            "" => self.cluster_of(deployment).name.clone(),
            remote => format!("{} -> {remote}", self.cluster_of(deployment).name),
        }
    }

    /// A deployment, the one that applies it, and so on up to the entry point.
    pub fn lineage<'f>(
        &'f self,
        deployment: &'f Deployment,
    ) -> impl Iterator<Item = &'f Deployment> {
        std::iter::successors(Some(deployment), |child| {
            child.parent.map(|at| &self.deployments[at])
        })
    }

    /// The objects that share a destination with `deployment`, its own included.
    pub fn neighbours<'f>(
        &'f self,
        deployment: &'f Deployment,
    ) -> impl Iterator<Item = Applied<'f>> {
        let members = self.members(self.cluster_of(deployment)).iter();
        members
            .filter(|other| other.destination == deployment.destination)
            .flat_map(Deployment::applied)
    }

    pub fn objects(&self) -> impl Iterator<Item = Applied<'_>> {
        self.deployments.iter().flat_map(Deployment::applied)
    }
}

/// What a controller's model needs in order to work out a deployment.
struct Context<'a> {
    snapshot: &'a Snapshot,
    builder: &'a Builder<'a>,
    hints: &'a Hints,
    origin: &'a Origin,
    sources: &'a flux::Sources,
}
