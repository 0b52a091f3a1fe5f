//! Checks that patterns match something, each in the dialect of the controller that reads it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::flux::{self, IgnoreLine};
use crate::deploy::{Deployment, Fleet, PatternRole, respelt, suggest};
use crate::glob::{Dialect, IgnorePattern};
use crate::repo::path;
use crate::rules::World;
use crate::rules::language::{Ceiling, FileGlobs, Globs, Values};
use crate::text::{Evidence, Span, is_templated};

/// How many ignore patterns get a search for a near form, which tries each form on every path.
const MAX_SUGGESTIONS: usize = 200;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    of: Owner,
    /// Only those for which a near form would match (`true`), or only the others.
    mendable: Option<bool>,
    /// Only one alternative in the braces of a pattern that matches, or only whole patterns.
    alternative: Option<bool>,
    /// Patterns that are written just in case, and need not match.
    #[serde(default)]
    housekeeping: Globs,
    /// The severity of a pattern that has no near form, and missed before the work at hand too.
    #[serde(default)]
    leftover: Ceiling,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Owner {
    /// `.sourceignore` files, and `spec.ignore` of the sources that are this repository.
    FluxIgnore,
    /// `exclude` in the configuration.
    Configuration,
    #[serde(untagged)]
    ArgoCd(PatternRole),
}

impl Pattern {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut hits = match self.of {
            Owner::FluxIgnore => flux_misses(scope),
            Owner::Configuration => configuration_misses(scope),
            Owner::ArgoCd(role) => argocd_misses(scope, role),
        };
        hits.retain(|Hit { evidence, .. }| {
            let is_mendable = evidence.fact("suggestion").is_some();
            let pattern = evidence
                .fact("pattern")
                .unwrap_or("")
                .trim_start_matches('!')
                .trim_start_matches("**/")
                .trim_matches('/');
            let is_housekeeping =
                evidence.fact("reason").is_none() && self.housekeeping.matches(pattern);
            let is_alternative = evidence.fact("alternative").is_some();
            self.mendable.is_none_or(|wanted| wanted == is_mendable)
                && self.alternative.is_none_or(|wanted| wanted == is_alternative)
                && !is_housekeeping
        });
        self.weigh_leftovers(scope.world, &mut hits);
        hits
    }

    fn weigh_leftovers(&self, world: &World, hits: &mut [Hit]) {
        let Some(ceiling) = self.leftover.0 else { return };
        let is_sound = |hit: &&mut Hit| {
            hit.evidence.fact("suggestion").or(hit.evidence.fact("reason")).is_none()
        };
        let sound: Vec<_> = hits.iter_mut().filter(is_sound).collect();
        let old = world.old_lines(sound.iter().map(|hit| hit.evidence.span));
        for hit in sound {
            let span = hit.evidence.span;
            if old.contains(&span)
                && !world.change.is_some_and(|change| self.matched_in(change.before, span))
            {
                hit.at_most = Some(ceiling);
            }
        }
    }

    /// Whether the pattern at `span` matched in another commit, from which its target has moved.
    fn matched_in(&self, fleet: &Fleet, span: Span) -> bool {
        if let Owner::FluxIgnore = self.of {
            let is_in_a_file = path::name(span.path()) == ".sourceignore";
            let folder = if is_in_a_file { path::parent(span.path()) } else { "" };
            let pattern = IgnorePattern::parse(span.text(), folder);
            return pattern.is_some_and(|pattern| matches_a_file(fleet, &pattern, folder));
        }
        let mut uses = fleet.deployments.iter().flat_map(|by| &by.patterns);
        uses.any(|used| {
            used.miss.is_none()
                && used.span.path() == span.path()
                && used.span.text() == span.text()
        })
    }
}

fn argocd_misses<'a>(scope: &Scope<'a>, role: PatternRole) -> Vec<Hit<'a>> {
    let uses = |by: &'a Deployment| {
        by.patterns.iter().filter(move |used| used.role == role).map(move |used| (by, used))
    };
    let uses = || scope.deployments().iter().flat_map(uses);
    let matched: FxHashSet<_> =
        uses().filter(|(_, used)| used.miss.is_none()).map(|(_, used)| used.span).collect();
    let missed = uses().filter(|(_, used)| !matched.contains(&used.span));
    missed.filter_map(|(by, used)| Some(Hit::on_deployer(by, used.miss.clone()?))).collect()
}

