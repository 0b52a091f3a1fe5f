//! Checks of git against a dump of the cluster.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::changes::Defaults;
use super::removals::about_field;
use super::{Hit, Scope};
use crate::change::{Held, held_fields, is_left_to_controller};
use crate::deploy::Applied;
use crate::kube::{self, Object};
use crate::rules::language::{Condition, Globs};
use crate::text::{Evidence, arena};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LiveOnly {
    holds: Condition,
    /// The value does not stop the apply, which therefore drops it if no other manager holds it.
    #[serde(default)]
    cleared_by_apply: bool,
}

impl LiveOnly {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let world = scope.world;
        let mut hits = Vec::new();
        for &(applied, live) in world.live.iter().flatten() {
            let mut places = self.holds.places(world, applied.into(), &live.node);
            if places.is_empty() || self.holds.holds(world, applied.into(), &applied.object.node) {
                continue;
            }
            // A pause on the deployment itself, or on its source, stops that apply too.
            let mut needed = applied.by.spec.iter().chain(&applied.by.source);
            if self.cleared_by_apply && needed.all(|object| object.id != applied.object.id) {
                places.retain(|place| !is_left_to_controller(live, place.span));
            }
            hits.extend(places.into_iter().map(|Evidence { facts, .. }| {
                hit(applied, live, Evidence { facts, ..Evidence::at(applied.object.span()) })
            }));
        }
        hits
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LiveField {
    /// The managers that stand for a person. Any other counts only for a field that the change removes.
    managers: Globs,
    /// Fields that tools keep for themselves, written as findings print them.
    #[serde(default)]
    except: Globs,
    #[serde(default)]
    defaults: Defaults,
    /// Fields whose default depends on other fields, each written as `Kind.field`.
    #[serde(default)]
    derived: Globs,
}

impl LiveField {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let earlier: FxHashMap<_, _> = scope
            .edits()
            .map(|(before, after)| (std::ptr::from_ref(after.object), before.object))
            .collect();
        let mut hits = Vec::new();
        for &(applied, live) in
            scope.world.live.iter().flatten().filter(|(git, _)| git.follows_git())
        {
            let before = earlier.get(&std::ptr::from_ref(applied.object)).copied();
            for held in held_fields(applied, live, before).iter().filter(|it| self.counts(it, live))
            {
                let evidence =
                    about_field(held.span, &held.path, live.id).with("manager", held.manager);
                hits.push(hit(applied, live, evidence.see("before", held.removed)));
            }
        }
        hits
    }

    fn counts(&self, held: &Held, live: &Object) -> bool {
        let name = held.path.to_string();
        // A custom kind's defaults are in a schema that may be anywhere.
        let may_be_default = held.holds_defaults
            && (self.derived.matches(&format!("{}.{name}", live.id.kind))
                || !kube::is_built_in(live.id.group) && !name.starts_with("metadata."));
        let is_by_hand = self.managers.matches(held.manager) && !may_be_default;
        (held.removed.is_some() || is_by_hand)
            && !self.except.matches(&name)
            && !held.leaves.iter().all(|leaf| self.defaults.cover(leaf))
    }
}

/// Commands must name the live object's namespace, which git may not know.
fn hit<'a>(applied: Applied<'a>, live: &Object, evidence: Evidence) -> Hit<'a> {
    let object = arena::value(Object { id: live.id, ..*applied.object });
    Hit::on(Applied { object, ..applied }, evidence)
}
