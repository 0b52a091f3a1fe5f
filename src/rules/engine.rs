//! Runs rules, then lets the configuration and comments have their say.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::checks::{Hit, Scope, Suppressions};
use super::doors::Doors;
use super::findings::{Counted, into_findings};
use super::language::{Case, Condition, Subject};
use super::settings::Variant;
use super::{ActiveRule, Catalog, World};
use crate::deploy::Applied;
use crate::finding::{Finding, Severity};
use crate::kube::Object;

pub struct Verdict {
    pub findings: Vec<Finding>,
    /// How many places a comment allowed.
    pub suppressed: usize,
}

/// One case of one variant of one rule.
#[derive(Clone, Copy)]
pub(super) struct Test<'a> {
    pub active: &'a ActiveRule,
    pub variant: &'a Variant,
    pub case: &'a Case,
    pub variant_index: usize,
    pub case_index: usize,
}

pub fn judge<'a>(world: &'a World<'a>, rules: &'a [ActiveRule], catalog: &Catalog) -> Verdict {
    let mut tests = Vec::new();
    for active in rules {
        for (variant_index, variant) in active.variants.iter().enumerate() {
            let cases = variant.cases.iter().enumerate();
            tests.extend(cases.map(|(case_index, case)| Test {
                active,
                variant,
                case,
                variant_index,
                case_index,
            }));
        }
    }
    tests.retain(|test| test.selectors().iter().all(|selector| selector.fits_repository(world)));
    let (checks, conditions): (Vec<Test>, Vec<Test>) =
        tests.into_iter().partition(|test| test.case.check.is_some());
    let (on_comments, checks): (Vec<Test>, _) = checks
        .into_iter()
        .partition(|test| test.case.check.as_ref().is_some_and(|check| check.is_about_comments()));

    let ((mut hits, checked), mut suppressions) = rayon::join(
        || rayon::join(|| run_conditions(world, &conditions), || run_checks(world, &checks, None)),
        || Suppressions::read(world, rules, catalog),
    );
    hits.extend(checked);
    weigh_leftovers(world, &mut hits);
    let allowed =
        hits.extract_if(.., |hit| suppressions.allow(hit.test.active.rule.id(), &hit.hit));
    let mut suppressed: FxHashSet<_> =
        allowed.map(|hit| (hit.test.active.rule.id(), hit.hit.evidence.span)).collect();
    for hit in run_checks(world, &on_comments, Some(&suppressions)) {
        match suppressions.allow(hit.test.active.rule.id(), &hit.hit) {
            true => drop(suppressed.insert((hit.test.active.rule.id(), hit.hit.evidence.span))),
            false => hits.push(hit),
        }
    }
    Verdict { findings: into_findings(hits), suppressed: suppressed.len() }
}

fn weigh_leftovers(world: &World, hits: &mut [Counted]) {
    let hits = hits.iter_mut().filter_map(|it| Some((it.test.case.leftover.0?, it)));
    let hits: Vec<_> = hits.filter(|(ceiling, it)| it.severity > *ceiling).collect();
    let old = world.old_lines(hits.iter().map(|(_, it)| it.hit.evidence.span));
    for (ceiling, counted) in hits {
        if old.contains(&counted.hit.evidence.span) {
            counted.severity = ceiling;
        }
    }
}

impl<'a> Test<'a> {
    fn selectors(&self) -> [&'a super::language::Selector; 2] {
        [&self.variant.file.selector, &self.case.selector]
    }

