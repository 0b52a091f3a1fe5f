//! Checks on the keys of annotations and labels.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::rules::language::{At, Globs, Path, Values};
use crate::text::{Evidence, is_near, is_templated, nearest};

pub fn prefix_of(key: &str) -> Option<&str> {
    key.split_once('/').map(|(prefix, _)| prefix)
}

/// Judges each distinct key once, and gives a hit with the verdict's facts wherever it is used.
fn judge_keys<'a>(
    scope: &Scope<'a>,
    maps: &Path,
    verdict: impl Fn(&str) -> Option<Vec<(&'static str, String)>>,
) -> Vec<Hit<'a>> {
    let (mut verdicts, mut hits) = (FxHashMap::default(), Vec::new());
    for subject in scope.subjects() {
        for entry in
            maps.find(&subject.applied.object.node).iter().flat_map(|map| map.node.entries())
        {
            if let Some(facts) = verdicts
                .entry(entry.key)
                .or_insert_with(|| verdict(entry.key).filter(|_| !is_templated(entry.key)))
            {
                let mut evidence = Evidence { span: entry.key_span, ..At::entry(entry).evidence() };
                evidence.facts.extend(facts.iter().cloned());
                hits.push(Hit::on(subject, evidence));
            }
        }
    }
    hits
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NearKey {
    /// Leads to the maps whose keys are judged.
    path: Path,
    /// The names that each prefix has. `*` stands for any, so that only the prefix is judged.
    known: std::collections::BTreeMap<String, Values>,
    /// Prefixes under which every name that is not known is a mistake, near or not.
    #[serde(default)]
    closed: Values,
    /// Keys that are meant, whatever they are close to.
    #[serde(default)]
    except: Globs,
}

impl NearKey {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        judge_keys(scope, &self.path, |key| {
            let (prefix, name) = key.split_once('/').filter(|_| !self.except.matches(key))?;
            let near = match self.known.get(prefix) {
                Some(names) if names.has(name) || names.has("*") => return None,
                Some(names) => self
                    .near_name(name, names)
                    .map(|name| format!("{prefix}/{name}"))
                    .or_else(|| self.sibling(prefix, name)),
                None => Some(self.near_prefix(prefix, name)?),
            };
            (near.is_some() || self.closed.has(prefix))
                .then(|| near.map(|near| ("suggestion", near)).into_iter().collect())
        })
    }

    fn near_name<'n>(&self, name: &str, names: &'n Values) -> Option<&'n str> {
        let squeezed = |text: &str| text.replace(['-', '_', '.'], "").to_lowercase();
        let names = || names.iter().map(String::as_str);
        names().find(|known| squeezed(known) == squeezed(name)).or_else(|| nearest(name, names()))
    }

    /// The same name under another prefix of the same project.
    fn sibling(&self, prefix: &str, name: &str) -> Option<String> {
        let mut siblings = self.known.iter().filter(|(other, names)| {
            self.closed.has(other) && names.has(name) && domain(other) == domain(prefix)
        });
        siblings.next().map(|(other, _)| format!("{other}/{name}"))
    }

    /// A prefix with a slip in it, or with a part left out, and a name that the right one has.
    fn near_prefix(&self, prefix: &str, name: &str) -> Option<String> {
        let is_open = |known: &str| self.known[known].has("*");
        let fitting = self
            .known
            .iter()
            .filter(|(known, names)| names.has(name) || is_open(known) && is_near(known, prefix));
        let near = nearest(prefix, fitting.map(|(known, _)| known.as_str()))
            .filter(|near| is_near(near, prefix) || prefix.len() > 14);
        let is_part_of = |known: &str| {
            prefix.contains('.')
                && prefix.split('.').all(|part| known.split('.').any(|other| other == part))
        };
        let shortened = || {
            self.known.iter().find(|(known, names)| {
                names.has(name) && is_part_of(known) && self.is_specific(known, prefix)
            })
        };
        near.or_else(|| shortened().map(|(known, _)| known.as_str()))
            .map(|near| format!("{near}/{name}"))
    }

    /// `kubernetes.io` is part of many prefixes and a prefix of its own; `argocd.io` is neither.
    fn is_specific(&self, known: &str, prefix: &str) -> bool {
        !known.ends_with(prefix) || self.closed.has(known)
    }
}

fn domain(prefix: &str) -> Vec<&str> {
    prefix.rsplit('.').take(2).collect()
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prefix {
    /// Leads to the maps whose keys are judged.
    path: Path,
    /// With any entry here, every other prefix is refused. An entry is a domain, which covers its
    /// subdomains, or a whole key.
    #[serde(default)]
    allow: Values,
    /// Allowed too, without turning the list on.
    #[serde(default)]
    always: Values,
    /// Beats both.
    #[serde(default)]
    deny: Values,
    /// `deny` refuses keys that have no prefix, unless `allow` lists them.
    #[serde(default)]
    unprefixed: Unprefixed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Unprefixed {
    #[default]
    Allow,
    Deny,
    /// The name of a parameter that holds one of the two.
    #[serde(rename = "$unprefixed")]
    Parameter,
}

/// Whether an entry of `list` is the key, or its prefix's domain.
pub(super) fn covers(list: &[String], key: &str) -> bool {
    let is_within = |prefix: &str, domain: &str| {
        prefix.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let covers = |entry: &String| {
        let domain = entry.trim_start_matches("*.").trim_end_matches("/*").trim_end_matches('/');
        entry == key || prefix_of(key).is_some_and(|prefix| is_within(prefix, domain))
    };
    list.iter().any(covers)
}

impl Prefix {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let needs_prefix = self.unprefixed == Unprefixed::Deny;
        if self.allow.is_empty() && self.deny.is_empty() && !needs_prefix {
            return Vec::new();
        }
        judge_keys(scope, &self.path, |key| {
            let is_listed = covers(&self.allow, key) || covers(&self.always, key);
            let (why, prefix) = match prefix_of(key) {
                prefix if covers(&self.deny, key) => ("is denied", prefix),
                None if needs_prefix && !is_listed => ("has no prefix", None),
                Some(prefix) if !self.allow.is_empty() && !is_listed => {
                    ("has a prefix that is not allowed", Some(prefix))
                }
                _ => return None,
            };
            let near = prefix.filter(|_| !is_listed).and_then(|prefix| {
                Some(format!(
                    "{}{}",
                    nearest(prefix, self.allow.iter().map(String::as_str))?,
                    &key[prefix.len()..]
                ))
            });
            let facts = [
                ("reason", Some(why.to_owned())),
                ("prefix", prefix.map(String::from)),
                ("suggestion", near),
            ];
            Some(facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
        })
    }
}
