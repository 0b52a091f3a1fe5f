//! The pipeline: snapshots in, an outcome out.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::change::{Change, Delta, Live};
use crate::config::Setup;
use crate::deploy::Fleet;
use crate::finding::{Action, ObjectChange, Outcome, RuleInfo};
use crate::kustomize::Builder;
use crate::repo::{Git, Snapshot, path};
use crate::rules::{self, ActiveRule, World};

pub struct Run<'a> {
    pub snapshot: &'a Snapshot,
    pub base: Option<&'a Snapshot>,
    pub git: Option<&'a Git>,
    pub live: Option<&'a Live>,
    pub setup: &'a Setup,
    pub rules: &'a [ActiveRule],
    /// Leave out what the base has too.
    pub new_only: bool,
}

impl Run<'_> {
    pub fn check(&self) -> Result<Outcome> {
        let Run { snapshot, setup, .. } = *self;
        let builder = keep(Builder::new(snapshot));
        let fleet = keep(Fleet::new(snapshot, builder, &setup.hints));
        let earlier = self.base.map(|base| match snapshot.changed_from(base).is_empty() {
            true => fleet,
            false => keep(Fleet::new(base, keep(Builder::sharing(base, builder)), &setup.hints)),
        });
        let change = earlier.map(|earlier| keep(Change::between(earlier, fleet, self.live)));
        let twins = self.live.map(|live| live.twins(fleet)).transpose()?;

        let mut world = World::new(fleet, setup.exclude_patterns());
        world.change = change;
        world.git = self.git;
        world.live = twins.as_ref().map(|twins| {
            twins.iter().filter_map(|&(applied, live)| Some((applied, live?))).collect()
        });
        let rules::Verdict { mut findings, suppressed } =
            rules::judge(keep(world), self.rules, &setup.catalog);
        findings.retain(|finding| self.is_reported(finding.place.span.path()));
        if let Some(earlier) = earlier.filter(|_| self.new_only && !findings.is_empty()) {
            let world = World::new(earlier, setup.exclude_patterns());
            rules::keep_new(
                &mut findings,
                rules::judge(&world, self.rules, &setup.catalog).findings,
                fleet,
            );
        }

        let mut unseen = self.unseen(fleet);
        let absent = twins.iter().flatten().filter(|(_, live)| live.is_none()).count();
        unseen.insert("object without a live twin", absent);
        let twins = twins.iter().flatten().filter_map(|(_, live)| *live);
        let bare = twins.filter(|live| live.node.at("metadata.managedFields").is_none()).count();
        unseen.insert("live object without managedFields", bare);
        unseen.retain(|_, count| *count > 0);
        let inventory = &fleet.inventory;
        let files = [&inventory.manifests, &inventory.kustomizations, &inventory.broken]
            .into_iter()
            .flatten();
        Ok(Outcome {
            findings,
            rules: self.rules.iter().map(rule_info).collect(),
            files: files.filter(|file| self.is_reported(file.path)).count(),
            objects: fleet.deployments.iter().map(|deployment| deployment.objects.len()).sum(),
            deployments: fleet
                .deployments
                .iter()
                .filter(|deployment| deployment.spec.is_some())
                .count(),
            suppressed,
            unseen,
            changes: change.map(object_changes),
        })
    }

    fn is_reported(&self, file: &str) -> bool {
        let asked = &self.setup.hints.asked_about;
        (asked.is_empty() || asked.iter().any(|asked| path::below(file, asked).is_some()))
            && !self.setup.config.exclude.matches(file)
    }

    /// Each place counts once, however many deployments reach it.
    fn unseen(&self, fleet: &Fleet) -> BTreeMap<&'static str, usize> {
        let mut places = FxHashSet::default();
        for deployment in &fleet.deployments {
            places.extend(deployment.unseen.iter().map(|unseen| (unseen.what, unseen.span)));
            places.extend(deployment.charts.iter().map(|&release| ("Helm chart", release)));
        }
        places.extend(fleet.inventory.locked.iter().map(|file| ("encrypted file", file.start())));
        places.extend(fleet.inventory.dumps.iter().map(|file| ("cluster dump", file.start())));
        places.extend(
            fleet.inventory.scaffolding.iter().map(|file| ("test or template file", file.start())),
        );
        let mut counts = BTreeMap::new();
        places
            .into_iter()
            .filter(|(_, span)| self.is_reported(span.path()))
            .for_each(|(what, _)| *counts.entry(what).or_default() += 1);
        counts
    }
}

/// Like the nodes in them, the large models are left for the end of the process to free.
fn keep<'a, T>(value: T) -> &'a T {
    Box::leak(Box::new(value))
}

fn rule_info(active: &ActiveRule) -> RuleInfo {
    let file = &active.rule.file;
    RuleInfo { id: &file.id, severity: active.severity(), summary: &file.summary, why: &file.why }
}

fn object_changes(change: &Change) -> Vec<ObjectChange> {
    let describe = |delta: &Delta| {
        let (fleet, applied, action) = match (delta.before, delta.after) {
            (Some(_), Some(after)) => {
                (change.after, after, if delta.has_moved { Action::Moved } else { Action::Edited })
            }
            (None, Some(after)) => (change.after, after, Action::Added),
            (before, None) => (change.before, before?, Action::Removed),
        };
        Some(ObjectChange {
            cluster: fleet.destination_of(applied.by),
            action,
            object: applied.object.id.to_string(),
        })
    };
    let mut changes: Vec<_> = change.deltas.iter().filter_map(describe).collect();
    changes.sort();
    changes.dedup();
    changes
}
