//! `kustomize build`, in process, on nodes that remember where each value was typed.

use crate::kube::Object;
use crate::repo::{File, Snapshot};
use crate::text::{Evidence, Span};
use crate::yaml::Node;

/// The names that make a file a kustomization.
pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// What one kustomization builds to, as the top of a build.
pub struct Build {
    /// As much as could be built, even where there are faults or unseen parts.
    pub objects: Vec<Object>,
    /// Patches on something unseen, each shaped as the part of an object that it would set.
    pub fragments: Vec<Object>,
    /// Each reason why the build fails, bases included.
    pub faults: Vec<Fault>,
    /// What cannot be built offline, bases included.
    pub unseen: Vec<Unseen>,
    /// Every patch target, `images` and `replicas` entry that was tried, bases included.
    pub aims: Vec<Aim>,
    /// Every file that was read, once each, bases and the top kustomization included.
    pub inputs: Vec<Input>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub file: &'static File,
    pub role: Role,
    /// The entry that names it, or its folder; `None` for the top kustomization.
    pub listed_at: Option<Span>,
    /// It was reached through a symbolic link.
    pub through_link: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Kustomization,
    Resource,
    /// A patch, or the settings of a transformer.
    Patch,
    /// A generator's input, which need not be YAML.
    Data,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub evidence: Evidence,
}

/// Why a build fails. Each variant names the facts and related places that its evidence has.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    serde::Deserialize,
    serde::Serialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// An entry names nothing. Facts: `entry`, perhaps `suggestion` (spelt as the entry would be).
    MissingFile,
    /// A listed folder has no kustomization file. Facts: `entry`.
    NoKustomization,
    /// An entry leaves the repository. Facts: `entry`.
    OutsideRepository,
    /// An object is in the build twice. Facts: `object`. Related: `first`, `listed`.
    DuplicateObject,
    /// A kustomization includes itself. Facts: `chain`.
    Cycle,
    /// A key that kustomize does not know. Facts: `key`, perhaps `suggestion`.
    UnknownField,
    /// A patch without a target names no object. Facts: `object`, perhaps `nearest`. Related: `nearest`.
    PatchWithoutObject,
    /// A patch or replacement cannot be applied. Facts: `reason`, perhaps `object`. Related: `object`.
    PatchFails,
    /// A listed file holds something that is not an object. Facts: `reason`. Related: `listed`.
    NotAManifest,
    /// A file that the build needs does not parse, or repeats a key. The span is the parser's.
    Unparsable,
    /// Anything else that kustomize refuses. Facts: `reason`.
    Invalid,
    /// The build is past one of our limits. Facts: `reason`.
    TooLarge,
}

/// Something that only the network, a plugin or the cluster can supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unseen {
    /// What it is, in the singular: "remote base", "Helm chart".
    pub what: &'static str,
    pub span: Span,
}

/// An entry that kustomize passes over in silence when it hits nothing.
#[derive(Clone)]
pub struct Aim {
    pub kind: AimKind,
    /// The patch's `target`, or the `images` or `replicas` item.
    pub entry: Node,
    /// `None` when it hit something, or might have hit something unseen or lost to a fault.
    pub missed: Option<std::sync::Arc<[Object]>>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum AimKind {
    PatchTarget,
    Image,
    Replicas,
}

impl Aim {
    /// For a miss. Facts: `wanted`; perhaps `nearest`, `part`, `suggestion`. Related: `nearest`.
    pub fn explain(&self) -> Option<Evidence> {
        todo!()
    }
}

pub struct Builder<'a> {
    snapshot: &'a Snapshot,
}

impl<'a> Builder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Builder<'a> {
        Builder { snapshot }
    }

    /// A builder that takes from `other` whatever the `changed` paths (sorted) cannot affect.
    pub fn sharing(
        snapshot: &'a Snapshot,
        _other: &'a Builder<'a>,
        _changed: &[&'static str],
    ) -> Builder<'a> {
        Builder { snapshot }
    }

    /// The kustomization file of a folder.
    pub fn file_in(&self, folder: &str) -> Option<&'static File> {
        FILE_NAMES
            .iter()
            .find_map(|name| self.snapshot.file(&crate::repo::path::child(folder, name)))
    }

    /// The folders whose kustomization no other one lists, components too, and one folder of each
    /// cycle that nothing else reaches. Sorted. Builds nothing.
    pub fn tops(&self) -> Vec<&'static str> {
        todo!()
    }

    /// Builds a folder once, however often it is asked for.
    pub fn build(&self, _folder: &str) -> &'static Build {
        todo!()
    }

    /// Builds a folder as if its kustomization file, which need not exist, held `spec`.
    pub fn build_as(&self, _folder: &str, _spec: Node) -> &'static Build {
        todo!()
    }
}

/// What the `patches`-shaped entries would set, for patches on something that is never seen.
pub fn fragments(_patches: &[Node]) -> Vec<Object> {
    todo!()
}

/// Whether a kustomization may have this top-level key. Letter case does not count.
pub fn is_known_field(_key: &str) -> bool {
    todo!()
}
