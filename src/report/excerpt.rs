//! The few source lines that a diagnostic shows: clipped, printable, and with Secrets hidden.
//!
//! miette sees only these, so a finding costs the same in a file of any size.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::escape::{printable, push_printable};
use super::wording;
use crate::finding::Place;
use crate::kube::Secrets;
use crate::text::Span;

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
/// Places at most this many lines apart share an excerpt.
const NEAR: usize = LINES_BEFORE + LINES_AFTER + 1;
/// Characters shown of a line.
const WIDTH: usize = 140;
/// Characters shown before a place that is far along its line.
const LEAD: usize = 40;
const MASK: &str = "***";

/// The excerpts of one diagnostic, end to end in one text that the labels point into.
#[derive(Debug, Default)]
pub struct Excerpts {
    text: String,
    parts: Vec<Part>,
    pub labels: Vec<LabeledSpan>,
}

#[derive(Debug)]
struct Part {
    title: String,
    /// In the common text.
    range: Range<usize>,
    /// In the file, from 1.
    lines: Range<usize>,
}

/// A place, cut down to its first line.
struct Mark<'a> {
    span: Span,
    line: usize,
    label: &'a str,
}

impl Mark<'_> {
    fn fits_with(&self, group: &[Mark]) -> bool {
        let is_clipped = || self.span.source.line(self.line).len() > WIDTH;
        self.span.same_source(group[0].span)
            && group.iter().any(|mark| mark.line.abs_diff(self.line) <= NEAR)
            && !group.iter().any(|mark| mark.line == self.line && is_clipped())
    }
}

impl Excerpts {
    pub fn of<'a>(places: impl Iterator<Item = &'a Place>, secrets: &mut Secrets) -> Excerpts {
        let mut groups: Vec<Vec<Mark>> = Vec::new();
        for Place { span, label } in places {
            let mark = Mark { span: span.first_line(), line: span.start().line, label };
            match groups.iter_mut().find(|group| mark.fits_with(group)) {
                Some(group) => group.push(mark),
                None => groups.push(vec![mark]),
            }
        }
        let mut excerpts = Excerpts::default();
        for group in groups {
            excerpts.add(&group, secrets.of(group[0].span.source));
        }
        excerpts
    }

    fn add(&mut self, marks: &[Mark], secrets: &[Range<usize>]) {
        let (source, start, lines) = (marks[0].span.source, self.text.len(), lines_around(marks));
        for number in lines.clone() {
            let here: Vec<_> = marks.iter().filter(|mark| mark.line == number).collect();
            let focus = here.first().map(|mark| mark.span.range().start);
            let offsets = self.add_line(source.text, source.line(number), focus, secrets);
            for Mark { span, label, .. } in here {
                let label =
                    (!label.is_empty()).then(|| printable(&wording::sentence(label)).into());
                self.labels.push(LabeledSpan::new_with_span(label, offsets.shown(span.range())));
            }
        }
        let title = printable(&wording::location("", marks[0].span)).into_owned();
        self.parts.push(Part { title, range: start..self.text.len(), lines });
        // miette takes a label at the very end of a line for one on the line after it too.
        self.text.push('\n');
    }

    fn add_line(
        &mut self,
        text: &str,
        line: Range<usize>,
        focus: Option<usize>,
        secrets: &[Range<usize>],
    ) -> Offsets {
        let window = window(text, &line, focus.unwrap_or(line.start));
        if window.start > line.start {
            self.text.push('…');
        }
        let mut secrets = &secrets[secrets.partition_point(|secret| secret.end <= window.start)..];
        let (mut offsets, mut at) = (Vec::new(), window.start);
        while let Some(character) = text.get(at..window.end).and_then(|rest| rest.chars().next()) {
            offsets.push((at, self.text.len()));
            match secrets {
                [secret, later @ ..] if secret.start <= at => {
                    self.text.push_str(MASK);
                    (at, secrets) = (secret.end, later);
                }
                _ => {
                    push_printable(&mut self.text, character);
                    at += character.len_utf8();
                }
            }
        }
        offsets.push((at.min(line.end), self.text.len()));
        self.text.push_str(if at < line.end { "…\n" } else { "\n" });
        Offsets(offsets)
    }
}

/// The marked lines, and the context that is not blank.
fn lines_around(marks: &[Mark]) -> Range<usize> {
    let source = marks[0].span.source;
    let has_text = |&line: &usize| !source.text[source.line(line)].trim_start().is_empty();
    let lines = marks.iter().map(|mark| mark.line);
    let (first, last) = lines.fold((usize::MAX, 0), |(a, b), line| (a.min(line), b.max(line)));
    let start = (first.saturating_sub(LINES_BEFORE).max(1)..first).find(has_text);
    let end = (last + 1..=last + LINES_AFTER).rfind(has_text);
    start.unwrap_or(first)..end.unwrap_or(last) + 1
}

/// As much of a line as is shown, with `focus` in it.
fn window(text: &str, line: &Range<usize>, focus: usize) -> Range<usize> {
    let end_from = |start: usize| {
        text[start..line.end].char_indices().nth(WIDTH).map_or(line.end, |(at, _)| start + at)
    };
    let before = || text[line.start..focus.min(line.end)].char_indices().rev();
    let is_far = end_from(line.start) < line.end && before().nth(WIDTH - LEAD).is_some();
    let start = line.start + before().nth(LEAD).filter(|_| is_far).map_or(0, |(at, _)| at);
    start..end_from(start)
}

/// Where each character or mask of a line starts, in the file and as shown; then the line's end.
struct Offsets(Vec<(usize, usize)>);

impl Offsets {
    fn shown(&self, typed: Range<usize>) -> Range<usize> {
        let start = self.0.partition_point(|&(at, _)| at <= typed.start).saturating_sub(1);
        let end = self.0.partition_point(|&(at, _)| at < typed.end).clamp(start, self.0.len() - 1);
        self.0[start].1..self.0[end].1
    }
}

impl SourceCode for Excerpts {
    /// Refusing a span that leaves its excerpt keeps miette from joining two of them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |part: &&Part| {
            part.range.start <= span.offset() && span.offset() + span.len() < part.range.end
        };
        let Part { title, range, lines } =
            self.parts.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        Ok(Box::new(MietteSpanContents::new_named(
            title.clone(),
            self.text[range.clone()].as_bytes(),
            range.clone().into(),
            lines.start - 1,
            0,
            lines.len(),
        )))
    }
}
