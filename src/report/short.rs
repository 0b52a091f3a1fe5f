//! One line for each finding, in the shape that editors and `grep` expect.

use std::io::{self, Write};

use super::diagnostic::Painter;
use super::{Options, printable, wording};
use crate::finding::Outcome;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let painter = Painter::new(options.color);
    for finding in &outcome.findings {
        let span = finding.place.span;
        let location = format!("{span}:{}", span.start().column);
        let message = wording::marked(&finding.message, span);
        let heading = painter.heading(finding);
        writeln!(out, "{}: {heading} {}", printable(&location), printable(&message))?;
    }
    writeln!(out, "{}", wording::summary(outcome))
}
