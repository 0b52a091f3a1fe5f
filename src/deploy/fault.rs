//! What goes wrong on the way from a controller's object to the objects that it applies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::Evidence;

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// Always has the fact `deployment`.
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// The path is no folder. Facts: `path`, perhaps `suggestion`.
    PathMissing,
    /// The same for a deployer that a deployed kustomization leaves out. Facts: `path`.
    PathRetired,
    /// A build that no controller runs needs a file that `.gitignore` names. Facts: `entry`.
    InputKeptOutOfGit,
    /// Such a build needs a file that a script writes. Facts: `entry`. Related: `script`.
    InputMadeByScript,
    /// A kustomization that no controller builds has none of its resources. Facts: `entry`, `path`.
    KustomizationAlone,
    /// An ignore pattern hides what the build needs. Facts: `path`. Related: `needed`.
    InputIgnored,
    /// Flux's default exclusions hide what the build needs. Facts: `path`, `pattern`.
    InputExcludedByDefault,
    /// The build needs a symbolic link, which no artifact holds. Facts: `path`.
    InputIsLink,
    /// Flux drops a key of the entry kustomization. Facts: `key`, perhaps `suggestion`.
    KeyDropped,
    /// No variable has this name. Facts: `variable`, perhaps `suggestion`. Related: `substitution`.
    VariableUndefined,
    /// The same in a CRD, where it is prose that no one misses.
    VariableInSchema,
    /// Flux cannot parse an expression. Facts: `value`. Related: `substitution`.
    VariableSyntax,
    /// A variable's name is not one that Flux accepts. Facts: `key`.
    VariableName,
    /// A SOPS-encrypted object meets no decryption. Facts: `object`. Related: `deployment`.
    NotDecrypted,
    /// The same for a file that a Secret is generated from. Facts: `path`. Related: `deployment`.
    InputNotDecrypted,
    /// A Helm value file does not exist. Facts: `path`, perhaps `suggestion`.
    ValueFileMissing,
    /// A `directory` block keeps kustomize from running. Facts: `path`. Related: `kustomization`.
    KustomizeSwitchedOff,
    /// A source has settings for two tools. Facts: `key`, `other`. Related: `other`.
    SeveralTools,
    /// An `include` misses a manifest that it was meant for. Facts: `path`, perhaps `suggestion`.
    /// Related: `manifest`.
    IncludeLeavesOut,
    /// A commit to a build's input refreshes nothing. Facts: `path`, and `entry` or else
    /// `relative`. Related: `needed`.
    OutsideGeneratePaths,
    /// The deployment is past one of our limits. Facts: `reason`.
    TooLarge,
}

impl FaultKind {
    pub fn stops_the_apply(self) -> bool {
        use FaultKind::*;
        !matches!(
            self,
            KeyDropped
                | VariableUndefined
                | VariableInSchema
                | InputNotDecrypted
                | IncludeLeavesOut
                | OutsideGeneratePaths
        )
    }
}
