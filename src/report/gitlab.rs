//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::escape::write_json;
use super::{Options, wording};
use crate::finding::{Finding, Outcome, Severity};

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let issues: Vec<_> = outcome.findings.iter().map(|finding| issue(finding, options)).collect();
    write_json(&issues, out)
}

fn issue(finding: &Finding, options: &Options) -> Value {
    let span = finding.place.span;
    let severity = match finding.severity {
        Severity::Error => "major",
        Severity::Warning => "minor",
        Severity::Note => "info",
    };
    json!({
        "type": "issue",
        "check_name": finding.rule,
        "description": wording::marked(&finding.message, span),
        "content": { "body": finding.help.trim_end() },
        "severity": severity,
        "fingerprint": finding.fingerprint,
        "location": {
            "path": options.path_from_top(span),
            "lines": { "begin": span.start().line, "end": span.end().line },
        },
    })
}
