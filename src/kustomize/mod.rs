//! `kustomize build`, in process, on nodes that remember where each value was typed.
//!
//! A [`Builder`] makes one `Layer` of each folder, which its overlays share. A `Run` makes a layer:
//! it gathers (`accumulate`, `generate`), then edits (`patch`, `transform`). `finish` does what
//! kustomize does at the top alone, and turns a layer into a [`Build`].

mod accumulate;
mod aim;
mod builder;
mod config;
mod documents;
mod edit;
mod field_path;
mod finish;
mod format;
mod generate;
mod graph;
mod hash;
mod layer;
mod load;
mod patch;
mod pattern;
mod references;
mod render;
mod reprint;
mod resource;
mod resources;
mod target;
mod transform;
mod twins;
mod unprintable;
mod vars;

pub use builder::Builder;
pub use documents::skipped_documents;
pub use format::{is_known_field, nearest_field};
pub use layer::{MAX_COPIED_BYTES, MAX_EDITS, MAX_KUSTOMIZATIONS, MAX_NESTING, MAX_OBJECTS};
pub use patch::fragments;
pub use render::render;
pub use target::may_select;

use crate::kube::Object;
use crate::repo::File;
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
    /// Every patch target and `images` entry that was tried, bases included.
    pub aims: Vec<Aim>,
    /// Every file that was read, once each, bases and the top kustomization included.
    pub inputs: Vec<Input>,
    /// The top kustomization's `sortOptions`.
    order: Option<&'static Node>,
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

impl Fault {
    fn new(kind: FaultKind, evidence: Evidence) -> Fault {
        Fault { kind, evidence }
    }

    fn because(kind: FaultKind, span: Span, reason: impl ToString) -> Fault {
        Fault::new(kind, Evidence::at(span.first_line()).with("reason", reason))
    }

    fn invalid(span: Span, reason: impl ToString) -> Fault {
        Fault::because(FaultKind::Invalid, span, reason)
    }

    fn patch_fails(span: Span, reason: impl ToString) -> Fault {
        Fault::because(FaultKind::PatchFails, span, reason)
    }

    fn too_large(span: Span, reason: impl ToString) -> Fault {
        Fault::because(FaultKind::TooLarge, span, reason)
    }
}

type Outcome<T> = Result<T, Fault>;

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
    /// The patch's `target`, or the `images` item.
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
}

/// Reads the embedded tables ahead of the first builds, which would all wait for them.
pub fn read_tables() {
    std::sync::LazyLock::force(&format::FORMATS);
    resource::Gvk::new("v1", "Namespace").is_cluster_scoped();
    config::Config::standard();
}
