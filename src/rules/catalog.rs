//! The rules that a run knows: the embedded ones, and a team's own.

use rayon::prelude::*;
use serde_json::Value;

use super::language::{NAMED_PLACES, Params, RuleFile};
use super::{Mistake, read_typed};
use crate::text::{Source, Span};
use crate::yaml::{self, Node};

/// The path, the text, and the JSON that `build.rs` made of it.
const BUILT_IN: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

const KEYS_WITH_PARAMS: [&str; 5] = ["match", "forbid", "require", "check", "cases"];

pub struct Rule {
    /// With its parameters still to be filled in. A built-in rule's examples are left out.
    pub file: RuleFile,
    pub source: &'static Source,
    json: Option<&'static str>,
}

/// Sorted by id.
#[derive(Clone)]
pub struct Catalog(Vec<&'static Rule>);

impl Catalog {
    pub fn built_in() -> Result<Catalog, Mistake> {
        let read = |&(path, text, json): &(&'static str, &'static str, &'static str)| {
            Rule::read(Source::decode(path, text.as_bytes(), false), Some(json))
        };
        let mut rules: Vec<_> = BUILT_IN.par_iter().map(read).collect::<Result<_, _>>()?;
        rules.sort_by_key(|rule| &rule.file.id);
        Ok(Catalog(rules))
    }

    pub fn add(&mut self, sources: &[&'static Source]) -> Result<(), Mistake> {
        let read: Vec<_> = sources
            .par_iter()
            .map(|source| Rule::read(source, None).and_then(Rule::validate))
            .collect();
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
    fn read(source: &'static Source, json: Option<&'static str>) -> Result<&'static Rule, Mistake> {
        // Only the YAML can say on which line a mistake is.
        let quick = json.and_then(|json| serde_json::from_str(json).ok());
        let file = quick.map_or_else(|| read_typed(source), Ok)?;
        Ok(Box::leak(Box::new(Rule { file, source, json })))
    }

    pub fn is_built_in(&self) -> bool {
        self.json.is_some()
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
        if self.file.params.is_empty() {
            return Ok(self.file.clone());
        }
        let params: Params = self.file.params.clone().into_iter().chain(given.clone()).collect();
        let mut rule: Value = match self.json {
            Some(json) => serde_json::from_str(json).map_err(|error| error.to_string())?,
            None => serde_yaml::from_str(self.source.text).map_err(|error| error.to_string())?,
        };
        for key in KEYS_WITH_PARAMS {
            rule.get_mut(key).into_iter().for_each(|part| splice(part, false, &params));
        }
        serde_json::from_value(rule)
            .map(|file| RuleFile { params, ..file })
            .map_err(|error| error.to_string())
    }

    /// What the types cannot say.
    pub fn validate(&'static self) -> Result<&'static Rule, Mistake> {
        let wrong =
            |key, message: &str, help: &str| Err(Mistake::new(self.span_of(key), message, help));
        if self.id().is_empty()
            || !self
                .id()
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
        self.bind(&Params::new()).map_err(|why| {
            Mistake::new(self.span_of("params"), why, "Mend the default, or its use.")
        })?;
        Ok(self)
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

fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len())]
}

fn splice(value: &mut Value, is_path: bool, params: &Params) {
    match value {
        Value::String(text) if is_path => {
            let step = |piece: &str| {
                let name = leading_name(piece);
                let Some(keys) = params.get(name) else { return format!("${piece}") };
                let keys = keys.as_array().map_or(std::slice::from_ref(keys), Vec::as_slice);
                format!(
                    "{{{}}}{}",
                    keys.iter().map(|key| key.to_string()).collect::<Vec<_>>().join(","),
                    &piece[name.len()..]
                )
            };
            let mut pieces = text.split('$');
            *text = pieces.next().unwrap_or("").to_owned() + &pieces.map(step).collect::<String>();
        }
        Value::String(text) => {
            if let Some(given) = text.strip_prefix('$').and_then(|name| params.get(name)) {
                *value = given.clone();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| splice(item, is_path, params)),
        Value::Object(entries) => {
            entries.iter_mut().for_each(|(key, inner)| splice(inner, key == "path", params))
        }
        _ => {}
    }
}
