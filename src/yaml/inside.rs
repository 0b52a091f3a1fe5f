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
    /// For each visible character: its offset in the text, and its bytes in the file.
    marks: Vec<(u32, Range<u32>)>,
}

impl Alignment {
    pub fn new(scalar: &Node) -> Alignment {
        let marks = align(scalar).unwrap_or_default();
        Alignment { whole: scalar.span, marks }
    }

    pub fn span(&self, part: Range<usize>) -> Span {
        let first = self.marks.partition_point(|(at, _)| (*at as usize) < part.start);
        let after = self.marks.partition_point(|(at, _)| (*at as usize) < part.end);
        let Some((_, last)) = self.marks.get(after.saturating_sub(1)) else { return self.whole };
        let start = if first < after { self.marks[first].1.start } else { last.end };
        self.whole.source.span(start as usize..last.end as usize)
    }
}

fn align(scalar: &Node) -> Option<Vec<(u32, Range<u32>)>> {
    let (Value::Scalar(text, style), span) = (scalar.value, scalar.span) else { return None };
    let raw = span.text();
    // A generator's value is a string too, and its span is a whole file that may start with a quote.
    let is_quoted = style == Style::Quoted && raw.trim() != text.trim();
    let quote = raw.chars().next().filter(|first| is_quoted && "\"'".contains(*first));
    let mut at = usize::from(quote.is_some());
    let mut marks = Vec::new();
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
        let start = (span.range().start + at) as u32;
        marks.push((offset as u32, start..start + width as u32));
        at += width;
    }
    Some(marks)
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
