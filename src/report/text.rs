//! The report for people: an annotated diagnostic for each finding, then one closing line.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::diagnostic::Painter;
use super::{Options, short, wording};
use crate::finding::{Outcome, Severity};

/// From this many findings on, nobody reads the report from top to bottom.
const LONG: usize = 20;
/// Further notes of a rule get a line each, so that they do not bury the errors.
const FULL_NOTES: usize = 3;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut painter = Painter::new(options.color);
    let mut notes: FxHashMap<&str, usize> = FxHashMap::default();
    // With a base, a note may hold a command for its own object.
    let (repeats, others): (Vec<_>, Vec<_>) = outcome.findings.iter().partition(|finding| {
        finding.severity == Severity::Note
            && outcome.changes.is_none()
            && *notes.entry(finding.rule).and_modify(|count| *count += 1).or_insert(1) > FULL_NOTES
    });
    for finding in others {
        writeln!(out, "{}", painter.finding(finding))?;
    }
    for finding in &repeats {
        writeln!(out, "{}", short::line(&painter, finding))?;
    }
    if !repeats.is_empty() {
        writeln!(out)?;
    }
    writeln!(out, "{}", wording::summary(outcome))?;
    if outcome.findings.len() >= LONG {
        writeln!(
            out,
            "`--statistics` counts these by rule; `--new-only` reports only what a change adds."
        )?;
    }
    Ok(())
}
