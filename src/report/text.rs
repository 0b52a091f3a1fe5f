//! The report for people: an annotated diagnostic for each finding, then one closing line.

use std::io::{self, Write};

use super::diagnostic::Painter;
use super::{Options, wording};
use crate::finding::Outcome;

/// From this many findings on, nobody reads the report from top to bottom.
const LONG: usize = 20;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut painter = Painter::new(options.color);
    for finding in &outcome.findings {
        writeln!(out, "{}", painter.finding(finding))?;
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
