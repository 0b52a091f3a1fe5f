//! Counts by rule, the most frequent first.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::diagnostic::Painter;
use super::{Options, by_rule, printable, rule_summary, wording};
use crate::finding::Outcome;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let painter = Painter::new(options.color);
    let mut groups = by_rule(outcome);
    groups.sort_by_key(|findings| Reverse(findings.len()));
    let digits = groups.first().map_or(0, |most| most.len().to_string().len());
    let width = groups.iter().map(|findings| findings[0].rule.len()).max().unwrap_or(0);
    for findings in &groups {
        let (count, rule, severity) = (findings.len(), findings[0].rule, findings[0].severity);
        let severity = painter.in_color_of(severity, format!("{:7}", severity.name()));
        let about = format!("{rule:width$}  {}", rule_summary(outcome, rule));
        writeln!(out, "{count:digits$}  {severity}  {}", printable(about.trim_end()))?;
    }
    writeln!(out, "{}", wording::summary(outcome))
}
