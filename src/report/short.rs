//! One line for each finding, in the shape that editors and `grep` expect.

use std::io::{self, Write};

use super::diagnostic::Painter;
use super::{Options, printable, wording};
use crate::finding::{Finding, Outcome};

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let painter = Painter::new(options.color);
    for finding in &outcome.findings {
        writeln!(out, "{}", line(&painter, finding))?;
    }
    writeln!(out, "{}", wording::summary(outcome))
}

pub(super) fn line(painter: &Painter, finding: &Finding) -> String {
    let span = finding.place.span;
    let location = format!("{span}:{}", span.start().column);
    let message = wording::marked(&finding.message, span);
    format!("{}: {} {}", printable(&location), painter.heading(finding), printable(&message))
}
