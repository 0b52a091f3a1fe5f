//! Decides conditions, with a third answer for what cannot be known offline.

use super::condition::Other;
use super::path::Stop;
use super::{Condition, Path};
use crate::deploy::Applied;
use crate::kube::LabelSelector;
use crate::rules::World;
use crate::text::{Evidence, Span, is_templated, nearest, range_in};
use crate::yaml::{Entry, Node};

/// The object being judged.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub applied: Applied<'a>,
    /// It is a patch on something unseen, so what it lacks may well be there.
    pub is_fragment: bool,
}

impl<'a> From<Applied<'a>> for Subject<'a> {
    fn from(applied: Applied<'a>) -> Subject<'a> {
        Subject { applied, is_fragment: false }
    }
}

/// A place in an object.
#[derive(Clone, Copy)]
pub struct At {
    pub node: Node,
    pub key: Option<(&'static str, Span)>,
}

impl At {
    pub fn span(&self) -> Span {
        let entry = self.key.map(|(key, key_span)| Entry { key, key_span, value: self.node });
        entry.map_or(self.node.span, |entry| entry.span()).first_line()
    }

    /// With the facts `key` and `value`, and their places for a fix to edit.
    pub fn evidence(&self) -> Evidence {
        let evidence = Evidence::at(self.span()).with_some("key", self.key.map(|(key, _)| key));
        evidence
            .with_some("value", self.node.text())
            .see("key", self.key.map(|(_, span)| span))
            .see("value", self.node.span)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    Unknown,
    Yes,
}
use Truth::{No, Unknown, Yes};

impl From<bool> for Truth {
    fn from(holds: bool) -> Truth {
        if holds { Yes } else { No }
    }
}

#[derive(Clone, Copy)]
struct Judge<'a, 'w> {
    world: &'a World<'w>,
    subject: Subject<'a>,
}

/// Where a caller wants them: the places at which a condition holds.
type Places<'a> = Option<&'a mut Vec<Evidence>>;

impl Condition {
    /// The places of `node`, a version of the subject, where this surely holds.
    pub fn places(&self, world: &World, subject: Subject, node: &Node) -> Vec<Evidence> {
        let mut places = Vec::new();
        // Nearly always it does not, and deciding that allocates nothing.
        if self.holds(world, subject, node) {
            Judge { world, subject }.decide(self, top_of(node), Some(&mut places));
        }
        places
    }

    /// The places of the subject where this surely fails.
    pub fn failures(&self, world: &World, subject: Subject) -> Vec<Evidence> {
        let mut failures = Vec::new();
        Judge { world, subject }.fail(self, top_of(&subject.applied.object.node), &mut failures);
        failures
    }

    pub fn holds(&self, world: &World, subject: Subject, node: &Node) -> bool {
        Judge { world, subject }.decide(self, At::item(node), None) == Yes
    }

    /// Whether this holds or not by what lies below its fixed keys alone, whatever the object.
    pub fn sees_only_its_path(&self) -> bool {
        self.path.is_some() && !self.looks_around()
    }

    fn looks_around(&self) -> bool {
        let mut parts =
            self.all.iter().chain(&self.any).chain(self.not.as_deref()).chain(self.key.as_deref());
        self.repeated
            || self.patched.is_some()
            || self.other.is_some()
            || [&self.key_in, &self.same_as, &self.selects].iter().any(|path| path.is_some())
            || parts.any(Condition::looks_around)
    }

    /// Chains of keys, one of which an object must have for this to hold.
    pub fn ways_in(&self) -> Vec<Vec<&'static str>> {
        match (&self.path, self.all.first()) {
            (Some(path), _) if self.exists != Some(false) => path.fixed_starts(),
            (None, Some(first)) => first.ways_in(),
            _ => vec![Vec::new()],
        }
    }

    fn walk(&self, from: At, wants_missing: bool, visit: &mut impl FnMut(Stop)) {
        let mut visit = |stop| match stop {
            Stop::Found(at)
                if at.node.is_null()
                    && self.types.is_none()
                    && self.empty.is_none()
                    && self.key.is_none() =>
            {
                visit(Stop::Missing(at, at.key.map_or("", |(key, _)| key)));
            }
            Stop::Found(at) if self.split.is_some() => {
                pieces(at, self.split.as_deref().unwrap_or(""))
                    .for_each(|at| visit(Stop::Found(at)))
            }
            stop => visit(stop),
        };
        match &self.path {
            Some(path) => path.walk(from, wants_missing, &mut visit),
            None => visit(Stop::Found(from)),
        }
    }

