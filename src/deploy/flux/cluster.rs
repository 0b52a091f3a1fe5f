//! The objects of a cluster that later Kustomizations look up: sources and variables.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{SOURCE_GROUP, is_kustomization, target_of};
use crate::deploy::Hints;
use crate::kube::{Id, Object};
use crate::yaml::Node;

pub(in crate::deploy) struct ClusterState<'a> {
    objects: FxHashMap<Id, Object>,
    /// By the id of each ExternalArtifact: its generator, and its item of `spec.artifacts`.
    generated: FxHashMap<Id, (Object, Node)>,
    /// The configuration's complete list of variables from outside git.
    pub(super) variables: Option<&'a BTreeMap<String, String>>,
}

/// How much of what a deployer looks up has been found. The least ready wait the longest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::deploy) enum Readiness {
    LacksSource,
    LacksVariables,
    Ready,
}

impl<'a> ClusterState<'a> {
    pub fn new(hints: &'a Hints, name: &str) -> ClusterState<'a> {
        let variables = hints.cluster(name).and_then(|(hint, _)| hint.variables.as_ref());
        ClusterState { objects: FxHashMap::default(), generated: FxHashMap::default(), variables }
    }

    pub fn learn(&mut self, objects: &[Object]) {
        for object in objects {
            match (object.id.group, object.id.kind) {
                (SOURCE_GROUP, _) | ("", "ConfigMap" | "Secret") => {
                    self.objects.insert(object.id, *object);
                }
                ("source.extensions.fluxcd.io", "ArtifactGenerator") => {
                    for artifact in object.node.items_at("spec.artifacts") {
                        let name = artifact.text_at("name");
                        let id =
                            Id { group: SOURCE_GROUP, kind: "ExternalArtifact", name, ..object.id };
                        self.generated.insert(id, (*object, *artifact));
                    }
                }
                _ => {}
            }
        }
    }

    pub fn readiness(&self, spec: &Object) -> Readiness {
        let Some(source) = spec.node.at("spec.sourceRef").filter(|_| is_kustomization(spec)) else {
            return Readiness::Ready;
        };
        let source = target_of(spec, source, SOURCE_GROUP);
        let mut variables = spec.node.items_at("spec.postBuild.substituteFrom").iter();
        if self.find(source).is_none() && self.generator_of(source).is_none() {
            Readiness::LacksSource
        } else if variables.any(|from| self.find(target_of(spec, from, "")).is_none()) {
            Readiness::LacksVariables
        } else {
            Readiness::Ready
        }
    }

    pub(super) fn find(&self, id: Id) -> Option<&Object> {
        self.objects.get(&id)
    }

    pub(super) fn generator_of(&self, artifact: Id) -> Option<&(Object, Node)> {
        self.generated.get(&artifact)
    }
}
