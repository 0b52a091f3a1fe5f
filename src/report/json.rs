//! Everything about a run, for scripts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::escape::write_json;
use super::{Options, wording};
use crate::finding::{self, ObjectChange, Outcome, Severity};

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<Finding<'a>>,
    summary: Summary<'a>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    help: &'a str,
    related: Vec<Place<'a>>,
    objects: &'a [String],
    fix: Option<Fix>,
    fingerprint: &'a str,
}

/// Columns count Unicode code points from 1; the end is exclusive.
#[derive(Serialize)]
struct Place<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    /// The place is in the base commit.
    earlier: bool,
    label: &'a str,
}

#[derive(Serialize)]
struct Fix {
    safe: bool,
    description: String,
}

#[derive(Serialize)]
struct Summary<'a> {
    errors: usize,
    warnings: usize,
    notes: usize,
    suppressed: usize,
    files: usize,
    objects: usize,
    deployments: usize,
    unseen: &'a BTreeMap<&'static str, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [ObjectChange]>,
}

pub fn write(outcome: &Outcome, _: &Options, out: &mut dyn Write) -> io::Result<()> {
    let summary = Summary {
        errors: outcome.count(Severity::Error),
        warnings: outcome.count(Severity::Warning),
        notes: outcome.count(Severity::Note),
        suppressed: outcome.suppressed,
        files: outcome.files,
        objects: outcome.objects,
        deployments: outcome.deployments,
        unseen: &outcome.unseen,
        changes: outcome.changes.as_deref(),
    };
    write_json(&Report { findings: outcome.findings.iter().map(finding).collect(), summary }, out)
}

fn finding(finding: &finding::Finding) -> Finding<'_> {
    Finding {
        rule: finding.rule,
        severity: finding.severity,
        message: &finding.message,
        place: place(&finding.place),
        help: finding.help.trim_end(),
        related: finding.related.iter().map(place).collect(),
        objects: &finding.objects,
        fix: finding.fix.as_ref().map(|fix| Fix { safe: fix.safe, description: wording::fix(fix) }),
        fingerprint: &finding.fingerprint,
    }
}

fn place(finding::Place { span, label }: &finding::Place) -> Place<'_> {
    let (start, end) = (span.start(), span.end());
    Place {
        path: span.path(),
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
        earlier: span.source.earlier,
        label,
    }
}
