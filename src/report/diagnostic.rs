//! One annotated diagnostic, drawn by miette.

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode, ThemeStyles};

use super::escape::printable;
use super::excerpt::Excerpts;
use super::wording;
use crate::finding::{Finding, Place, Severity};
use crate::kube::Secrets;
use crate::text::Span;

/// Sentences are wrapped here whatever the terminal, so that the same input gives the same bytes.
const WIDTH: usize = 90;

/// An annotated error at a place, for a faulty configuration or rule file.
pub fn annotated_error(message: &str, help: &str, span: Span, color: bool) -> String {
    let mut painter = Painter::new(color);
    let place = Place { span, label: String::new() };
    painter.annotated(Severity::Error, message, [&place].into_iter()) + &painter.note("help", help)
}

/// Findings as the text report draws them, with no closing line.
pub fn annotated_findings(findings: &[Finding], color: bool) -> String {
    let mut painter = Painter::new(color);
    findings.iter().map(|finding| painter.finding(finding)).collect::<Vec<_>>().join("\n")
}

pub struct Painter {
    handler: GraphicalReportHandler,
    styles: ThemeStyles,
    secrets: Secrets,
}

impl Painter {
    pub fn new(color: bool) -> Painter {
        let styles = if color { ThemeStyles::ansi() } else { ThemeStyles::none() };
        let theme = GraphicalTheme { styles: styles.clone(), ..GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .without_primary_span_start();
        Painter { handler, styles, secrets: Secrets::default() }
    }

    pub fn in_color_of(&self, severity: Severity, text: impl fmt::Display) -> String {
        let style = match severity {
            Severity::Error => self.styles.error,
            Severity::Warning => self.styles.warning,
            Severity::Note => self.styles.advice,
        };
        style.style(text).to_string()
    }

    /// `error[rule]`.
    pub fn heading(&self, finding: &Finding) -> String {
        let heading = format!("{}[{}]", finding.severity.name(), printable(finding.rule));
        self.in_color_of(finding.severity, heading)
    }

    pub fn finding(&mut self, finding: &Finding) -> String {
        let (related, others) = wording::related(finding);
        let places = std::iter::once(&finding.place).chain(related);
        [
            self.heading(finding) + "\n",
            self.annotated(finding.severity, &finding.message, places),
            others.map(|others| format!("  {others}\n")).unwrap_or_default(),
            self.note("reaches", &wording::objects(finding).unwrap_or_default()),
            self.note("help", &finding.help),
            self.note("fix", &finding.fix.as_ref().map(wording::fix).unwrap_or_default()),
        ]
        .concat()
    }

    fn annotated<'a>(
        &mut self,
        severity: Severity,
        message: &str,
        places: impl Iterator<Item = &'a Place>,
    ) -> String {
        let message = wording::sentence(message);
        let lines: Vec<_> = wrap(&message).into_iter().map(printable).collect();
        let excerpts = Excerpts::of(places, &mut self.secrets);
        let mut drawn = String::new();
        let diagnostic = Diagnostic { severity, message: lines.join("\n"), excerpts };
        // A string takes every write, and every label lies inside its excerpt.
        let rendered = self.handler.render_report(&mut drawn, &diagnostic);
        debug_assert!(rendered.is_ok());
        drawn
    }

    /// `  title: text`, with further lines under the first. Commands stay on one line.
    fn note(&self, title: &str, text: &str) -> String {
        let lines = wording::help_lines(text);
        let lines = lines.iter().flat_map(|line| {
            if wording::is_prose(line) { wrap(line) } else { vec![line.as_str()] }
        });
        let mut note = String::new();
        for line in lines.map(printable) {
            let line = match note.is_empty() {
                true => format!("  {}: {line}", self.styles.help.style(title)),
                false => format!("{:indent$}{line}", "", indent = title.len() + 4),
            };
            note.extend([line.trim_end(), "\n"]);
        }
        note
    }
}

/// Breaks at spaces, but never inside `code`, which people copy.
fn wrap(text: &str) -> Vec<&str> {
    let mut in_code = false;
    let breaks = text.match_indices([' ', '`']).filter_map(|(at, found)| {
        in_code ^= found == "`";
        (found == " " && !in_code).then_some(at)
    });
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for word_end in breaks.chain([text.len()]) {
        if end > start && text[start..word_end].chars().count() > WIDTH {
            lines.push(&text[start..end]);
            start = end + 1;
        }
        end = word_end;
    }
    lines.push(&text[start..]);
    lines
}

#[derive(Debug)]
struct Diagnostic {
    severity: Severity,
    message: String,
    excerpts: Excerpts,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels.iter().cloned()))
    }
}
