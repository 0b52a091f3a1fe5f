//! Checks on what a change deletes, alters or fails to land.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::change::{Cause, Deletion, Difference, differences};
use crate::deploy::{Applied, argocd};
use crate::rules::language::{Condition, Globs, Path, Values};
use crate::text::{Evidence, is_templated};
use crate::yaml::{Entry, Node};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deleted {
    /// The kinds whose loss matters.
    kinds: Globs,
    cause: Cause,
}

impl Deleted {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let hit = |deletion: Deletion<'a>| {
            let lost: Vec<_> = deletion
                .lost
                .iter()
                .filter(|(applied, _)| self.kinds.matches(applied.object.id.kind))
                .collect();
            let (_, setting) = lost.first()?;
            let mut names: Vec<_> =
                lost.iter().take(4).map(|(applied, _)| applied.object.id.to_string()).collect();
            names.extend((lost.len() > 4).then(|| format!("{} more", lost.len() - 4)));
            let evidence =
                Evidence::at(deletion.ignored_at.unwrap_or(deletion.pruned.object.span()))
                    .with("lost", names.join(", "));
            let evidence = evidence
                .with_some("successor", deletion.successor.map(|now| now.by.name()))
                .see("setting", *setting);
            Some(Hit::on(
                deletion.pruned,
                lost.iter().fold(evidence, |evidence, (applied, _)| {
                    evidence.see("lost", applied.object.span())
                }),
            ))
        };
        let deletions = scope.world.change.into_iter().flat_map(|change| change.deletions());
        deletions.filter(|deletion| deletion.cause == self.cause).filter_map(hit).collect()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Changed {
    /// The fields, with no wildcard. A difference at any depth below one counts.
    fields: Values,
    /// Holds for the object before the change.
    before: Option<Condition>,
    /// Holds for the object after it.
    after: Option<Condition>,
    /// By key, what the server fills in. Writing one out, or leaving it out, changes nothing.
    #[serde(default)]
    defaults: BTreeMap<String, Values>,
    /// Whether the controller deletes and recreates the object when an update is refused.
    #[serde(default)]
    forced: bool,
}

/// Whether the server would hold this anyway: nothing, or nothing but defaults.
pub(super) fn is_default(entry: &Entry, defaults: &BTreeMap<String, Values>) -> bool {
    let is_listed =
        |text| defaults.get(entry.key).is_some_and(|values| values.has(text) || values.has("*"));
    entry.value.is_empty()
        || is_listed(entry.value.text().unwrap_or("*"))
        || entry.value.is_map()
            && entry.value.entries().iter().all(|inner| is_default(inner, defaults))
}

impl Changed {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for (before, after) in scope.edits() {
            let holds = |condition: &Option<Condition>, applied: Applied| {
                condition
                    .as_ref()
                    .is_none_or(|it| it.holds(scope.world, applied.into(), &applied.object.node))
            };
            // An object that was never updated may be anything in the cluster.
            let is_judged = before.is_updated()
                && after.is_updated()
                && after.forced().is_some() == self.forced;
            if !is_judged
                || !holds(&self.before, before)
                || !holds(&self.after, after)
                || keeps_live_fields(after)
            {
                continue;
            }
            let found = self
                .fields
                .iter()
                .find_map(|field| Some((field, self.difference(field, before, after)?)));
            hits.extend(found.map(|(field, difference)| {
                let evidence =
                    Evidence::at(difference.span).with("field", field).see("force", after.forced());
                Hit::on(
                    after,
                    evidence
                        .see("before", difference.before.map(|entry| entry.span().first_line())),
                )
            }));
        }
        hits
    }

    fn difference(&self, field: &str, before: Applied, after: Applied) -> Option<Difference> {
        let only_field = |applied: Applied| {
            Node::map(
                applied.object.node.entry_at(field).copied().as_slice(),
                applied.object.span(),
            )
        };
        let is_real = |difference: &Difference| {
            let sides = || difference.before.iter().chain(&difference.after);
            let is_rehashed = || {
                sides().all(|entry| entry.value.text().is_some_and(|text| text.starts_with("ENC[")))
            };
            !sides().all(|entry| is_default(entry, &self.defaults))
                && !is_rehashed()
                && !sides().any(|entry| entry.value.text().is_some_and(is_templated))
        };
        differences(&only_field(before), &only_field(after), after.object.span())
            .into_iter()
            .find(is_real)
    }
}

/// Argo CD can be told to keep some live values on every sync; which, only its own filters know.
fn keeps_live_fields(applied: Applied) -> bool {
    applied.by.spec.is_some_and(|spec| {
        argocd::application_option(&spec, "RespectIgnoreDifferences=true").is_some()
            && spec
                .node
                .items_at("spec.ignoreDifferences")
                .iter()
                .any(|entry| argocd::ignored_by(entry)(applied.object))
    })
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditHeld {
    /// Holds for the object both before and after. Without it, a paused deployment is the hold.
    by: Option<Condition>,
}

impl EditHeld {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let hold = |applied: Applied| match &self.by {
            Some(condition) => condition
                .places(scope.world, applied.into(), &applied.object.node)
                .first()
                .map(|place| place.span),
            None => applied.by.pause(),
        };
        let hit = |(before, after): (Applied<'a>, Applied<'a>)| {
            let hold = hold(before).and(hold(after))?;
            let edit = differences(&before.object.node, &after.object.node, after.object.span())
                .into_iter()
                .next()?;
            Some(Hit::on(after, Evidence::at(edit.span).with("field", edit.path).see("hold", hold)))
        };
        scope.edits().filter_map(hit).collect()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoLonger {
    holds: Condition,
    /// Holds for the object after the change.
    after: Option<Condition>,
    /// Where in the object the finding stands; else at its `kind`.
    at: Option<Path>,
}

impl NoLonger {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for (before, after) in scope.edits() {
            let holds_now = |condition: &Condition| {
                condition.holds(scope.world, after.into(), &after.object.node)
            };
            if holds_now(&self.holds) || !self.after.as_ref().is_none_or(holds_now) {
                continue;
            }
            let span = self
                .at
                .iter()
                .flat_map(|path| path.find(&after.object.node))
                .next()
                .map_or(after.object.span(), |at| at.span());
            for place in self.holds.places(scope.world, before.into(), &before.object.node) {
                hits.push(Hit::on(
                    after,
                    Evidence { span, facts: place.facts, related: vec![("before", place.span)] },
                ));
            }
        }
        hits
    }
}
