//! The shape of a rule file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::Ceiling;
use super::{Condition, Selector, Values};
use crate::finding::Severity;
use crate::rules::checks::Check;
use crate::rules::typed::TextOrMap;

pub type Params = BTreeMap<String, serde_json::Value>;

/// A gitops-lint rule.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RuleFile {
    /// Lower-case words joined by `-`, naming what is wrong.
    pub id: String,
    pub severity: Severity,
    /// The rule runs only where the configuration or `--select` names it.
    #[serde(default)]
    pub opt_in: bool,
    /// What is wrong, in one sentence.
    pub summary: String,
    /// Defaults that the configuration may change. `$name` stands for one, as a value or a step of a path.
    #[serde(default)]
    pub params: Params,
    /// Rules whose finding on the same line says less, and is left out.
    #[serde(default)]
    pub replaces: Values,
    /// The objects to judge; without it, all.
    #[serde(rename = "match", default)]
    pub selector: Selector,
    /// Each place where this holds is a finding.
    pub forbid: Option<Condition>,
    /// Each place where this fails is a finding.
    pub require: Option<Condition>,
    /// A named check, for what a condition cannot say.
    pub check: Option<Check>,
    /// What the controller will do.
    pub message: Option<String>,
    /// The cure. A line whose placeholder has no value is left out.
    pub help: Option<String>,
    /// Words for the finding's own place (`here`) and for its related places, by role.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    pub fix: Option<FixSpec>,
    /// Variants, which take from the rule what they leave out. At one place, the first one wins.
    #[serde(default)]
    pub cases: Vec<Case>,
    /// Why it matters, in Markdown.
    #[serde(default)]
    pub why: String,
    /// The rule's tests and its documentation.
    #[serde(default)]
    pub examples: Examples,
}

/// One variant of a rule.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Case {
    /// Narrows the rule's own `match`.
    #[serde(rename = "match")]
    pub selector: Selector,
    /// The most that its findings can be, for a variant that is often meant.
    pub severity: Option<Severity>,
    /// The same for a finding on a line that was there before the work at hand.
    pub leftover: Ceiling,
    pub forbid: Option<Condition>,
    pub require: Option<Condition>,
    pub check: Option<Check>,
    pub message: Option<String>,
    pub help: Option<String>,
    pub fix: Option<FixSpec>,
}

impl RuleFile {
    /// The cases with the rule's own keys filled in; without any, the rule as its only case.
    pub fn complete_cases(&self) -> Vec<Case> {
        let complete = |case: &Case| {
            let own_test = case.forbid.is_some() || case.require.is_some() || case.check.is_some();
            let (forbid, require, check) = match own_test {
                true => (&case.forbid, &case.require, &case.check),
                false => (&self.forbid, &self.require, &self.check),
            };
            Case {
                selector: case.selector.clone(),
                severity: case.severity,
                leftover: case.leftover,
                forbid: forbid.clone(),
                require: require.clone(),
                check: check.clone(),
                message: case.message.clone().or(self.message.clone()),
                help: case.help.clone().or(self.help.clone()),
                fix: case.fix.clone().or(self.fix.clone()),
            }
        };
        if self.cases.is_empty() {
            vec![complete(&Case::default())]
        } else {
            self.cases.iter().map(complete).collect()
        }
    }
}

/// The edit that cures a finding. One whose placeholder has no value is not offered.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct FixSpec {
    pub remove: Option<Removal>,
    /// The key's new name.
    pub rename: Option<String>,
    /// The new value.
    pub replace: Option<String>,
    /// Puts quotes around the value.
    pub quote: bool,
    /// Takes the quotes off a boolean or a number.
    pub unquote: bool,
    /// The edit cannot change what runs, so `--fix` makes it without `--unsafe-fixes`.
    pub safe: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Removal {
    Field,
    Pattern,
    /// A `gitops-lint:` comment, or one of the rules that it names.
    Comment,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Examples {
    /// Each gives a finding; on exactly the lines that end in `# here`, if any do.
    pub flagged: Vec<Example>,
    /// None gives a finding.
    pub clean: Vec<Example>,
}

/// The text of one manifest, or a small repository.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum Example {
    Manifest(String),
    Repository(ExampleRepository),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
pub struct ExampleRepository {
    /// The text of each file, by path.
    pub files: BTreeMap<String, String>,
    /// A folder with more files, from the rule file's own.
    pub folder: Option<String>,
    /// A controller that applies all the files, with pruning under Flux.
    pub applied_by: Option<crate::deploy::Tool>,
    /// The files that the commit before held otherwise; null for one that it lacked.
    pub base: Option<BTreeMap<String, Option<String>>>,
    /// A dump of the cluster.
    pub live: Option<String>,
    /// Values for the rule's parameters.
    pub params: Params,
}

impl<'de> Deserialize<'de> for Example {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Example, D::Error> {
        input.deserialize_any(TextOrMap {
            expecting: "the text of a manifest, or a map with `files`",
            text: |text| Ok(Example::Manifest(text.to_owned())),
            map: Example::Repository,
        })
    }
}
