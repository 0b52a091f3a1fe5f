//! Follows one cluster's controllers from its entry point down to the last deployment.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::flux::{self, Readiness};
use super::{Context, Deployment, FaultKind, Tool, argocd};
use crate::kube::{Id, Object};
use crate::text::{Evidence, arena, is_templated};

/// How many deployments may stand in a chain, each applying the next.
const MAX_DEPTH: usize = 32;
/// How many deployments one cluster may run.
const MAX_DEPLOYMENTS: usize = 20_000;

/// Where a cluster's controllers start.
pub(super) struct Entry {
    pub name: String,
    /// Deployers that apply themselves, or that nothing in git applies.
    pub roots: Vec<Object>,
    /// The objects beside them, as far as they are known before anything is applied.
    pub beside: Vec<Object>,
}

#[derive(Clone, Copy)]
struct Pending {
    spec: Object,
    parent: Option<usize>,
    /// The cluster that holds `spec`; empty for the entry point's.
    home: &'static str,
    depth: usize,
}

pub(super) fn is_deployer(object: &Object) -> bool {
    flux::is_kustomization(object) || argocd::is_application(object) || argocd::is_set(object)
}

/// The cluster's deployments, with `parent` counted from the first of them.
pub(super) fn expand(context: &Context, entry: &Entry) -> Vec<Deployment> {
    let mut cluster = flux::ClusterState::new(context.hints, &entry.name);
    cluster.learn(&entry.beside);
    let mut deployments: Vec<Deployment> = Vec::new();
    let mut seen: FxHashSet<(&str, Id)> = FxHashSet::default();
    // A root may apply the deployers beside it, and patch them on the way; so those come second.
    for seeds in [&entry.roots, &entry.beside] {
        let is_reached = |spec: &Object| {
            spec.id.namespace.is_empty()
                && deployments.iter().filter_map(|it| it.spec).any(|it| is_placed_copy(&it, spec))
        };
        let seeds = seeds
            .iter()
            .filter(|spec| is_deployer(spec) && !is_reached(spec) && seen.insert(("", spec.id)));
        let mut queue: Vec<_> =
            seeds.map(|&spec| Pending { spec, parent: None, home: "", depth: 0 }).collect();
        while !queue.is_empty() {
            let readiness = |next: &Pending| cluster.readiness(&next.spec);
            let best = queue.iter().map(readiness).max().unwrap_or(Readiness::Ready);
            let (ready, waiting): (Vec<_>, _) =
                queue.into_iter().partition(|next| readiness(next) == best);
            queue = waiting;
            let made: Vec<_> =
                ready.par_iter().map(|next| deploy(context, &cluster, next)).collect();
            for (mut deployment, Pending { depth, spec, .. }) in made.into_iter().zip(ready) {
                match deployment.parent.and_then(|at| deployments[at].spec) {
                    Some(set) if argocd::is_set(&set) => {
                        argocd::blame_generator(context, &set, &mut deployment.faults)
                    }
                    Some(parent) => flux::excuse_inherited(&parent, &mut deployment),
                    None => {}
                }
                // An Application that applies itself may get its namespace only by that.
                if depth == 0
                    && argocd::is_application(&spec)
                    && let Some(own) =
                        deployment.objects.iter().find(|it| is_placed_copy(it, &spec))
                {
                    seen.insert((deployment.destination, own.id));
                    deployment.spec = Some(*own);
                }
                cluster.learn(&deployment.objects);
                let (parent, home) = (Some(deployments.len()), deployment.destination);
                // Names that a template leaves unknown are alike here, and not in the cluster.
                let is_unnamed =
                    |child: &Object| argocd::is_set(&spec) && is_templated(child.id.name);
                let children = deployment.objects.iter().filter(|child| {
                    is_deployer(child) && (seen.insert((home, child.id)) || is_unnamed(child))
                });
                let children: Vec<_> = children
                    .map(|&spec| Pending { spec, parent, home, depth: depth + 1 })
                    .collect();
                if children.is_empty()
                    || depth < MAX_DEPTH
                        && deployments.len() + queue.len() + children.len() <= MAX_DEPLOYMENTS
                {
                    queue.extend(children);
                } else {
                    let reason = format!(
                        "deployments nest deeper than {MAX_DEPTH} or number over {MAX_DEPLOYMENTS}"
                    );
                    deployment.fault(
                        FaultKind::TooLarge,
                        Evidence::at(spec.span()).with("reason", reason),
                    );
                }
                deployments.push(deployment);
            }
        }
    }
    flux::excuse_injected(&mut deployments);
    deployments
}

/// Whether `applied` is `written` with the namespace that its file leaves out.
fn is_placed_copy(applied: &Object, written: &Object) -> bool {
    Id { namespace: "", ..applied.id } == written.id && applied.span() == written.span()
}

fn deploy(context: &Context, cluster: &flux::ClusterState, next: &Pending) -> Deployment {
    let tool = if flux::is_kustomization(&next.spec) { Tool::Flux } else { Tool::ArgoCd };
    let mut deployment = Deployment {
        parent: next.parent,
        destination: next.home,
        ..Deployment::declared_by(tool, next.spec)
    };
    match tool {
        Tool::Flux => flux::deploy(context, cluster, &next.spec, &mut deployment),
        _ if argocd::is_set(&next.spec) => argocd::generate(context, &next.spec, &mut deployment),
        _ => argocd::deploy(context, &next.spec, &mut deployment),
    }
    arena::charge(size_of_val(&deployment.objects[..]) + size_of_val(&deployment.inputs[..]));
    deployment
}