fn matches_a_file(fleet: &Fleet, pattern: &IgnorePattern, folder: &str) -> bool {
    fleet.snapshot.below(folder).iter().any(|file| pattern.matches(file.path, false))
}

fn all_paths(fleet: &Fleet) -> Vec<&'static str> {
    fleet.snapshot.files().iter().map(|file| file.path).collect()
}

fn configuration_misses<'a>(scope: &Scope<'a>) -> Vec<Hit<'a>> {
    let fleet = scope.world.fleet;
    let miss = |pattern: &crate::yaml::Node| {
        let text = pattern.text()?;
        let globs = FileGlobs::parse(Values(vec![text.to_owned()])).ok()?;
        if fleet.snapshot.files().iter().any(|file| globs.matches(file.path)) {
            return None;
        }
        let near = suggest(
            text,
            Dialect::Doublestar,
            &[all_paths(fleet), fleet.snapshot.folders()].concat(),
        );
        Some(Hit::in_file(
            Evidence::at(pattern.span).with("pattern", text).with_some("suggestion", near),
        ))
    };
    scope.world.excludes.iter().filter_map(miss).collect()
}

fn flux_misses<'a>(scope: &Scope<'a>) -> Vec<Hit<'a>> {
    let fleet = scope.world.fleet;
    let mut lines = flux::sourceignore_lines(fleet.snapshot);
    let is_whole_tree = |source: &&crate::kube::Object| {
        source.node.at("spec.include").is_none() && flux::is_this_tree(&fleet.origin, source)
    };
    let sources = ["GitRepository", "OCIRepository", "Bucket"]
        .into_iter()
        .flat_map(|kind| scope.world.of_kind(flux::SOURCE_GROUP, kind));
    lines.extend(
        sources
            .map(|applied| applied.object)
            .filter(is_whole_tree)
            .flat_map(|source| flux::spec_ignore_lines(source, "")),
    );

    let names = LazyCell::new(|| fleet.snapshot.names());
    let matches = |pattern: &IgnorePattern, folder| {
        pattern.may_match(&names) && matches_a_file(fleet, pattern, folder)
    };
    // What git ignores is in no checkout that we see, and is often listed in both files.
    let git_ignores = fleet.snapshot.file(".gitignore").map_or("", |file| file.text());
    let is_git_ignored = |text: &str| {
        git_ignores.lines().any(|line| line.trim().trim_matches('/') == text.trim_matches('/'))
    };
    let mut searches = 0..MAX_SUGGESTIONS;
    let miss = |line: &IgnoreLine| {
        if line.is_garbled {
            let is_meant = IgnorePattern::parse(line.text, line.folder)
                .is_some_and(|it| matches(&it, line.folder));
            let evidence = Evidence::at(line.span).with("pattern", line.text);
            let reason = "Flux reads this file only as UTF-8 without a byte order mark: save it so";
            return is_meant.then(|| Hit::in_file(evidence.with("reason", reason)));
        }
        if is_templated(line.text)
            || matches(&line.pattern, line.folder)
            || is_git_ignored(line.text)
        {
            return None;
        }
        let reason = line.pattern.is_malformed().then_some("Flux's matcher cannot read it");
        let evidence =
            Evidence::at(line.span).with("pattern", line.text).with_some("reason", reason);
        if searches.next().is_none() {
            return Some(Hit::in_file(evidence));
        }
        let paths: Vec<&str> = fleet
            .snapshot
            .below(line.folder)
            .iter()
            .filter_map(|file| path::below(file.path, line.folder))
            .collect();
        let (sign, body) = line.text.split_at(usize::from(line.pattern.is_negated()));
        let forms = IgnorePattern::near_forms(line.text)
            .into_iter()
            .chain(respelt(body, &paths).into_iter().map(|form| format!("{sign}{form}")));
        let near = forms.into_iter().find(|form| {
            IgnorePattern::parse(form, line.folder).is_some_and(|form| matches(&form, line.folder))
        });
        Some(Hit::in_file(evidence.with_some("suggestion", near)))
    };
    lines.iter().filter_map(miss).collect()
}
