//! Writes an [`Outcome`] for people and for programs: one module for each [`Format`].
//!
//! Paths, messages and labels hold users' text, so each format escapes them in its own way. Only
//! `excerpt` copies from a file, and it hides Secrets.

mod diagnostic;
mod escape;
mod excerpt;
mod github;
mod gitlab;
mod json;
mod junit;
mod markdown;
mod sarif;
mod short;
mod statistics;
#[cfg(test)]
mod tests;
mod text;
mod wording;

use std::cmp::Reverse;
use std::io::{self, Write};

pub use diagnostic::{annotated_error, annotated_findings};
pub use escape::printable;

use crate::finding::{Finding, Outcome};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Annotated source lines, with the cure
    Text,
    /// One line for each finding
    Short,
    /// Findings and a summary, for scripts
    Json,
    /// GitHub Actions annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitLab Code Quality
    Gitlab,
    /// JUnit XML
    Junit,
    /// GitHub job summary
    Markdown,
    /// Counts by rule
    Statistics,
}

#[derive(Clone, Default)]
pub struct Options {
    pub color: bool,
    /// Print nothing when there is no finding. Documents are still written: an empty file is not
    /// valid JSON or XML.
    pub quiet: bool,
    /// The root's path from git's top folder, with a trailing slash, or empty. CI formats need
    /// paths from the top.
    pub path_prefix: String,
}

impl Options {
    fn path_from_top(&self, span: Span) -> String {
        [&self.path_prefix, span.path()].concat()
    }
}

pub fn write(
    format: Format,
    outcome: &Outcome,
    options: &Options,
    out: &mut dyn io::Write,
) -> io::Result<()> {
    let is_silent = options.quiet && outcome.findings.is_empty();
    let write = match format {
        Format::Text | Format::Short | Format::Github | Format::Statistics if is_silent => {
            return Ok(());
        }
        Format::Text => text::write,
        Format::Short => short::write,
        Format::Json => json::write,
        Format::Github => github::write,
        Format::Sarif => sarif::write,
        Format::Gitlab => gitlab::write,
        Format::Junit => junit::write,
        Format::Markdown => markdown::write,
        Format::Statistics => statistics::write,
    };
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    write(outcome, options, &mut out)?;
    out.flush()
}

/// For readers that keep only so many findings.
fn most_severe_first(outcome: &Outcome) -> Vec<&Finding> {
    let mut findings: Vec<_> = outcome.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// The findings of each rule at each severity, the most severe first.
fn by_rule(outcome: &Outcome) -> Vec<Vec<&Finding>> {
    let key = |finding: &&Finding| (Reverse(finding.severity), finding.rule);
    let mut findings: Vec<_> = outcome.findings.iter().collect();
    findings.sort_by_key(key);
    findings.chunk_by(|a, b| key(a) == key(b)).map(<[_]>::to_vec).collect()
}

fn rule_summary(outcome: &Outcome, id: &str) -> &'static str {
    outcome.rules.iter().find(|rule| rule.id == id).map_or("", |rule| rule.summary)
}
