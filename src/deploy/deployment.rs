//! A set of objects that is applied together, and the cluster that runs it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::flux::Artifact;
use super::{Applied, Fault, FaultKind, PatternUse, argocd, flux};
use crate::kube::{self, Object};
use crate::kustomize::{self, Build, Input, Role, Unseen};
use crate::repo::{File, path};
use crate::text::{EMPTY, Evidence, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    /// Flux v2.
    Flux,
    /// Flux v1, known by its `.flux.yaml` files, its HelmReleases or its own Deployment.
    FluxV1,
    #[serde(rename = "argocd")]
    ArgoCd,
    /// Nothing in the repository says what applies it.
    #[default]
    Unknown,
}

/// One set of controllers and all that they reach from their entry point.
#[derive(Default)]
pub struct Cluster {
    /// The folder of its entry point.
    pub name: String,
    pub deployments: Range<usize>,
    pub flux_version: Option<flux::Version>,
    /// Git holds its bootstrap, so that nothing else is likely to be applied to it by hand.
    pub bootstrapped: bool,
    /// Its deployers are commented out, or no bootstrapped cluster reaches them. What a parent would
    /// add to them is not known.
    pub dormant: bool,
}

/// A Flux Kustomization, an Argo CD Application or ApplicationSet, or else a kustomization or a
/// folder of manifests that nothing claims.
#[derive(Clone, Default)]
pub struct Deployment {
    pub tool: Tool,
    /// The object that declares it; `None` when nothing claims it.
    pub spec: Option<Object>,
    /// The Flux source that it reads, and what that source holds of this repository.
    pub source: Option<Object>,
    pub artifact: Option<Artifact>,
    /// The folders that it is built from, each with the place that names it.
    pub folders: Vec<(&'static str, Span)>,
    pub parent: Option<usize>,
    /// The cluster whose controllers run it.
    pub cluster: usize,
    /// The other cluster that it applies to; empty for the controllers' own.
    pub destination: &'static str,
    pub objects: Vec<Object>,
    /// Patches on something unseen, each shaped as the part of an object that it would set.
    pub fragments: Vec<Object>,
    pub inputs: Vec<Input>,
    pub builds: Vec<&'static Build>,
    pub patterns: Vec<PatternUse>,
    pub build_faults: Vec<kustomize::Fault>,
    pub faults: Vec<Fault>,
    pub unseen: Vec<Unseen>,
    /// Its HelmReleases, whose own objects are unseen.
    pub charts: Vec<Span>,
}

impl Deployment {
    pub(super) fn declared_by(tool: Tool, spec: Object) -> Deployment {
        Deployment { tool, spec: Some(spec), ..Deployment::default() }
    }

    pub fn name(&self) -> String {
        match (self.spec, self.folder()) {
            (Some(spec), _) => spec.id.to_string(),
            (None, "") => ".".to_owned(),
            (None, folder) => folder.to_owned(),
        }
    }

    pub fn folder(&self) -> &'static str {
        self.folders.first().map_or("", |(folder, _)| folder)
    }

    /// The kustomization file that its build starts from.
    pub fn top(&self) -> Option<&'static File> {
        let is_top =
            |input: &&Input| input.role == Role::Kustomization && input.listed_at.is_none();
        self.inputs.iter().find(is_top).map(|input| input.file)
    }

    pub fn input(&self, file: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.file.path == file)
    }

    pub fn first_file(&self) -> Option<&'static File> {
        self.top().or(self.inputs.first().map(|input| input.file))
    }

    /// Whether it is a folder of manifests that no controller and no kustomization reads.
    pub fn is_loose(&self) -> bool {
        self.spec.is_none() && self.top().is_none()
    }

    pub fn applied(&self) -> impl Iterator<Item = Applied<'_>> {
        self.objects.iter().map(|object| Applied { by: self, object })
    }

    /// The evidence of each fault, the build's and the controller's.
    pub fn all_faults(&self) -> impl Iterator<Item = &Evidence> {
        let own = self.faults.iter().map(|fault| &fault.evidence);
        own.chain(self.build_faults.iter().map(|fault| &fault.evidence))
    }

    /// The evidence of each fault that keeps it from applying anything.
    pub fn failures(&self) -> impl Iterator<Item = &Evidence> {
        let own = self.faults.iter().filter(|fault| fault.kind.stops_the_apply());
        own.map(|fault| &fault.evidence).chain(self.build_faults.iter().map(|it| &it.evidence))
    }

    pub fn fails(&self) -> bool {
        self.failures().next().is_some()
    }

    /// Whether `objects` is exactly what gets applied.
    pub fn is_whole(&self) -> bool {
        !self.fails() && self.unseen.is_empty()
    }

    /// The switch that keeps commits from reaching the cluster through this deployment.
    pub fn pause(&self) -> Option<Span> {
        match self.tool {
            Tool::Flux => self.spec.iter().chain(&self.source).find_map(flux::suspension),
            Tool::ArgoCd => argocd::pause(self.spec.as_ref()?),
            Tool::FluxV1 | Tool::Unknown => None,
        }
    }

    pub(super) fn take(&mut self, build: &'static Build) {
        self.objects.extend(&build.objects);
        self.fragments.extend(&build.fragments);
        self.inputs.extend(&build.inputs);
        self.build_faults.extend(build.faults.iter().cloned());
        self.unseen.extend(&build.unseen);
        self.builds.push(build);
        for file in
            build.inputs.iter().map(|input| input.file).filter(|file| flux::is_placeholder(file))
        {
            self.cannot_see("file that `flux bootstrap` writes", file.start());
            self.build_faults.retain(|fault| {
                fault.kind != kustomize::FaultKind::PatchWithoutObject
                    || path::parent(fault.evidence.span.path()) != file.folder()
            });
        }
    }

    pub(super) fn read(&mut self, file: &'static File, role: Role, listed_at: Option<Span>) {
        self.inputs.push(Input { file, role, listed_at, through_link: false });
    }

    pub(super) fn fault(&mut self, kind: FaultKind, evidence: Evidence) {
        let name = self.name();
        self.faults.push(Fault { kind, evidence: evidence.with("deployment", name) });
    }

    pub(super) fn cannot_see(&mut self, what: &'static str, span: Span) {
        self.unseen.push(Unseen { what, span });
    }

    /// Gives each object the identity that it has in a cluster.
    pub(super) fn settle_namespaces(&mut self, default: &'static str) {
        for Object { id, .. } in &mut self.objects {
            if kube::is_cluster_scoped(id.group, id.kind) {
                id.namespace = EMPTY;
            } else if id.namespace.is_empty() {
                id.namespace = default;
            }
        }
    }
}

pub fn paths_read(deployments: &[Deployment]) -> impl Iterator<Item = &'static str> {
    deployments.iter().flat_map(|deployment| &deployment.inputs).map(|input| input.file.path)
}
