//! How a controller treats one of its objects: how it applies, replaces and deletes it.

use super::{Deployment, Tool, argocd, flux};
use crate::kube::Object;
use crate::text::Span;
use crate::yaml::{Entry, Node};

/// An object with the deployment that applies it.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub by: &'a Deployment,
    pub object: &'a Object,
}

impl Applied<'_> {
    /// The Argo CD sync option, on the object or else on its Application.
    fn sync_option(&self, option: &str) -> Option<Span> {
        argocd::resource_option(self.object, option)
            .or_else(|| argocd::application_option(self.by.spec.as_ref()?, option))
    }

    pub fn is_server_side(&self) -> bool {
        match self.by.tool {
            Tool::Flux => true,
            Tool::ArgoCd => {
                self.sync_option("ServerSideApply=true").is_some()
                    && argocd::resource_option(self.object, "ServerSideApply=false").is_none()
                    && self.sync_option("Replace=true").is_none()
            }
            Tool::FluxV1 | Tool::Unknown => false,
        }
    }

    /// The object's own switch that keeps its controller from updating it.
    pub fn hold(&self) -> Option<Span> {
        let annotated = |key, value| {
            self.object.annotation(key).filter(|entry| entry.value.text() == Some(value))
        };
        let switch = match self.by.tool {
            Tool::Flux => [("reconcile", "disabled"), ("ssa", "Ignore"), ("ssa", "IfNotPresent")]
                .into_iter()
                .find_map(|(name, value)| flux::switch(self.object, name, value)),
            Tool::ArgoCd => annotated("argocd.argoproj.io/hook", "Skip"),
            Tool::FluxV1 => annotated("fluxcd.io/ignore", "true")
                .or(annotated("flux.weave.works/ignore", "true")),
            Tool::Unknown => None,
        };
        switch.map(Entry::span)
    }

    /// Whether a known controller updates the live object in place when git changes.
    pub fn is_updated(&self) -> bool {
        let is_made_anew = self.by.tool == Tool::ArgoCd && argocd::is_hook(self.object);
        self.by.tool != Tool::Unknown && self.hold().is_none() && !is_made_anew
    }

    /// The setting under which the controller deletes and recreates it when an update is refused.
    pub fn forced(&self) -> Option<Span> {
        match self.by.tool {
            Tool::Flux => flux::switch(self.object, "force", "enabled")
                .map(Entry::span)
                .or_else(|| true_at(self.by.spec?.node, "spec.force")),
            Tool::ArgoCd => argocd::resource_option(self.object, "Force=true")
                .filter(|_| !self.is_server_side()),
            Tool::FluxV1 | Tool::Unknown => None,
        }
    }

    /// The setting under which it is deleted once git no longer has it.
    pub fn pruned(&self) -> Option<Span> {
        let spec = self.by.spec.as_ref()?;
        match self.by.tool {
            Tool::Flux => true_at(spec.node, "spec.prune")
                .filter(|_| flux::switch(self.object, "prune", "disabled").is_none()),
            _ if argocd::is_set(spec) => {
                let keeps = matches!(
                    spec.node.text_at("spec.syncPolicy.applicationsSync"),
                    "create-only" | "create-update"
                );
                (!keeps).then(|| spec.span())
            }
            _ => {
                let is_kept = argocd::resource_option(self.object, "Prune=true").is_none()
                    && ["Prune=false", "Prune=confirm"]
                        .iter()
                        .any(|option| self.sync_option(option).is_some());
                true_at(spec.node, "spec.syncPolicy.automated.prune").filter(|_| {
                    !is_kept && argocd::syncs_by_itself(spec) && !argocd::is_hook(self.object)
                })
            }
        }
    }

    /// The setting under which it is deleted together with the object that declares its deployment.
    pub fn deleted_with_deployment(&self) -> Option<Span> {
        let spec = self.by.spec.as_ref()?;
        match self.by.tool {
            Tool::Flux
                if flux::suspension(spec)
                    .or(flux::switch(self.object, "prune", "disabled").map(Entry::span))
                    .is_some() =>
            {
                None
            }
            Tool::Flux => match spec
                .node
                .entry_at("spec.deletionPolicy")
                .map(|entry| (entry.value.text(), entry))
            {
                Some((Some("Orphan"), _)) => None,
                Some((Some("Delete" | "WaitForTermination"), entry)) => Some(entry.span()),
                _ => true_at(spec.node, "spec.prune"),
            },
            _ if argocd::is_set(spec) => Some(spec.span()),
            _ => {
                let is_kept = self.object.id.kind == "CustomResourceDefinition"
                    || ["Delete=false", "Delete=confirm"]
                        .iter()
                        .any(|option| self.sync_option(option).is_some())
                    || self
                        .object
                        .annotation("helm.sh/resource-policy")
                        .is_some_and(|entry| entry.value.text() == Some("keep"));
                let mut finalizers = spec.node.items_at("metadata.finalizers").iter();
                let finalizer = finalizers.find(|item| {
                    item.text().is_some_and(|text| text.starts_with(argocd::FINALIZER))
                });
                finalizer.map(|item| item.span).filter(|_| !is_kept)
            }
        }
    }
}

fn true_at(node: Node, path: &str) -> Option<Span> {
    node.entry_at(path).filter(|entry| entry.value.boolean() == Some(true)).map(Entry::span)
}
