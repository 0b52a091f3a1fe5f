//! JUnit XML: a suite for each file, and a failed case for each finding.

use std::io::{self, Write};

use super::wording::{self, TOOL};
use super::{Options, printable};
use crate::finding::{Finding, Outcome};

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let failures = outcome.findings.len();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="{TOOL}" {}>"#, counts(failures))?;
    // Some readers take a report without cases for a broken one.
    if failures == 0 {
        writeln!(out, r#"  <testsuite name="{TOOL}" {}>"#, counts(0))?;
        writeln!(out, r#"    <testcase classname="{TOOL}" name="No findings"/>"#)?;
        writeln!(out, "  </testsuite>")?;
    }
    for findings in outcome.findings.chunk_by(|a, b| a.place.span.path() == b.place.span.path()) {
        let path = xml(&options.path_from_top(findings[0].place.span));
        writeln!(out, r#"  <testsuite name="{path}" {}>"#, counts(findings.len()))?;
        for finding in findings {
            case(finding, &path, options, out)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn counts(failures: usize) -> String {
    format!(r#"tests="{}" failures="{failures}" errors="0""#, failures.max(1))
}

fn case(finding: &Finding, path: &str, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    // GitLab keeps one case of each name, and compares names between branches.
    let name = xml(&format!("{} {}", finding.rule, finding.fingerprint));
    let line = finding.place.span.start().line;
    let (severity, message) = (finding.severity.name(), xml(&wording::sentence(&finding.message)));
    let details = wording::details(finding, &options.path_prefix);
    let details = details.iter().map(|line| xml(line)).collect::<Vec<_>>().join("\n");
    writeln!(
        out,
        r#"    <testcase classname="{path}" name="{name}" file="{path}" line="{line}">"#
    )?;
    writeln!(out, r#"      <failure type="{severity}" message="{message}">{details}</failure>"#)?;
    writeln!(out, "    </testcase>")
}

fn xml(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
