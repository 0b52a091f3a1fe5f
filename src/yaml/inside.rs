//! Finds where part of a scalar's text was typed, through quoting, folding and indentation.

use std::ops::Range;

use super::{Node, Style, Value};
use crate::text::Span;

/// Maps offsets in a scalar's text to its file.
///
/// Every style of scalar keeps the text's visible characters in order, so the two are lined up
/// on those. Text that a tool has rewritten does not line up, and maps to the whole scalar.
pub(super) struct Alignment {
    whole: Span,
    text: &'static str,
    runs: Vec<Run>,
}

/// Text that was typed as it reads, or one character that was typed as an escape.
struct Run {
    /// In the scalar's text.
    read: Range<usize>,
    /// In the file.
    typed: Range<usize>,
}

impl Run {
    fn is_verbatim(&self) -> bool {
        self.read.len() == self.typed.len()
    }
}

impl Alignment {
    pub fn new(scalar: &Node) -> Alignment {
        let text = if let Value::Scalar(text, _) = scalar.value { text } else { "" };
        Alignment { whole: scalar.span, text, runs: align(scalar).unwrap_or_default() }
    }

    /// White space at the ends of `part` is left out.
    pub fn span(&self, part: Range<usize>) -> Span {
        let Some(first) = self.runs.first() else { return self.whole };
        let boundary = |at| (at..self.text.len()).find(|&at| self.text.is_char_boundary(at));
        let [start, end] = [part.start, part.end].map(|at| boundary(at).unwrap_or(self.text.len()));
        let end = self.text[..end].trim_ascii_end().len();
        let start = end - self.text[start.min(end)..end].trim_ascii_start().len();
        let run_at = |at| &self.runs[self.runs.partition_point(|run| run.read.end <= at)];
        let typed_end = match end.checked_sub(1).map(run_at) {
            Some(run) => run.typed.end - (run.read.end - end),
            None => first.typed.start,
        };
        let typed_start = match (start < end).then(|| run_at(start)) {
            Some(run) => run.typed.start + (start - run.read.start),
            None => typed_end,
        };
        self.whole.source.span(typed_start..typed_end)
    }
}

fn align(scalar: &Node) -> Option<Vec<Run>> {
    let (Value::Scalar(text, style), span) = (scalar.value, scalar.span) else { return None };
    let raw = span.text();
    // A generator's value is a string too, and its span is a whole file that may start with a quote.
    let is_quoted = style == Style::Quoted && raw.trim() != text.trim();
    let quote = raw.chars().next().filter(|first| is_quoted && "\"'".contains(*first));
    let mut at = usize::from(quote.is_some());
    // Most scalars are typed as they read.
    if !text.is_empty() && raw.len() == text.len() + 2 * at && raw[at..].starts_with(text) {
        let start = span.range().start + at;
        return Some(vec![Run { read: 0..text.len(), typed: start..start + text.len() }]);
    }
    let mut runs: Vec<Run> = Vec::new();
    for (offset, wanted) in text.char_indices().filter(|(_, c)| !c.is_ascii_whitespace()) {
        let width = loop {
            let mut rest = raw.get(at..)?.chars();
            match (rest.next()?, quote) {
                ('\\', Some('"')) => match rest.next()? {
                    'n' | 'r' | 't' | ' ' | '\n' | '\r' => at += 2,
                    'x' => break 4,
                    'u' => break 6,
                    'U' => break 10,
                    _ => break 2,
                },
                ('\'', Some('\'')) => break 2,
                (typed, _) if typed == wanted => break typed.len_utf8(),
                (typed, _) if typed.is_ascii_whitespace() => at += 1,
                _ => return None,
            }
        };
        raw.get(at..at + width)?;
        let start = span.range().start + at;
        let next = Run { read: offset..offset + wanted.len_utf8(), typed: start..start + width };
        let continues = |last: &&mut Run| {
            last.is_verbatim()
                && next.is_verbatim()
                && start - last.typed.end == offset - last.read.end
        };
        match runs.last_mut().filter(continues) {
            Some(last) => (last.read.end, last.typed.end) = (next.read.end, next.typed.end),
            None => runs.push(next),
        }
        at += width;
    }
    Some(runs)
}

impl Node {
    /// Where `part` of this scalar's text was typed.
    pub fn span_inside(&self, part: Range<usize>) -> Span {
        Alignment::new(self).span(part)
    }

    /// Where each of many parts of this scalar's text was typed, in linear time.
    pub fn locator(&self) -> impl Fn(Range<usize>) -> Span + use<> {
        let alignment = Alignment::new(self);
        move |part| alignment.span(part)
    }
}

#[cfg(test)]
mod tests {
    use crate::text::Source;
    use crate::yaml::parse;

    #[test]
    fn finds_a_word_in_every_style() {
        for yaml in [
            "k: a needle b",
            "k: 'it''s needle'",
            "k: \"a\\n\\\"q\\\" \\u00e9\\nneedle\"",
            "k: |\r\n  'a'\r\n    needle\r\n",
            "k: |\n  'a': 'needle'\n  'b': 'c'\n",
            "k: >-\n  a\n  needle\n",
        ] {
            let scalar = parse(Source::new("", yaml)).documents[0].get("k").unwrap();
            let at = scalar.text().unwrap().find("needle").unwrap();
            assert_eq!(scalar.span_inside(at..at + 6).text(), "needle", "{yaml}");
        }
    }
}