    fn count(self, world: &World, hit: Hit<'a>) -> Option<Counted<'a>> {
        let severity = self.active.severity_at(
            self.variant_index,
            world,
            hit.subject,
            hit.evidence.span.path(),
        )?;
        // A policy holds for all that is committed; a default rule says what a controller does.
        let is_policy = !self.active.rule.is_built_in || self.variant.file.opt_in;
        let by = hit.subject.map(|subject| subject.applied.by).filter(|_| !is_policy);
        let is_off = by.is_some_and(|by| world.fleet_of(by).is_switched_off(by));
        let ceilings = [self.case.severity, hit.at_most, is_off.then_some(Severity::Note)];
        let severity = ceilings.into_iter().flatten().fold(severity, Ord::min);
        Some(Counted { test: self, hit, severity })
    }

    /// Gives whether the condition was tried, and held nowhere.
    fn judge(self, world: &World, subject: Subject<'a>, found: &mut Vec<Counted<'a>>) -> bool {
        if !self.selectors().iter().all(|selector| selector.takes_one_of_its_kind(world, subject)) {
            return false;
        }
        let places = match (&self.case.forbid, &self.case.require) {
            (Some(forbidden), _) => forbidden.places(world, subject, &subject.applied.object.node),
            (_, Some(required)) => required.failures(world, subject),
            _ => Vec::new(),
        };
        let is_clean = places.is_empty();
        let hits = places.into_iter().map(|evidence| Hit::on(subject, evidence));
        found.extend(hits.filter_map(|hit| self.count(world, hit)));
        is_clean
    }
}

fn run_conditions<'a>(world: &'a World<'a>, tests: &[Test<'a>]) -> Vec<Counted<'a>> {
    let mut doors = Doors::default();
    for (index, test) in tests.iter().enumerate() {
        let ways = test.case.forbid.as_ref().map_or(vec![Vec::new()], Condition::ways_in);
        ways.iter().for_each(|keys| doors.add(keys, index));
    }
    let is_local =
        |test: &Test| test.case.forbid.as_ref().is_some_and(Condition::sees_only_its_path);
    let is_local: Vec<bool> = tests.iter().map(is_local).collect();
    // The objects of one call are of one kind.
    let run = |objects: &[Applied<'a>], is_fragment: bool| {
        let (mut found, mut open, mut takes_kind) =
            (Vec::new(), Vec::new(), vec![None; tests.len()]);
        // What a base gave to many overlays is judged once.
        let mut clean = FxHashSet::default();
        for &applied in objects {
            let Object { id, node, reader } = applied.object;
            open.clear();
            doors.open(node, &mut open);
            open.retain(|&opening| {
                let selectors = tests[opening.condition].selectors();
                *takes_kind[opening.condition]
                    .get_or_insert_with(|| selectors.iter().all(|it| it.takes_kind(*id)))
                    && !clean.contains(&(opening, *reader))
            });
            open.sort_unstable_by_key(|opening| opening.condition);
            for ways in open.chunk_by(|a, b| a.condition == b.condition) {
                let index = ways[0].condition;
                if tests[index].judge(world, Subject { applied, is_fragment }, &mut found)
                    && is_local[index]
                {
                    clean.extend(
                        ways.iter().filter(|way| way.shared.is_some()).map(|&way| (way, *reader)),
                    );
                }
            }
        }
        found
    };
    let whole = world
        .by_kind()
        .par_iter()
        .flat_map(|all| all.par_chunks(1024))
        .flat_map_iter(|chunk| run(chunk, false));
    let fragments = world.fleet.deployments.par_iter().flat_map_iter(|by| {
        by.fragments.iter().flat_map(move |object| run(&[Applied { by, object }], true))
    });
    whole.chain(fragments).collect()
}

fn run_checks<'a>(
    world: &'a World<'a>,
    tests: &[Test<'a>],
    suppressions: Option<&Suppressions>,
) -> Vec<Counted<'a>> {
    let run = |test: &Test<'a>| {
        let scope = Scope { world, selectors: test.selectors() };
        let hits = test.case.check.iter().flat_map(|check| check.run(&scope, suppressions));
        hits.filter(|hit| scope.takes(hit))
            .filter_map(|hit| test.count(world, hit))
            .collect::<Vec<_>>()
    };
    tests.par_iter().with_max_len(1).flat_map_iter(run).collect()
}