    fn tests_text(&self) -> bool {
        self.equals.is_some()
            || self.none_of.is_some()
            || self.glob.is_some()
            || self.regex.is_some()
            || self.same_as.is_some()
    }
}

/// An object as a place, which shows as its `kind` line.
fn top_of(node: &Node) -> At {
    At {
        node: Node { span: node.entry("kind").map_or(node.span, Entry::span), ..*node },
        key: None,
    }
}

fn pieces(at: At, separator: &str) -> impl Iterator<Item = At> {
    let (text, locate) = (at.node.text().unwrap_or(""), at.node.locator());
    text.split(separator).map(str::trim).filter(|piece| !piece.is_empty()).map(move |piece| {
        let span = locate(range_in(text, piece));
        At { node: Node::string(piece, span), key: at.key.map(|(key, _)| (key, span)) }
    })
}

impl Judge<'_, '_> {
    fn decide(self, condition: &Condition, from: At, mut places: Places) -> Truth {
        let (mut truth, mut earlier) = (No, std::collections::BTreeMap::new());
        let wants_missing = self.subject.is_fragment || condition.exists == Some(false);
        condition.walk(from, wants_missing, &mut |stop| {
            let here = match stop {
                Stop::Missing(..) if self.subject.is_fragment => Unknown,
                Stop::Missing(above, key) if condition.exists == Some(false) => {
                    places.iter_mut().for_each(|places| {
                        places.push(Evidence::at(above.span()).with("key", key))
                    });
                    Yes
                }
                Stop::Missing(..) => No,
                Stop::Found(at) => {
                    let first = condition
                        .repeated
                        .then(|| *earlier.entry(at.node.text()).or_insert(at.node.span));
                    let here =
                        if first == Some(at.node.span) { No } else { self.test(condition, at) };
                    if let Some(places) = places.as_deref_mut().filter(|_| here == Yes) {
                        places.extend(
                            self.explain(condition, at)
                                .into_iter()
                                .map(|place| place.see("first", first)),
                        );
                    }
                    here
                }
            };
            truth = truth.max(here);
        });
        truth
    }

    fn fail(self, condition: &Condition, from: At, failures: &mut Vec<Evidence>) {
        condition.walk(from, true, &mut |stop| match stop {
            Stop::Missing(above, key)
                if condition.exists != Some(false) && !self.subject.is_fragment =>
            {
                failures.push(Evidence::at(above.span()).with("key", key));
            }
            Stop::Found(at) if self.test(condition, at) == No => {
                let before = failures.len();
                condition.all.iter().for_each(|part| self.fail(part, at, failures));
                if failures.len() == before {
                    failures.push(at.evidence());
                }
            }
            _ => {}
        });
    }

    /// Everything but `path`, at one place.
    fn test(self, condition: &Condition, at: At) -> Truth {
        let mut truth = self.test_value(condition, at);
        let mut and = |next: &dyn Fn() -> Truth| {
            if truth != No {
                truth = truth.min(next());
            }
        };
        if let Some(on_key) = &condition.key {
            and(&|| {
                at.key.map_or(No, |(key, span)| {
                    self.decide(on_key, At::item(&Node::string(key, span)), None)
                })
            });
        }
        condition.all.iter().for_each(|part| and(&|| self.decide(part, at, None)));
        if !condition.any.is_empty() {
            and(&|| {
                condition.any.iter().map(|part| self.decide(part, at, None)).max().unwrap_or(No)
            });
        }
        if let Some(part) = &condition.not {
            and(&|| [Yes, Unknown, No][self.decide(part, at, None) as usize]);
        }
        if let Some(other) = &condition.other {
            and(&|| self.find_other(other).0);
        }
        truth
    }

