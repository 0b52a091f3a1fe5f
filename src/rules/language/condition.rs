//! The shape of a condition.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{FileGlobs, Number, Regexes};
use super::{Globs, Path, Selector, Values};
use crate::yaml::Type;

/// Holds at each place that `path` leads to where all of the other keys hold.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
pub struct Condition {
    /// From the object, or from the place of the enclosing condition.
    pub path: Option<Path>,
    /// Whether there is a value. Null counts as none, unless `type` or `empty` asks about it.
    pub exists: Option<bool>,
    /// Splits the value at this text, and tests each trimmed piece.
    pub split: Option<String>,
    /// The value is this one, or one of this list.
    pub equals: Option<Values>,
    /// The value is none of these. Sets `{expected}`, and `{suggestion}` for a near one.
    pub none_of: Option<Values>,
    /// Makes `equals` and `noneOf` disregard letter case.
    pub ignore_case: bool,
    /// The value matches one of these patterns, in which `*` is any text.
    pub glob: Option<Globs>,
    /// The value holds a match of one of these. Named groups become placeholders.
    pub regex: Option<Regexes>,
    /// The value is a number below this one.
    pub less_than: Option<Number>,
    /// The value is a number, this one or below.
    pub at_most: Option<Number>,
    /// The value is a number, this one or above.
    pub at_least: Option<Number>,
    /// The value is a number above this one.
    pub greater_than: Option<Number>,
    /// The value has one of these types for the tool that reads it.
    #[serde(rename = "type")]
    pub types: Option<Vec<Type>>,
    /// Whether the value is null, `""`, `[]` or `{}`.
    pub empty: Option<bool>,
    /// The same value came up at an earlier place of `path`.
    pub repeated: bool,
    /// The value was typed in one of these files or folders.
    pub file: Option<FileGlobs>,
    /// The value as it stands in its file, before any substitution, matches one of these patterns.
    pub typed_as: Option<Globs>,
    /// Whether the value was typed outside the object's own document: in a patch or a kustomization.
    pub patched: Option<bool>,
    /// The map at this path of the object has the value's key too.
    pub key_in: Option<Path>,
    /// Holds for the key of the value.
    pub key: Option<Box<Condition>>,
    /// Each of these holds. The first one gives the place of the finding.
    pub all: Vec<Condition>,
    /// At least one of these holds.
    pub any: Vec<Condition>,
    /// This does not hold.
    pub not: Option<Box<Condition>>,
    /// Another object in the same cluster and namespace is like this.
    pub other: Option<Box<Other>>,
    /// Inside `other`: the value is the one at this path of the object being judged.
    pub same_as: Option<Path>,
    /// Lets `sameAs` hold once one of these is added to the value.
    pub with_suffix: Option<Values>,
    /// Inside `other`: the value is a selector that takes the labels at this path of the object being judged.
    pub selects: Option<Path>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Other {
    #[serde(rename = "match")]
    pub selector: Selector,
    #[serde(rename = "where", default)]
    pub condition: Condition,
}
