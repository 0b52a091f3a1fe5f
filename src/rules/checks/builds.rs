//! Checks on what the kustomize builder saw.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{flux, switched_off};
use crate::kustomize::{Aim, AimKind, FILE_NAMES, FaultKind};
use crate::repo::{File, Snapshot};
use crate::text::{Evidence, Span, is_near};
use crate::yaml::{Entry, Node};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildFault {
    kind: FaultKind,
}

impl BuildFault {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let faults = scope.deployments().iter().flat_map(|deployment| &deployment.build_faults);
        faults
            .filter(|fault| fault.kind == self.kind)
            .map(|fault| Hit::in_file(fault.evidence.clone()))
            .collect()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MissedAim {
    kind: AimKind,
    /// Only the targets that stand ready for whatever may come (`true`), or only the others.
    #[serde(default)]
    standing: bool,
}

impl MissedAim {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let builds = scope.deployments().iter().flat_map(|deployment| &deployment.builds);
        let aims = builds.flat_map(|build| &build.aims).filter(|aim| aim.kind == self.kind);
        let mut missed: FxHashMap<Span, &Aim> = FxHashMap::default();
        let mut hitting: FxHashMap<Span, &Aim> = FxHashMap::default();
        for aim in aims {
            let shelf = if aim.missed.is_some() { &mut missed } else { &mut hitting };
            shelf.entry(aim.entry.span).or_insert(aim);
        }
        missed.retain(|span, _| !hitting.contains_key(span));
        if missed.is_empty() {
            return Vec::new();
        }
        let excused = excused(scope);
        let switches: FxHashSet<_> = hitting.into_values().filter_map(switch_of).collect();
        let snapshot = scope.world.fleet.snapshot;
        let mut waiting = FxHashMap::default();
        let hit = |aim: &Aim| {
            let evidence = aim.explain()?;
            let file = snapshot.file(aim.entry.span.path())?;
            let is_policy = (is_shared(file)
                || aim.entry.text_at("name") == ".*"
                || switch_of(aim).is_some_and(|it| switches.contains(&it)))
                && !names_one_object(aim, &evidence);
            let mut awaits_comment = || {
                aim.would_hit(
                    waiting.entry(file.path).or_insert_with(|| switched_off(snapshot, file)),
                )
            };
            let is_standing = self.kind == AimKind::PatchTarget && (is_policy || awaits_comment());
            (is_standing == self.standing && !awaits_bootstrap(snapshot, file))
                .then(|| Hit::in_file(evidence))
        };
        missed
            .into_values()
            .filter(|aim| !excused.contains(&aim.entry.span))
            .filter_map(hit)
            .collect()
    }
}

/// A parent's patch hands the same entry to each of its children, the unseen ones too.
fn excused(scope: &Scope) -> FxHashSet<Span> {
    let unseen = scope.deployments().iter().filter(|deployment| deployment.builds.is_empty());
    let specs = unseen.filter_map(|deployment| deployment.spec).map(|spec| spec.node);
    let entries = specs.flat_map(|spec| {
        let lists = ["spec.patches", "spec.images", "spec.source.kustomize.patches"];
        lists.into_iter().flat_map(move |list| spec.items_at(list))
    });
    entries.map(|entry| entry.at("target").unwrap_or(entry).span).collect()
}

fn awaits_bootstrap(snapshot: &Snapshot, kustomization: &File) -> bool {
    let mut beside = snapshot.children(kustomization.folder()).into_iter();
    beside.any(|child| snapshot.file(child).is_some_and(flux::is_placeholder))
}

/// A component or a controller's object sets policy for builds that it does not list.
fn is_shared(file: &'static File) -> bool {
    !FILE_NAMES.contains(&file.name())
        || file.parsed().documents.first().is_some_and(|top| top.text_at("kind") == "Component")
}

/// Targets of one file that select by different values of one key are the arms of a switch.
fn switch_of(aim: &Aim) -> Option<(&'static str, &'static str)> {
    let key = selector(aim).split(['=', '!', ' ', ',']).next().filter(|key| !key.is_empty())?;
    Some((aim.entry.span.path(), key))
}

fn selector(aim: &Aim) -> &'static str {
    let written = aim.entry.at("labelSelector").or(aim.entry.at("annotationSelector"));
    written.and_then(Node::text).unwrap_or("")
}

/// Whether the target has a name, or misses some object only by a slip.
fn names_one_object(aim: &Aim, evidence: &Evidence) -> bool {
    let is_slip = |entry: &Entry| {
        let pair = format!("{}={}", entry.key, entry.value.text().unwrap_or(""));
        let wanted = selector(aim).replace(' ', "").replace("==", "=");
        wanted
            .split(',')
            .filter(|term| !term.contains('!'))
            .any(|term| is_near(term, &pair) || is_near(term, entry.key))
    };
    let objects = aim.missed.iter().flat_map(|objects| objects.iter());
    let mut metadata = objects.flat_map(|object| {
        ["metadata.labels", "metadata.annotations"].map(|place| object.node.entries_at(place))
    });
    let is_kind_named = !aim.entry.text_at("kind").is_empty();
    !matches!(aim.entry.text_at("name"), "" | ".*")
        || is_kind_named && matches!(evidence.fact("part"), Some("group" | "version" | "kind"))
        || metadata.any(|entries| entries.iter().any(is_slip))
}
