//! Applies `gitops-lint:` comments to hits, and finds those that do nothing.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Hit;
use crate::repo::{File, path};
use crate::rules::comments::{Comment, Reach};
use crate::rules::{ActiveRule, Catalog, World};
use crate::text::{Evidence, Span, nearest};

pub(in crate::rules) struct Suppressions {
    /// By the start of their file, in order.
    by_file: FxHashMap<Span, Vec<Comment>>,
    /// The rule ids of the `allow` comments that hold, by file, line and id. Line 0 is the whole file.
    allowing: FxHashMap<(Span, usize, &'static str), Vec<Span>>,
    /// The `accept` comments that the change adds.
    accepts: Vec<Comment>,
    /// The rule ids that allowed something.
    used: FxHashSet<Span>,
    known: Vec<&'static str>,
    /// The rules that would have found whatever there is to find.
    thorough: FxHashSet<&'static str>,
    /// The rules about a change or a cluster dump, which `accept` is for.
    comparing: FxHashSet<&'static str>,
    /// The files of builds that fail, in which anything may go unnoticed.
    half_seen: FxHashSet<&'static str>,
}

fn comments_of(file: &File) -> Vec<Comment> {
    file.source().map_or(Vec::new(), Comment::all_in)
}

impl Suppressions {
    pub fn read(world: &World, rules: &[ActiveRule], catalog: &Catalog) -> Suppressions {
        let others =
            world.fleet.snapshot.files().iter().filter(|file| file.path.ends_with(".sourceignore"));
        let files: Vec<&File> = world.files().iter().chain(others).copied().collect();
        let mut comments: Vec<_> = files.par_iter().map(|file| comments_of(file)).collect();
        comments.extend(world.excludes.first().map(|pattern| Comment::all_in(pattern.span.source)));
        let mut allowing: FxHashMap<_, Vec<Span>> = FxHashMap::default();
        for comment in comments.iter().flatten().filter(|comment| !comment.has_expired()) {
            let lines = match &comment.reach {
                Some(Reach::Lines(lines)) => lines.clone(),
                Some(Reach::File) => 0..=0,
                _ => continue,
            };
            for line in lines {
                for &rule in &comment.rules {
                    allowing
                        .entry((rule.source.start(), line, rule.text()))
                        .or_default()
                        .push(rule);
                }
            }
        }
        let by_file = comments
            .into_iter()
            .filter_map(|comments| Some((comments.first()?.span.source.start(), comments)))
            .collect();

        let compares = |active: &&ActiveRule| {
            active.variants[0]
                .cases
                .iter()
                .any(|case| case.check.as_ref().is_some_and(|check| check.needs_comparison()))
        };
        let (comparing, thorough): (Vec<_>, Vec<_>) = rules.iter().partition(compares);
        let ids = |rules: Vec<&ActiveRule>| rules.iter().map(|active| active.rule.id()).collect();
        let failing = world.fleet.deployments.iter().filter(|deployment| deployment.fails());
        let half_seen = failing
            .flat_map(|deployment| &deployment.inputs)
            .map(|input| input.file.path)
            .collect();
        let (accepts, used, known) =
            (new_accepts(world), FxHashSet::default(), catalog.ids().collect());
        Suppressions {
            by_file,
            allowing,
            accepts,
            used,
            known,
            thorough: ids(thorough),
            comparing: ids(comparing),
            half_seen,
        }
    }

    pub fn allow(&mut self, rule: &str, hit: &Hit) -> bool {
        let (at, object) =
            (hit.evidence.span, hit.subject.map(|subject| subject.applied.object.id));
        let file = at.source.start();
        let lines = self.by_file.contains_key(&file).then(|| [0, at.start().line]);
        let in_file =
            lines.iter().flatten().filter_map(|&line| self.allowing.get(&(file, line, rule)));
        let accepts = self.accepts.iter().filter(|comment| {
            self.comparing.contains(rule) && !comment.has_expired() && comment.accepts(object)
        });
        let rules = in_file.chain(accepts.map(|comment| &comment.rules)).flatten();
        let naming: Vec<Span> = rules.copied().filter(|named| named.text() == rule).collect();
        self.used.extend(&naming);
        !naming.is_empty()
    }
}

/// One that the base commit has too has had its turn.
fn new_accepts(world: &World) -> Vec<Comment> {
    let Some(change) = world.change else { return Vec::new() };
    let changed = change.after.snapshot.changed_from(change.before.snapshot);
    let accepts = |snapshot: &crate::repo::Snapshot| -> Vec<Comment> {
        let files = changed
            .iter()
            .filter(|name| path::is_yaml(name) || name.ends_with(".sourceignore"))
            .filter_map(|name| snapshot.file(name));
        files
            .flat_map(comments_of)
            .filter(|comment| matches!(comment.reach, Some(Reach::Objects(_))))
            .collect()
    };
    let (mut old, mut new) = (accepts(change.before.snapshot), accepts(change.after.snapshot));
    new.retain(|comment| {
        old.iter()
            .position(|other| other.span.text() == comment.span.text())
            .map(|at| old.swap_remove(at))
            .is_none()
    });
    new
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommentProblem {
    problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Problem {
    Malformed,
    UnknownRule,
    Expired,
    Unused,
}

impl CommentProblem {
    pub(super) fn run<'a>(&self, all: &Suppressions) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for comment in all.by_file.values().flatten() {
            if comment.reach.is_none() {
                hits.extend(
                    (self.problem == Problem::Malformed)
                        .then(|| Hit::in_file(Evidence::at(comment.span))),
                );
                continue;
            }
            for (index, &named) in comment.rules.iter().enumerate() {
                let rule = named.text();
                let problem = match comment.reach {
                    _ if !all.known.contains(&rule) => Problem::UnknownRule,
                    Some(Reach::Objects(_)) => continue,
                    _ if comment.has_expired() => Problem::Expired,
                    _ if all.used.contains(&named)
                        || !all.thorough.contains(rule)
                        || all.half_seen.contains(named.path()) =>
                    {
                        continue;
                    }
                    _ => Problem::Unused,
                };
                let evidence = Evidence::at(named)
                    .with("named", rule)
                    .see("removable", comment.removable(index))
                    .with_some("date", comment.until.map(|(date, _)| date));
                hits.extend((problem == self.problem).then(|| {
                    Hit::in_file(
                        evidence.with_some("suggestion", nearest(rule, all.known.iter().copied())),
                    )
                }));
            }
        }
        hits
    }
}
