//! Edits of text by byte range.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{OVERLAPS, Refusal};

pub(super) const BLANKS: [char; 2] = [' ', '\t'];
pub(super) const LINE_ENDS: [char; 2] = ['\r', '\n'];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Splice {
        Splice { range, text: text.into() }
    }

    pub fn cut(range: Range<usize>) -> Splice {
        Splice::new(range, "")
    }
}

/// Splices that do not overlap, by start.
#[derive(Default)]
pub(super) struct Disjoint(BTreeMap<usize, Splice>);

impl Disjoint {
    /// A splice that is there already, or lies inside a cut, needs nothing more: that gives false.
    pub fn add(&mut self, new: Splice) -> Result<bool, Refusal> {
        let Range { start, end } = new.range;
        let before = self.0.range(..end.max(start + 1)).next_back().map(|(_, old)| old);
        match before.filter(|old| old.range.end > start || old.range.start == start) {
            None => Ok(self.0.insert(start, new).is_none()),
            Some(old) if *old == new => Ok(false),
            Some(old) if old.text.is_empty() && contains(&old.range, &new.range) => Ok(false),
            Some(_) => Err(OVERLAPS),
        }
    }

    pub fn to_vec(&self) -> Vec<Splice> {
        self.0.values().cloned().collect()
    }
}

pub(super) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Sorts splices and joins cuts that overlap. `None` if any others do.
pub(super) fn merge(mut splices: Vec<Splice>) -> Option<Vec<Splice>> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut merged: Vec<Splice> = Vec::new();
    for next in splices {
        match merged.last_mut().filter(|last| next.range.start < last.range.end) {
            _ if next.range.start > next.range.end => return None,
            None => merged.push(next),
            Some(last) if last.text.is_empty() && next.text.is_empty() => {
                last.range.end = last.range.end.max(next.range.end);
            }
            Some(_) => return None,
        }
    }
    Some(merged)
}

/// The part of `text` at `within`, with `splices` made. They are sorted, apart and inside it.
pub(super) fn apply(text: &str, within: Range<usize>, splices: &[Splice]) -> String {
    let mut result = String::with_capacity(within.len());
    let mut at = within.start;
    for splice in splices {
        result.extend([&text[at..splice.range.start], &splice.text]);
        at = splice.range.end;
    }
    result + &text[at..within.end]
}

/// The splices that do what `first` and then `second` do. `between` is the text after `first`.
pub(super) fn compose(first: &[Splice], between: &str, second: &[Splice]) -> Vec<Splice> {
    // Each edit as a range of `between`, with the bytes that `first` gained there.
    let (mut edits, mut growth) = (Vec::new(), 0);
    for Splice { range, text } in first {
        let start = range.start.saturating_add_signed(growth);
        let gain = text.len() as isize - range.len() as isize;
        edits.push((start..start + text.len(), gain, None));
        growth += gain;
    }
    edits.extend(second.iter().map(|splice| (splice.range.clone(), 0, Some(splice))));
    edits.sort_by_key(|(range, ..)| range.start);

    let (mut composed, mut growth, mut edits) = (Vec::new(), 0, edits.into_iter().peekable());
    while let Some(start) = edits.peek().map(|(range, ..)| range.start) {
        let (old_start, mut end) = (start.saturating_add_signed(-growth), start);
        let mut inside = Vec::new();
        while let Some((range, gain, later)) = edits.next_if(|(range, ..)| range.start <= end) {
            (end, growth) = (end.max(range.end), growth + gain);
            inside.extend(later.cloned());
        }
        let text = apply(between, start..end, &inside);
        composed.push(Splice::new(old_start..end.saturating_add_signed(-growth), text));
    }
    composed
}

/// `range` with the blanks on both sides.
pub(super) fn with_blanks(text: &str, range: Range<usize>) -> Range<usize> {
    let after = text[range.end..].trim_start_matches(BLANKS);
    text[..range.start].trim_end_matches(BLANKS).len()..text.len() - after.len()
}

/// The lines that `range` touches, with the last one's end.
pub(super) fn lines_around(text: &str, range: Range<usize>) -> Range<usize> {
    let start = text[..range.start].rfind(LINE_ENDS).map_or(0, |at| at + 1);
    let end = text[range.end..].find(LINE_ENDS).map_or(text.len(), |at| range.end + at);
    let line_end = if text[end..].starts_with("\r\n") { 2 } else { 1 };
    start..text.len().min(end + line_end)
}

/// The lines of `range`, if it has them to itself.
pub(super) fn own_lines(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let wide = with_blanks(text, range);
    let starts_line = wide.start == 0 || text[..wide.start].ends_with(LINE_ENDS);
    let ends_line = wide.end == text.len() || text[wide.end..].starts_with(LINE_ENDS);
    (starts_line && ends_line).then(|| lines_around(text, wide))
}
