//! Checks on what a change deletes, alters or fails to land.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::removals::place;
use super::{Hit, Scope};
use crate::change::{
    Cause, Deletion, Difference, differences, differences_at, quantity, removing_patch,
};
use crate::deploy::{Applied, Deployment, argocd};
use crate::rules::World;
use crate::rules::language::{Condition, Globs, Values};
use crate::text::{Evidence, Span, arena};
use crate::yaml::{Entry, Node};

/// How many lost objects a message names.
const MAX_NAMED: usize = 4;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deleted {
    /// The kinds whose loss matters.
    kinds: Globs,
    cause: Cause,
}

impl Deleted {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let Some(change) = scope.world.change else { return Vec::new() };
        let hit = |Deletion { span, pruned, successor, lost, .. }: Deletion<'a>| {
            let mut names: Vec<_> =
                lost.iter().take(MAX_NAMED).map(|(it, _)| it.object.id.to_string()).collect();
            names.extend(
                (lost.len() > MAX_NAMED).then(|| format!("{} more", lost.len() - MAX_NAMED)),
            );
            let file = pruned.object.span().path();
            let listing = pruned.by.inputs.iter().find(|input| input.file.path == file);
            let mut evidence = Evidence::at(span)
                .with("lost", names.join(", "))
                .with_some("successor", successor.map(|now| now.object.id))
                .with_some("other", successor.map(|now| now.by.name()))
                .see("setting", lost.first().map(|(_, setting)| *setting))
                .see("listed", listing.and_then(|it| it.listed_at).filter(|at| at.source.earlier));
            evidence.related.extend(lost.iter().map(|(it, _)| ("lost", it.object.span())));
            Hit::on(pruned, evidence)
        };
        let deletions = change.deletions(|object| self.kinds.matches(object.id.kind));
        deletions.into_iter().filter(|deletion| deletion.cause == self.cause).map(hit).collect()
    }
}

/// By key, what the server fills in; `*` for any value.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(super) struct Defaults(BTreeMap<String, Values>);

impl Defaults {
    /// Whether the server would hold this anyway: nothing, or nothing but defaults.
    pub fn cover(&self, entry: &Entry) -> bool {
        let is_listed = |values: &Values| {
            values.has("*") || entry.value.text().is_some_and(|text| values.has(text))
        };
        entry.value.is_empty()
            || self.0.get(entry.key).is_some_and(is_listed)
            || entry.value.is_map() && entry.value.entries().iter().all(|inner| self.cover(inner))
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
    /// Writing one of these out, or leaving it out, changes nothing.
    #[serde(default)]
    defaults: Defaults,
    /// Only a value that both versions have counts.
    #[serde(default)]
    edited: bool,
    /// Only a change of an amount in this way counts.
    resize: Option<Resize>,
    /// Whether the controller deletes and recreates the object when an update is refused.
    #[serde(default)]
    forced: bool,
    /// Whether it does so at every sync, refused or not.
    #[serde(default)]
    replaced: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Resize {
    Down,
    /// Up, for a claim whose StorageClass is in git and does not allow expansion.
    UpInFixedClass,
}

impl Changed {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let world = scope.world;
        let hit = |(before, after): (Applied<'a>, Applied<'a>)| {
            // An option that this change takes off the object is still on the live one.
            let force = after.forced().or(before.forced());
            let is_replaced = after.is_replaced()
                || before.is_replaced()
                    && argocd::resource_option(before.object, "Replace=true").is_some();
            if force.is_some() != self.forced
                || (force.is_some() && is_replaced) != self.replaced
                || !is_updated_in_place(world, before, after)
                || !holds(self.before.as_ref(), world, before)
                || !holds(self.after.as_ref(), world, after)
            {
                return None;
            }
            self.fields.iter().find_map(|field| {
                let all = differences_at(before.object, after.object, arena::text(field));
                let found = all.iter().find(|it| self.reaches_server(world, before, after, it))?;
                let evidence = Evidence::at(place(before, after, found))
                    .with("field", field)
                    .see("force", force);
                let was = found.before.map(|entry| entry.span().first_line());
                Some(Hit::on(after, evidence.see("before", was)))
            })
        };
        scope.edits().filter_map(hit).collect()
    }

    /// Whether the server is surely asked for another value than it has.
    fn reaches_server(
        &self,
        world: &World,
        before: Applied,
        after: Applied,
        field: &Difference,
    ) -> bool {
        let is_set = |entry: &Entry| !entry.value.is_empty();
        let differs = match (field.before.filter(is_set), field.after.filter(is_set)) {
            (Some(old), Some(new)) => {
                !may_be_same(&old.value, &new.value) && self.is_resized(world, after, [old, new])
            }
            (Some(only), None) | (None, Some(only)) => {
                let nothing = Node::string("", only.key_span);
                self.resize.is_none()
                    && !self.edited
                    && !self.defaults.cover(&only)
                    && !may_be_same(&only.value, &nothing)
            }
            (None, None) => false,
        };
        let live = world.change.and_then(|change| change.live(before));
        let live = live.and_then(|live| field.path.find_in(&live.node));
        let is_live = live.zip(field.after).is_some_and(|(live, new)| live.same_data(&new.value));
        differs && !is_live && !after.may_keep_live(&field.path.pointer())
    }

    fn is_resized(&self, world: &World, claim: Applied, amounts: [Entry; 2]) -> bool {
        let [old, new] = amounts.map(|entry| entry.value.text().and_then(quantity));
        let is_fixed = |class: &Applied| {
            (class.by.cluster, class.by.destination) == (claim.by.cluster, claim.by.destination)
                && class.object.id.name == claim.object.node.text_at("spec.storageClassName")
                && class
                    .object
                    .node
                    .at("allowVolumeExpansion")
                    .is_none_or(|it| it.boolean() == Some(false))
        };
        match (self.resize, old.zip(new)) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(Resize::Down), Some((old, new))) => new < old,
            (Some(Resize::UpInFixedClass), Some((old, new))) => {
                new > old && world.of_kind("storage.k8s.io", "StorageClass").iter().any(is_fixed)
            }
        }
    }
}

