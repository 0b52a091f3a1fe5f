//! Checks of git against a dump of the cluster.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::changes::is_default;
use super::{Hit, Scope};
use crate::change::{Held, held_fields};
use crate::rules::language::{Condition, Globs, Values};
use crate::text::Evidence;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LiveOnly {
    holds: Condition,
}

impl LiveOnly {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for &(applied, live) in scope.world.live.iter().flatten() {
            let places = self.holds.places(scope.world, applied.into(), &live.node);
            if !places.is_empty()
                && !self.holds.holds(scope.world, applied.into(), &applied.object.node)
            {
                hits.extend(places.into_iter().map(|place| {
                    Hit::on(
                        applied,
                        Evidence { facts: place.facts, ..Evidence::at(applied.object.span()) },
                    )
                }));
            }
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
    /// By key, what the server fills in; `*` for any value.
    #[serde(default)]
    defaults: BTreeMap<String, Values>,
}

impl LiveField {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let earlier: FxHashMap<_, _> = scope
            .edits()
            .map(|(before, after)| (std::ptr::from_ref(after.object), before.object))
            .collect();
        let mut hits = Vec::new();
        for &(applied, live) in scope.world.live.iter().flatten() {
            for Held { manager, path, leaves, span } in held_fields(applied, live) {
                let removed = earlier
                    .get(&std::ptr::from_ref(applied.object))
                    .and_then(|before| path.find_in(&before.node));
                let is_by_hand =
                    self.managers.matches(manager) && !self.except.matches(&path.to_string());
                // The server keeps a Secret's `stringData` under `data`.
                let is_in_git = applied
                    .object
                    .node
                    .at("stringData")
                    .is_some_and(|strings| strings.get(path.last_key()).is_some());
                if (removed.is_some() || is_by_hand)
                    && !is_in_git
                    && !leaves.iter().all(|leaf| is_default(leaf, &self.defaults))
                {
                    let evidence = Evidence::at(span)
                        .with("field", &path)
                        .with("manager", manager)
                        .with("patch", path.removal());
                    hits.push(Hit::on(
                        applied,
                        evidence.see("before", removed.map(|node| node.span.first_line())),
                    ));
                }
            }
        }
        hits
    }
}
