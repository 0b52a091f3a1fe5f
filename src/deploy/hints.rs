//! What the configuration tells us where inference is not enough.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::Tool;
use crate::glob::Glob;
use crate::kube::Id;
use crate::repo::path;
use crate::text::Span;

#[derive(Clone, Default)]
pub struct Hints {
    pub repository: RepositoryHint,
    /// Each with the place that names it.
    pub clusters: Vec<(ClusterHint, Span)>,
    /// Objects that are made outside git.
    pub external: Vec<Glob>,
    /// Paths that the user asked about, which are judged even if they look like test data.
    pub asked_about: Vec<String>,
}

impl Hints {
    pub(super) fn cluster(&self, name: &str) -> Option<&(ClusterHint, Span)> {
        self.clusters.iter().find(|(hint, _)| cluster_name(&hint.path) == name)
    }

    pub fn is_external(&self, id: Id) -> bool {
        self.external.iter().any(|glob| glob.matches(&id.to_string()))
    }
}

/// How sources refer to this repository.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct RepositoryHint {
    /// URLs of this repository, beside its git remotes.
    pub urls: Vec<String>,
    /// Branches that the checked tree is merged into, beside `main` and `master`.
    pub branches: Vec<String>,
}

/// A cluster's entry point.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ClusterHint {
    /// The folder that the cluster's controller syncs first.
    pub path: String,
    /// What syncs it.
    #[serde(default = "flux", deserialize_with = "controller")]
    #[schemars(with = "Controller")]
    pub controller: Tool,
    /// Every postBuild variable that comes from outside git. Once set, any other is undefined.
    pub variables: Option<BTreeMap<String, String>>,
    /// The Flux release that the cluster runs, such as `2.7`.
    pub flux_version: Option<String>,
}

/// A tool that can be named as syncing a cluster.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Controller {
    Flux,
    FluxV1,
    Argocd,
}

fn controller<'de, D: Deserializer<'de>>(input: D) -> Result<Tool, D::Error> {
    Ok(match Controller::deserialize(input)? {
        Controller::Flux => Tool::Flux,
        Controller::FluxV1 => Tool::FluxV1,
        Controller::Argocd => Tool::ArgoCd,
    })
}

fn flux() -> Tool {
    Tool::Flux
}

/// A cluster is named after the folder of its entry point.
pub(super) fn cluster_name(folder: &str) -> String {
    Some(path::clamp(folder)).filter(|name| !name.is_empty()).unwrap_or(".".to_owned())
}