/// Whether the cluster had the earlier version, and is now sent the later one.
///
/// Beside a controller, a file that none reaches is likely applied nowhere. In a repository with no
/// controller at all, something outside it applies the files.
pub(super) fn is_updated_in_place(world: &World, before: Applied, after: Applied) -> bool {
    [before, after].iter().all(|applied| {
        let fleet = world.fleet_of(applied.by);
        let has_no_controller = || fleet.deployments.iter().all(|it| it.spec.is_none());
        !fleet.cluster_of(applied.by).dormant
            && (applied.is_updated() || applied.follows_git() && has_no_controller())
    })
}

/// Whether two texts may come out the same once variables are filled in and secrets decrypted.
fn may_be_same(a: &Node, b: &Node) -> bool {
    let ends = |text: &'static str| match ["${", "{{"].iter().filter_map(|it| text.find(it)).min() {
        _ if text.starts_with("ENC[") => Some(("", "")),
        start => Some((&text[..start?], text.rsplit('}').next()?)),
    };
    let fits = |open: &'static str, other: &'static str| {
        let Some((head, tail)) = ends(open) else { return false };
        let (other_head, other_tail) = ends(other).unwrap_or((other, other));
        let is_open_too = ends(other).is_some();
        (other_head.starts_with(head) || is_open_too && head.starts_with(other_head))
            && (other_tail.ends_with(tail) || is_open_too && tail.ends_with(other_tail))
    };
    let [a, b] = [a, b].map(|node| node.text().unwrap_or(""));
    fits(a, b) || fits(b, a)
}

fn holds(condition: Option<&Condition>, world: &World, applied: Applied) -> bool {
    condition.is_none_or(|it| it.holds(world, applied.into(), &applied.object.node))
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditHeld {
    by: Hold,
    /// Only edits at or below this field are held.
    below: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Hold {
    Deployment(DeploymentHold),
    /// Holds for the object after the change.
    Object(Box<Condition>),
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum DeploymentHold {
    /// The deployment is paused, and was before.
    Pause,
    /// The deployment leaves the field out of its comparison.
    DriftFilter,
}

impl EditHeld {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let hit = |(before, after): (Applied<'a>, Applied<'a>)| {
            let edits = || match &self.below {
                Some(field) => {
                    differences_at(before.object, after.object, arena::text(field)).into_iter()
                }
                None => differences(before.object, after.object).into_iter(),
            };
            let (edit, hold) = match &self.by {
                Hold::Deployment(DeploymentHold::Pause) => {
                    let pause = pause(before.by).and(pause(after.by))?;
                    (plainest(edits())?, pause)
                }
                Hold::Deployment(DeploymentHold::DriftFilter) => {
                    after.drift_filters().next()?;
                    edits()
                        .find_map(|edit| after.ignores(&edit.path.pointer()).map(|it| (edit, it)))?
                }
                Hold::Object(condition) => {
                    let hold = condition
                        .places(scope.world, after.into(), &after.object.node)
                        .first()?
                        .span;
                    // Setting the hold is no edit that it holds back.
                    (plainest(edits().filter(|edit| edit.span != hold))?, hold)
                }
            };
            let evidence = Evidence::at(place(before, after, &edit)).with("field", edit.path);
            Some(Hit::on(after, evidence.see("hold", hold)))
        };
        scope.edits().filter_map(hit).collect()
    }
}

/// A new patch also drops the object's nulls, so a field that is set shows the edit best.
fn plainest(edits: impl Iterator<Item = Difference>) -> Option<Difference> {
    edits.min_by_key(|edit| edit.after.is_none())
}

/// An Application that never had automatic sync is synced by hand, which is no pause.
fn pause(by: &Deployment) -> Option<Span> {
    let switch = by.spec?.node.entry_at("spec.syncPolicy.automated.enabled");
    by.pause().or(switch.filter(|it| it.value.boolean() == Some(false)).map(Entry::span))
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoLonger {
    holds: Condition,
    /// Holds for the object after the change.
    after: Option<Condition>,
}

impl NoLonger {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let world = scope.world;
        let mut hits = Vec::new();
        for (before, after) in scope.edits().filter(|(_, after)| after.follows_git()) {
            if holds(Some(&self.holds), world, after) || !holds(self.after.as_ref(), world, after) {
                continue;
            }
            for place in self.holds.places(world, before.into(), &before.object.node) {
                let is_it = |it: &&Difference| it.before.is_some_and(|it| it.span() == place.span);
                let all = differences(before.object, after.object);
                let field = all.iter().find(is_it);
                let patch = field.and_then(|it| removing_patch(before, after.by, &it.path));
                let span = patch.unwrap_or(after.object.span());
                let evidence = Evidence { facts: place.facts, ..Evidence::at(span) };
                hits.push(Hit::on(after, evidence.see("before", place.span)));
            }
        }
        hits
    }
}
