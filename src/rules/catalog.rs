//! The rules that a run knows: the embedded ones, and a team's own.

use rayon::prelude::*;
use serde_json::Value;

use super::language::{NAMED_PLACES, Params, RuleFile};
use super::params::{KEYS_WITH_PARAMS, fill_in, leading_name};
use super::{Mistake, read_typed};
use crate::text::{Source, Span};
use crate::yaml::{self, Node};

/// The path, the text, and the JSON that `build.rs` made of it.
const BUILT_IN: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub struct Rule {
    /// With the defaults of its parameters filled in. A built-in rule's examples are left out.
    pub file: RuleFile,
    pub source: &'static Source,
    pub is_built_in: bool,
}

/// Sorted by id.
#[derive(Clone)]
pub struct Catalog(Vec<&'static Rule>);

impl Catalog {
    pub fn built_in() -> Result<Catalog, Mistake> {
        let read = |&(path, text, json): &(&'static str, &'static str, &'static str)| {
            let source = Source::decode(path, text.as_bytes(), false);
            match serde_json::from_str(json) {
                Ok(file) => Ok(&*Box::leak(Box::new(Rule { file, source, is_built_in: true }))),
                // Only the YAML can say on which line a mistake is.
                Err(_) => Rule::read(source),
            }
        };
        let mut rules: Vec<_> = BUILT_IN.par_iter().map(read).collect::<Result<_, _>>()?;
        rules.sort_by_key(|rule| &rule.file.id);
        Ok(Catalog(rules))
    }

    pub fn add(&mut self, sources: &[&'static Source]) -> Result<(), Mistake> {
        let read: Vec<_> = sources.par_iter().map(|source| Rule::read(source)).collect();
        for rule in read {
            let rule = rule?;
            match self.0.binary_search_by_key(&&rule.file.id, |known| &known.file.id) {
                Ok(at) => {
                    let message = format!("{} has this id already", self.0[at].source.path);
                    return Err(Mistake::new(
                        rule.span_of("id"),
                        message,
                        "Give the rule another id.",
                    ));
                }
                Err(at) => self.0.insert(at, rule),
            }
        }
        Ok(())
    }

    pub fn rules(&self) -> &[&'static Rule] {
        &self.0
    }

    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|rule| rule.id())
    }

    pub fn get(&self, id: &str) -> Option<&'static Rule> {
        self.0.iter().find(|rule| rule.file.id == id).copied()
    }
}

impl Rule {
    pub fn read(source: &'static Source) -> Result<&'static Rule, Mistake> {
        let mut rule = Rule { file: read_typed(source)?, source, is_built_in: false };
        rule.validate()?;
        if !rule.file.params.is_empty() {
            rule.file = rule.bind(&Params::new()).map_err(|why| {
                Mistake::new(rule.span_of("params"), why, "Mend the default, or its use.")
            })?;
        }
        Ok(Box::leak(Box::new(rule)))
    }

    pub fn id(&'static self) -> &'static str {
        &self.file.id
    }

    pub fn with_examples(&self) -> Result<RuleFile, Mistake> {
        read_typed(self.source)
    }

    pub fn span_of(&self, key: &str) -> Span {
        let parsed = yaml::parse(self.source);
        parsed
            .documents
            .first()
            .and_then(|top| top.entry(key))
            .map_or(self.source.start(), |entry| entry.span())
    }

    /// The rule with its parameters filled in: `given`, and the defaults of the others.
    pub fn bind(&self, given: &Params) -> Result<RuleFile, String> {
        let params: Params = self.file.params.clone().into_iter().chain(given.clone()).collect();
        let mut rule: Value =
            serde_yaml::from_str(self.source.text).map_err(|error| error.to_string())?;
        fill_in(&mut rule, &params);
        serde_json::from_value(rule)
            .map(|file| RuleFile { params, ..file })
            .map_err(|error| error.to_string())
    }

    /// What the types cannot say.
    fn validate(&self) -> Result<(), Mistake> {
        let wrong =
            |key, message: &str, help: &str| Err(Mistake::new(self.span_of(key), message, help));
        let id = &self.file.id;
        if id.is_empty()
            || !id
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
        {
            return wrong("id", "this is not an id", "Use lower-case words joined by `-`.");
        }
        let key = if self.file.cases.is_empty() { "id" } else { "cases" };
        for case in self.file.complete_cases() {
            if [case.forbid.is_some(), case.require.is_some(), case.check.is_some()]
                .iter()
                .filter(|&&has| has)
                .count()
                != 1
            {
                return wrong(
                    key,
                    "the rule needs exactly one of `forbid`, `require` and `check`",
                    "Use `cases` for several.",
                );
            }
            if case.message.is_none() {
                return wrong(
                    key,
                    "the rule has no `message`",
                    "Say what will happen, such as `message: \"{object} has no owner\"`.",
                );
            }
            let edits = |fix: &super::language::FixSpec| {
                [
                    fix.remove.is_some(),
                    fix.rename.is_some(),
                    fix.replace.is_some(),
                    fix.quote,
                    fix.unquote,
                ]
            };
            if case
                .fix
                .as_ref()
                .map(edits)
                .is_some_and(|edits| edits.iter().filter(|&&has| has).count() != 1)
            {
                return wrong(
                    "fix",
                    "a fix needs exactly one of `remove`, `rename`, `replace`, `quote` and `unquote`",
                    "",
                );
            }
        }
        for top in yaml::parse(self.source).documents {
            KEYS_WITH_PARAMS
                .iter()
                .filter_map(|key| top.get(key))
                .try_for_each(|part| self.check_names(part, false))?;
        }
        Ok(())
    }

    fn check_names(&self, node: &Node, is_path: bool) -> Result<(), Mistake> {
        let text = node.text().unwrap_or("");
        let is_used = |name: &&str| {
            is_path && !name.is_empty() || text.strip_prefix('$') == Some(name) && !name.is_empty()
        };
        let known = || {
            self.file
                .params
                .keys()
                .map(String::as_str)
                .chain(NAMED_PLACES.iter().map(|(name, _)| *name).filter(|_| is_path))
        };
        if let Some(name) = text
            .split('$')
            .skip(1)
            .map(leading_name)
            .filter(is_used)
            .find(|name| !known().any(|other| other == *name))
        {
            return Err(Mistake::unknown(
                node.span,
                "parameter",
                name,
                known(),
                "Declare it under `params`.",
            ));
        }
        node.items().iter().try_for_each(|item| self.check_names(item, is_path))?;
        node.entries()
            .iter()
            .try_for_each(|entry| self.check_names(&entry.value, entry.key == "path"))
    }
}
