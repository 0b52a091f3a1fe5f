//! GitHub Actions annotations. GitHub keeps ten of each level; the log keeps each one's message.

use std::io::{self, Write};

use super::escape::clip;
use super::{Options, most_severe_first, printable, wording};
use crate::finding::{Outcome, Severity};
use crate::text::Span;

/// The runner cuts a message here.
const LONGEST_MESSAGE: usize = 4096;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    for finding in most_severe_first(outcome) {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let file = property(&options.path_from_top(finding.place.span));
        let lines = lines(finding.place.span);
        let title = property(&format!("{} ({})", wording::TOOL, finding.rule));
        let details = wording::details(finding, &options.path_prefix);
        let details: Vec<_> = details.iter().map(|line| printable(line)).collect();
        let message = data(&clip(&details.join("\n"), LONGEST_MESSAGE));
        writeln!(out, "::{level} file={file}{lines},title={title}::{message}")?;
    }
    Ok(())
}

fn lines(span: Span) -> String {
    // Lines of the base commit would mark the wrong ones of today's file.
    if span.source.earlier {
        return String::new();
    }
    // Columns count only on a single line.
    let (start, end) = (span.start(), span.first_line().end());
    format!(",line={0},endLine={0},col={1},endColumn={2}", start.line, start.column, end.column)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
