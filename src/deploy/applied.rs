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
    /// Whether `tool` applies it, or no tool is known to.
    fn may_be(&self, tool: Tool) -> bool {
        self.by.tool == tool || self.by.tool == Tool::Unknown
    }

    fn flux_switch(&self, name: &str, value: &str) -> Option<Span> {
        flux::switch(self.object, name, value).filter(|_| self.may_be(Tool::Flux)).map(Entry::span)
    }

    fn annotated(&self, tool: Tool, key: &str, value: &str) -> Option<Span> {
        let entry = self.object.annotation(key).filter(|_| self.may_be(tool))?;
        (entry.value.text() == Some(value)).then(|| entry.span())
    }

    /// Whether the object or its Application has this Argo CD sync option.
    fn has_option(&self, option: &str) -> bool {
        let on_application = || argocd::application_option(self.by.spec.as_ref()?, option);
        self.by.tool == Tool::ArgoCd
            && argocd::resource_option(self.object, option).or_else(on_application).is_some()
    }

    pub fn is_server_side(&self) -> bool {
        self.by.tool == Tool::Flux
            || self.has_option("ServerSideApply=true")
                && argocd::resource_option(self.object, "ServerSideApply=false").is_none()
                && !self.is_replaced()
    }

    /// Whether each sync writes the whole object, so that no other manager's field outlives it.
    pub fn is_replaced(&self) -> bool {
        self.has_option("Replace=true")
    }

    /// The object's own switch that keeps its controller from updating it.
    pub fn hold(&self) -> Option<Span> {
        self.flux_switch("reconcile", "disabled")
            .or_else(|| self.flux_switch("ssa", "Ignore"))
            .or_else(|| self.flux_switch("ssa", "IfNotPresent"))
            .or_else(|| self.annotated(Tool::ArgoCd, "argocd.argoproj.io/hook", "Skip"))
            .or_else(|| self.annotated(Tool::FluxV1, "fluxcd.io/ignore", "true"))
            .or_else(|| self.annotated(Tool::FluxV1, "flux.weave.works/ignore", "true"))
    }

    /// Whether whatever applies it updates the live object in place when git changes.
    pub fn follows_git(&self) -> bool {
        self.hold().is_none() && !(self.may_be(Tool::ArgoCd) && argocd::is_hook(self.object))
    }

    /// The same, where that is a known controller.
    pub fn is_updated(&self) -> bool {
        self.by.tool != Tool::Unknown && self.follows_git()
    }

    /// The setting under which the controller deletes and recreates it when an update is refused.
    pub fn forced(&self) -> Option<Span> {
        let by_argo_cd = argocd::resource_option(self.object, "Force=true")
            .filter(|_| self.may_be(Tool::ArgoCd) && !self.is_server_side());
        by_argo_cd
            .or_else(|| self.flux_switch("force", "enabled"))
            .or_else(|| true_at(self.by.spec?.node, "spec.force"))
    }

    /// The entries of Argo CD's `ignoreDifferences`, or of Flux's `spec.ignore`, that select it.
    pub fn drift_filters(&self) -> impl Iterator<Item = &'static Node> {
        let entries = |path| self.by.spec.map_or(&[][..], |spec| spec.node.items_at(path)).iter();
        let id = self.object.id;
        // A target with a pattern or a selector is taken to select nothing.
        let is_targeted = move |entry: &&Node| {
            entry.entries_at("target").iter().all(|wanted| match wanted.key {
                "group" => wanted.value.text().unwrap_or("") == id.group,
                "kind" => wanted.value.text() == Some(id.kind),
                "name" => wanted.value.text() == Some(id.name),
                "namespace" => wanted.value.text() == Some(id.namespace),
                key => key == "version",
            })
        };
        let ignored = entries("spec.ignoreDifferences");
        let ignored = ignored.filter(|entry| argocd::ignored_by(entry)(self.object));
        ignored.chain(entries("spec.ignore").filter(is_targeted))
    }

    /// The filter that leaves the field at a JSON pointer out of the controller's comparison.
    pub fn ignores(&self, pointer: &str) -> Option<Span> {
        let covers = |item: &&Node| {
            let rest = item.text().and_then(|ignored| pointer.strip_prefix(ignored));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let pointers =
            |entry: &Node| entry.items_at("jsonPointers").iter().chain(entry.items_at("paths"));
        self.drift_filters().flat_map(pointers).find(covers).map(|item| item.span)
    }

    /// Whether an apply may send the live value of that field instead of git's.
    pub fn may_keep_live(&self, pointer: &str) -> bool {
        let is_opaque = |entry: &Node| {
            entry.at("jqPathExpressions").or(entry.at("managedFieldsManagers")).is_some()
        };
        (self.by.tool == Tool::Flux || self.has_option("RespectIgnoreDifferences=true"))
            && (self.ignores(pointer).is_some() || self.drift_filters().any(is_opaque))
    }

    /// The setting under which it is deleted once git no longer has it.
    pub fn pruned(&self) -> Option<Span> {
        let spec = self.by.spec.as_ref()?;
        if self.by.tool == Tool::Flux {
            let is_kept = self.flux_switch("prune", "disabled").is_some();
            return true_at(spec.node, "spec.prune").filter(|_| !is_kept);
        }
        if argocd::is_set(spec) {
            let policy = spec.node.text_at("spec.syncPolicy.applicationsSync");
            return (!matches!(policy, "create-only" | "create-update")).then(|| spec.span());
        }
        let is_kept = argocd::resource_option(self.object, "Prune=true").is_none()
            && (self.has_option("Prune=false") || self.has_option("Prune=confirm"));
        true_at(spec.node, "spec.syncPolicy.automated.prune")
            .filter(|_| !is_kept && argocd::syncs_by_itself(spec) && !argocd::is_hook(self.object))
    }

    /// The setting under which it is deleted together with the object that declares its deployment.
    pub fn deleted_with_deployment(&self) -> Option<Span> {
        let spec = self.by.spec.as_ref()?;
        if self.by.tool == Tool::Flux {
            let setting = match spec.node.text_at("spec.deletionPolicy") {
                "Orphan" => None,
                "Delete" | "WaitForTermination" => {
                    spec.node.entry_at("spec.deletionPolicy").map(Entry::span)
                }
                _ => true_at(spec.node, "spec.prune"),
            };
            let is_kept =
                flux::suspension(spec).or(self.flux_switch("prune", "disabled")).is_some();
            return setting.filter(|_| !is_kept);
        }
        if argocd::is_set(spec) {
            return Some(spec.span());
        }
        let is_kept = self.object.id.kind == "CustomResourceDefinition"
            || self.has_option("Delete=false")
            || self.has_option("Delete=confirm")
            || self.annotated(Tool::ArgoCd, "helm.sh/resource-policy", "keep").is_some();
        let cascades =
            |item: &&Node| item.text().is_some_and(|it| it.starts_with(argocd::FINALIZER));
        let finalizer = spec.node.items_at("metadata.finalizers").iter().find(cascades);
        finalizer.map(|item| item.span).filter(|_| !is_kept)
    }
}

fn true_at(node: Node, path: &str) -> Option<Span> {
    node.entry_at(path).filter(|entry| entry.value.boolean() == Some(true)).map(Entry::span)
}