    fn test_value(self, condition: &Condition, At { node, key }: At) -> Truth {
        let object = self.subject.applied.object;
        let compare = |limit: Option<super::values::Number>, holds: fn(&f64, &f64) -> bool| {
            limit.is_none_or(|limit| {
                node.number()
                    .or_else(|| node.text()?.parse().ok())
                    .is_some_and(|number| holds(&number, &limit.0))
            })
        };
        let selects = |labels: &Path| {
            LabelSelector::from_node(&node)
                .matches(labels.find(&object.node).first().map_or(&[], |at| at.node.entries()))
        };
        let has_key = |maps: &Path| {
            maps.find(&object.node)
                .iter()
                .any(|map| key.is_some_and(|(key, _)| map.node.get(key).is_some()))
        };
        let has_shape = condition.exists != Some(false)
            && condition.empty.is_none_or(|empty| node.is_empty() == empty)
            && condition
                .types
                .as_ref()
                .is_none_or(|types| types.contains(&node.type_for(object.reader)))
            && condition.file.as_ref().is_none_or(|globs| globs.matches(node.span.path()))
            && condition.typed_as.as_ref().is_none_or(|globs| globs.matches(node.span.text()))
            && condition.patched.is_none_or(|patched| patched != object.is_own(node.span))
            && condition.key_in.as_ref().is_none_or(has_key)
            && condition.selects.as_ref().is_none_or(selects);
        if !has_shape {
            return No;
        }
        let is_in_range = compare(condition.less_than, f64::lt)
            && compare(condition.at_most, f64::le)
            && compare(condition.at_least, f64::ge)
            && compare(condition.greater_than, f64::gt);
        if is_in_range && !condition.tests_text() {
            return Yes;
        }
        let Some(text) = node.text() else { return No };
        let is = |value: &String| {
            let is_that_boolean =
                || node.boolean_for(object.reader).is_some_and(|flag| value.parse() == Ok(flag));
            value == text
                || condition.ignore_case && value.eq_ignore_ascii_case(text)
                || condition.types.is_some() && is_that_boolean()
        };
        let is_same = |path: &Path| {
            let suffixes = condition.with_suffix.as_deref().unwrap_or(&[]);
            let fits = |rest: &str| rest.is_empty() || suffixes.iter().any(|suffix| suffix == rest);
            path.find(&object.node)
                .iter()
                .any(|own| own.node.text().and_then(|own| own.strip_prefix(text)).is_some_and(fits))
        };
        let fits = is_in_range
            && condition.equals.as_ref().is_none_or(|values| values.iter().any(is))
            && condition
                .none_of
                .as_ref()
                .is_none_or(|values| !values.iter().any(is) && !is_templated(text))
            && condition.glob.as_ref().is_none_or(|globs| globs.matches(text))
            && condition.regex.as_ref().is_none_or(|regexes| {
                regexes.0.iter().any(|regex| regex.is_match(text.as_bytes()))
            })
            && condition.same_as.as_ref().is_none_or(is_same);
        if !fits && is_templated(text) { Unknown } else { fits.into() }
    }

    fn find_other(self, other: &Other) -> (Truth, Option<Span>) {
        let own = self.subject.applied;
        let mut truth = if self.subject.is_fragment || !self.world.sees_all_beside(own.by) {
            Unknown
        } else {
            No
        };
        for candidate in self.world.beside(own, &other.selector) {
            match self.decide(&other.condition, At::item(&candidate.object.node), None) {
                Yes => return (Yes, Some(candidate.object.span())),
                here => truth = truth.max(here),
            }
        }
        (truth, None)
    }

    /// The evidence for a place where the condition holds: the deepest places that its parts name.
    fn explain(self, condition: &Condition, at: At) -> Vec<Evidence> {
        let mut places = Vec::new();
        for part in condition.all.first().into_iter().chain(&condition.any) {
            self.decide(part, at, Some(&mut places));
        }
        if places.is_empty() {
            places.push(at.evidence());
        }
        let mut shared = Evidence::at(at.span());
        let mut later = Vec::new();
        for part in condition.all.iter().skip(1) {
            self.decide(part, at, Some(&mut later));
        }
        if let Some((on_key, (key, span))) = condition.key.as_ref().zip(at.key) {
            self.decide(on_key, At::item(&Node::string(key, span)), Some(&mut later));
        }
        for part in later {
            shared.facts.extend(
                part.facts.into_iter().filter(|(name, _)| !matches!(*name, "key" | "value")),
            );
            shared.related.extend(part.related.into_iter().filter(|(role, _)| *role == "other"));
        }
        let text = at.node.text().unwrap_or("");
        if let Some(values) = &condition.none_of {
            shared = shared
                .with("expected", values.join(", "))
                .with_some("suggestion", nearest(text, values.iter().map(String::as_str)));
        }
        for regex in condition.regex.iter().flat_map(|regexes| &regexes.0) {
            let groups = regex.captures(text.as_bytes());
            let named = regex
                .capture_names()
                .flatten()
                .filter_map(|name| Some((name, groups.as_ref()?.name(name)?)));
            shared.facts.extend(named.map(|(name, group)| {
                (crate::text::arena::text(name), String::from_utf8_lossy(group.as_bytes()).into())
            }));
        }
        let shared = shared
            .see("other", condition.other.as_ref().and_then(|other| self.find_other(other).1));
        for place in &mut places {
            place.facts.extend(shared.facts.iter().cloned());
            place.related.extend(&shared.related);
        }
        places
    }
}
