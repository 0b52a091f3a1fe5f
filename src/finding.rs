//! What a run has to say, in the one shape that every report and the fixer take.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::Span;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    Serialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; may well be meant, or needs a step outside git.
    Note,
    /// Very likely not what was meant.
    Warning,
    /// The controller will fail, or do something other than the commit says.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// What the controller will do.
    pub message: String,
    /// The cure. It may have several lines.
    pub help: String,
    /// Where the cause was typed.
    pub place: Place,
    pub related: Vec<Place>,
    /// The objects that the cause reaches, as `Kind/namespace/name`, sorted.
    pub objects: Vec<String>,
    pub fix: Option<Fix>,
    /// Names this finding whatever line it moves to. Unique in a run.
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub span: Span,
    /// May be empty.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub edit: Edit,
    /// It cannot change what runs.
    pub safe: bool,
    /// What is edited, as typed: a key, a value, or part of a value or of a plain-text file.
    pub target: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Removes the map entry or list item that `target` is the key or value of.
    RemoveField,
    /// Removes a pattern: its line of an ignore list, or its alternative between braces.
    RemovePattern,
    /// Removes the comment at `target`, or the part of one.
    RemoveComment,
    /// Gives the key at `target` another name.
    RenameKey(String),
    /// Puts this text in place of the scalar, or the part of one, at `target`.
    Replace(String),
    /// Puts this boolean or number in place of the scalar at `target`, whatever its quoting.
    ReplaceUnquoted(String),
    /// Puts quotes around the plain scalar at `target`.
    Quote,
}

/// The result of a check.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Sorted by path and place.
    pub findings: Vec<Finding>,
    /// The rules that ran, sorted by id.
    pub rules: Vec<RuleInfo>,
    /// How many files hold manifests or kustomizations.
    pub files: usize,
    pub objects: usize,
    pub deployments: usize,
    /// Findings that a comment allows.
    pub suppressed: usize,
    /// How many of each thing, named in the singular, could not be seen offline.
    pub unseen: BTreeMap<&'static str, usize>,
    /// What differs from the base commit; `None` without one.
    pub changes: Option<Vec<ObjectChange>>,
}

impl Outcome {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

#[derive(Clone, Debug)]
pub struct RuleInfo {
    pub id: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown.
    pub why: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ObjectChange {
    pub cluster: String,
    pub action: Action,
    /// `Kind/namespace/name`.
    pub object: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Added,
    Edited,
    /// Another deployment applies it now.
    Moved,
    Removed,
}
