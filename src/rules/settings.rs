//! Which rules run, how severely and with which parameters, for each file and object.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use super::language::{Case, Params, RuleFile, Selector, Subject};
use super::typed::TextOrMap;
use super::{Rule, World};
use crate::finding::Severity;
use crate::text::arena;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    /// With the severity that it has otherwise.
    #[default]
    On,
    Note,
    Warning,
    Error,
}

/// A level, or a level with parameters. Naming an opt-in rule turns it on.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum RuleSetting {
    Level(Level),
    Full(FullSetting),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct FullSetting {
    pub severity: Level,
    /// Each replaces the rule's default. `gitops-lint rules ID` lists them.
    pub params: Params,
}

/// Settings for some files or objects. A later override beats an earlier one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    #[serde(rename = "match")]
    pub selector: Selector,
    pub rules: Settings,
}

/// By rule id.
pub type Settings = BTreeMap<String, RuleSetting>;

impl RuleSetting {
    pub fn with_params(params: Params) -> RuleSetting {
        RuleSetting::Full(FullSetting { severity: Level::On, params })
    }

    fn level(&self) -> Level {
        match self {
            RuleSetting::Level(level) | RuleSetting::Full(FullSetting { severity: level, .. }) => {
                *level
            }
        }
    }

    pub fn params(&self) -> Params {
        match self {
            RuleSetting::Level(_) => Params::new(),
            RuleSetting::Full(full) => full.params.clone(),
        }
    }
}

impl<'de> Deserialize<'de> for RuleSetting {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<RuleSetting, D::Error> {
        input.deserialize_any(TextOrMap {
            expecting: "off, on, note, warning, error, or a map with `severity` and `params`",
            text: |text| Level::deserialize(text.into_deserializer()).map(RuleSetting::Level),
            map: RuleSetting::Full,
        })
    }
}

/// A rule that is on somewhere.
pub struct ActiveRule {
    pub rule: &'static Rule,
    /// The rule under each set of parameters; the first is the repository's.
    pub(super) variants: Vec<Variant>,
    level: Level,
    /// Each with the variant that it chooses, if it has parameters.
    overrides: Vec<(Selector, Level, Option<usize>)>,
}

pub(super) struct Variant {
    pub file: &'static RuleFile,
    pub cases: Vec<Case>,
}

impl ActiveRule {
    /// `None` if it is off everywhere. `is_selected` turns it on whatever `own` says.
    pub fn new(
        rule: &'static Rule,
        own: Option<&RuleSetting>,
        overrides: &[Override],
        is_selected: bool,
    ) -> Result<Option<ActiveRule>, String> {
        let level = match own.map(RuleSetting::level) {
            Some(Level::Off) | None if is_selected => Level::On,
            None if rule.file.opt_in => Level::Off,
            level => level.unwrap_or_default(),
        };
        let overrides: Vec<_> = overrides
            .iter()
            .filter_map(|other| Some((&other.selector, other.rules.get(rule.id())?)))
            .collect();
        if level == Level::Off && overrides.iter().all(|(_, setting)| setting.level() == Level::Off)
        {
            return Ok(None);
        }
        let shared = own.map(RuleSetting::params).unwrap_or_default();
        let variant = |params: Params| {
            let given: Params = shared.clone().into_iter().chain(params).collect();
            let file = if given.is_empty() { &rule.file } else { arena::value(rule.bind(&given)?) };
            Ok::<_, String>(Variant { cases: file.complete_cases(), file })
        };
        let mut active = ActiveRule {
            rule,
            variants: vec![variant(Params::new())?],
            level,
            overrides: Vec::new(),
        };
        for (selector, setting) in overrides {
            let params = Some(setting.params()).filter(|params| !params.is_empty());
            active.overrides.push((
                selector.clone(),
                setting.level(),
                params.as_ref().map(|_| active.variants.len()),
            ));
            active.variants.extend(params.map(variant).transpose()?);
        }
        Ok(Some(active))
    }

    /// For the repository as a whole.
    pub fn severity(&self) -> Severity {
        with_level(self.rule.file.severity, self.level)
    }

    /// The severity of a hit of one variant; `None` where the rule is off or another variant rules.
    pub(super) fn severity_at(
        &self,
        variant: usize,
        world: &World,
        subject: Option<Subject>,
        path: &str,
    ) -> Option<Severity> {
        let (mut is_on, mut severity, mut ruling) = (self.level != Level::Off, self.severity(), 0);
        for (selector, level, chosen) in &self.overrides {
            if selector.takes_finding(world, subject, path) {
                (is_on, severity, ruling) =
                    (*level != Level::Off, with_level(severity, *level), chosen.unwrap_or(ruling));
            }
        }
        (is_on && ruling == variant).then_some(severity)
    }
}

fn with_level(severity: Severity, level: Level) -> Severity {
    match level {
        Level::Off | Level::On => severity,
        Level::Note => Severity::Note,
        Level::Warning => Severity::Warning,
        Level::Error => Severity::Error,
    }
}
